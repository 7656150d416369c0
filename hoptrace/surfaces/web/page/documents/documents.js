// The Documents view: its list, with Replace and Remove.
"use strict";

const DOCUMENTS_PER_PAGE = 50;
const LABELS_IN_A_ROW = 6;
let documentsOffset = 0;

function enterDocuments() {
  showDocuments();
  watchUploads();
}

async function showDocuments(offset = documentsOffset) {
  const [list, q] = [byId("document-list"), byId("document-search").value.trim()];
  const focused = list.contains(document.activeElement) && document.activeElement;
  async function fetchPage() {
    const found = await get("documents", { q, offset, limit: DOCUMENTS_PER_PAGE });
    if (found.documents.length || !offset) return found;
    offset = Math.max(0, Math.ceil(found.total / DOCUMENTS_PER_PAGE) - 1) * DOCUMENTS_PER_PAGE; // its page has gone
    return fetchPage();
  }
  await load(list, fetchPage, ({ documents, total }) => {
    documentsOffset = offset;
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
  if (!focused || document.activeElement !== document.body) return;
  const again = [...list.querySelectorAll("button:enabled")].find((button) => button.name === focused.name);
  (again ?? byId("document-count")).focus();
}

/** Of a file that lies on the server, only the end of its path. */
function shortPath(path, parts = 3) {
  const names = path.split(/[/\\]/);
  return /^([/\\]|\w:)/.test(path) && names.length > parts + 1 ? ["…", ...names.slice(-parts)].join("/") : path;
}

function labelsView(metadata) {
  const labels = Object.entries(metadata).map(([key, value]) => `${key}: ${[value].flat().map(asText).join(", ")}`);
  const rest = labels.slice(LABELS_IN_A_ROW);
  const tags = labels.slice(0, LABELS_IN_A_ROW).map((label) => el("span.tag", { title: label }, label));
  return labels.length > 0 && el("div.labels", tags, rest.length > 0 && el("span.tag", { title: rest.join("\n") }, `${rest.length} more`));
}

function documentView({ id, name: shortName, title, source, line, is_record, date, metadata }) {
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
      showUploadNote(el("p.good", `Removed ${name}.`));
    } catch (error) {
      showUploadNote(failure(error));
    }
    showDocuments();
  }

  offer();
  const open = el("button.link", { name: `Open ${id}`, onclick: () => openSpan(span) }, name);
  return el("li.row.document", el("div", open, el("span.muted", details), labelsView(metadata)), actions);
}

whileTyping(byId("document-search"), () => showDocuments(0));
