// The Ask view: one conversation, and the box for its next question. Its address is #ask?c=ID&turn=NUMBER&mark=MARK.

import { get, nothingYet } from "../client.js";
import { byId, empty, fill, load, newId } from "../dom.js";
import { setChoice } from "./choice.js";
import { listConversations, showHead } from "./conversations.js";
import { ask, nextTurns, recallUnanswered, showNextTurn } from "./next-turn.js";
import { turnView } from "./turn.js";

export const addressOf = (id, place = {}) => `#ask?${new URLSearchParams({ c: id, ...place })}`;
export const pathOf = (id) => `conversations/${encodeURIComponent(id)}`;

export let openId = newId(); // of the conversation on screen
let isBegun = false; // whether it has a question

export async function enterAsk(params) {
  const wanted = params.get("c");
  if (!wanted && !params.has("new") && isBegun) return location.replace(addressOf(openId));
  const isAnother = wanted ? wanted !== openId : isBegun;
  [openId, isBegun] = [wanted ?? (isBegun ? newId() : openId), Boolean(wanted)];
  byId("earlier-toggle").ariaExpanded = "false";
  listConversations();
  showNextTurn();
  byId("question").focus({ preventScroll: true });
  if (!wanted) return showWelcome();
  if (isAnother) [byId("turns"), byId("conversation-head")].forEach((place) => fill(place));
  await showConversation(isAnother);
  const linked = params.get("turn") && byId(`turn-${params.get("turn")}`);
  // A name may have been given to another conversation since the link was made.
  if (linked && params.has("mark") && params.get("mark") !== linked.dataset.mark) return showGone();
  if (linked) linked.focus({ preventScroll: true });
  (linked || byId("turns").lastElementChild)?.scrollIntoView();
}

function goneView() {
  [openId, isBegun] = [newId(), false];
  fill(byId("conversation-head"));
  return empty("No such conversation", "It may have been deleted, or be someone else's. Ask a question to begin another.");
}

const showGone = () => load(byId("turns"), () => null, goneView);

/** Gives the conversation on screen its address, with its first question. */
export function beginConversation() {
  if (isBegun) return;
  isBegun = true;
  history.replaceState(history.state, "", addressOf(openId));
  load(byId("turns"), () => null, () => null);
}

/** Asks in a new conversation, from another view. */
export function askOf(chosen, names, question) {
  setChoice(chosen, names);
  [openId, isBegun] = [newId(), true];
  [byId("turns"), byId("conversation-head")].forEach((place) => fill(place));
  location.hash = addressOf(openId);
  ask(question);
}

function showWelcome() {
  const isEmpty = async () => !(await get("documents", { limit: 1 })).total && !(await get("nodes", { limit: 1 })).length;
  const welcome = "Ask about your documents, and then follow up. Each answer comes with its quotes, and the queries that found them.";
  fill(byId("conversation-head"));
  load(byId("turns"), isEmpty, (nothing) => (nothing ? nothingYet() : empty("Every answer shows its proof", welcome)));
}

export function showConversation(takesChoice) {
  const id = openId;
  // Until its first answer, the server does not know it.
  const fetchIt = () => get(pathOf(id)).catch((error) => {
    if (![404, 422].includes(error.status)) throw error;
  });
  return load(byId("turns"), fetchIt, (conversation) => {
    if (!conversation) {
      return nextTurns.has(id) || recallUnanswered(id) ? null : goneView();
    }
    const last = conversation.turns.at(-1);
    if (takesChoice) setChoice(last.choice, last.names);
    showHead(conversation);
    return conversation.turns.map((turn) => turnView(id, turn));
  });
}

function askTyped() {
  const question = byId("question").value.trim();
  if (!question || nextTurns.get(openId)?.isRunning) return;
  setQuestion("");
  byId("question").focus();
  ask(question);
}

function setQuestion(text) {
  const box = byId("question");
  if (box.value !== text) box.value = text;
  box.rows = Math.min(6, text.split("\n").reduce((rows, line) => rows + 1 + Math.floor((line.length * 8) / (box.clientWidth || 600)), 0));
}

byId("ask-form").onsubmit = (event) => {
  event.preventDefault();
  askTyped();
};
// The second click of a double click would find the box empty, and complain.
byId("ask-button").addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
byId("question").oninput = (event) => setQuestion(event.target.value);
byId("question").onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  byId("ask-form").requestSubmit();
};
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !byId("view-ask").hidden && !document.querySelector("dialog[open]")) nextTurns.get(openId)?.stop();
});
// In a narrow window these fold away.
for (const toggle of [byId("earlier-toggle"), byId("options-toggle")]) {
  toggle.addEventListener("click", () => (toggle.ariaExpanded = String(toggle.ariaExpanded !== "true")));
}
byId("as-of").addEventListener("invalid", () => (byId("options-toggle").ariaExpanded = "true"));
