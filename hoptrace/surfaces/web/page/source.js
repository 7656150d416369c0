// A source, opened beside the page with its span marked.
"use strict";

function placeOf(citation) {
  const isFile = citation.source === citation.document_id;
  const file = (isFile && citation.name) || fileName(citation.source || citation.document_id);
  const within = citation.page ? `page ${citation.page}` : citation.line && `line ${citation.line}`;
  return present([file, within || null]).join(", ");
}

/** `fetchExcerpt(around)` gives the text. Where it `canWiden`, the reader may ask for more of it. */
function openSource(citation, fetchExcerpt, canWiden = false) {
  const text = el("div.source-text", { tabIndex: 0 });
  const title = el("h2", citation.title || citation.name || fileName(citation.document_id));
  const close = el("button.small", { onclick: () => dialog.close() }, "Close");
  const header = el("header", el("div", title, el("p.muted", placeOf(citation))), close);
  const dialog = el("dialog.source", { ariaLabel: "Source", onclose: () => dialog.remove() }, el("div", header, text));
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  document.body.append(dialog);
  dialog.showModal();

  async function show(around) {
    const more = () =>
      canWiden && around < 1e6 ? el("button.small", { onclick: () => show(Math.min(1e6, around * 8)) }, "Show more") : "…";
    await load(text, () => fetchExcerpt(around), (excerpt) => {
      if (citation.quote && excerpt.quote !== citation.quote) {
        return el("p.notice", "This document has changed since it was quoted. Ask again.");
      }
      const marked = excerpt.quote && el("mark", excerpt.quote);
      return [excerpt.start > 0 && more(), excerpt.before, marked, excerpt.after, excerpt.end < excerpt.length && more()];
    });
    text.querySelector("mark")?.scrollIntoView({ block: "center" });
  }
  show(2000);
}
