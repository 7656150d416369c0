// The Explore view: find a node, and grow the drawing one neighbourhood at a time.
"use strict";

const TIES_PER_PAGE = 16;
const MOST_DRAWN = 120; // past this, the drawing starts again from the node that was opened
let map = null;

const idOf = (node) => JSON.stringify([node.label, node.key]);

function enterExplore() {
  byId("node-search").focus();
  if (!byId("facts").hasChildNodes()) {
    fill(byId("facts"), empty("Pick an entity", "Its neighbours are drawn here, with the source and the dates of each fact."));
  }
  findNodes();
  showTree();
}

function findNodes() {
  stopTyping(); // or a second search would overtake this one, and Enter would open an earlier match
  const q = byId("node-search").value.trim();
  return load(byId("matches"), () => get("nodes", { q }), (nodes) => {
    const isEmpty = !q && !nodes.length;
    byId("explorer").hidden = isEmpty;
    fill(byId("explore-empty"), isEmpty && nothingYet());
    if (!nodes.length) return el("p.muted", "No name holds that.");
    return nodes.map((node) => el("button", { title: node.label, onclick: () => openNode(node, true) }, node.name));
  });
}

async function openNode(node, afresh = false) {
  const page = (offset) => get("neighbours", { label: node.label, key: node.key, offset, limit: TIES_PER_PAGE });
  const list = el("ul");
  const hadFocus = byId("facts").contains(document.activeElement);

  function add(found, isFirst) {
    list.append(...found.ties.map((tie) => tieView(found.node, tie)));
    drawNeighbourhood(found, afresh && isFirst);
    const left = found.total - list.children.length;
    const footer = el("div");
    const next = () => {
      more.disabled = true;
      load(footer, () => page(list.children.length), (further) => add(further, false));
    };
    const more = el("button.small", { onclick: next }, `Show more (${left.toLocaleString("en")} left)`);
    fill(footer, left > 0 && more);
    return footer;
  }

  await load(byId("facts"), () => page(0), (found) => [
    el("div.heading",
      el("h2", { tabIndex: -1 }, found.node.name),
      el("span.muted", `${found.node.label}, ${count(found.total, "connection")}`),
    ),
    Object.keys(found.properties).length > 0 && el("p.tie.muted", propertiesInWords(found.properties)),
    list,
    add(found, true),
  ]);
  if (hadFocus) byId("facts").querySelector("h2")?.focus({ preventScroll: true });
  byId("map-card").scrollIntoView({ block: "nearest" });
}

function propertiesInWords(properties) {
  const inWords = (value) => (Array.isArray(value) ? value.map(asText).join(", ") : asText(value));
  return Object.entries(properties).map(([name, value]) => `${spoken(name)}: ${inWords(value)}`).join(" · ");
}

function tieView(node, tie) {
  const ends = [el("span", node.name), el("button.link", { onclick: () => openNode(tie.other) }, tie.other.name)];
  const [subject, object] = tie.outgoing ? ends : ends.reverse();
  const period = present([tie.valid_from && `from ${tie.valid_from}`, tie.valid_to && `until ${tie.valid_to}`]).join(" ");
  return el("li.tie",
    el("div.row", subject, el("span.relation", spoken(tie.relation)), object, period && el("span.tag", period)),
    el("p.muted", propertiesInWords(tie.properties)),
    tie.sources.map((source) =>
      el("button.link.stated", { onclick: () => openSpan(source) }, `“${source.quote}” `, el("span", source.title)),
    ),
  );
}

function drawNeighbourhood({ node, ties }, afresh) {
  byId("map-card").hidden = false;
  if (!map) {
    map = newDrawing(byId("map"), { minZoom: 0.2, maxZoom: 2 });
    map.on("tap", "node", ({ target }) => openNode(target.data("node")));
    map.on("resize", fitMap);
  }
  if (afresh || map.nodes().length + ties.length > MOST_DRAWN) map.elements().remove();
  const isFirst = map.nodes().empty();
  const origin = map.getElementById(idOf(node)).position() ?? { x: 0, y: 0 };
  [node, ...ties.map((tie) => tie.other)].forEach((shown, at) => {
    if (map.getElementById(idOf(shown)).nonempty()) return;
    const position = { x: origin.x + 150 * Math.cos(at * 2.4), y: origin.y + 150 * Math.sin(at * 2.4) };
    map.add({ ...drawnNode(shown.name, [], { id: idOf(shown), node: shown }), position });
  });
  for (const tie of ties) {
    const [source, target] = (tie.outgoing ? [node, tie.other] : [tie.other, node]).map(idOf);
    const id = JSON.stringify([[source, target].sort(), tie.relation]);
    if (map.getElementById(id).empty()) map.add({ data: { id, source, target, name: clipped(spoken(tie.relation)) } });
  }
  map.nodes().removeClass("current");
  const centre = map.getElementById(idOf(node)).addClass("opened current");
  if (isFirst) placeAround(centre);
  else spreadOut();
  separate();
  map.resize();
  fitMap();
}

/** On an ellipse of the drawing's own shape, so that names stay large. */
function placeAround(centre) {
  const others = map.nodes().difference(centre);
  const isNarrow = byId("map").clientWidth < 500;
  const [across, down] = isNarrow ? [170, 200] : [310, 180];
  centre.position({ x: 0, y: 0 });
  others.positions((_, at) => {
    const angle = (2 * Math.PI * at) / others.length;
    const reach = others.length > 10 && at % 2 ? 0.72 : 1;
    return { x: across * reach * Math.cos(angle), y: down * reach * Math.sin(angle) };
  });
}

/** By force, and then stretched to the drawing's shape, which grows with the number of nodes. */
function spreadOut() {
  const scale = Math.max(1, Math.sqrt(map.nodes().length / 20));
  const boundingBox = { x1: 0, y1: 0, w: Math.max(380, byId("map").clientWidth - 130) * scale, h: 370 * scale };
  const forces = { idealEdgeLength: () => 160, nodeRepulsion: () => 900000, nodeOverlap: 40, gravity: 0.2 };
  map.layout({ name: "cose", animate: false, fit: false, boundingBox, ...forces }).run();
}

/** The layouts treat nodes as points, so wide ones can end up on top of each other. */
function separate() {
  const boxes = map.nodes().map((node) => ({ node, ...node.position(), w: node.outerWidth() + 10, h: node.outerHeight() + 8 }));
  for (let pass = 0; pass < 40; pass++) {
    for (const [at, a] of boxes.entries()) {
      for (const b of boxes.slice(at + 1)) {
        const overlap = (axis, size) => (a[size] + b[size]) / 2 - Math.abs(a[axis] - b[axis]);
        const depths = { x: overlap("x", "w"), y: overlap("y", "h") };
        const axis = depths.x < depths.y ? "x" : "y";
        const push = (Math.max(0, depths[axis]) / 2) * (a[axis] < b[axis] ? -1 : 1);
        a[axis] += push;
        b[axis] -= push;
      }
    }
  }
  for (const { node, x, y } of boxes) node.position({ x, y });
}

function fitMap() {
  map.maxZoom(1.1).fit(undefined, 12).maxZoom(2);
}

const stopTyping = whileTyping(byId("node-search"), findNodes);
byId("node-search").onkeydown = async (event) => {
  if (event.key !== "Enter") return;
  await findNodes();
  byId("matches").querySelector("button[title]")?.click();
};
