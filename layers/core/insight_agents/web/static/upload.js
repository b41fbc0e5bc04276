// Sending files, and one upload's progress, what was understood, and its corrections.

import { call, get, go, refresh, state, watch } from "./api.js";
import { button, field, fill, form, h, icon, iconButton, select, working } from "./dom.js";
import { cell, count, span, words } from "./format.js";

/** A place to drop or choose files. They are loaded on the data page. */
export function dropZone() {
  const input = h("input.unseen", { type: "file", multiple: true, onchange: () => (offer(input.files), (input.value = "")) });
  return h(
    "label.drop",
    input,
    icon("upload"),
    h("b", "Drop your exports here, or choose files"),
    h("small", "Amazon, Shopify, Etsy, eBay, WooCommerce, or any table of orders, as CSV or Excel"),
  );
}

/** Files that the data page has yet to send. */
export const offered = [];

export function offer(files) {
  if (!files.length) return;
  offered.push([...files]);
  go("#/data");
}

/** fetch cannot report how much has been sent. */
function transfer({ url, method, fields }, file, onProgress) {
  const body = new FormData();
  for (const [name, value] of [...Object.entries(fields), ["file", file]]) body.append(name, value);
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.upload.onprogress = ({ loaded }) => onProgress(loaded);
    request.onloadend = () =>
      request.status >= 200 && request.status < 300 ? resolve() : reject(new Error(`${file.name} could not be sent. Please try again.`));
    request.open(method, url);
    request.send(method === "PUT" ? file : body);
  });
}

const heading = (files, ...more) => h("div.heading", h("h2", files.map(({ name }) => name).join(", ")), more);

/** Sends files and returns their upload, or null with the reason shown in `card`. */
export async function send(card, files) {
  const bar = h("progress", { max: files.reduce((sum, { size }) => sum + size, 0), value: 0, ariaLabel: "Sent" });
  const stay = (event) => event.preventDefault();
  let id = null;
  fill(card, heading(files), working("Sending…"), bar);
  addEventListener("beforeunload", stay);
  try {
    const started = await call("POST", "uploads", { files: files.map(({ name, size }) => ({ name, size })) });
    id = started.id;
    for (const [at, file] of files.entries()) {
      const before = bar.value;
      await transfer(started.targets[at], file, (sent) => (bar.value = before + sent));
    }
    return { id, files, state: "loading", message: "Reading the files…" };
  } catch (error) {
    if (id) call("DELETE", `uploads/${id}`).catch(() => {});
    fill(card, heading(files, iconButton("close", "Dismiss", () => card.remove())), h("p.problem", { role: "alert" }, error.message));
    return null;
  } finally {
    removeEventListener("beforeunload", stay);
  }
}

function understood(file) {
  const facts = [file.format, count(file.rows, "row"), file.first && span(file.first, file.last)];
  const total = ({ measure, value, currency }) =>
    h("div", h("dt", words(measure.replace("own_", ""))), h("dd", cell(value, { kind: currency ? "money" : "count", unit: currency })));
  const leftOut = Object.entries(file.left_out).map(([reason, rows]) => `Left out ${count(rows, "row")}: ${reason}`);
  return h(
    "div.understood",
    h("p", h("b", file.name), h("br"), h("small", facts.filter(Boolean).join(" · "))),
    file.totals.length > 0 && h("dl.figures", file.totals.map(total)),
    [...leftOut, ...file.notes].map((note) => h("p.muted", note)),
  );
}

function corrections(upload, roles, again) {
  const { options, option, report } = upload;
  const tables = report?.files.filter((file) => file.correctable) ?? [];
  const read = { ...Object.assign({}, ...tables.map((file) => file.columns)), ...options.columns };
  const headers = [...new Set([...upload.headers, ...tables.flatMap((file) => file.headers)])];
  const meanings = headers.map((header) => [header, select([["", "Work it out"], ...Object.entries(roles)], read[header])]);
  const [from, to] = [0, 1].map((at) => h("input", { type: "date", required: option === "period", value: options.period?.[at] ?? "" }));
  const choice = (name, choices) => Object.assign(select([["", option === name ? "Choose…" : "Work it out"], ...choices], options[name]), { required: option === name });
  const text = (name, placeholder) => h("input", { value: options[name] ?? "", placeholder, required: option === name });
  const controls = {
    date_order: choice("date_order", [["dmy", "Day first (31/12)"], ["mdy", "Month first (12/31)"], ["ymd", "Year first (25/12/31)"]]),
    decimal: choice("decimal", [[".", "1,234.50"], [",", "1.234,50"]]),
    currency: text("currency", "Such as USD"),
    timezone: text("timezone", "Such as Europe/London"),
  };
  const skip = h("input", { type: "checkbox", checked: options.skip_unreadable });
  const parts = {
    columns: meanings.map(([header, control]) => field(header, control)),
    period: (option === "period" || options.period) && [field("First day", from), field("Last day", to)],
    date_order: field("Dates are written", controls.date_order),
    decimal: field("Numbers are written", controls.decimal),
    currency: field("Currency", controls.currency),
    timezone: option === "timezone" && field("Time zone", controls.timezone),
    skip_unreadable: option === "skip_unreadable" && h("label.check.wide", skip, "Leave out the rows that cannot be read"),
  };
  const submit = async () => {
    const changed = meanings.filter(([header, { value }]) => value !== (read[header] ?? ""));
    const columns = { ...options.columns, ...Object.fromEntries(changed.map(([header, { value }]) => [header, value])) };
    again(
      await call("POST", `uploads/${upload.id}/corrections`, {
        ...options,
        ...Object.fromEntries(Object.entries(controls).map(([name, { value }]) => [name, value.trim() || null])),
        skip_unreadable: skip.checked,
        period: from.value && to.value ? [from.value, to.value] : null,
        columns: Object.fromEntries(Object.entries(columns).filter(([, role]) => role)),
      }),
    );
  };
  // What was asked comes first. The rest is at hand, since a misread column may be the real cause.
  const rest = h("div.fields", Object.entries(parts).map(([name, part]) => name !== option && part));
  const fields = option ? [h("div.fields", parts[option]), h("details", h("summary", "More options"), rest)] : rest;
  return form(submit, fields, h("div.actions", h("button.primary", "Load again")));
}

/** Shows an upload in `card` until it has ended, and then tells the page if it loaded. */
export async function track(card, upload) {
  const isOver = (status) => ["loaded", "failed"].includes(status.state);
  const dismiss = iconButton("close", "Dismiss", () => call("DELETE", `uploads/${upload.id}`).then(() => card.remove()));
  card.dataset.upload = upload.id;
  try {
    if (!isOver(upload)) {
      const progress = working(upload.message);
      fill(card, heading(upload.files, upload.state === "waiting" && dismiss), progress);
      upload = await watch(`uploads/${upload.id}`, (status) => (fill(progress, status.message), isOver(status)));
      if (upload.load) await refresh();
    }
    const fix = upload.kept_until && corrections(upload, (await get("formats")).roles, (next) => track(card, next));
    const folded = fix && !upload.option && h("details", h("summary", "Check or correct how it was read"), fix);
    card.dataset.load = upload.load ?? "";
    if (!upload.load) {
      fill(card, heading(upload.files, dismiss), h(upload.option ? "p.notice" : "p.problem", { role: "alert" }, upload.message), folded || fix);
      return;
    }
    fill(
      card,
      h("div.heading", h("h2.loaded", { role: "status" }, icon("done"), "Loaded"), dismiss),
      upload.report.files.map(understood),
      upload.report.skipped.map((reason) => h("p.notice", `Skipped ${reason}`)),
      folded,
      state.shop.has_data && h("div.actions", button("See your shop", () => go("#/"), "primary")),
    );
  } catch (error) {
    fill(card, heading(upload.files), h("p.problem", { role: "alert" }, error.message));
  }
}
