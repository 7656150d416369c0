// The Ask view: one conversation, and the box for its next question. Its address is #ask?c=ID&turn=NUMBER.
"use strict";

const newId = () => Array.from(crypto.getRandomValues(new Uint8Array(9)), (byte) => byte.toString(16).padStart(2, "0")).join("");
const addressOf = (id, turn) => `#ask?${new URLSearchParams({ c: id, ...(turn && { turn }) })}`;
const pathOf = (id) => `conversations/${encodeURIComponent(id)}`;

let openId = newId(); // of the conversation on screen
let isBegun = false; // whether it has a question

async function enterAsk(params) {
  const wanted = params.get("c");
  if (!wanted && !params.has("new") && isBegun) return location.replace(addressOf(openId));
  const isAnother = wanted ? wanted !== openId : isBegun;
  if (isAnother) setChoice();
  [openId, isBegun] = [wanted ?? (isBegun ? newId() : openId), Boolean(wanted)];
  byId("earlier-toggle").ariaExpanded = "false";
  listConversations();
  showNextTurn();
  byId("question").focus({ preventScroll: true });
  if (!wanted) return showWelcome();
  if (isAnother) [byId("turns"), byId("conversation-head")].forEach((place) => fill(place));
  await showConversation(isAnother);
  const linked = params.get("turn") && byId(`turn-${params.get("turn")}`);
  if (linked) linked.focus({ preventScroll: true });
  (linked || byId("turns").lastElementChild)?.scrollIntoView();
}

function showWelcome() {
  const isEmpty = async () => !(await get("documents", { limit: 1 })).total && !(await get("nodes", { limit: 1 })).length;
  const welcome = "Ask about your documents, and then follow up. Each answer comes with its quotes, and the queries that found them.";
  fill(byId("conversation-head"));
  load(byId("turns"), isEmpty, (nothing) => (nothing ? nothingYet() : empty("Every answer shows its proof", welcome)));
}

function showConversation(takesChoice) {
  const id = openId;
  // Until its first answer, the server does not know it.
  const fetchIt = () => get(pathOf(id)).catch((error) => {
    if (![404, 422].includes(error.status)) throw error;
  });
  return load(byId("turns"), fetchIt, (conversation) => {
    if (!conversation) {
      if (nextTurns.has(id)) return null;
      [openId, isBegun] = [newId(), false];
      return empty("No such conversation", "It may have been deleted, or be someone else's. Ask a question to begin another.");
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
  if (event.key === "Escape") nextTurns.get(openId)?.stop();
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  byId("ask-form").requestSubmit();
};
// In a narrow window these fold away.
for (const toggle of [byId("earlier-toggle"), byId("options-toggle")]) {
  toggle.addEventListener("click", () => (toggle.ariaExpanded = String(toggle.ariaExpanded !== "true")));
}
byId("as-of").addEventListener("invalid", () => (byId("options-toggle").ariaExpanded = "true"));
