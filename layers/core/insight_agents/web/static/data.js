// Your data: loading files, what is loaded, and taking a load back.

import { call, get, pick, refresh, state, work } from "./api.js";
import { button, dialog, fill, h, toast } from "./dom.js";
import { count, moment, span } from "./format.js";
import { dropZone, offered, send, track } from "./upload.js";

/** Each shop's upload cards outlive the page, so that a seller can look around while files go. */
const trays = new Map();
let current = null;

function loaded(loads, tray) {
  const names = (load) => load.files.map(({ name }) => name).join(", ");
  const undo = (load) =>
    dialog("Undo this load?", h("p", `Answers will no longer use ${names(load)}.`), "Undo the load", async () => {
      await work(`loads/${load.id}`, undefined, "DELETE");
      for (const card of [...tray.children].filter(({ dataset }) => dataset.load === load.id)) {
        await call("DELETE", `uploads/${card.dataset.upload}`);
        card.remove();
      }
      await refresh();
    }, "danger");
  const rows = (load) => count(load.files.reduce((sum, file) => sum + file.rows, 0), "row");
  const row = (load) =>
    h("li", h("div", h("b", names(load)), h("small", `${rows(load)} · loaded ${moment(load.at)}`)), !state.shop.demo && button("Undo", () => undo(load)));
  const source = ({ label, start, end }) => h("li", h("div", label), h("span.muted", span(start, end)));
  return [
    state.shop.sources.length > 0 && h("section.card", h("h2", "Dates covered"), h("ul.rows", state.shop.sources.map(source))),
    loads.length > 0 && h("section.card", h("h2", "Loaded files"), h("ul.rows", loads.toReversed().map(row))),
  ];
}

async function list() {
  const { element, tray } = current;
  const loads = await get("loads");
  fill(element, loaded(loads, tray));
  return loads;
}

addEventListener("shop", () => current?.element.isConnected && list().catch((error) => toast(error.message)));

export async function data(view) {
  const { demo, choices } = state.shop;
  const batches = offered.splice(0);
  // Files never join the demo. They start a first shop; among several, the seller says which.
  const mustChoose = demo && choices?.length > 1;
  if (demo && !mustChoose && batches.length) {
    pick("default");
    await refresh();
  }
  const isFirst = !trays.has(state.shop.name);
  if (isFirst) trays.set(state.shop.name, h("div.stack.tray"));
  const tray = trays.get(state.shop.name);
  const card = () => tray.insertBefore(h("section.card.upload"), tray.firstChild);
  current = { element: h("div.stack"), tray };
  fill(
    view,
    h("h1", "Your data"),
    mustChoose ? h("p.notice", "This is the demo shop. To load files, choose your own shop in the menu.") : dropZone(),
    tray,
    current.element,
  );
  const earlier = isFirst ? await get("uploads") : [];
  for (const files of mustChoose ? [] : batches) {
    const place = card();
    send(place, files).then((upload) => upload && track(place, upload));
  }
  const standing = new Set((await list()).map(({ id }) => id));
  for (const upload of earlier.filter(({ kept_until: kept, load }) => kept && (!load || standing.has(load)))) {
    track(tray.appendChild(h("section.card.upload")), upload);
  }
}
