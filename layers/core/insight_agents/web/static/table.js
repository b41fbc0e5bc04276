// A result table: sortable, unfolded a part at a time, and downloadable whole.

import { download, get } from "./api.js";
import { button, fill, h, icon } from "./dom.js";
import { cell, count, isNumeric } from "./format.js";

const FIRST_ROWS = 12;
const MORE_ROWS = 100;
const names = new Intl.Collator("en", { numeric: true });

/** One row of figures reads better as tiles than as a table. */
function tiles({ columns, rows: [row] }) {
  return h("dl.figures", columns.map((column, at) => h("div", h("dt", column.label), h("dd", cell(row[at], column)))));
}

function grid(table, path) {
  const total = table.artifact ? table.total_rows : table.rows.length;
  let rows = table.rows;
  let shown = FIRST_ROWS;
  let order = null;

  const body = h("tbody");
  const more = button("", () => load({ limit: shown + MORE_ROWS }), "link");
  const heads = table.columns.map((column, at) =>
    h(isNumeric(column) ? "th.number" : "th", { scope: "col" }, button(column.label, () => sort(at), "sort")),
  );

  function paint() {
    const line = (row) => h("tr", table.columns.map((column, at) => h(isNumeric(column) ? "td.number" : `td.${column.kind}`, cell(row[at], column))));
    fill(body, rows.slice(0, shown).map(line));
    more.hidden = shown >= total;
    more.textContent = `Show more (${shown} of ${count(total, "row")})`;
  }

  // The server holds the rest of a long result. Sorting only the rows here would show a false top.
  async function load({ limit }) {
    const query = { offset: rows.length, limit: limit - rows.length };
    if (rows.length < Math.min(limit, total)) rows = [...rows, ...(await get(path, { ...query, ...order })).rows];
    shown = limit;
    paint();
  }

  async function sort(at) {
    const descending = order?.sort === at ? !order.descending : isNumeric(table.columns[at]);
    const wanted = { sort: at, descending };
    if (table.artifact) {
      rows = (await get(path, { limit: Math.min(shown, 1000), ...wanted })).rows;
      shown = rows.length;
    } else {
      const compare = (a, b) => (typeof a === "number" && typeof b === "number" ? a - b : names.compare(a, b));
      const blanksLast = (a, b) => (a === null) - (b === null);
      rows = rows.toSorted((a, b) => blanksLast(a[at], b[at]) || compare(a[at], b[at]) * (descending ? -1 : 1));
    }
    order = wanted;
    heads.forEach((head, index) => (head.ariaSort = index !== at ? null : descending ? "descending" : "ascending"));
    paint();
  }

  paint();
  return [h("div.scroller", { tabIndex: 0, role: "region", ariaLabel: table.title }, h("table", h("thead", h("tr", heads)), body)), more];
}

export function resultTable(table, answerId, index, captioned) {
  const path = `answers/${answerId}/tables/${index}`;
  const save = (label, format) =>
    Object.assign(button([icon("download"), label], () => download(`${path}/downloads`, { format }), "quiet"), {
      ariaLabel: `Download ${label}`,
    });
  const single = table.rows.length === 1 && !table.total_rows && table.columns.length <= 6 && table.columns.every(isNumeric);
  return h(
    "section.result",
    h("header", h("h3", captioned ? "The figures" : table.title), save("CSV", "csv"), save("Excel", "xlsx")),
    single ? tiles(table) : grid(table, path),
    table.total_rows && !table.artifact && h("small", `These are the first ${table.rows.length} of ${count(table.total_rows, "row")}.`),
  );
}
