// The Documents view: its list, with Replace and Remove. Its address is #documents?q=FILTER&from=NUMBER.

import { call, get, whileTyping } from "../client.js";
import { asText, byId, count, el, empty, failure, fileName, fill, load, loading, present, promptTo } from "../dom.js";
import { placeOf } from "../source.js";
import { showFound } from "./finding.js";
import { chooseReplacement } from "./sending.js";
import { showUploadNote, watchUploads } from "./uploads.js";
import { openSpan } from "./viewer.js";

const DOCUMENTS_PER_PAGE = 50;
const LABELS_IN_A_ROW = 6;
let documentsOffset = 0;

const INDEXING_POLL_MS = 2000;
const selected = new Set(); // ids, on any page of the list
let indexingPoll;

export function enterDocuments(params) {
  if (params.size) byId("document-search").value = params.get("q") ?? "";
  showDocuments(params.size ? Math.max(0, Number.parseInt(params.get("from")) || 0) : documentsOffset);
  watchUploads();
  watchIndexing();
}

/** Of any run on this workspace, also one from the command line. */
export async function watchIndexing() {
  clearTimeout(indexingPoll);
  const { documents, passages } = await get("indexing").catch(() => ({}));
  const said = documents ? `${count(documents, "document")} read, and still to be indexed.`
    : passages && `Every document can be asked. Search by meaning is not ready: ${count(passages, "passage")} to go.`;
  if (said !== byId("indexing").textContent) fill(byId("indexing"), said && el("p.notice", said) || null);
  clearTimeout(indexingPoll);
  if (said) indexingPoll = setTimeout(() => byId("view-documents").hidden || watchIndexing(), INDEXING_POLL_MS);
}

function showSelection() {
  async function remove() {
    const ids = [...selected];
    async function removeAll() {
      // An address can hold only so many.
      for (let at = 0; at < ids.length; at += 20) {
        await call("documents", { method: "DELETE", query: ids.slice(at, at + 20).map((id) => ["id", id]) });
        ids.slice(at, at + 20).forEach((id) => selected.delete(id));
      }
    }
    if (await promptTo(`Remove ${count(ids.length, "document")}?`, "Yes, remove", removeAll, el("p", "All that rests on them alone goes too."))) {
      showUploadNote(el("p.good", `Removed ${count(ids.length, "document")}.`));
    }
    await showDocuments();
    showFound();
  }
  const clear = () => (selected.clear(), showDocuments());
  fill(byId("selection"), selected.size > 0 && [
    el("button.small.danger", { onclick: remove }, `Remove ${selected.size.toLocaleString("en")} selected`),
    el("button.small", { onclick: clear }, "Clear the selection"),
  ]);
}

/** `focusedRow` is the place in the list that takes the focus, where the one that had it has gone. */
export async function showDocuments(offset = documentsOffset, focusedRow) {
  const [list, q] = [byId("document-list"), byId("document-search").value.trim()];
  const focused = list.contains(document.activeElement) && document.activeElement;
  const isTurning = offset !== documentsOffset && Boolean(focused);
  list.style.minHeight = `${list.offsetHeight}px`; // or the page would jump while it loads
  async function fetchPage() {
    const found = await get("documents", { q, offset, limit: DOCUMENTS_PER_PAGE });
    if (found.documents.length || !offset) return found;
    offset = Math.max(0, Math.ceil(found.total / DOCUMENTS_PER_PAGE) - 1) * DOCUMENTS_PER_PAGE; // its page has gone
    return fetchPage();
  }
  await load(list, fetchPage, ({ documents, total }) => {
    documentsOffset = offset;
    const place = new URLSearchParams({ ...(q && { q }), ...(offset && { from: offset }) });
    if (!byId("view-documents").hidden) history.replaceState(history.state, "", `#documents${place.size ? "?" : ""}${place}`);
    byId("document-count").textContent = count(total, "document");
    if (!total) return q ? empty("No match", "No title, file, folder or metadata holds all those words.") : empty("No documents yet", "Files that you add are listed here.");
    const end = offset + documents.length;
    const turn = (name, to, disabled) => el("button.small", { name, disabled, onclick: () => showDocuments(to) }, name);
    return [
      el("ul", documents.map(documentView)),
      total > DOCUMENTS_PER_PAGE && el("div.row.document",
        turn("Previous", Math.max(0, offset - DOCUMENTS_PER_PAGE), !offset),
        el("span.muted", `${offset + 1} to ${end}`),
        turn("Next", end, end >= total),
      ),
    ];
  });
  list.style.minHeight = "";
  showSelection();
  if (isTurning) byId("document-count").scrollIntoView();
  const rows = [...list.querySelectorAll("li button.link")];
  if (focusedRow !== undefined) return rows[Math.min(focusedRow, rows.length - 1)]?.focus({ preventScroll: true });
  if (!focused || document.activeElement !== document.body) return;
  const again = [...list.querySelectorAll(":is(button, input):enabled")].find((control) => control.name === focused.name);
  (again ?? byId("document-count")).focus({ preventScroll: true });
}

/** Of a file that lies on the server, only the end of its path. */
export function shortPath(path, parts = 3) {
  const names = path.split(/[/\\]/);
  return /^([/\\]|\w:)/.test(path) && names.length > parts + 1 ? ["…", ...names.slice(-parts)].join("/") : path;
}

function labelsView(metadata) {
  const labels = Object.entries(metadata).map(([key, value]) => `${key}: ${[value].flat().map(asText).join(", ")}`);
  const rest = labels.slice(LABELS_IN_A_ROW);
  const tags = labels.slice(0, LABELS_IN_A_ROW).map((label) => el("span.tag", { title: label }, label));
  return labels.length > 0 && el("div.labels", tags, rest.length > 0 && el("span.tag", { title: rest.join("\n") }, `${rest.length} more`));
}

function documentView({ id, name: shortName, title, source, line, is_record, date, metadata, kind, owner, period }, at) {
  const name = title || shortName;
  const span = { document_id: id, title: name, name: shortName, source, line: is_record ? line : null };
  const folder = shortPath(source).slice(0, -fileName(source).length);
  const file = placeOf({ ...span, name: "" });
  const details = present([name.endsWith(file) ? folder : folder + file, date]).join(" · ");
  const actions = el("div.row");
  const action = (verb, onclick) => el("button.small", { name: `${verb} ${id}`, ariaLabel: `${verb} ${name}`, onclick }, verb);

  function offer() {
    fill(actions, action("Replace", () => chooseReplacement(id)), action("Remove", confirm));
  }
  function confirm() {
    const keep = el("button.small", { name: `Remove ${id}`, onclick: () => (offer(), actions.lastChild.focus()) }, "Keep");
    fill(actions, el("button.small.danger", { onclick: remove }, "Yes, remove"), keep);
    keep.focus();
  }
  async function remove() {
    byId("document-count").focus({ preventScroll: true });
    fill(actions, loading("Removing"));
    try {
      await call("documents", { method: "DELETE", query: { id } });
      selected.delete(id);
      showUploadNote(el("p.good", `Removed ${name}.`));
    } catch (error) {
      showUploadNote(failure(error));
    }
    showDocuments(documentsOffset, at);
    showFound();
  }

  offer();
  const open = el("button.link", { name: `Open ${id}`, onclick: () => openSpan(span) }, name);
  const onchange = ({ target }) => (target.checked ? selected.add(id) : selected.delete(id), showSelection());
  const box = el("input", { type: "checkbox", name: `Select ${id}`, ariaLabel: `Select ${name}`, checked: selected.has(id), onchange });
  const what = present([kind, owner, period]).join(" · ");
  const about = el("div", open, what && el("span.muted.what", what), el("span.muted", details), labelsView(metadata));
  return el("li.row.document", el("div.row.picked", box, about), actions);
}

whileTyping(byId("document-search"), () => showDocuments(0));
