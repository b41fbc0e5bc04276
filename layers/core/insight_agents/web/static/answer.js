// One answer: its words, how it was read, its charts and tables, and what can be done with it.

import { call } from "./api.js";
import { chart, titleOf } from "./chart.js";
import { button, dialog, field, h, iconButton, prose, toast } from "./dom.js";
import { count } from "./format.js";
import { interpretation } from "./interpretation.js";
import { resultTable } from "./table.js";

const PLANNERS = { local: "the built-in planner", llm: "a language model", loop: "a language model, step by step", example: "an earlier answer that you liked" };

const meaningful = (_, value) => (value === null || value === "" || value === 0 || value?.length === 0 ? undefined : value);

function workings({ trace, interpretation: reading, sources, ad_hoc: adHoc }) {
  const listing = (title, texts) => texts.length > 0 && [h("h4", title), texts.map((text) => h("pre", { tabIndex: 0 }, text))];
  const plan = (value) => JSON.stringify(value, (key, part) => (key === "value" ? part : meaningful(key, part)), 2);
  return h(
    "details.workings",
    h("summary", "How was this worked out"),
    reading && h("p", h("b", "Read as: "), reading),
    sources.length > 0 && h("p", h("b", "From: "), sources.join(", ")),
    trace.planner && h("p", `Planned by ${PLANNERS[trace.planner]}.`, trace.llm_calls > 0 && ` It took ${count(trace.llm_calls, "model call")}.`),
    adHoc && h("p", "The figures come from a one-off query and not from the defined metrics, so check it below."),
    listing("Plan", trace.plans.map(plan)),
    listing("SQL", trace.sql),
    listing("Code", trace.code),
  );
}

function thumbs(answer, given) {
  const mark = (helpful) => {
    up.ariaPressed = String(helpful === true);
    down.ariaPressed = String(helpful === false);
  };
  const send = async (helpful, comment = "") => {
    await call("POST", `answers/${answer.id}/feedback`, { helpful, comment });
    mark(helpful);
    toast("Thank you. Your feedback is saved.");
  };
  const up = iconButton("up", "This helped", () => send(true));
  const down = iconButton("down", "This did not help", () => {
    const comment = h("textarea", { rows: 3, maxLength: 2000 });
    dialog("This did not help", field("What was wrong? (optional)", comment), "Send", () => send(false, comment.value));
  });
  mark(given);
  return [up, down];
}

function saving(question) {
  return iconButton("save", "Add to the weekly report", () => {
    const text = h("input", { value: question, required: true, maxLength: 1000 });
    const hint = "It is asked afresh each week, on its own. Words like “last week” move with the calendar.";
    dialog("Add to the weekly report", field("Question", text, hint), "Add", async () => {
      await call("POST", "saved-questions", { question: text.value });
      toast("Added to your weekly report.");
    });
  });
}

/** `ask(question, plans)` continues the conversation. */
export function answerView({ question, answer, helpful }, ask) {
  const answered = answer.status === "answered";
  const choice = answer.status === "clarify" ? "plain" : "suggestion";
  const lastCaption = answer.charts.map(titleOf).at(-1);
  return [
    h(
      `article.answer.card.${answer.status}`,
      prose(answer.text),
      interpretation(answer, (text, plan) => ask(text, [plan])),
      answer.charts.map(chart),
      answer.tables.map((table, index) => table.rows.length > 0 && resultTable(table, answer.id, index, index === 0 && table.title === lastCaption)),
      h("footer", answered && workings(answer), h("div.tools", thumbs(answer, helpful), answered && saving(question))),
    ),
    h("div.suggestions", answer.follow_ups.map((text) => button(text, () => ask(text), choice))),
  ];
}
