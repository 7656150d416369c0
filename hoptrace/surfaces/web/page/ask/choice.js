// The documents that the next question is asked of.

import { allDocuments, choiceInWords, chooseDocuments } from "../choosing.js";
import { byId } from "../dom.js";

export let choice = allDocuments();
export let choiceNames = {};

export function setChoice(chosen = allDocuments(), names = {}) {
  [choice, choiceNames] = [chosen, names];
  const words = choiceInWords(choice, names);
  Object.assign(byId("choose"), { textContent: words ? `Only ${words}` : "All documents", title: "Choose the documents to ask" });
  byId("choose").classList.toggle("chosen", Boolean(words));
}

byId("choose").onclick = async () => {
  const chosen = await chooseDocuments("Documents to ask", choice, choiceNames);
  if (chosen) setChoice(...chosen);
};
