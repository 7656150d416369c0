// The drawing of the nodes that were opened, with their neighbours.

import { byId, spoken } from "../dom.js";
import { clipped, drawnNode, newDrawing } from "../drawing.js";
import { nodeId, openNode } from "./place.js";

export let exploreMap = null;

const isMapNarrow = () => byId("map").clientWidth < 500;

/** The ties that fit: the list has the rest. Those between opened nodes are always drawn. */
function tiesToDraw(steps) {
  const opened = new Set(steps.map(({ node }) => nodeId(node)));
  const [ofCurrent, ofEarlier] = isMapNarrow() ? [8, 2] : [32, 6];
  return steps.flatMap(({ node, ties }, at) => {
    const others = [...new Set(ties.map((tie) => nodeId(tie.other)))].slice(0, at === steps.length - 1 ? ofCurrent : ofEarlier);
    return ties.filter(({ other }) => others.includes(nodeId(other)) || opened.has(nodeId(other))).map((tie) => ({ node, ...tie }));
  });
}

/** One arrow for each direction between two nodes. A tie with no direction is drawn where there is no other. */
function trailElements(steps) {
  const nodes = new Map(steps.map(({ node }) => [nodeId(node), node]));
  const arrows = new Map();
  const arrowId = (...ends) => JSON.stringify(ends);
  for (const { node, other, outgoing, relation, directed } of tiesToDraw(steps).sort((a, b) => b.directed - a.directed)) {
    const [source, target] = (outgoing ? [node, other] : [other, node]).map(nodeId);
    const id = arrowId(source, target);
    if (!directed && (arrows.has(id) || arrows.has(arrowId(target, source)))) continue;
    nodes.set(nodeId(other), other);
    if (!arrows.has(id)) arrows.set(id, { id, source, target, directed, relations: new Set() });
    if (node.label !== "Name") arrows.get(id).relations.add(spoken(relation)); // between names, the key says it once
  }
  const label = (arrow) => arrow && clipped([...arrow.relations].sort().join(", "));
  const edges = [...arrows.values()].map((arrow) => {
    const { id, source, target, directed } = arrow;
    const back = source === target ? undefined : label(arrows.get(arrowId(target, source)));
    const name = source > target && back === label(arrow) ? "" : label(arrow);
    return { data: { id, source, target, name }, classes: directed ? [back && back !== label(arrow) ? "opposed" : ""] : ["loose", "undirected"] };
  });
  return [...[...nodes].map(([id, node]) => drawnNode(node.name, [], { id, node }, node.detail)), ...edges];
}

export function drawTrail(steps) {
  byId("map-card").hidden = !steps.length;
  if (!steps.length) return void exploreMap?.elements().remove();
  if (!exploreMap) {
    exploreMap = newDrawing(byId("map"), { minZoom: 0.2, maxZoom: 2 });
    exploreMap.on("tap", "node", ({ target }) => openNode(target.data("node")));
    exploreMap.on("resize", fitMap);
  }
  const positions = new Map(exploreMap.nodes().map((node) => [node.id(), { ...node.position() }]));
  exploreMap.elements().remove();
  exploreMap.add(trailElements(steps));
  const centre = steps.map(({ node }) => exploreMap.getElementById(nodeId(node)).addClass("opened")).at(-1).addClass("current");
  byId("map-key").hidden = steps.at(-1).node.label !== "Name";
  if (steps.length === 1) placeAround(centre);
  else {
    const origin = positions.get(centre.id()) ?? { x: 0, y: 0 };
    exploreMap.nodes().positions((node, at) => positions.get(node.id()) ?? { x: origin.x + 150 * Math.cos(at * 2.4), y: origin.y + 150 * Math.sin(at * 2.4) });
    spreadOut();
    lengthenEdges();
  }
  separate();
  clearEdges();
  exploreMap.resize();
  fitMap();
}

/** On an ellipse of the drawing's own shape, so that names stay large. */
function placeAround(centre) {
  const others = exploreMap.nodes().difference(centre);
  const [across, down] = isMapNarrow() ? [150, 190] : [310, 180];
  centre.position({ x: 0, y: 0 });
  others.positions((_, at) => {
    const angle = (2 * Math.PI * at) / others.length + (isMapNarrow() ? Math.PI / 4 : 0); // level edges are too short there
    const reach = others.length > 10 && at % 2 ? 0.72 : 1;
    return { x: across * reach * Math.cos(angle), y: down * reach * Math.sin(angle) };
  });
}

/** By force, and then stretched to the drawing's shape, which grows with the number of nodes. */
function spreadOut() {
  const scale = Math.max(1, Math.sqrt(exploreMap.nodes().length / 20));
  const boundingBox = { x1: 0, y1: 0, w: Math.max(380, byId("map").clientWidth - 130) * scale, h: 370 * scale };
  const forces = { idealEdgeLength: () => 160, nodeRepulsion: () => 900000, nodeOverlap: 40, gravity: 0.2 };
  exploreMap.layout({ name: "cose", animate: false, fit: false, boundingBox, ...forces }).run();
}

/** A short edge would hide its label under its ends. */
function lengthenEdges() {
  for (const leaf of exploreMap.nodes().filter((node) => node.openNeighborhood("node").length === 1 && !node.hasClass("opened"))) {
    const [own, other] = [leaf.position(), leaf.openNeighborhood("node")[0].position()];
    const [x, y] = [own.x - other.x, own.y - other.y];
    const stretch = Math.max(1, 1 / (Math.hypot(x / 210, y / 90) || 1));
    leaf.position({ x: other.x + x * stretch, y: other.y + y * stretch });
  }
}

/** The layouts treat nodes as points, so wide ones can end up on top of each other. */
function separate() {
  const boxes = exploreMap.nodes().map((node) => ({ node, ...node.position(), w: node.outerWidth() + 10, h: node.outerHeight() + 8 }));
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

/** An edge that runs under a node seems to end there, so the node steps aside or the edge bends round it. */
function clearEdges() {
  const edges = exploreMap.edges().filter((edge) => !edge.isLoop());
  for (let pass = 0; pass < 12; pass++) {
    const crossed = [];
    for (const edge of edges) for (const node of nodesUnder(edge, 0)) crossed.push([edge, node]);
    if (!crossed.length) return;
    for (const [edge, node] of crossed) {
      const [{ x, y }, from, across] = [node.position(), edge.source().position(), normalOf(edge)];
      const side = Math.sign((x - from.x) * across.x + (y - from.y) * across.y) || 1;
      node.shift({ x: side * 14 * across.x, y: side * 14 * across.y });
    }
    separate();
  }
  for (const edge of edges.filter((own) => nodesUnder(own, 0).length)) {
    const bends = [1, 2, 3, 4, 5, 6, 8, 10].flatMap((step) => [40 * step, -40 * step]);
    const bend = bends.reduce((best, own) => (nodesUnder(edge, own).length < nodesUnder(edge, best).length ? own : best), 0);
    edge.data("bend", bend).addClass("bent");
  }
}

function normalOf(edge) {
  const [from, to] = [edge.source().position(), edge.target().position()];
  const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
  return { x: (from.y - to.y) / length, y: (to.x - from.x) / length };
}

/** The other nodes that it would touch, with its middle pulled `bend` to one side. */
function nodesUnder(edge, bend) {
  const [from, to, across] = [edge.source().position(), edge.target().position(), normalOf(edge)];
  const points = Array.from({ length: 41 }, (_, step) => {
    const [share, aside] = [step / 40, 2 * bend * (step / 40) * (1 - step / 40)];
    return { x: from.x + share * (to.x - from.x) + aside * across.x, y: from.y + share * (to.y - from.y) + aside * across.y };
  });
  return exploreMap.nodes().difference(edge.connectedNodes()).filter((node) => {
    const [{ x, y }, wide, high] = [node.position(), node.outerWidth() / 2 + 4, node.outerHeight() / 2 + 4];
    return points.some((point) => Math.abs(point.x - x) < wide && Math.abs(point.y - y) < high);
  });
}

function fitMap() {
  exploreMap.maxZoom(1.1).fit(undefined, 12).maxZoom(2);
}
