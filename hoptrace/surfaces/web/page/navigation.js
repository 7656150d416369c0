// Shows the view that the address names: #VIEW, or #VIEW?KEY=VALUE for a place in it.
"use strict";

const VIEWS = { ask: enterAsk, explore: enterExplore, documents: enterDocuments, status: enterStatus };

function navigate() {
  const [, wanted, query] = location.hash.match(/^#?([^?]*)\??(.*)$/);
  const current = Object.hasOwn(VIEWS, wanted) ? wanted : "ask";
  for (const name of Object.keys(VIEWS)) byId(`view-${name}`).hidden = name !== current;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${current}` ? "page" : null;
  document.title = `${byId(`view-${current}`).ariaLabel} · hoptrace`;
  VIEWS[current](new URLSearchParams(query));
}

addEventListener("hashchange", navigate);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, select, textarea")) return;
  event.preventDefault();
  document.querySelector("main > :not([hidden]) :is(#question, [type=search])")?.focus();
});
navigate();
