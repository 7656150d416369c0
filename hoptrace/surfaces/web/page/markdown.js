// Builds the tree that the server made of an answer's Markdown.

import { el } from "./dom.js";

const MARKDOWN_TAGS = new Set("p br hr em strong code pre h3 blockquote ul ol thead tbody tr th td".split(" "));
export const STANDINGS = {
  calculated: ["Calculated", "marks a figure that code worked out from quoted numbers."],
  inferred: ["Inferred", "marks a conclusion that no source states in so many words."],
  disputed: ["Sources disagree", "marks a claim that another source contradicts."],
  unverified: ["Unverified", "marks a claim that was not checked against the sources."],
  unsourced: ["Not from the sources", "marks the chat model's own knowledge."],
};

export function markdownView(nodes, onCitation) {
  return nodes.map((node) => {
    if (typeof node === "string") return node;
    const { tag, value } = node;
    const children = markdownView(node.children, onCitation);
    if (MARKDOWN_TAGS.has(tag)) return el(tag, children);
    if (tag === "li") return el("li", value ? { value: Number(value) } : {}, children);
    if (tag === "table") return el("div.scroller", { tabIndex: 0 }, el("table", children));
    if (tag === "citation") return el("button.cite", { ariaLabel: `Open source ${value}`, onclick: () => onCitation(value - 1) }, value);
    if (tag === "standing") return el(`span.tag.standing.${value}`, { title: STANDINGS[value].join(" ") }, STANDINGS[value][0]);
    if (tag !== "a" || !URL.canParse(value)) return children;
    // A link's words are a model's or a document's, so it shows where it really goes.
    return [el("a", { href: value, target: "_blank", rel: "noopener noreferrer" }, children), el("span.muted", ` (${new URL(value).host})`)];
  });
}

export const standingsIn = (nodes) => nodes.flatMap((node) => (node.tag === "standing" ? node.value : standingsIn(node.children ?? [])));
