// An answer and its proof: the text, the path, the sources and the hops.
"use strict";

const ROWS_SHOWN = 100;

/** `onCitation` gets a place in the answer's citations. */
function showAnswer(place, answer, onCitation) {
  const hops = answer.witness.map((hop, at) => hopView(hop, answer.queries[at], at));
  const drawing = el("div.drawing", { role: "img", ariaLabel: pathInWords(answer.path) });
  const leftOut = answer.path.rows_left_out;
  const note = leftOut > 0 && el("span.muted", `${count(leftOut, "more row")} in the hops below`);
  const citations = answer.citations.map((citation, at) => citationView(citation, at, onCitation));
  fill(place, el("div.stack",
    answer.abstained ? abstentionView(answer) : statementView(answer, onCitation),
    hops.length > 0 && el("section.card", el("div.heading", el("h2", "Path"), note), drawing),
    el("div.proof",
      citations.length > 0 && el("section.card", el("h2", "Sources"), citations),
      hops.length > 0 && el("section.card", el("h2", "Hops"), hops),
      !answer.short && answer.related.length > 0 && relatedView(answer.related),
    ),
  ));
  if (!hops.length) return;
  hops[0].open = true;
  function onHop(at) {
    hops[at].open = true;
    hops[at].querySelector("summary").focus();
  }
  drawPath(drawing, answer.path, { onCitation, onHop });
}

function statementView(answer, onCitation) {
  const lead = `${answer.short}\n`;
  const text = answer.text.startsWith(lead) ? answer.text.slice(lead.length) : answer.text;
  // A quote may hold a bracketed number of its own, which cites nothing of ours.
  const pieces = text.split(/(“[^“”]*”|\[\d+\])/).map((piece) => {
    const number = /^\[\d+\]$/.test(piece) ? Number(piece.slice(1, -1)) : 0;
    if (!answer.citations[number - 1]) return piece;
    return el("button.cite", { ariaLabel: `Open source ${number}`, onclick: () => onCitation(number - 1) }, number);
  });
  return el("section.card",
    answer.short && el("p.short", answer.short),
    text !== answer.short && el("p.said", pieces),
    usageView(answer),
  );
}

function abstentionView(answer) {
  if (!answer.missing) return el("section.card", el("p.said", answer.text));
  return el("section.card.abstention",
    el("p.short", answer.text.replace(answer.missing, "").trim()),
    el("p.said", el("strong", "What is missing: "), answer.missing),
    usageView(answer),
  );
}

function relatedView(related) {
  const view = (near) => el("p", el("span.quoted", near.quote), " ", el("span.muted", placeOf(near)));
  return el("section.card.related", el("h2", "Nearest passages (not an answer)"), related.map(view));
}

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

function citationView(citation, at, onCitation) {
  return el("button.citation", { onclick: () => onCitation(at) },
    el("span.number", at + 1),
    el("span", el("span.quoted", citation.quote), el("span.muted", placeOf(citation))),
  );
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
      el("pre.query", query),
      rows.length ? table(columns, rows) : el("p.muted", "No rows."),
      hop.rows.length > ROWS_SHOWN && el("p.muted", `These are the first ${ROWS_SHOWN} rows.`),
    ),
  );
}

function pathInWords(path) {
  const names = new Map(path.nodes.map((node) => [node.id, node.name]));
  return path.edges.map((edge) => `${names.get(edge.source)}, ${edge.name || "then"}, ${names.get(edge.target)}`).join(". ");
}
