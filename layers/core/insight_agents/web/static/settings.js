// Shop settings, and taking the shop's data away or deleting it.

import { call, download, pick, refresh, state } from "./api.js";
import { button, dialog, field, fill, form, h, select, suggesting, toast } from "./dom.js";

const WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

const lines = (control) => control.value.split("\n").map((line) => line.trim()).filter(Boolean);

function preferences() {
  const { settings: now, currencies, choices } = state.shop;
  const [currency, codes] = suggesting(Intl.supportedValuesOf("currency"), { value: now.currency ?? "", placeholder: "From the files", pattern: "[A-Za-z]{3}" });
  const [timezone, zones] = suggesting(Intl.supportedValuesOf("timeZone"), { value: now.timezone ?? "", placeholder: "The marketplace’s" });
  const weekStart = select(WEEKDAYS.map((name, number) => [number, name]), now.week_start);
  const leadTime = h("input", { type: "number", min: 0, max: 365, required: true, value: now.lead_time_days });
  const leaveOut = h("textarea", { rows: 3, value: now.leave_out.join("\n") });
  const emails = h("textarea", { rows: 3, value: now.report_emails.join("\n") });
  const sharing = h("input", { type: "checkbox", checked: now.share_benchmarks });
  const foreign = [...new Set([...currencies, ...Object.keys(now.rates)])].filter((code) => code !== now.currency);
  const converts = currencies.length > 1 || Object.keys(now.rates).length > 0;
  const rates = (converts ? foreign : []).map((code) => [code, h("input", { type: "number", min: 0, step: "any", value: now.rates[code] ?? "" })]);

  async function save() {
    await call("PATCH", "shop/settings", {
      currency: currency.value.toUpperCase() || null,
      timezone: timezone.value.trim() || null,
      week_start: Number(weekStart.value),
      lead_time_days: Number(leadTime.value),
      leave_out: lines(leaveOut),
      report_emails: lines(emails),
      share_benchmarks: sharing.checked,
      rates: Object.fromEntries(rates.filter(([, input]) => input.value).map(([code, input]) => [code, Number(input.value)])),
    });
    await refresh();
    toast("Settings saved.");
  }

  const hosted = !choices;
  return form(
    save,
    h(
      "div.fields",
      field("Currency", [currency, codes]),
      field("Time zone", [timezone, zones]),
      field("Weeks start on", weekStart),
      field("Days to restock", leadTime, "From ordering to having it for sale"),
      rates.map(([code, input]) => field(`Value of 1 ${code}`, input, "In the shop’s currency")),
    ),
    field("Not sales", leaveOut, "Product codes or names to leave out, such as postage. One on each line."),
    hosted && field("Email reports to", emails, "One address on each line."),
    hosted && h("label.check", sharing, "Share my rates anonymously, to compare with other shops"),
    h("div.actions", h("button.primary", "Save settings")),
  );
}

function erase() {
  const { name } = state.shop;
  const typed = h("input", { required: true, autocomplete: "off", autocapitalize: "off" });
  const body = [h("p", "Its loaded files, conversations, reports and settings are removed for good."), field(`Type “${name}” to confirm`, typed)];
  dialog("Delete this shop’s data?", body, "Delete everything", async () => {
    await call("DELETE", `shop?${new URLSearchParams({ confirm: typed.value.trim() })}`);
    pick(null);
    location.replace(location.pathname);
  }, "danger");
}

export function settings(view) {
  fill(
    view,
    h("h1", "Settings"),
    h("section.card", preferences()),
    h(
      "section.card",
      h("h2", "Your data is yours"),
      h("p.muted", "The export holds everything loaded, as CSV, with your conversations, reports and settings."),
      h("div.actions", state.shop.has_data && button("Export everything", () => download("shop/exports")), button("Delete this shop’s data…", erase)),
    ),
  );
}
