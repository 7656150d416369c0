// A source, opened beside the page with its span marked.

import { el, fileName, fill, load, present } from "./dom.js";

export function placeOf(citation) {
  const isFile = citation.source === citation.document_id;
  const file = (isFile && citation.name) || fileName(citation.source || citation.document_id);
  const printed = citation.printed_page ? ` (printed ${citation.printed_page})` : "";
  const within = citation.page ? `page ${citation.page}${printed}` : citation.line && `line ${citation.line}`;
  return present([file, within || null]).join(", ");
}

export const hasChanged = (citation, excerpt) => Boolean(citation.quote) && excerpt.quote !== citation.quote;

/** Opens an empty panel. Its `tools` and `notes` stay in view above its `body`. */
export function sourcePanel(citation) {
  const [tools, notes, body] = [el("div.source-tools"), el("div.source-notes", { role: "status" }), el("div.source-body")];
  const name = citation.title || citation.name || fileName(citation.document_id);
  const place = placeOf(citation).replace(`${name}, `, "");
  const close = el("button.small", { onclick: () => dialog.close() }, "Close");
  const header = el("header", el("div", el("h2", name), place !== name && el("p.muted", place)), close);
  const dialog = el("dialog.source", { ariaLabel: "Source" }, el("div", header, tools, notes, el("div.source-panes", body)));
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  return { dialog, tools, notes, body };
}

/** `fetchExcerpt(around)` gives the text. Where it `canWiden`, the reader may ask for more of it. */
export function openSource(citation, fetchExcerpt, canWiden = false) {
  showSourceText(sourcePanel(citation).body, citation, fetchExcerpt, canWiden);
}

export function showSourceText(body, citation, fetchExcerpt, canWiden) {
  const text = el("div.source-text", { tabIndex: 0, role: "region", ariaLabel: "Text of the source" });
  fill(body, text);

  async function show(around) {
    const widen = () => (text.focus(), show(Math.min(1e6, around * 8)));
    const more = () => (canWiden && around < 1e6 ? el("button.small", { onclick: widen }, "Show more") : "…");
    const scrolled = text.scrollTop;
    await load(text, () => fetchExcerpt(around), (excerpt) => {
      if (!excerpt || hasChanged(citation, excerpt)) return el("p.notice", "This document has changed since it was quoted. Ask again.");
      const parts = excerpt.blocks?.length ? excerpt.blocks.map(sourceBlock) : markedText(excerpt);
      return [excerpt.start > 0 && more(), parts, excerpt.end < excerpt.length && more()];
    });
    const cited = text.querySelector("mark, .cited");
    text.scrollTop = scrolled;
    cited?.scrollIntoView({ block: cited.offsetHeight > text.clientHeight ? "start" : "center", inline: "start" });
  }
  show(2000);
}

const markedText = ({ before, quote, after }) => [before, quote && el("mark", quote), after];
const sourceBlock = (block) => (block.rows ? sourceTable(block) : el("p", markedText(block)));

function sourceTable({ caption, headers, types, rows, first, last, total }) {
  const kind = (at) => (types[at] === "number" && at ? ".figure" : "");
  const rowView = ({ cells, is_cited, is_label }) =>
    el(is_cited ? "tr.cited" : "tr", { ariaCurrent: is_cited ? "true" : null },
      is_label ? el("td.label", { colSpan: headers.length }, cells) : cells.map((text, at) => el(`td${kind(at)}${text.length > 30 ? ".long" : ""}`, text)),
    );
  const head = headers.some(Boolean) && el("thead", el("tr", headers.map((name, at) => el(`th${kind(at)}`, { scope: "col" }, name))));
  const extent = last - first + 1 < total && `Rows ${first.toLocaleString("en")} to ${last.toLocaleString("en")} of ${total.toLocaleString("en")}`;
  // Where the table is entered part way, the words that lead to it, and give its units, are not in view.
  const lead = present([first > 1 && caption, extent]).join(" · ");
  const grid = el("div.source-table", { tabIndex: 0, role: "group", ariaLabel: caption || "Table" }, el("table", head, el("tbody", rows.map(rowView))));
  return [lead && el("p.muted", lead), grid];
}
