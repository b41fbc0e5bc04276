// How a question was read, as chips. A click opens the plan for changing and runs it again.

import { get, state } from "./api.js";
import { dialog, field, fill, h, icon, iconButton, select, suggesting } from "./dom.js";
import { cell, span, words } from "./format.js";

const PERIODS = ["yesterday", "last 7 days", "last 30 days", "last week", "this month", "last month", "last quarter", "this year", "last year"];
const SUMMARIES = { count: "How many", sum: "Total", avg: "Average", median: "Median", min: "Lowest", max: "Highest", share: "Share", count_share: "Share by count" };
const GRAINS = ["day", "week", "month", "quarter", "year"];

const dimensions = () => state.shop.dimensions;
const entryOf = (name) => [...state.shop.metrics, ...dimensions()].find((entry) => entry.name === name);
const labelOf = (name) => entryOf(name)?.label ?? words(name.replace(":", " of ").replace("/", " per "));
const dates = (period) => (period ? span(period.start, period.end) : "All dates");

function filterWords(filter) {
  if (filter.kind === "number") return `${labelOf(filter.column)} ${filter.op} ${filter.value}`;
  const name = labelOf(filter.dimension);
  if (filter.kind === "contains") return `${name} ${filter.exclude ? "does not contain" : "contains"} “${filter.text}”`;
  const members = filter.kind === "members" ? filter.members.join(", ") : `among (${describe(filter.plan)})`;
  return `${name}: ${filter.exclude ? "not " : ""}${members}`;
}

function conditionWords({ metric, of, op, value }) {
  const isFraction = typeof value === "number" && (/growth|share/.test(of) || (of !== "change" && entryOf(metric)?.is_rate));
  return `${labelOf(metric)}${of === "value" ? "" : ` ${words(of).toLowerCase()}`} ${op} ${isFraction ? cell(value, { kind: "rate" }) : value}`;
}

/** [control, words] for each part of the plan: a click on the words opens the editor at the control. */
function parts(plan) {
  const groups = [...plan.dimensions.map(labelOf), ...(plan.grain ? [plan.grain] : [])];
  const ranking = plan.order?.descending === false ? "Bottom" : "Top";
  return [
    plan.analysis && ["metric", plan.analysis === "why" ? "Why it changed" : words(plan.analysis)],
    plan.summary && ["metric", SUMMARIES[plan.summary.fn]],
    plan.metrics.length && ["metric", plan.metrics.map(labelOf).join(", ")],
    groups.length && ["group", `by ${groups.join(" and ").toLowerCase()}`],
    ...plan.transforms.map((name) => ["metric", words(name)]),
    ["period", plan.analysis && !plan.period ? "Dates as stated" : dates(plan.period)],
    plan.compare && ["compare", `against ${dates(plan.compare)}`],
    ...plan.filters.map((filter) => ["filter", filterWords(filter)]),
    ...plan.having.map((condition) => ["filter", conditionWords(condition)]),
    plan.limit && ["limit", plan.offset ? `Places ${plan.offset + 1} to ${plan.offset + plan.limit}` : `${ranking} ${plan.limit}`],
  ].filter(Boolean);
}

const describe = (plan) => parts(plan).map(([, text]) => text).join(" · ");

/** The shop's choices, with the plan's own value among them even if it is a derived one. */
function choose(entries, value, none) {
  const choices = entries.map(({ name, label }) => [name, label]);
  if (value && !entries.some(({ name }) => name === value)) choices.unshift([value, labelOf(value)]);
  return select(none ? [["", none], ...choices] : choices, value);
}

function filterEditor(filters) {
  const kept = new Set(filters);
  const list = h("ul.filters");
  const paint = () =>
    fill(list, [...kept].map((filter) => h("li", filterWords(filter), iconButton("close", `Remove ${filterWords(filter)}`, () => (kept.delete(filter), paint())))));
  const dimension = choose(dimensions(), "", "No other filter");
  const [member, suggestions] = suggesting([], { ariaLabel: "Is", disabled: true, required: true, placeholder: "is…" });
  const matching = () => get("catalogue/members", { dimension: dimension.value, contains: member.value.trim() });
  member.oninput = dimension.onchange = async () => {
    member.disabled = !dimension.value;
    if (dimension.value) fill(suggestions, (await matching().catch(() => [])).map((value) => h("option", { value })));
  };
  paint();

  async function read() {
    if (!dimension.value) return [...kept];
    const typed = member.value.trim();
    const found = (await matching()).find((name) => name.toLowerCase() === typed.toLowerCase());
    if (!found) throw new Error(`“${typed}” is not in your data. Choose a name from the list.`);
    // A second name for the same column widens its filter, where two filters would match nothing.
    const twin = [...kept].find((f) => f.kind === "members" && f.dimension === dimension.value && !f.exclude);
    const members = [...new Set([...(twin?.members ?? []), found])];
    return [...[...kept].filter((f) => f !== twin), { kind: "members", dimension: dimension.value, members, exclude: false }];
  }

  return { first: dimension, read, view: h("div.wide", list, h("div.pair", field("Only where", dimension), member, suggestions)) };
}

/** The plan with one metric or group swapped wherever it is ranked or grouped by. */
function swapped(plan, from, to) {
  if (from === to) return plan;
  const swap = (names) => [...new Set(names.map((name) => (name === from ? to : name)).filter(Boolean))];
  const order = plan.order && plan.order.by === from ? (to ? { ...plan.order, by: to } : null) : plan.order;
  const summary = plan.summary && { ...plan.summary, by: swap(plan.summary.by) };
  return { ...plan, metrics: swap(plan.metrics), dimensions: swap(plan.dimensions), per: swap(plan.per), order, summary };
}

function edit(plan, focus, run) {
  const typed = plan.period ? `${plan.period.start} to ${plan.period.end}` : "";
  const [period, periods] = suggesting(PERIODS, { value: typed, placeholder: "All dates" });
  const comparisons = [["", "Nothing"], ["previous", "The period before"], ["year_earlier", "A year earlier"]];
  if (plan.compare) comparisons.push(["same", dates(plan.compare)]);
  const filters = filterEditor(plan.filters);
  const controls = {
    metric: choose(state.shop.metrics, plan.metrics[0], plan.metrics.length ? null : "Whatever fits"),
    group: choose(dimensions(), plan.dimensions[0], "Nothing"),
    grain: select([["", "No"], ...GRAINS.map((grain) => [grain, `By ${grain}`])], plan.grain),
    period,
    compare: select(comparisons, plan.compare ? "same" : ""),
    limit: h("input", { type: "number", min: 1, value: plan.limit ?? "", placeholder: "All" }),
    filter: filters.first,
  };

  // The old baseline would be an odd one for new dates.
  period.oninput = () => {
    if (controls.compare.value === "same") controls.compare.value = "previous";
  };

  async function submit() {
    const { metric, group, grain, compare, limit } = controls;
    const resolved = period.value.trim() ? await get("periods", { words: period.value }) : { period: null };
    const baseline = compare.value === "same" ? plan.compare : (resolved[compare.value] ?? null);
    if (compare.value && !resolved.period) throw new Error("Give some dates to compare.");
    let next = swapped(swapped(plan, plan.metrics[0], metric.value), plan.dimensions[0], group.value);
    if (!grain.value) next = swapped(next, "period", "");
    next = {
      ...next,
      metrics: plan.metrics.length || !metric.value ? next.metrics : [metric.value],
      dimensions: plan.dimensions.length || !group.value ? next.dimensions : [group.value],
      grain: grain.value || null,
      period: period.value === typed ? plan.period : resolved.period,
      compare: baseline,
      filters: await filters.read(),
      limit: Number(limit.value) || null,
      premise: null,
    };
    if (plan.share_of && next.period !== plan.period) next.share_of = { ...plan.share_of, period: next.period };
    run(describe(next), next);
  }

  const body = h(
    "div.fields",
    field("Show", controls.metric),
    field("Broken down by", controls.group),
    field("Dates", [period, periods], "Such as “last month” or “Q3”"),
    field("Compared with", controls.compare),
    field("Over time", controls.grain),
    field("Rows", controls.limit),
    filters.view,
  );
  dialog("Change this question", body, "Update", submit);
  controls[focus].focus();
}

export function interpretation(answer, run) {
  if (!answer.trace.plans.length) return answer.interpretation && h("p.muted", answer.interpretation);
  return answer.trace.plans.map((plan) => {
    const chip = ([focus, text]) => h("button.chip", { onclick: () => edit(plan, focus, run), title: "Change this" }, text);
    const chips = parts(plan).map(chip);
    chips.at(-1).append(icon("edit"));
    return h("div.chips", { role: "group", ariaLabel: "How the question was read" }, chips);
  });
}
