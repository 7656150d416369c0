// The check of a workspace's stores.

import { call } from "../client.js";
import { byId, count, el, failure, fill, loading } from "../dom.js";
import { capitalised, showStatusFigures } from "./status.js";

const CHECKED_PARTS = {
  ledger: "The documents and all that was read from them. Everything else is made from it.",
  "word index": "Finds passages by their words.",
  "graph store": "Holds the graph that queries run on.",
  "vector index": "Finds passages by their meaning.",
  "thread file": "Holds the state of runs, so that they can go on.",
  "conversation file": "Holds the conversations of this page.",
  "anchor index": "Finds nodes by their names.",
};
export let isChecking = false;

function checkView({ subject, problem }) {
  const wayOut = subject === "ledger" ? "restore it from a copy" : "rebuild it, which loses no document";
  return el("li",
    el("strong", capitalised(subject)),
    problem ? el("span.tag.faulty", "Faulty") : el("span.tag.sound", "Sound"),
    el("p.muted", CHECKED_PARTS[subject]),
    problem && el("p", `${capitalised(problem).replace(/\.$/, "")}. Whoever runs the server can ${wayOut}.`),
  );
}

// The button stays enabled meanwhile, or it would lose the focus.
byId("run-check").onclick = async () => {
  if (isChecking) return;
  isChecking = true;
  fill(byId("check-results"), loading("Checking"));
  try {
    const { checks } = await (await call("status/check", { method: "POST" })).json();
    const faults = checks.filter((check) => check.problem).length;
    fill(byId("check-results"),
      faults ? el("p.notice.bad", `The check found ${count(faults, "fault")}.`) : el("p.notice.good", "All is sound."),
      el("ul.checks", checks.map(checkView)),
    );
    showStatusFigures(); // the stores have caught up, which can end a warning
  } catch (error) {
    fill(byId("check-results"), failure(error));
  }
  isChecking = false;
};
