// Home: the scorecard, what changed, and questions that this shop's data can answer.

import { get, go, pick, refresh, state } from "./api.js";
import { button, fill, h, prose, svg, working } from "./dom.js";
import { cell, span } from "./format.js";
import { dropZone } from "./upload.js";

function sparkline(values) {
  const known = values.filter((value) => value !== null);
  if (known.length < 2) return null;
  const [low, high] = [Math.min(...known), Math.max(...known)];
  const point = (value, at) => `${(at * 100) / (values.length - 1)},${26 - ((value - low) / (high - low || 1)) * 24}`;
  const path = values.map((value, at) => (value === null ? "" : `${(values[at - 1] ?? null) === null ? "M" : "L"}${point(value, at)}`));
  return svg("svg", { class: "spark", viewBox: "0 0 100 28", preserveAspectRatio: "none", "aria-hidden": "true" }, svg("path", { d: path.join("") }));
}

function change({ value, previous, kind, good }) {
  if (value === null || previous === null || (kind !== "rate" && previous <= 0)) return null;
  if (value === previous) return h("span.change", "No change");
  const rose = value > previous;
  const size = kind === "rate" ? cell(Math.abs(value - previous), { kind: "points" }) : cell(Math.abs(value / previous - 1), { kind: "rate" });
  return h(`span.change.${rose === (good === "up") ? "good" : "bad"}`, `${rose ? "▲" : "▼"} ${size}`);
}

function scorecard({ period, baseline, cards, summary, follow_ups: followUps }, start) {
  if (!period) return null;
  const tile = (card) =>
    h("button.card.tile", { onclick: () => start(card.question, [card.plan]) }, h("span.muted", card.label), h("strong", cell(card.value, card)), change(card), sparkline(card.series));
  return [
    h("p.muted", span(period.start, period.end), baseline && [", ", h("span.whole", `against ${span(baseline.start, baseline.end)}`)]),
    h("div.tiles", cards.map(tile)),
    h("section.card", h("h2", baseline ? "What changed" : "In words"), prose(summary), h("div.suggestions", followUps.map((text) => button(text, () => start(text), "suggestion")))),
  ];
}

/** `start(question, plans)` opens a new conversation. */
export function home(view, start) {
  const { demo, suggestions } = state.shop;
  const scores = h("div.stack.scores", working("Adding up the latest figures…"));
  fill(
    view,
    h("h1", demo ? "The demo shop" : "Your shop at a glance"),
    demo && h("p.notice", "These figures are made up. ", h("a", { href: "#/data" }, "Load your own files"), " when you are ready."),
    scores,
    h("section", h("h2", "Try asking"), h("div.suggestions", suggestions.map((text) => button(text, () => start(text), "suggestion")))),
  );
  get("scorecard").then(
    (card) => fill(scores, scorecard(card, start)),
    (error) => fill(scores, h("p.problem", error.message)),
  );
}

export function welcome(view) {
  const demo = async (control) => {
    fill(control, "Setting up the demo shop…");
    pick("demo");
    await refresh();
    go("#/");
  };
  fill(
    view,
    h(
      "div.welcome.stack",
      h("h1", "Ask your shop anything"),
      h("p.lead", "Load the exports you already have and ask in plain words. You get the numbers, their dates, a chart and the cause."),
      dropZone(),
      state.shop.choices && h("p.muted", "No files to hand? ", button("Try the demo shop", demo)),
    ),
  );
}
