// How an answer was found: the path, the hops with their Cypher, and the agents' steps.

import { asText, count, el, fileName, fill, present, spoken, table } from "./dom.js";
import { drawPath } from "./drawing.js";

const ROWS_SHOWN = 100;

/** It is drawn when it is first opened, since a long conversation has many. */
export function proofView(answer, steps, onCitation) {
  const inside = el("div.stack");
  const hops = answer.witness.length;
  const summary = el("summary", hops ? `Path and Cypher: ${count(hops, "hop")}` : "What was tried");
  const proof = el("details.proof", summary, inside);
  proof.ontoggle = () => proof.open && !inside.firstChild && showProof(inside, answer, steps, onCitation);
  return proof;
}

function showProof(place, answer, steps, onCitation) {
  const hops = answer.witness.map((hop, at) => hopView(hop, answer.queries[at], at));
  const drawing = el("div.drawing", { role: "img", ariaLabel: pathInWords(answer.path) });
  const leftOut = answer.path.rows_left_out;
  fill(place,
    hops.length > 0 && [drawing, leftOut > 0 && el("p.muted", `${count(leftOut, "more row")} in the hops below`), el("div", hops)],
    steps.length > 0 && el("div", el("h3", "The agents' steps"), el("ol.steps", steps.map(stepView))),
    usageView(answer),
  );
  if (!hops.length) return;
  hops[0].open = true;
  function onHop(at) {
    hops[at].open = true;
    hops[at].querySelector("summary").focus();
  }
  drawPath(drawing, answer.path, { onCitation, onHop });
}

export const stepView = ({ step, detail }) => el("li", el("strong", spoken(step)), " ", detail);

function usageView({ usage, seconds, route }) {
  const tags = [
    `${seconds.toFixed(seconds < 10 ? 2 : 0)} s`,
    count(usage.calls, "model call"),
    usage.calls ? `${count(usage.input_tokens, "token")} in, ${usage.output_tokens.toLocaleString("en")} out` : "0 tokens",
    usage.cache_hits > 0 && count(usage.cache_hits, "cache hit"),
    usage.cost > 0 && `$${usage.cost.toFixed(4)}`,
    route && `${route} route`,
  ];
  return el("p.usage", present(tags).map((tag) => el("span.tag", tag)));
}

function hopView(hop, query, at) {
  const columns = Object.keys(hop.rows[0] ?? {}).filter((name) => hop.rows.some((row) => row[name] !== null));
  const cell = (row, name) =>
    name === "document" && "passage" in hop.parameters
      ? el("span", { title: row[name] }, fileName(row[name]))
      : asText(row[name]);
  const rows = hop.rows.slice(0, ROWS_SHOWN).map((row) => columns.map((name) => cell(row, name)));
  return el("details.hop",
    el("summary",
      el("span.number", at + 1),
      el("span.description", hop.description),
      hop.repairs.length > 0 && el("span.tag.warn", count(hop.repairs.length, "repair")),
      el("span.tag", `${hop.capped ? "over " : ""}${count(hop.rows.length, "row")}`),
    ),
    el("div.stack",
      hop.repairs.map((attempt) => el("div.repair", el("p", `Repaired: ${attempt.problem}`), el("pre", attempt.cypher))),
      Boolean(query) && el("pre.query", query),
      rows.length ? table(columns, rows) : el("p.muted", "No rows."),
      hop.rows.length > ROWS_SHOWN && el("p.muted", `These are the first ${ROWS_SHOWN} rows.`),
    ),
  );
}

function pathInWords(path) {
  const names = new Map(path.nodes.map((node) => [node.id, node.name]));
  return path.edges.map((edge) => `${names.get(edge.source)}, ${edge.name || "then"}, ${names.get(edge.target)}`).join(". ");
}
