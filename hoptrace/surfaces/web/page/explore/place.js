// The place in Explore, which the address holds: the search text, the nodes that were opened (the last is
// the one listed), how many of its connections are listed, and the communities that are open.

import { byId } from "../dom.js";

export const TIES_PER_PAGE = 16;
const LONGEST_TRAIL = 5; // of opened nodes; more would make the drawing unreadable

export const nodeId = (node) => JSON.stringify([node.label, node.key]);
export const isExploring = () => !byId("view-explore").hidden;

export function explorePlace() {
  const params = new URLSearchParams(location.hash.replace(/^[^?]*/, ""));
  const [labels, shown] = [params.getAll("label"), params.getAll("shown")];
  const trail = params.getAll("key").map((key, at) => ({
    label: labels[at] ?? "", key, shown: Math.max(TIES_PER_PAGE, Number.parseInt(shown[at]) || 0),
  }));
  return { q: (params.get("q") ?? "").slice(0, 200), trail: trail.slice(-LONGEST_TRAIL), open: params.getAll("open") };
}

function exploreAddress(change) {
  const { q, trail, open } = { ...explorePlace(), ...change };
  const hasMore = trail.some((step) => step.shown > TIES_PER_PAGE);
  const params = new URLSearchParams([
    ...(q ? [["q", q]] : []),
    ...trail.flatMap(({ label, key, shown }) => [["label", label], ["key", key], ...(hasMore ? [["shown", shown]] : [])]),
    ...open.map((id) => ["open", id]),
  ]);
  return `#explore${params.size ? "?" : ""}${params}`;
}

/** Changes the address without a new step for Back. The top bar's link then leads to the same place. */
export function amendPlace(change) {
  if (!isExploring()) return;
  history.replaceState(history.state, "", exploreAddress(change));
  document.querySelector(".bar nav a[href^='#explore']").href = location.hash;
}

/** A new step for Back. The node joins the drawing, or starts one `afresh`. */
export function openNode(node, afresh = false) {
  const { trail } = explorePlace();
  const isSame = (step) => nodeId(step) === nodeId(node);
  const step = trail.find(isSame) ?? { label: node.label, key: node.key, shown: TIES_PER_PAGE };
  location.hash = exploreAddress({ trail: [...(afresh ? [] : trail.filter((other) => !isSame(other))), step].slice(-LONGEST_TRAIL) });
}
