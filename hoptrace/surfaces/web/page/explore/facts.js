// The list of one node's connections, each with its sources.

import { openSpan } from "../documents/viewer.js";
import { asText, count, el, present, spoken } from "../dom.js";
import { mergeEntity, retractFact, splitEntity } from "./correcting.js";
import { nodeLabel, showMoreTies } from "./explore.js";
import { openNode } from "./place.js";

const HOLDERS_UNFOLDED = 4;

/** Link targets and stars would crowd the words out of a short preview. The source shows them. */
export const withoutMarkdown = (text) => text.replace(/\[([^[\]]+)\]\([^()\s]+\)/g, "$1").replaceAll("**", "");

function propertiesInWords(properties) {
  const inWords = (value) => (Array.isArray(value) ? value.map(asText).join(", ") : asText(value));
  return Object.entries(properties).map(([name, value]) => `${spoken(name)}: ${inWords(value)}`).join(" · ");
}

export function factsView({ node, properties, ties, total, sampled, documents, document_count }) {
  const { type, ...others } = node.label === "Entity" ? properties : {};
  const listed = node.label === "Entity" ? others : properties;
  const left = total - ties.length;
  return [
    el("div.heading",
      el("h2", { tabIndex: -1 }, nodeLabel(node)),
      el("span.muted", `${type ?? node.label}, ${count(total, "connection")}`),
    ),
    el("div.about.muted",
      Object.keys(listed).length > 0 && el("p", propertiesInWords(listed)),
      holdersView(documents, document_count),
      sampled && el("p", "This name is so common that only some of its passages were read."),
    ),
    node.label === "Entity" && el("div.row.wraps.mending",
      el("button.small", { onclick: () => mergeEntity(node) }, "Merge with another"),
      type && el("button.small", { onclick: () => splitEntity(node) }, "Split"),
    ),
    el("ul", ties.map((tie) => tieView(node, tie))),
    left > 0 && el("button.small", { onclick: () => showMoreTies(ties.length) }, `Show more (${left.toLocaleString("en")} left)`),
  ];
}

function holdersView(documents, total) {
  const links = documents.map((holder, at) => [at > 0 && ", ", el("button.link", { onclick: () => openSpan(holder) }, holder.name)]);
  if (total <= HOLDERS_UNFOLDED) return total > 0 && el("p", "In ", links);
  const more = total > documents.length && ` and ${(total - documents.length).toLocaleString("en")} more`;
  return el("details", el("summary", `In ${count(total, "document")}`), el("p", links, more));
}

function tieView(node, tie) {
  const ends = [el("span", node.name), el("button.link", { onclick: () => openNode(tie.other) }, nodeLabel(tie.other))];
  const [subject, object] = tie.outgoing ? ends : ends.reverse();
  const period = present([
    tie.valid_from ? `from ${tie.valid_from}` : tie.known_from && `as of ${tie.known_from}`,
    tie.valid_to && (/^\d/.test(tie.valid_to) ? `until ${tie.valid_to}` : "ended"),
  ]).join(" ");
  const said = [subject.textContent, spoken(tie.relation), object.textContent].join(" ");
  const retract = tie.fact && el("button.small.retract", { ariaLabel: `Retract: ${said}`, onclick: () => retractFact(tie.fact, said) }, "Retract");
  const [first, ...further] = tie.sources.map(statedView);
  const ofAll = tie.source_count > tie.sources.length ? ` of ${tie.source_count.toLocaleString("en")} sources` : ` source${further.length > 1 ? "s" : ""}`;
  return el("li.tie",
    el("div.row", subject, el("span.relation", spoken(tie.relation)), object, period && el("span.tag", period),
      tie.outside_schema && el("span.tag.warn", "outside the schema"), retract),
    el("p.muted", propertiesInWords(tie.properties)),
    first,
    further.length > 0 && el("details", el("summary.muted", `${further.length} more${ofAll}`), further),
  );
}

function statedView(source) {
  const place = present([source.name, source.page ? `page ${source.page}` : null]).join(", ");
  return el("button.link.stated", { onclick: () => openSpan(source) }, el("q", /\.md$/i.test(source.document_id) ? withoutMarkdown(source.quote) : source.quote), el("span", place));
}
