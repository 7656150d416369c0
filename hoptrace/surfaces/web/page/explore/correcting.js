// Retracts a fact, merges or splits an entity, and undoes any of that.

import { call, get, whileTyping } from "../client.js";
import { byId, el, field, fileName, load, present, promptTo } from "../dom.js";
import { enterExplore, nodeLabel, refresh } from "./explore.js";

const reasonField = () => el("input", { maxLength: 1000 });

/** `correction()` gives the request, once the reader has filled the form in. */
async function promptToCorrect(title, verb, correction, ...children) {
  const reason = reasonField();
  const send = async () => call("corrections", { json: { ...correction(), reason: reason.value } });
  if (await promptTo(title, verb, send, children, field("Why (answers will show it)", reason))) enterExplore();
}

export function retractFact(fact, said) {
  return promptToCorrect("Retract this fact?", "Retract", () => ({ kind: "retract", fact }), el("p", said));
}

function ticked(list, none) {
  const values = [...list.querySelectorAll("input:checked")].map((input) => input.value);
  if (!values.length) throw new Error(none);
  return values;
}

export function mergeEntity(node) {
  const search = el("input", { type: "search", ariaLabel: "Find the other entity", placeholder: "Find the other entity", maxLength: 200 });
  const list = el("div.choices");
  const showMatches = () => load(list, () => get("nodes", { q: search.value }), (nodes) => nodes
    .filter((other) => other.label === "Entity" && other.key !== node.key)
    .map((other) => el("label", el("input", { type: "radio", name: "other", value: other.key }), el("span", nodeLabel(other)))));
  whileTyping(search, showMatches);
  showMatches();
  const correction = () => ({ kind: "merge", first: node.key, second: ticked(list, "Choose the other entity.")[0] });
  return promptToCorrect(`Who else is ${node.name}?`, "Merge", correction, search, list);
}

export function splitEntity(node) {
  const list = el("div.choices");
  load(list, () => get("mentions", { entity: node.key }), (mentions) => mentions.map(({ id, quote, document_id }) =>
    el("label", el("input", { type: "checkbox", value: id }), el("span", el("q", quote), " ", el("span.detail", fileName(document_id))))));
  const correction = () => ({ kind: "split", entity: node.key, mentions: ticked(list, "Tick the mentions to split off.") });
  return promptToCorrect(`Which of these are another ${node.name}?`, "Split off", correction, list);
}

export function showCorrections() {
  const undo = ({ id, summary }) => async () => {
    const send = () => call(`corrections/${id}`, { method: "DELETE" });
    if (await promptTo("Undo this correction?", "Undo", send, el("p", summary))) enterExplore();
  };
  return refresh(byId("corrections"), ["corrections"], (corrections) => {
    byId("corrections-card").hidden = !corrections.length;
    return el("ul", corrections.map((own) => el("li.tie",
      el("p", own.summary),
      el("div.row", el("span.muted", present([own.made_at.slice(0, 10), own.reason]).join(" · ")), el("button.small", { onclick: undo(own) }, "Undo")),
    )));
  });
}
