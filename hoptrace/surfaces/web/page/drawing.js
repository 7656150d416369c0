// Graphs on a canvas, in the page's colours.

import { spoken } from "./dom.js";

const LONGEST_LABEL = 44;
export const clipped = (text) => ([...text].length > LONGEST_LABEL ? `${[...text].slice(0, LONGEST_LABEL).join("")}…` : text);
const labelLines = (node) => node.data("name").split("\n");
const labelWidth = (node) => Math.min(128, 12 + 7.4 * Math.max(...labelLines(node).map((line) => line.length)));

function drawingStyle() {
  const page = getComputedStyle(document.documentElement);
  const value = (name) => page.getPropertyValue(`--${name}`).trim();
  const tint = (name) => ({ "background-color": value(`${name}-soft`), "border-color": value(name) });
  const rules = {
    node: {
      label: "data(name)", shape: "round-rectangle", padding: 8, width: labelWidth,
      height: (node) => 16 * labelLines(node).reduce((sum, line) => sum + Math.ceil(line.length / 18), 0),
      "font-family": value("font"), "font-size": 13, color: value("text"), "text-valign": "center",
      "text-wrap": "wrap", "text-max-width": 134,
      "background-color": value("well"), "border-width": 1, "border-color": value("edge"),
    },
    "node.unspaced": { "text-overflow-wrap": "anywhere", width: 128, height: (node) => 32 * labelLines(node).length },
    "node.passage, node.entity, node.opened": tint("accent"),
    "node.answer": { ...tint("good"), color: value("good"), "font-weight": "bold", "border-width": 2 },
    "node.current": { "background-color": value("accent"), color: value("on-accent") },
    edge: {
      label: "data(name)", width: 1.5, "curve-style": "bezier", "line-color": value("edge"),
      "target-arrow-shape": "triangle", "target-arrow-color": value("edge"), "source-arrow-color": value("edge"),
      "font-family": value("font"), "font-size": 11.5, color: value("muted"), "text-wrap": "wrap", "text-max-width": 96,
      "text-background-color": value("card"), "text-background-opacity": 1, "text-background-padding": 3,
    },
    "edge.backward": { "target-arrow-shape": "none", "source-arrow-shape": "triangle" },
    "edge.opposed": { "control-point-step-size": 120 }, // room for both labels
    "edge.bent": { "curve-style": "unbundled-bezier", "control-point-distances": "data(bend)", "edge-distances": "node-position" },
    "edge.undirected": { "target-arrow-shape": "none" },
    "edge.loose": { "line-style": "dashed" },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}

export function newDrawing(container, options = {}) {
  const drawing = cytoscape({ container, style: drawingStyle(), autounselectify: true, ...options });
  const restyle = () => drawing.destroyed() || drawing.style(drawingStyle());
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", restyle);
  drawing.on("mouseover mouseout", "node, edge", (event) => {
    container.style.cursor = event.type === "mouseover" ? "pointer" : "";
  });
  return drawing;
}

export function drawnNode(name, classes, data, detail = "") {
  const isUnspaced = /\S{20}|[\u3000-\u9fff]{3}/.test(name);
  return { group: "nodes", data: { ...data, name: clipped(name) + (detail && `\n(${clipped(detail)})`) }, classes: [...classes, isUnspaced ? "unspaced" : ""] };
}

/** Steps from the question run left to right, or downward where the window is too narrow for that. */
export function drawPath(container, path, { onCitation, onHop }) {
  const levels = [];
  for (const node of path.nodes) (levels[node.depth] ??= []).push(node.id);
  const widest = Math.max(...levels.map((level) => level.length));
  const elements = [
    ...path.nodes.map((node) => drawnNode(node.name, [node.kind], node)),
    ...path.edges.map((edge) => ({
      group: "edges",
      data: { ...edge, name: clipped(spoken(edge.name)) },
      classes: [edge.backward ? "backward" : "", edge.hop === null ? "loose" : ""],
    })),
  ];
  const options = { elements, layout: { name: "preset" }, maxZoom: 1.05, userZoomingEnabled: false, userPanningEnabled: false };
  const drawing = newDrawing(container, options);
  drawing.on("tap", "node", ({ target }) => target.data("citation") !== null && onCitation(target.data("citation")));
  drawing.on("tap", "edge", ({ target }) => target.data("hop") !== null && onHop(target.data("hop")));

  let width = 0;
  const watcher = new ResizeObserver(() => {
    if (!container.isConnected) return watcher.disconnect(), drawing.destroy();
    if (!container.clientWidth || container.clientWidth === width) return;
    width = container.clientWidth;
    const isDownward = width < levels.length * 170 && widest * 160 < levels.length * 240;
    drawing.nodes().positions((node) => {
      const depth = node.data("depth");
      const across = levels[depth].indexOf(node.id()) - (levels[depth].length - 1) / 2;
      return isDownward ? { x: across * 160, y: depth * 96 } : { x: depth * 240, y: across * 62 };
    });
    const box = drawing.elements().boundingBox();
    requestAnimationFrame(() => {
      container.style.height = `${box.h * Math.min(1, width / box.w) + 32}px`;
      drawing.resize().fit(undefined, 10);
    });
  });
  watcher.observe(container);
}
