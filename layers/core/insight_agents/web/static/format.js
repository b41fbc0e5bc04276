// Table cells and dates as a seller reads them.

const formats = new Map();

function number(value, options) {
  const key = JSON.stringify(options);
  if (!formats.has(key)) formats.set(key, new Intl.NumberFormat("en", { signDisplay: "negative", ...options }));
  return formats.get(key).format(value);
}

export const isNumeric = (column) => !["label", "time"].includes(column.kind);

/** A time bucket is stored as its first day, and its column's label names the grain. */
function bucket(day, label) {
  const date = new Date(day);
  if (/year$/i.test(label) && day.endsWith("-01-01")) return day.slice(0, 4);
  if (/quarter$/i.test(label) && day.endsWith("-01")) return `Q${Math.floor(date.getUTCMonth() / 3) + 1} ${day.slice(0, 4)}`;
  return (/month$/i.test(label) && day.endsWith("-01") ? months : days).format(date);
}

export function cell(value, { kind, unit, label }) {
  if (value === null) return "–";
  if (kind === "time" && /^\d{4}-\d\d-\d\d$/.test(value)) return bucket(value, label);
  if (typeof value === "string" || !isNumeric({ kind })) return String(value);
  if (kind === "rate" || kind === "points") {
    // Two decimals keep a small rate from reading as nothing, and 99.96% as the whole.
    const size = Math.abs(value);
    const digits = size < 0.1 || (size > 0.999 && size < 1) ? 2 : 1;
    return number(value * 100, { maximumFractionDigits: digits }) + (kind === "rate" ? "%" : " pts");
  }
  if (kind !== "money") return number(value, { maximumFractionDigits: kind === "days" ? 1 : 2 });
  if (/^[A-Z]{3}$/.test(unit)) return number(value, { style: "currency", currency: unit });
  return number(value, { minimumFractionDigits: 2, maximumFractionDigits: 2 });
}

export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

const days = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });
const months = new Intl.DateTimeFormat("en-GB", { month: "short", year: "numeric", timeZone: "UTC" });
const moments = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

export const span = (start, end) => days.formatRange(new Date(start), new Date(end));
export const moment = (when) => moments.format(new Date(when));

export function words(name) {
  const text = name.replaceAll("_", " ");
  return text.charAt(0).toUpperCase() + text.slice(1);
}
