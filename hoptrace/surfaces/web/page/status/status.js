// The Status view: each figure, with what it means.

import { get } from "../client.js";
import { byId, count, el, fileName, fill, load, table } from "../dom.js";
import { isChecking } from "./check.js";

const STATUS_FIGURES = {
  Contents: {
    documents: ["Documents", "Files and records that can be asked about."],
    passages: ["Passages", "The pieces that documents are cut into for search."],
    sentences: ["Sentences", "What an answer can quote."],
    names: ["Names", "Names and terms found in the text. They link passages."],
    entities: ["Entities", "People, firms and other things, read by a chat model or imported as triples."],
    facts: ["Facts", "What is stated about those entities."],
    imported_nodes: ["Imported nodes", "The things in a graph that was imported with its own labels."],
    imported_relationships: ["Imported links", "The relationships between those nodes."],
    communities: ["Communities", "Groups of names or entities that belong together, as Explore lists them."],
  },
  Health: {
    failed_passages: ["Failed passages", "The chat model could not read facts from these. Search still finds them."],
    low_confidence_share: ["Doubtful statements", "The share that the chat model was unsure of. They do not become facts."],
    stale_summaries: ["Stale summaries", "Communities that have changed since their summary was written."],
    modularity: ["Modularity", "How well the communities stand apart: near 0 not at all, near 1 fully."],
    components: ["Components", "Parts of the graph with no link between them."],
  },
  Usage: {
    questions: ["Questions", "Asked of this workspace so far."],
    calls: ["Model calls", "Requests sent to a chat model, to index and to answer."],
    cache_hits: ["Replies reused", "Requests answered from a saved reply, at no cost."],
    input_tokens: ["Input tokens", "Text sent to the model. A token is a word or part of one."],
    output_tokens: ["Output tokens", "Text that the model wrote."],
    cost: ["Cost", "In US dollars, worked out from the tokens and the model's price."],
  },
};

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

function figureView(label, amount, meaning, isWords = false) {
  return el("div", el("dt", label), el(isWords ? "dd.amount.words" : "dd.amount", amount), el("dd.muted", meaning));
}

function statusFigure(status, name, [label, meaning]) {
  const value = status[name];
  if (name === "cost" && status.unpriced_calls) {
    const unpriced = `${count(status.unpriced_calls, "call")} to a model with no known price`;
    if (value === null) return figureView(label, "Unknown", `There is nothing to add up: ${unpriced}.`);
    return figureView(label, [`$${value.toFixed(4)}`, el("span.tag.warn", "partial")], `The real cost is higher. This leaves out ${unpriced}.`);
  }
  if (value === null) return figureView(label, "–", meaning);
  if (name === "cost") return figureView(label, `$${value.toFixed(4)}`, meaning);
  return figureView(label, name.endsWith("_share") ? `${(value * 100).toFixed(1)}%` : value.toLocaleString("en"), meaning);
}

/** An address or a folder of the server is no business of the page's. */
function setupFigures({ model, embedder, attached, graph_store, vector_store }) {
  const kept = (place, server) => (place === "embedded" ? "In the workspace" : `On a ${server} server`);
  const named = (name) => (/^(\w+:)?[/\\.~]/.test(name) ? fileName(name) : name);
  return [
    ["Chat model", model ?? "None", model ? "Writes and verifies the answers." : "Without one, answers are quotes and rows."],
    embedder && ["Embedder", named(embedder), "Compares texts by their meaning."],
    ["Graph", attached ? "An attached Neo4j database" : kept(graph_store, "Neo4j"), "Where queries run."],
    vector_store && ["Vector index", kept(vector_store, "Chroma"), "Where passages are looked up by meaning."],
  ].filter(Boolean).map((figure) => figureView(...figure, true));
}

function latencyView(latency) {
  const rows = Object.entries(latency).map(([route, times]) => [
    route || "none", times.questions.toLocaleString("en"), ...["p50", "p95", "p99"].map((rank) => `${times[rank].toFixed(2)} s`),
  ]);
  if (!rows.length) return el("p.muted", "No questions yet.");
  return [
    el("p.muted", "The time within which half, 95% and 99% of recent questions were answered, by the route that they took."),
    table(["Route", "Questions", "Half", "95%", "99%"], rows),
  ];
}

export function showStatusFigures() {
  load(byId("status-figures"), () => get("status"), (status) => {
    const card = (title, ...content) => el("section.card", el("h2", title), content);
    // The other kind of workspace's zeros would only mislead.
    const isShown = (name) => status[name] > 0 || (name === "documents" ? !status.imported_nodes && !status.entities : !(name in STATUS_FIGURES.Contents));
    const figures = (title) => el("dl.figures",
      Object.entries(STATUS_FIGURES[title]).filter(([name]) => isShown(name)).map((entry) => statusFigure(status, ...entry)),
    );
    return [
      status.warnings.length ? status.warnings.map((text) => el("p.notice", text)) : el("p.notice.good", "No warnings."),
      card("Contents", status.attached ? el("p.muted", "This workspace reads an attached database, which is not counted here.") : figures("Contents")),
      card("Health", figures("Health")),
      card("Usage", figures("Usage")),
      card("Time to answer", latencyView(status.latency)),
      card("Setup", el("dl.figures", setupFigures(status))),
    ];
  });
}

export function enterStatus() {
  if (!isChecking) fill(byId("check-results")); // the workspace may have changed since
  showStatusFigures();
}
