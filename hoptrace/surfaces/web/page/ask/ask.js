// The Ask view.
"use strict";

const MESSAGES_KEPT = 8;
let asking = null; // the AbortController of the question under way
let conversation = [];
let hasAsked = false;

function enterAsk() {
  byId("question").focus();
  if (hasAsked) return;
  const isEmpty = async () => !(await get("documents", { limit: 1 })).total && !(await get("nodes", { limit: 1 })).length;
  const welcome = "Ask something that takes several steps. The answer comes with its quotes, its path, and the queries that found it.";
  const place = el("div");
  fill(byId("result"), place);
  load(place, isEmpty, (nothing) => (nothing ? nothingYet() : empty("Every answer shows its proof", welcome)));
}

function showStep({ step, detail }) {
  if (step === "draft") return fill(byId("result"), el("div.draft", el("p.notice", "Draft, not yet verified"), el("p", detail)));
  byId("steps").append(el("li", el("strong", spoken(step)), detail));
  byId("trace-summary").textContent = count(byId("steps").children.length, "step");
  byId("trace").hidden = false;
}

function setAsking(controller) {
  asking = controller;
  byId("ask-button").hidden = Boolean(controller);
  byId("stop-button").hidden = !controller;
  byId("trace").open = Boolean(controller);
}

async function ask() {
  const question = byId("question").value.trim();
  if (!question) return;
  const history = byId("follow").checked ? conversation : [];
  const json = {
    question, history, stream: true,
    effort: byId("effort").value,
    mode: byId("open-mode").checked ? "open" : "reject",
    as_of: byId("as-of").value || null,
  };
  asking?.abort();
  const controller = new AbortController();
  const result = byId("result");
  hasAsked = true;
  setAsking(controller);
  byId("trace").hidden = true;
  fill(byId("steps"));
  fill(result, loading("Working"));
  try {
    const answer = await stream("ask", { json, signal: controller.signal }, showStep);
    showAnswer(result, answer, (at) => openSpan(answer.citations[at]));
    if (answer.question !== question) result.firstChild.prepend(el("p.muted", `Understood as: ${answer.question}`));
    const turn = [{ role: "user", content: answer.question }, { role: "assistant", content: answer.short ?? answer.text }];
    conversation = [...history, ...turn].slice(-MESSAGES_KEPT);
    byId("follow-label").hidden = false;
  } catch (error) {
    if (asking === controller) fill(result, controller.signal.aborted ? el("p.notice", "Stopped.") : failure(error, ask));
  } finally {
    if (asking === controller) setAsking(null);
  }
}

byId("ask-form").onsubmit = (event) => {
  event.preventDefault();
  ask();
};
byId("stop-button").onclick = () => {
  asking?.abort();
  byId("question").focus();
};
byId("question").addEventListener("keydown", (event) => event.key === "Escape" && asking?.abort());
