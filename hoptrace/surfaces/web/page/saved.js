// Starts an answer that was saved as a file.

import { answerView } from "./answer.js";
import { byId, el, fill } from "./dom.js";
import { openSource } from "./source.js";

const saved = JSON.parse(byId("saved").textContent);

function openSaved(list, at) {
  openSource(saved.answer[list][at], () => {
    if (!saved[list][at]) throw new Error("This document had been removed or changed when the answer was saved.");
    return saved[list][at];
  });
}

fill(byId("result"), saved.answer.filter && el("p.muted", `Only from: ${saved.answer.filter}`), answerView(saved.answer, openSaved));
