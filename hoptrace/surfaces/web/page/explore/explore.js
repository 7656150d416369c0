// The Explore view. Each step reads all that it shows again, so nothing outlasts its document.

import { get, nothingYet, whileTyping } from "../client.js";
import { byId, el, empty, failure, fill, load, loading } from "../dom.js";
import { showCorrections } from "./correcting.js";
import { factsView } from "./facts.js";
import { drawTrail } from "./map.js";
import { amendPlace, explorePlace, isExploring, openNode, TIES_PER_PAGE } from "./place.js";
import { showTree } from "./tree.js";

const shownIn = new Map(); // by element: the request and the reply that it shows, as JSON
let exploreTurn = 0;

/** Like `load`, but it leaves `place` alone, and so the focus in it, where `request` has the same reply again. */
export async function refresh(place, request, draw) {
  const fetch = () => get(...request);
  const shown = shownIn.get(place);
  if (shown?.request === JSON.stringify(request)) {
    const reply = await fetch().then(JSON.stringify, () => null);
    if (reply === shown.reply || shownIn.get(place) !== shown) return;
  }
  shownIn.delete(place);
  await load(place, fetch, (reply) => {
    shownIn.set(place, { request: JSON.stringify(request), reply: JSON.stringify(reply) });
    return draw(reply);
  });
}

export const nodeLabel = (node) => [node.name, node.detail && el("span.detail", ` (${node.detail})`)];
export const nodeChip = (node) => el("button", { title: node.label, onclick: () => openNode(node, true) }, nodeLabel(node));

export function enterExplore() {
  const { q, trail } = explorePlace();
  stopTyping();
  amendPlace({});
  byId("node-search").value = q;
  if (!trail.length && !byId("view-explore").contains(document.activeElement)) byId("node-search").focus();
  findNodes();
  showTree();
  showCorrections();
  showTrail();
}

/** Documents may be removed before the view is next seen. */
export function leaveExplore() {
  exploreTurn++;
  stopTyping();
  shownIn.clear();
  for (const id of ["matches", "tree", "corrections", "facts", "explore-notice"]) fill(byId(id));
  drawTrail([]);
}

function findNodes() {
  stopTyping(); // or a second search would overtake this one, and Enter would open an earlier match
  const q = byId("node-search").value.trim();
  amendPlace({ q: byId("node-search").value });
  return refresh(byId("matches"), ["nodes", { q }], (nodes) => {
    const isEmpty = !q && !nodes.length;
    byId("explorer").hidden = isEmpty;
    fill(byId("explore-empty"), isEmpty && nothingYet());
    return nodes.length ? nodes.map(nodeChip) : el("p.muted", "No name holds that.");
  });
}

/** The node with its first `shown` ties, or null if it is gone. */
async function fetchStep({ label, key, shown }) {
  const page = (offset) => get("neighbours", { label, key, offset, limit: Math.min(200, shown - offset) });
  try {
    const found = await page(0);
    for (let at = 200; at < Math.min(shown, found.total); at += 200) found.ties.push(...(await page(at)).ties);
    return found;
  } catch (error) {
    if (error.status === 404) return null;
    throw error;
  }
}

/** `focusedTie` is the place in the list that takes the focus. */
async function showTrail(focusedTie) {
  const turn = ++exploreTurn;
  const facts = byId("facts");
  const { trail } = explorePlace();
  const hadFocus = facts.contains(document.activeElement);
  facts.ariaBusy = "true";
  if (!facts.hasChildNodes() && trail.length) fill(facts, loading("Loading"));
  const replies = await Promise.all(trail.map(fetchStep)).catch((error) => error);
  if (turn !== exploreTurn) return;
  facts.ariaBusy = null;
  if (replies instanceof Error) {
    shownIn.delete(facts);
    fill(facts, failure(replies, () => showTrail()));
    drawTrail([]);
  } else {
    const steps = replies.filter(Boolean);
    amendPlace({ trail: trail.filter((_, at) => replies[at]) });
    fill(byId("explore-notice"), replies.at(-1) === null && el("p.notice", "What you had open is no longer in this workspace."));
    if (shownIn.get(facts) === JSON.stringify(steps)) return;
    shownIn.set(facts, JSON.stringify(steps));
    fill(facts, steps.length ? factsView(steps.at(-1)) : empty("Pick an entity", "Its neighbours are drawn here, with the source and the dates of each fact."));
    drawTrail(steps);
    if (steps.length && focusedTie === undefined) byId("map-card").scrollIntoView({ block: "nearest" });
  }
  const tie = facts.querySelectorAll("li.tie")[focusedTie];
  if (tie) tie.querySelector("button").focus();
  else if (hadFocus) (facts.querySelector("h2, button") ?? byId("node-search")).focus({ preventScroll: true });
}

export function showMoreTies(listed) {
  const { trail } = explorePlace();
  trail.at(-1).shown = listed + TIES_PER_PAGE;
  amendPlace({ trail });
  showTrail(listed);
}

const stopTyping = whileTyping(byId("node-search"), findNodes);
byId("node-search").onkeydown = async (event) => {
  if (event.key !== "Enter") return;
  await findNodes();
  if (isExploring()) byId("matches").querySelector("button[title]")?.click();
};
// Another tab may have removed a document.
document.addEventListener("visibilitychange", () => !document.hidden && isExploring() && enterExplore());
