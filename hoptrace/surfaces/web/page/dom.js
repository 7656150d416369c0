// Builds elements. A string only ever becomes a text node, so no document or model can add markup.

export const byId = (id) => document.getElementById(id);
export const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** el("button.small", {onclick}, "Text"). The properties may be left out, and empty children are. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (children[0]?.constructor === Object) Object.assign(element, children.shift());
  element.append(...present(children));
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
}

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const fileName = (path) => path.split(/[/\\]/).pop();
export const spoken = (name) => name.replaceAll("_", " ");
export const asText = (value) => (typeof value === "object" && value ? JSON.stringify(value) : String(value ?? ""));
export const loading = (text) => el("p.loading", { role: "status" }, text);
export const empty = (title, text, ...more) => el("div.empty", el("strong", title), el("p", text), more);

export function failure(error, retry) {
  const again = retry && el("button.small", { onclick: retry }, "Try again");
  return el("p.notice.bad", { role: "alert" }, error.message, again);
}

export function table(header, rows) {
  const cell = (value) => el(String(value.textContent ?? value).length < 24 ? "td.brief" : "td", value);
  const head = el("thead", el("tr", header.map((name) => el("th", name))));
  const body = el("tbody", rows.map((row) => el("tr", row.map(cell))));
  return el("div.scroller", el("table", head, body));
}

const latestLoads = new WeakMap();

/** Fills `place` with draw(await fetch()), or with the error. A load that was overtaken changes nothing. */
export async function load(place, fetch, draw) {
  const turn = Symbol();
  latestLoads.set(place, turn);
  const isLatest = () => latestLoads.get(place) === turn;
  // A quick reply should not make the page flicker.
  const timer = setTimeout(() => isLatest() && fill(place, loading("Loading")), 200);
  try {
    const found = await fetch();
    if (isLatest()) fill(place, draw(found));
  } catch (error) {
    if (isLatest()) fill(place, failure(error, () => load(place, fetch, draw)));
  } finally {
    clearTimeout(timer);
  }
}

/** A dialog around a form. It resolves to the `value` of the button that closed it, or to "". */
export function promptWith(title, ...children) {
  const dialog = el("dialog.prompt", { ariaLabel: title }, el("form.stack", { method: "dialog" }, el("h2", title), children));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => (dialog.remove(), resolve(dialog.returnValue))));
}

export const cancelButton = () => el("button", { type: "button", onclick: (event) => event.target.closest("dialog").close() }, "Cancel");

export const newId = () => Array.from(crypto.getRandomValues(new Uint8Array(9)), (byte) => byte.toString(16).padStart(2, "0")).join("");
export const field = (label, control) => el("label.field", el("span.muted", label), control);

/** Keeps the dialog open, with the error, until `act` succeeds. It resolves to whether it did. */
export async function promptTo(title, verb, act, ...children) {
  const problem = el("div");
  const button = el("button.primary", { value: "yes" }, verb);
  const closed = promptWith(title, children, problem, el("div.row", button, cancelButton()));
  button.form.onsubmit = async (event) => {
    event.preventDefault();
    if (button.ariaDisabled === "true") return;
    button.ariaDisabled = "true";
    await act().then(() => button.closest("dialog").close("yes"), (error) => fill(problem, failure(error)));
    button.ariaDisabled = null;
  };
  return Boolean(await closed);
}

export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const asFileName = (text, otherwise) => text.replace(/[^\p{L}\p{N}]+/gu, " ").trim().slice(0, 60) || otherwise;
