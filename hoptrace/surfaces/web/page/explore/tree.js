// The community tree. A community is fetched when it is opened.

import { get } from "../client.js";
import { byId, count, el, fill, load } from "../dom.js";
import { clipped } from "../drawing.js";
import { nodeChip, refresh } from "./explore.js";
import { withoutMarkdown } from "./facts.js";
import { amendPlace, explorePlace } from "./place.js";

const MEMBERS_SHOWN = 60;
const SUMMARY_SHOWN = 180; // characters, until the reader asks for more

export async function showTree() {
  await refresh(byId("tree"), ["communities"], ([root, ...children]) => {
    if (!root) return el("p.muted", "This graph has no communities.");
    return (children.length ? children : [root]).map(communityView);
  });
  const { open } = explorePlace();
  for (const details of byId("tree").querySelectorAll(".community")) details.open = open.includes(details.dataset.id);
}

/** One with no summary is called by its first keywords, of which one may be part of another. */
function communityName({ name, keywords }) {
  if (name !== keywords.slice(0, 3).join(", ")) return name;
  const isPart = (word) => keywords.some((other) => other !== word && ` ${other} `.includes(` ${word} `));
  return [...new Set(keywords)].filter((word) => !isPart(word)).slice(0, 3).map(clipped).join(", ");
}

function communityView(community) {
  const { id, size } = community;
  const inside = el("div");
  const summary = el("summary", communityName(community), " ", el("span.tag", size.toLocaleString("en")));
  const details = el("details.community", { open: explorePlace().open.includes(id) }, summary, inside);
  details.dataset.id = id;
  details.ontoggle = () => {
    const others = explorePlace().open.filter((other) => other !== id);
    amendPlace({ open: details.open ? [...others, id] : others });
    if (details.open && !inside.hasChildNodes()) load(inside, () => fetchCommunity(id), openCommunityView);
  };
  return details;
}

async function fetchCommunity(id, spend = false) {
  const path = `communities/${encodeURIComponent(id)}`;
  const found = await get(path, { spend });
  return { ...found, nodes: found.children.length ? [] : await get(`${path}/members`, { limit: MEMBERS_SHOWN }) };
}

function communitySummary(text) {
  if (text.length <= SUMMARY_SHOWN) return el("p.muted", text);
  const more = el("button.link", { onclick: () => (fill(paragraph, text), paragraph.focus()) }, "More");
  const paragraph = el("p.muted", { tabIndex: -1 }, text.slice(0, SUMMARY_SHOWN).replace(/\s\S*$/, ""), "… ", more);
  return paragraph;
}

function openCommunityView({ community, summary, children, members, nodes, may_be_written }) {
  const left = members.length - MEMBERS_SHOWN;
  // A short form and its full name are two members, and one node.
  const merged = children.length ? 0 : Math.min(members.length, MEMBERS_SHOWN) - nodes.length;
  const write = () => load(view.parentNode, () => fetchCommunity(community.id, true), openCommunityView);
  const view = el("div.stack",
    communitySummary(withoutMarkdown(summary.text)),
    may_be_written && el("div", el("button.small", { onclick: write }, "Write a summary (one call to the chat model)")),
    el("div", children.map(communityView)),
    el("div.chips", nodes.map(nodeChip), left > 0 && el("span.muted", `and ${left.toLocaleString("en")} more`),
      merged > 0 && el("span.muted", `and ${count(merged, "other form")} of these names`)),
  );
  return view;
}
