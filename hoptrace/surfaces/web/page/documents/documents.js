// The Documents view: upload, list and remove.
"use strict";

const DOCUMENTS_PER_PAGE = 50;

const enterDocuments = () => showDocuments();

function showDocuments(offset = 0) {
  const q = byId("document-search").value.trim();
  const fetchPage = () => get("documents", { q, offset, limit: DOCUMENTS_PER_PAGE });
  return load(byId("document-list"), fetchPage, ({ documents, total }) => {
    byId("document-count").textContent = count(total, "document");
    if (!total) return q ? empty("No match", "No title or file name holds that.") : empty("No documents yet", "Files that you add are listed here.");
    const end = offset + documents.length;
    const turn = (label, to, disabled) => el("button.small", { disabled, onclick: () => showDocuments(to) }, label);
    const afterRemoval = () => showDocuments(documents.length > 1 ? offset : Math.max(0, offset - DOCUMENTS_PER_PAGE));
    return [
      el("ul", documents.map((listing) => documentView(listing, afterRemoval))),
      total > DOCUMENTS_PER_PAGE && el("div.row.document",
        turn("Previous", Math.max(0, offset - DOCUMENTS_PER_PAGE), !offset),
        el("span.muted", `${offset + 1} to ${end}`),
        turn("Next", end, end >= total),
      ),
    ];
  });
}

function documentView({ id, name: shortName, title, source, line, is_record, date }, afterRemoval) {
  const name = title || shortName;
  const span = { document_id: id, title: name, name: shortName, source, line: is_record ? line : null };
  const details = present([placeOf(span) !== name && placeOf(span), date]).join(" · ");
  const actions = el("div.row");

  function offer() {
    fill(actions, el("button.small", { ariaLabel: `Remove ${name}`, onclick: confirm }, "Remove"));
  }
  function confirm() {
    const keep = el("button.small", { onclick: () => (offer(), actions.firstChild.focus()) }, "Keep");
    fill(actions, el("button.small.danger", { onclick: remove }, "Yes, remove"), keep);
    keep.focus();
  }
  async function remove() {
    fill(actions, loading("Removing"));
    try {
      await call("documents", { method: "DELETE", query: { id } });
      fill(byId("upload"), el("p.notice.good", `Removed ${name}.`));
    } catch (error) {
      fill(byId("upload"), failure(error));
    }
    afterRemoval();
  }

  offer();
  const open = el("button.link", { title: id, onclick: () => openSpan(span) }, name);
  return el("li.row.document", el("div", open, el("span.muted", details)), actions);
}

async function upload(files) {
  if (!files.length || byId("files").disabled) return;
  const body = new FormData();
  for (const file of files) body.append("files", file);
  const label = loading(`Sending ${count(files.length, "file")}`);
  const bar = el("progress", { ariaLabel: "Progress of this step" });
  fill(byId("upload"), el("div.card", label, bar));
  byId("files").disabled = true;

  function onStep({ step, done, total, detail }) {
    label.textContent = `Indexing: ${step} ${detail}`;
    if (total) bar.value = done / total;
    else bar.removeAttribute("value");
  }
  try {
    fill(byId("upload"), reportView(await stream("documents", { method: "POST", body, query: { stream: true } }, onStep)));
  } catch (error) {
    fill(byId("upload"), failure(error));
  }
  Object.assign(byId("files"), { disabled: false, value: "" });
  showDocuments();
}

function reportView(report) {
  const outcomes = ["added", "changed", "unchanged", "removed"].filter((name) => report[name]);
  const said = outcomes.map((name) => `${count(report[name], "document")} ${name}`).join(", ");
  return [
    said && el("p.notice.good", `${said}.`),
    report.pending > 0 && el("p.notice", `${count(report.pending, "passage")} still to extract. Upload again to go on.`),
    report.failures.map(({ source, reason }) => el("p.notice.bad", { role: "alert" }, el("strong", source), `: ${reason}`)),
  ];
}

whileTyping(byId("document-search"), () => showDocuments());
byId("files").onchange = (event) => upload([...event.target.files]);
for (const name of ["dragover", "dragleave", "drop"]) {
  byId("drop").addEventListener(name, (event) => {
    event.preventDefault();
    byId("drop").classList.toggle("over", name === "dragover");
    if (name === "drop") upload([...event.dataTransfer.files]);
  });
}
