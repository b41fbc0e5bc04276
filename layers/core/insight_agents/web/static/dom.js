// Building the page. Strings only ever become text nodes, so a seller's text cannot be markup.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** An element from "tag.class", optional properties, and children. Falsy children are left out. */
export function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  element.append(...present(children));
  return Object.assign(element, properties);
}

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
  return element;
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const THUMB = "M7 11l4-8c2 0 3 1 3 3v3h5c1 0 2 1 2 2l-2 8c0 1-1 1-2 1H7zM3 11h4v9H3z";
const ICONS = {
  home: "M4 11l8-7 8 7v9h-5v-6H9v6H4z",
  data: "M4 5h16v14H4zM4 10h16M10 5v14",
  report: "M6 3h8l4 4v14H6zM9 12h6M9 16h6",
  settings: "M4 7h9m4 0h3M4 17h3m4 0h9M15 4v6M9 14v6",
  plus: "M12 5v14M5 12h14",
  menu: "M4 7h16M4 12h16M4 17h16",
  send: "M12 19V5M6 11l6-6 6 6",
  close: "M6 6l12 12M18 6L6 18",
  upload: "M12 15V4M7 9l5-5 5 5M4 15v5h16v-5",
  download: "M12 4v11M7 10l5 5 5-5M5 20h14",
  save: "M7 4h10v17l-5-4-5 4z",
  edit: "M4 20l1-5L16 4l4 4L9 19z",
  done: "M5 13l4 4L19 7",
  up: THUMB,
  down: THUMB,
};

export const icon = (name) =>
  svg("svg", { viewBox: "0 0 24 24", class: `icon ${name}`, "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

let toastTimer;

export function toast(message) {
  byId("toast").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(byId("toast")), 6000);
}

/** Runs an action once at a time, showing its control as busy and any failure to the seller. */
function guarded(action, report = toast) {
  return async (event) => {
    event.preventDefault();
    const control = event.currentTarget;
    if (control.ariaBusy) return;
    control.ariaBusy = "true";
    try {
      await action(control);
    } catch (error) {
      report(error.message);
    } finally {
      control.ariaBusy = null;
    }
  };
}

export const button = (label, action, style = "plain") =>
  h(`button.${style}`, { type: "button", onclick: guarded(action) }, label);

export const iconButton = (name, label, action) =>
  Object.assign(button(icon(name), action, "icon-button"), { ariaLabel: label, title: label });

export function form(submit, ...children) {
  const problem = h("p.problem", { role: "alert" });
  const send = () => (fill(problem), submit());
  return h("form", { onsubmit: guarded(send, (message) => fill(problem, message)) }, children, problem);
}

export const field = (label, control, hint) =>
  h("label.labelled", h("span", label), control, hint && h("small", hint));

/** `choices` are [value, label] pairs. */
export const select = (choices, value) =>
  h("select", { value: value ?? "" }, choices.map(([key, label]) => h("option", { value: key }, label)));

let lists = 0;

/** A text input with suggestions: put both of the returned elements in the page. */
export function suggesting(values, properties) {
  const list = h("datalist", { id: `list-${++lists}` }, values.map((value) => h("option", { value })));
  const input = h("input", { autocomplete: "off", ...properties });
  input.setAttribute("list", list.id);
  return [input, list];
}

/** A modal form that closes once `submit` succeeds. */
export function dialog(title, body, verb, submit, style = "primary") {
  const box = h("dialog", { ariaLabel: title, onclose: () => box.remove() });
  const actions = h("div.actions", button("Cancel", () => box.close()), h(`button.${style}`, verb));
  const confirm = async () => {
    await submit();
    box.close();
  };
  box.append(form(confirm, h("h2", title), body, actions));
  document.body.append(box);
  box.showModal();
}

/** An answer's text: a paragraph for each line, and numbered lines with a hanging number. */
export function prose(text) {
  const paragraph = (line) => {
    const [, number, rest] = line.match(/^(\d+\. )(.*)/) ?? [];
    return number ? h("p.numbered", h("b", number), rest) : h("p", line);
  };
  return h("div.says", text.split("\n").filter(Boolean).map(paragraph));
}

export const working = (words) => h("p.working", { role: "status" }, words);
