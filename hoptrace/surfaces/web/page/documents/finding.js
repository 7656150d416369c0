// Exact text in every document, with its counts.

import { call } from "../client.js";
import { byId, count, el, load, present } from "../dom.js";
import { shortPath } from "./documents.js";
import { openSpan } from "./viewer.js";

const DOCUMENTS_UNFOLDED = 3;

export function showFound() {
  const text = byId("find-text").value.trim();
  const fetchIt = async (more) => (await call("find", { json: { text, ...more } })).json();
  return load(byId("found"), () => text && fetchIt({ limit: 0 }), (found) => found && foundView(found, fetchIt));
}

function lineView(match) {
  const place = present([match.page ? `page ${match.page}` : match.line && `line ${match.line}`, match.heading.split(" > ").pop()]).join(" · ");
  return el("button.citation", { onclick: () => openSpan(match) }, el("span", el("span.quoted", match.quote), el("span.muted", place)));
}

function foundView({ total, searched, counts, unread_pages }, fetchIt) {
  const holders = Object.entries(counts);
  const holderView = ([id, times]) => {
    const lines = el("div");
    const details = el("details", { open: holders.length <= DOCUMENTS_UNFOLDED }, el("summary", shortPath(id, 1), " ", el("span.tag", times.toLocaleString("en"))), lines);
    details.addEventListener("toggle", () => load(lines, () => fetchIt({ documents: [id] }), ({ matches, capped }) => [
      matches.filter((match, at) => match.start !== matches[at - 1]?.start).map(lineView),
      capped && el("p.muted", `Only the first ${matches.length} are shown.`),
    ]), { once: true });
    return details;
  };
  return [
    el("p", el("strong", count(total, "time")), `, in ${holders.length.toLocaleString("en")} of ${count(searched, "document")}.`),
    Object.entries(unread_pages).map(([id, pages]) => el("p.notice", `Scanned pages of ${shortPath(id)} could not be searched: ${pages.join(", ")}.`)),
    el("div.holders", holders.map(holderView)),
  ];
}

byId("find-form").onsubmit = (event) => (event.preventDefault(), showFound());
byId("find-text").oninput = () => byId("find-text").value || showFound();
