// The frame: navigation, the shop picker, past conversations and the question box.

import { call, get, go, pick, pickAmong, refresh, state } from "./api.js";
import * as auth from "./auth.js";
import { library } from "./chart.js";
import { chat } from "./chat.js";
import { data } from "./data.js";
import { button, byId, dialog, field, fill, h, icon, iconButton, select, toast, working } from "./dom.js";
import { home, welcome } from "./home.js";
import { reports } from "./reports.js";
import { settings } from "./settings.js";
import { offer } from "./upload.js";

const PAGES = [
  ["#/", "home", "Home"],
  ["#/data", "data", "Your data", data],
  ["#/reports", "report", "Reports", reports],
  ["#/settings", "settings", "Settings", settings],
];
const SHOP_NAMES = new Map([["default", "My shop"], ["demo", "Demo shop"]]);
const NEW_SHOP = "+";

let ask = start;

/** A fresh element for each page, so that a slow one cannot draw over the next. */
function blankPage() {
  const view = h("div.page");
  fill(byId("view"), view);
  byId("view").scrollTo({ top: 0, behavior: "instant" });
  return view;
}

function frame(mode) {
  byId("composer").hidden = !mode;
  byId("question").placeholder = mode === "chat" ? "Ask a follow-up…" : "Ask about your shop…";
  drawer(false);
  markCurrent();
}

async function start(question, plans) {
  history.pushState(null, "", "#/new");
  frame("chat");
  ask = await chat(blankPage(), null);
  ask(question, plans);
}

async function route() {
  const view = blankPage();
  const conversation = location.hash.match(/^#\/c\/([\w-]+)$/)?.[1];
  const page = PAGES.find(([hash]) => hash === location.hash)?.[3];
  ask = start;
  frame(conversation ? "chat" : !page && state.shop.has_data && "home");
  try {
    if (conversation) {
      const opening = chat(view, conversation);
      ask = (question) => opening.then((asking) => asking(question), () => start(question));
      await opening;
    } else if (page) await page(view);
    else if (state.shop.has_data) home(view, start);
    else welcome(view);
  } catch (error) {
    fill(view, h("p.problem", { role: "alert" }, error.message));
  }
}

function markCurrent() {
  for (const link of byId("side").querySelectorAll("nav a")) link.ariaCurrent = link.hash === (location.hash || "#/") ? "page" : null;
}

async function listConversations() {
  const forget = ({ id, title }) =>
    dialog("Delete this conversation?", h("p", title), "Delete", async () => {
      await call("DELETE", `conversations/${id}`);
      await listConversations();
      if (location.hash === `#/c/${id}`) go("#/");
    }, "danger");
  const row = (conversation) =>
    h("li", h("a", { href: `#/c/${conversation.id}`, title: conversation.title }, conversation.title), iconButton("close", `Delete “${conversation.title}”`, () => forget(conversation)));
  const conversations = await get("conversations");
  fill(byId("history"), conversations.length > 0 && [h("h2", "Conversations"), h("ul", conversations.map(row))]);
  markCurrent();
}

async function switchTo(shop) {
  const before = state.picked;
  pick(shop);
  await refresh().catch((error) => {
    pick(before);
    throw error;
  });
  go("#/");
}

function showShop() {
  const { name, choices } = state.shop;
  if (!choices) return fill(byId("shop"), h("p.muted", name), state.config.sign_in && button("Sign out", auth.signOut, "link"));
  const picker = select([...[...new Set([name, ...choices])].map((shop) => [shop, SHOP_NAMES.get(shop) ?? shop]), [NEW_SHOP, "New shop…"]], name);
  picker.onchange = () => {
    if (picker.value !== NEW_SHOP) return switchTo(picker.value).catch((error) => toast(error.message));
    picker.value = name;
    const wanted = h("input", { required: true, autocapitalize: "off" });
    dialog("New shop", field("Name", wanted), "Create", () => switchTo(wanted.value.trim().toLowerCase().replace(/[^a-z0-9_]+/g, "-")));
  };
  return fill(byId("shop"), field("Shop", picker));
}

function drawer(open) {
  document.body.classList.toggle("drawer", open);
  byId("menu").ariaExpanded = String(open);
}

function wire() {
  const question = byId("question");
  fill(byId("send"), icon("send"));
  fill(byId("menu"), icon("menu")).onclick = () => drawer(byId("menu").ariaExpanded !== "true");
  byId("view").onclick = () => drawer(false);
  const fresh = button([icon("plus"), "New question"], () => (go("#/"), question.focus()), "primary");
  fill(byId("pages"), fresh, PAGES.map(([href, name, label]) => h("a", { href }, icon(name), label)));
  byId("composer").onsubmit = (event) => {
    event.preventDefault();
    const text = question.value.trim();
    question.value = "";
    if (text) ask(text);
  };
  question.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    byId("composer").requestSubmit();
  };
  question.addEventListener("input", () => library().catch(() => {}), { once: true });
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") drawer(false);
    if (event.key !== "/" || event.target.closest("input, textarea, select, dialog")) return;
    event.preventDefault();
    question.focus();
  });
  // Left alone, a file dropped beside the drop zone would take the page's place.
  for (const name of ["dragover", "dragleave", "drop"]) {
    addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", name === "dragover");
      if (name === "drop") offer(event.dataTransfer.files);
    });
  }
  const list = () => listConversations().catch((error) => toast(error.message));
  addEventListener("popstate", route);
  addEventListener("conversations", list);
  addEventListener("shop", () => (showShop(), list()));
}

try {
  fill(blankPage(), working("Opening your shop…"));
  state.config = await (await fetch("config.json")).json();
  await auth.start(state.config.sign_in);
  wire();
  // `insight serve --shop` opens the page on that shop.
  const asked = new URLSearchParams(location.search).get("shop");
  if (asked) history.replaceState(null, "", location.pathname + location.hash);
  pickAmong(state.config.choices, asked ?? state.picked);
  await refresh();
  await route();
} catch (error) {
  const again = () => (pick(null), auth.forget(), location.reload());
  fill(blankPage(), h("p.problem", { role: "alert" }, error.message), h("p", button("Try again", again), " ", state.config?.sign_in && button("Sign out", auth.signOut)));
}
