// Calls to the HTTP API.

import { el, empty } from "./dom.js";
import { noteAdmission, signIn } from "./session.js";

const UNREACHABLE = "The server cannot be reached. If this lasts, tell whoever runs it.";

/** An error with the reply's HTTP status, or 0 where there was no reply or it broke off. */
const callError = (message, status = 0) => Object.assign(new Error(message), { status });

function unreachable(error) {
  throw error.name === "AbortError" ? error : callError(UNREACHABLE);
}

/** One request. Nothing is cached, since Back would show the cached reply to whoever is signed in by then. */
export function sendRequest(path, token, { query = {}, json, ...options } = {}) {
  const body = json ? { method: "POST", body: JSON.stringify(json) } : {};
  const headers = {
    "X-Hoptrace-Page": "1", // so that the server words its errors for the page
    ...(json && { "Content-Type": "application/json" }),
    ...(token && { Authorization: `Bearer ${token}` }),
    ...options.headers,
  };
  return fetch(`api/${path}?${new URLSearchParams(query)}`, { cache: "no-store", ...body, ...options, headers }).catch(unreachable);
}

export async function errorOfReply(response) {
  if (response.status === 413) return callError("That is more than the server takes at once.", 413);
  const reply = await response.json().catch(() => null);
  return callError(reply?.error?.message ?? `The server answered with status ${response.status}.`, response.status);
}

export async function call(path, options) {
  for (;;) {
    const token = sessionStorage.getItem("token");
    const response = await sendRequest(path, token, options);
    if (response.status === 401) {
      if (token === sessionStorage.getItem("token")) await signIn();
    } else if (response.ok) {
      noteAdmission();
      return response;
    } else throw await errorOfReply(response);
  }
}

export const get = async (path, query) => (await call(path, { query })).json();

// A stream has sent its status before it fails, so its last event names the real one.
const STATUS_OF_TYPE = { bad_request: 400, conflict: 409, bad_gateway: 502, service_unavailable: 503 };
const streamedError = ({ message, type }) => callError(message, STATUS_OF_TYPE[type] ?? 500);

/** Passes each `step` event to `onStep`, and returns the event that ends the stream. */
export async function stream(path, options, onStep) {
  const reader = (await call(path, options)).body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (;;) {
    const { value, done } = await reader.read().catch(unreachable);
    if (done) throw callError("The connection closed before the work was done.");
    const events = (unread + value).split("\n\n");
    unread = events.pop();
    for (const event of events) {
      const [, name, data] = event.match(/^event: (\w+)\ndata: (.*)$/s) ?? [];
      if (name === "error") throw streamedError(JSON.parse(data).error);
      if (name === "step") onStep(JSON.parse(data));
      else if (name) return JSON.parse(data);
    }
  }
}

export function nothingYet() {
  const way = el("a", { href: "#documents" }, "Add documents");
  return empty("Nothing here yet", "This workspace has no documents and no graph.", way);
}

/** Returns a function that calls off the `act` which is about to happen. */
export function whileTyping(input, act) {
  let timer;
  input.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(act, 150);
  };
  return () => clearTimeout(timer);
}
