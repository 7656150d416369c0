// Shows the view that the address names: #VIEW, or #VIEW?KEY=VALUE for a place in it.

import { enterAsk } from "./ask/ask.js";
import { enterDocuments } from "./documents/documents.js";
import { byId } from "./dom.js";
import { enterExplore, leaveExplore } from "./explore/explore.js";
import { enterReview } from "./review/review.js";
import { claimHistoryEntry, showAccount } from "./session.js";
import { enterStatus } from "./status/status.js";

const VIEWS = { ask: enterAsk, review: enterReview, explore: enterExplore, documents: enterDocuments, status: enterStatus };

function navigate() {
  if (!claimHistoryEntry()) return;
  const [, wanted, query] = location.hash.match(/^#?([^?]*)\??(.*)$/);
  const current = Object.hasOwn(VIEWS, wanted) ? wanted : "ask";
  for (const dialog of document.querySelectorAll("dialog[open]:not(#token-dialog)")) dialog.close();
  if (current !== "explore") leaveExplore();
  for (const name of Object.keys(VIEWS)) byId(`view-${name}`).hidden = name !== current;
  for (const link of document.querySelectorAll(".bar nav a")) link.ariaCurrent = link.hash.split("?")[0] === `#${current}` ? "page" : null;
  document.title = `${byId(`view-${current}`).ariaLabel} · hoptrace`;
  VIEWS[current](new URLSearchParams(query));
}

addEventListener("hashchange", navigate);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.closest("input, select, textarea, dialog")) return;
  event.preventDefault();
  document.querySelector("main > :not([hidden]) :is(#question, [type=search])")?.focus();
});
byId("skip").onclick = (event) => {
  event.preventDefault(); // the address names the view
  byId(byId("content").hidden ? "sign-in" : "content").focus();
};
navigate();
showAccount();
