// Reports, and the questions saved for them.

import { call, get, go, state, work } from "./api.js";
import { button, fill, form, h, iconButton } from "./dom.js";
import { moment, span } from "./format.js";

/** The tab opens during the click, or a browser would block it while the link is fetched. */
async function open(id) {
  const tab = window.open();
  try {
    const { url } = await get(`reports/${id}/link`);
    tab.opener = null;
    tab.location = new URL(url, location).href;
  } catch (error) {
    tab?.close();
    throw error;
  }
}

export async function reports(view) {
  const [made, saved] = await Promise.all([get("reports"), get("saved-questions")]);
  const again = () => view.isConnected && go("#/reports");
  const make = async (control) => {
    fill(control, "Making your report…");
    await work("reports").finally(() => fill(control, "Make a report now"));
    again();
  };
  const report = ({ id, title, start, end, created }) =>
    h("li", h("div", h("b", `${title}: ${span(start, end)}`), h("small", `Made ${moment(created)}`)), button("Open", () => open(id)));
  const question = ({ id, text }) =>
    h("li", h("div", text), iconButton("close", `Remove “${text}”`, () => call("DELETE", `saved-questions/${id}`).then(again)));
  const added = h("input", { ariaLabel: "A question for every report", placeholder: "Top 5 products last week", required: true, maxLength: 1000 });
  fill(
    view,
    h("h1", "Reports"),
    h(
      "section.card",
      h("div.heading", h("h2", "Business review"), state.shop.has_data && button("Make a report now", make, "primary")),
      h("p.muted", "How the latest week went, what moved sales and what to do next, on one page that you can print or pass on."),
      made.length ? h("ul.rows", made.map(report)) : h("p", state.shop.has_data ? "No reports yet." : "Load your sales first."),
    ),
    h(
      "section.card",
      h("h2", "Saved questions"),
      h("p.muted", "These are asked afresh in every report."),
      saved.length > 0 && h("ul.rows", saved.map(question)),
      form(() => call("POST", "saved-questions", { question: added.value }).then(again), h("div.inline", added, h("button.plain", "Add"))),
    ),
  );
}
