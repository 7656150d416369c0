// The community tree. A community is fetched when it is opened.
"use strict";

const MEMBERS_SHOWN = 30;

function showTree() {
  load(byId("tree"), () => get("communities"), ([root, ...children]) => {
    if (!root) return el("p.muted", "This graph has no communities.");
    return (children.length ? children : [root]).map(communityView);
  });
}

function communityView(community) {
  const inside = el("div");
  const summary = el("summary", community.name, " ", el("span.tag", community.size.toLocaleString("en")));
  const details = el("details.community", summary, inside);
  details.ontoggle = () => {
    if (details.open && !inside.hasChildNodes()) {
      load(inside, () => get(`communities/${encodeURIComponent(community.id)}`), openCommunityView);
    }
  };
  return details;
}

function openCommunityView({ summary, children, members }) {
  const left = members.length - MEMBERS_SHOWN;
  return el("div.stack",
    el("p.muted", summary.text),
    el("div", children.map(communityView)),
    el("div.chips",
      members.slice(0, MEMBERS_SHOWN).map((name) => el("button", { onclick: () => openMember(name) }, name)),
      left > 0 && el("span.muted", `and ${left.toLocaleString("en")} more`),
    ),
  );
}

async function openMember(name) {
  byId("node-search").value = name.slice(0, 200);
  await findNodes();
  const matches = [...byId("matches").querySelectorAll("button[title]")];
  (matches.find((match) => match.textContent === name) ?? matches[0])?.click();
}
