// A question that has no answer yet: its progress, or why it failed.

import { get, nothingYet, stream } from "../client.js";
import { byId, el, failure, fill, loading } from "../dom.js";
import { stepView } from "../proof.js";
import { beginConversation, openId, pathOf, showConversation } from "./ask.js";
import { choice, choiceNames, setChoice } from "./choice.js";
import { listConversations } from "./conversations.js";
import { turnView } from "./turn.js";

const WAITS = ["retry", "rate_limit"];
export const nextTurns = new Map(); // by conversation, so that a question goes on while another is read

export function showNextTurn() {
  const next = nextTurns.get(openId);
  fill(byId("next-turn"), next?.view);
  byId("ask-button").ariaDisabled = String(Boolean(next?.isRunning));
  if (next?.isRunning === false) next.reconsider();
}

/** Unless it `follows`, the question is taken as it stands. */
export async function ask(question, follows = true) {
  const id = openId;
  if (nextTurns.get(id)?.isRunning) return;
  beginConversation();
  sessionStorage.setItem(`unanswered ${id}`, JSON.stringify({ question, choice, choiceNames }));
  const controller = new AbortController();
  const progress = progressView(() => controller.abort());
  const card = el("div.card.stack", progress.view);
  const next = { view: el("article.turn", el("h2.question", question), card), question, isRunning: true, stop: () => controller.abort() };
  nextTurns.set(id, next);
  showNextTurn();
  next.view.scrollIntoView({ block: "start" });
  const json = {
    question, follows, choice, stream: true,
    effort: byId("effort").value,
    mode: byId("open-mode").checked ? "open" : "reject",
    as_of: byId("as-of").value || null,
  };
  try {
    const turn = await stream(`${pathOf(id)}/turns`, { json, signal: controller.signal }, progress.onStep);
    forgetNextTurn(id);
    if (id === openId) showAnswered(id, turn);
  } catch (error) {
    Object.assign(next, { isRunning: false, reconsider: failedView(card, error, () => ask(question, follows)) });
  }
  progress.end();
  if (id === openId) showNextTurn();
  if (document.activeElement === document.body) byId("question").focus({ preventScroll: true });
  listConversations();
}

export function forgetNextTurn(id) {
  nextTurns.delete(id);
  sessionStorage.removeItem(`unanswered ${id}`);
}

/** Offers again a first question that a reload found without an answer. Returns whether there is one. */
export function recallUnanswered(id) {
  const kept = JSON.parse(sessionStorage.getItem(`unanswered ${id}`));
  if (!kept) return false;
  const card = el("div.card.stack");
  const reconsider = failedView(card, { name: "AbortError" }, () => ask(kept.question));
  nextTurns.set(id, { view: el("article.turn", el("h2.question", kept.question), card), isRunning: false, stop() {}, reconsider });
  setChoice(kept.choice, kept.choiceNames);
  showNextTurn();
  return true;
}

async function showAnswered(id, turn) {
  byId("announcement").textContent = turn.answer.text;
  // Another tab may have added turns meanwhile.
  if (turn.number > 1 && byId("turns").lastElementChild?.id === `turn-${turn.number - 1}`) byId("turns").append(turnView(id, turn));
  else await showConversation(false);
  byId(`turn-${turn.number}`)?.scrollIntoView();
}

function progressView(stop) {
  const [started, clock, wait, steps, draft] = [Date.now(), el("span.elapsed", "0 s"), el("div"), el("ol.steps"), el("div.draft")];
  const timer = setInterval(() => (clock.textContent = `${Math.floor((Date.now() - started) / 1000)} s`), 250);
  // A double click on "Try again" ends here.
  const button = el("button.small", { onclick: (event) => event.detail < 2 && stop() }, "Stop");
  function onStep(step) {
    fill(wait, WAITS.includes(step.step) && el("p.notice", { role: "status" }, step.detail));
    if (step.step === "draft") fill(draft, el("p.notice", "Draft, not yet verified"), el("p", step.detail));
    else steps.append(stepView(step));
  }
  const view = [el("div.row.working", loading("Working"), clock, button), steps, wait, draft];
  return { view, onStep, end: () => clearInterval(timer) };
}

/** Returns a function that takes the error away if it no longer holds. */
function failedView(card, error, retry) {
  const offer = (text) => fill(card, el("p.notice", text, el("button.small", { onclick: retry }, "Try again")));
  if (error.name === "AbortError") return offer("Stopped."), () => {};
  fill(card, failure(error, retry));
  let wasEmpty = false;
  let timer;
  return async function reconsider() {
    clearTimeout(timer);
    if (!card.isConnected || ![0, 409].includes(error.status)) return;
    try {
      const { total } = await get("documents", { limit: 1 });
      if (error.status === 0) offer("The server can be reached again.");
      else if (total && wasEmpty) offer("There are documents now.");
      else if ((wasEmpty = !total && !(await get("nodes", { limit: 1 })).length)) fill(card, nothingYet());
    } catch {
      timer = setTimeout(reconsider, 2000);
    }
  };
}

// A reload would end the question.
addEventListener("beforeunload", (event) => [...nextTurns.values()].some((next) => next.isRunning) && event.preventDefault());
