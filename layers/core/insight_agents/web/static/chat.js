// A conversation: earlier turns, and a new one with its progress as it happens.

import { answerView } from "./answer.js";
import { call, follow, get, watch } from "./api.js";
import { button, byId, fill, h, working } from "./dom.js";

const PAGE = 20;

const turn = (question, reply) => h("section.turn", h("h2.question", question), reply);

/** Shows a conversation, or with no id starts one, and returns the function that asks in it. */
export async function chat(view, conversation) {
  const thread = h("div.thread");
  // Questions wait their turn, because each may lean on the answer before it.
  let queue = Promise.resolve();

  async function answer(question, plans, reply) {
    const progress = working("Reading the question…");
    fill(reply, progress);
    const job = await call("POST", "ask", { question, conversation, plans, wait: false });
    if (!conversation && thread.isConnected) history.replaceState(null, "", `#/c/${job.conversation}`);
    conversation = job.conversation;
    // A broken stream costs only the progress: the job's own state decides what happened.
    await follow(job.id, ({ kind, message }) => kind === "status" && fill(progress, message)).catch(() => {});
    const result = await watch(`answers/${job.id}`, (outcome) => "status" in outcome);
    fill(reply, answerView({ question, answer: result }, ask));
    fill(byId("spoken"), result.text);
    dispatchEvent(new Event("conversations"));
  }

  function ask(question, plans) {
    const reply = h("div.reply", working("Waiting…"));
    const section = turn(question, reply);
    const attempt = () =>
      answer(question, plans, reply).catch((error) =>
        fill(reply, h("div.card.error", { role: "alert" }, h("p", error.message), button("Try again", attempt))),
      );
    thread.append(section);
    section.scrollIntoView({ block: "start" });
    queue = queue.then(attempt);
    // The button that was pressed is about to be hidden; a phone's keyboard should stay down.
    if (matchMedia("(pointer: fine)").matches) byId("question").focus({ preventScroll: true });
  }

  if (conversation) {
    const messages = [];
    for (let more = true; more; ) {
      const page = await get(`conversations/${conversation}/messages`, { offset: messages.length, limit: PAGE });
      messages.push(...page);
      more = page.length === PAGE;
    }
    fill(thread, messages.map((message) => turn(message.question, h("div.reply", answerView(message, ask)))));
  }
  fill(view, thread);
  thread.lastElementChild?.scrollIntoView({ block: "start", behavior: "instant" });
  return ask;
}
