// The Status view.
"use strict";

const FIGURES = {
  Contents: ["documents", "passages", "sentences", "names", "entities", "facts", "communities"],
  Health: ["stale_summaries", "low_confidence_share", "modularity", "components", "failed_passages"],
  Usage: ["questions", "calls", "cache_hits", "input_tokens", "output_tokens", "cost"],
};
const SETUP = ["tenant", "model", "embedder", "graph_store", "vector_store", "attached"];

function figure(name, value) {
  if (value === null || value === undefined) return "–";
  if (name === "cost") return `$${value.toFixed(4)}`;
  return name.endsWith("_share") ? `${(value * 100).toFixed(1)}%` : value.toLocaleString("en");
}

function enterStatus() {
  load(byId("view-status"), () => get("status"), (status) => {
    const card = (title, content) => el("section.card", el("h2", title), content);
    const figures = (names) =>
      el("dl.figures", names.map((name) => el("div", el("dt", spoken(name)), el("dd", figure(name, status[name])))));
    const latency = Object.entries(status.latency).map(([route, times]) => [
      route || "none", times.questions, ...["p50", "p95", "p99"].map((rank) => `${times[rank]} s`),
    ]);
    const setup = SETUP.filter((name) => name in status).map((name) => [spoken(name), asText(status[name] ?? "none")]);
    return [
      status.warnings.length ? status.warnings.map((text) => el("p.notice", text)) : el("p.notice.good", "No warnings."),
      Object.entries(FIGURES).map(([title, names]) => card(title, figures(names))),
      card("Latency", latency.length ? table(["route", "questions", "p50", "p95", "p99"], latency) : el("p.muted", "No questions yet.")),
      card("Setup", table(["setting", "value"], setup)),
    ];
  });
}
