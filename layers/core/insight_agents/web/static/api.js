// The HTTP API, and what the page knows about the shop. URLs are relative, for stage prefixes.

import { credentials, forget } from "./auth.js";

export const state = { config: null, shop: null, picked: localStorage.getItem("shop") };

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function request(method, path, body, accept = "application/json") {
  const headers = { Accept: accept, ...(await credentials()) };
  if (state.picked) headers["X-Insight-Shop"] = state.picked;
  if (body) headers["Content-Type"] = "application/json";
  const response = await fetch(`v1/${path}`, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new Error("Insight Agents cannot be reached. Check that it is running, and try again.");
  });
  if (response.ok) return response;
  if (response.status === 401) forget();
  const problem = await response.json().catch(() => ({}));
  const message = problem.error?.message ?? `The request failed (${response.status}). Please try again.`;
  throw Object.assign(new Error(message), { status: response.status });
}

export async function call(method, path, body) {
  const response = await request(method, path, body);
  return response.status === 204 ? null : response.json();
}

export const get = (path, query) => call("GET", query ? `${path}?${new URLSearchParams(query)}` : path);

/** Polls `path` until `isOver`, quickly at first. */
export async function watch(path, isOver) {
  for (let wait = 60; ; wait = Math.min(wait * 1.3, 1000)) {
    const status = await get(path);
    if (isOver(status)) return status;
    await pause(wait);
  }
}

/** Starts a job and returns it once it is done. */
export async function work(path, body, method = "POST") {
  const { id } = await call(method, path, body);
  const job = await watch(`jobs/${id}`, (job) => job.state !== "working");
  if (job.state === "failed") throw new Error(job.message);
  return job;
}

/** Has the browser save the file that a job makes. */
export async function download(path, body) {
  const { url } = await work(path, body);
  Object.assign(document.createElement("a"), { href: url, download: "" }).click();
}

/** Calls `onEvent` for each of an answer's events, and returns when there will be no more. */
export async function follow(id, onEvent) {
  const path = `answers/${id}/events`;
  if (!state.config.streams) {
    let seen = 0;
    await watch(path, ({ events, done }) => {
      events.slice(seen).forEach(onEvent);
      seen = events.length;
      return done;
    });
    return;
  }
  // EventSource cannot send the sign-in header, so the stream is read by hand.
  const response = await request("GET", path, undefined, "text/event-stream");
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    for (const line of lines) if (line.startsWith("data: ")) onEvent(JSON.parse(line.slice(6)));
  }
}

export function pick(shop) {
  state.picked = shop;
  if (shop) localStorage.setItem("shop", shop);
  else localStorage.removeItem("shop");
}

/** The wanted shop if it is there, else the seller's first. Without one, an empty shop to fill. */
export function pickAmong(choices, wanted) {
  const own = choices?.filter((name) => name !== "demo");
  pick(choices && ([wanted, "default"].find((name) => choices.includes(name)) ?? own[0] ?? "default"));
}

/** Reads the shop again after anything that may have changed it. */
export async function refresh() {
  state.shop = await get("shop");
  dispatchEvent(new Event("shop"));
}

/** Opens a page, even the one that is already open. */
export function go(hash) {
  if (location.hash !== hash) history.pushState(null, "", hash);
  dispatchEvent(new Event("popstate"));
}
