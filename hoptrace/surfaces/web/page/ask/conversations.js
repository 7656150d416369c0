// The list of conversations, and renaming and deleting the open one.

import { call, get, whileTyping } from "../client.js";
import { byId, cancelButton, el, failure, fill, load, promptWith } from "../dom.js";
import { addressOf, openId, pathOf } from "./ask.js";
import { forgetNextTurn, nextTurns } from "./next-turn.js";

const CONVERSATIONS_AT_ONCE = 30;
let conversationsShown = CONVERSATIONS_AT_ONCE;

export async function listConversations() {
  const [place, search] = [byId("conversations"), byId("conversation-search")];
  const focused = [...place.querySelectorAll("a, button")].indexOf(document.activeElement);
  await load(place, () => get("conversations", { q: search.value, limit: conversationsShown }), ({ conversations, total }) => {
    search.hidden = !search.value && total < 8;
    if (!total) return el("p.muted", search.value ? "No title holds that." : "Your conversations are kept here.");
    const more = () => ((conversationsShown += CONVERSATIONS_AT_ONCE), listConversations());
    return [el("ul", conversations.map(conversationLink)), total > conversations.length && el("button.small", { onclick: more }, "Show older")];
  });
  place.querySelectorAll("a, button")[focused]?.focus();
}

function conversationLink({ name: id, title, updated }) {
  const when = new Date(updated).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  return el("li", el("a", { href: addressOf(id), title, ariaCurrent: id === openId ? "true" : null }, el("span", title), el("span.muted", when)));
}

export function showHead({ name: id, title }) {
  const path = pathOf(id);
  const problem = el("div");
  const guarded = (work) => () => (fill(problem), work().catch((error) => fill(problem, failure(error))));

  async function rename() {
    const input = el("input", { value: title, maxLength: 120, required: true, pattern: ".*\\S.*", ariaLabel: "Title" });
    const chosen = promptWith("Rename this conversation", input, el("div.row", el("button.primary", { value: "yes" }, "Save"), cancelButton()));
    input.select();
    if (!(await chosen)) return;
    await call(path, { method: "PATCH", json: { title: input.value } });
    heading.textContent = title = input.value.trim();
    listConversations();
  }
  async function remove() {
    const buttons = el("div.row", cancelButton(), el("button.danger", { value: "yes" }, "Yes, delete"));
    if (!(await promptWith("Delete this conversation?", el("p", `“${title}” and its answers go for good. No document does.`), buttons))) return;
    nextTurns.get(id)?.stop();
    await call(path, { method: "DELETE" });
    forgetNextTurn(id);
    location.replace("#ask?new");
  }

  const heading = el("h1", title);
  fill(byId("conversation-head"), heading,
    el("button.small", { onclick: guarded(rename) }, "Rename"),
    el("button.small", { onclick: guarded(remove) }, "Delete"),
    problem,
  );
}

whileTyping(byId("conversation-search"), listConversations);
