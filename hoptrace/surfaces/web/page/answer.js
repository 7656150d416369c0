// An answer: what it says, what each part rests on, and its sources.

import { cellView } from "./cells.js";
import { asText, count, el, present, table } from "./dom.js";
import { markdownView, STANDINGS, standingsIn } from "./markdown.js";
import { proofView } from "./proof.js";
import { placeOf } from "./source.js";

/** `open(list, at)` opens one of the answer's "citations" or "related". `actions` stand at its foot.
 * `onReview(table)` opens a table as a review. */
export function answerView(answer, open, { steps = [], actions, onReview } = {}) {
  const onCitation = (at) => open("citations", at);
  // An overview has lines of its own between its quotes. In answers saved in format 2, its route is one of the last two.
  const isQuotes = answer.quoted && answer.citations.length > 0 && !/survey|global|community/.test(answer.route);
  // Only a chat model's checked answer is stated. A long list is read better in the written answer.
  const hasHeadline = answer.short && !answer.quoted && answer.usage.calls + answer.usage.cache_hits > 0 && answer.short.length <= 160;
  const sources = answer.citations.map((citation, at) => citationView(citation, at + 1, () => onCitation(at)));
  const calculations = answer.witness.filter((hop) => hop.move === "calculate");
  const standings = [...new Set(standingsIn(answer.body))].filter((name) => name !== "calculated");
  return el(answer.abstained && answer.missing ? "div.card.answer.abstention" : "div.card.answer",
    hasHeadline && el(answer.short.length > 50 ? "p.short.wordy" : "p.short", answer.short),
    answer.quoted && el("p.kind", el("span.tag.warn", "Quotes only"), 
      answer.short ? " The closest passages, with the likely words marked. Read them: the mark is a guess." : " The closest passages, word for word. No answer was written from them."),
    !isQuotes && saidView(answer, onCitation),
    standings.map((name) => el("p.kind", el(`span.tag.standing.${name}`, STANDINGS[name][0]), " ", STANDINGS[name][1])),
    isQuotes && el("div.quotes", sources),
    answer.cautions.map((text) => el("p.notice", text)),
    calculations.length > 0 && el("section.calculations", el("h3", "Calculations"), calculations.map(calculationView)),
    answer.coverage && coverageView(answer.coverage),
    answer.tables.map((own) => (own.title === undefined ? verdictsView(own, onReview) : resultView(own))),
    !isQuotes && sources.length > 0 && sourcesView(sources),
    answer.related.length > 0 && relatedView(answer, (at) => open("related", at)),
    (answer.witness.length > 0 || steps.length > 0) && proofView(answer, steps, onCitation),
    actions,
  );
}

function saidView(answer, onCitation) {
  if (!answer.abstained || !answer.missing) return el("div.said", markdownView(answer.body, onCitation));
  return [
    el("p.short", answer.text.split("\n")[0].replace(answer.missing.split("\n")[0], "").trim()),
    el("p.said", el("strong", "What is missing: "), answer.missing),
  ];
}

function calculationView({ rows: [{ expression, value }] }) {
  return el("p", el("code", expression), " = ", el("strong", asText(value)));
}

function coverageView({ chosen, read, matching, unsure, in_part, unread, not_seen, in_doubt }) {
  const parts = [
    `${read.toLocaleString("en")} of ${count(chosen, "document")} checked`,
    `${matching.toLocaleString("en")} ${matching === 1 ? "has" : "have"} it`,
    unsure > 0 && `${unsure} unsure`,
    in_part > 0 && `${in_part} read in part`,
  ];
  return el("section.coverage", el("h3", "Coverage"),
    el("meter", { max: chosen, value: read, ariaLabel: "Documents checked" }),
    el("p", present(parts).join(" · ")),
    Object.entries({ Unsure: in_doubt, "Not seen in the parts read": not_seen, "Not read": unread }).map(([what, names]) =>
      names.length > 0 && el("p.muted", `${what}: ${names.slice(0, 50).join(", ")}${names.length > 50 ? `, and ${names.length - 50} more` : ""}`)),
  );
}

/** Its rows are drawn when it is first opened, since there may be thousands. */
function foldedTable(label, draw, more) {
  const details = el("details.verdicts", el("summary", label));
  details.addEventListener("toggle", () => details.append(...present([draw(), more])), { once: true });
  return details;
}

function verdictsView(review, onReview) {
  const { columns, rows } = review;
  const rowView = ({ name, cells }) => [name, ...columns.map((column) => {
    const { value, status, reading } = cells[column.name];
    return el("span", cellView(value, status, reading, column));
  })];
  const open = onReview && el("button.small", { onclick: () => onReview(review) }, "Open as a review");
  return foldedTable(`The verdict on each of ${count(rows.length, "document")}`, () => table(["Document", ...columns.map((column) => column.question)], rows.map(rowView)), open);
}

function resultView({ title, columns, rows }) {
  return foldedTable(`The result of a query, with ${count(rows.length, "row")}`, () => [el("pre", title), table(columns, rows.map((row) => columns.map((name) => asText(row[name]))))]);
}

const SOURCES_UNFOLDED = 6;

function sourcesView(sources) {
  return el("details.sources", { open: sources.length <= SOURCES_UNFOLDED }, el("summary", count(sources.length, "source")), sources);
}

function relatedView({ related, abstained }, onRelated) {
  const label = `${count(related.length, "related passage")}, not claimed to answer`;
  const views = related.map((near, at) => citationView(near, null, () => onRelated(at)));
  return el("details.related", { open: abstained }, el("summary", label), views);
}

function markedView({ quote, marked }) {
  if (!marked) return quote;
  const letters = [...quote]; // the server counts code points
  return [letters.slice(0, marked[0]).join(""), el("mark", letters.slice(...marked).join("")), letters.slice(marked[1]).join("")];
}

function citationView(citation, number, onclick) {
  const heading = citation.heading.split(" > ").pop().trim();
  const place = present([placeOf(citation), heading !== citation.title && heading, citation.date]).join(" · ");
  const quote = el(/```|~~~|^\|/.test(citation.quote) ? "span.quoted.lines" : "span.quoted", markedView(citation));
  return el("button.citation", { onclick }, number && el("span.number", number), el("span", quote, el("span.muted", place)));
}
