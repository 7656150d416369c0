// The uploads that the server holds: their progress, their questions, and how they ended.

import { call, get } from "../client.js";
import { byId, count, el, failure, fill } from "../dom.js";
import { shortPath, showDocuments, watchIndexing } from "./documents.js";

const UPLOAD_POLL_MS = 400;
const LINES_IN_VIEW = 5;
const INDEXING_STEPS = {
  read: "Reading", estimate: "Estimating the cost", split: "Indexing", embed: "Ready to ask. Preparing search by meaning", link: "Linking names",
  extract: "Extracting facts", communities: "Grouping", summarise: "Summarising", "update the stores": "Finishing",
};
const uploadCards = new Map(); // by id: {card, upload}
const dismissedUploads = new Set();
const uploadsUnreachable = el("div");
const uploadPoll = { turn: 0 };

const isMoving = ({ stage }) => stage === "queued" || stage === "working";
const lotName = ({ name, files }) => (files > 1 ? `${name} and ${count(files - 1, "other file")}` : name);

export async function watchUploads() {
  clearTimeout(uploadPoll.timer);
  const turn = ++uploadPoll.turn;
  const again = (wait) => (uploadPoll.timer = setTimeout(() => byId("drop").checkVisibility() && watchUploads(), wait));
  const { uploads, error } = await get("uploads").catch((error) => ({ error }));
  if (turn !== uploadPoll.turn) return;
  if (error) {
    if (![...uploadCards.values()].some(({ upload }) => isMoving(upload))) return;
    if (!uploadsUnreachable.isConnected) byId("upload").prepend((fill(uploadsUnreachable, failure(error)), uploadsUnreachable));
    return void again(UPLOAD_POLL_MS * 5);
  }
  uploadsUnreachable.remove();
  for (const [id, { card, upload }] of uploadCards) {
    if (uploads.some((other) => other.id === id)) continue;
    uploadCards.delete(id);
    removeLot(card);
    if (!dismissedUploads.delete(id) && upload.stage !== "done") showUploadNote(el("p.notice", `The server no longer has ${lotName(upload)}. If it is not listed, add it again.`));
  }
  if (uploads.map(showUpload).some(Boolean)) showDocuments();
  watchIndexing();
  if (uploads.some(isMoving)) again(UPLOAD_POLL_MS);
}

/** Draws a card anew only when its stage changes, so that it keeps the focus. Returns whether it has just ended. */
function showUpload(upload) {
  const { card, upload: before } = uploadCards.get(upload.id) ?? { card: el("div", { tabIndex: -1 }) };
  uploadCards.set(upload.id, { card, upload });
  if (!before) byId("upload").append(card);
  const drawnAs = (state) => (isMoving(state) ? "moving" : JSON.stringify(state));
  const isNew = !before || drawnAs(before) !== drawnAs(upload);
  if (isNew) {
    const view = isMoving(upload) ? movingLotView : { namesakes: clashesView, estimate: estimateView, failed: failedLotView, done: endedLotView }[upload.stage];
    if (card.contains(document.activeElement)) card.focus();
    card.className = `card stack lot${["namesakes", "estimate"].includes(upload.stage) ? " waiting" : ""}`;
    fill(card, view(upload));
  }
  if (isMoving(upload)) showLotProgress(card, upload);
  return isNew && ["done", "failed"].includes(upload.stage);
}

function removeLot(card) {
  if (card.contains(document.activeElement)) byId("choose-files").focus();
  card.remove();
}

/** A card that the server knows nothing of. */
export function showUploadNote(content) {
  const card = el("div.card.lot", el("div.row", content, el("button.small", { onclick: () => removeLot(card) }, "Dismiss")));
  card.classList.toggle("news", content.matches(".good"));
  byId("upload").append(card);
  if (content.matches(".good")) clearUploadNews(card);
  return card;
}

/** What went well is old news once something else is begun. Failures stay until they are dismissed. */
export function clearUploadNews(but) {
  for (const card of byId("upload").querySelectorAll(".news")) if (card !== but) removeLot(card);
  for (const { upload } of uploadCards.values()) {
    if (upload.report && !upload.report.failures.length && !upload.report.remarks.length && !upload.report.pending && !(upload.stopped && upload.report.changed)) dismissUpload(upload);
  }
}

async function tellUpload({ id }, options) {
  try {
    await call(`uploads/${id}`, options);
    return true;
  } catch (error) {
    // Another tab, or a second click, may have been first.
    if (![404, 409].includes(error.status)) showUploadNote(failure(error));
    return error.status === 404;
  }
}

async function dismissUpload(upload) {
  dismissedUploads.add(upload.id);
  if (!(await tellUpload(upload, { method: "DELETE" }))) dismissedUploads.delete(upload.id);
  watchUploads();
}

const continueUpload = (upload, replace = {}) => tellUpload(upload, { json: { replace } }).then(watchUploads);

function lotHeading(upload, title, verb) {
  const onclick = () => dismissUpload(uploadCards.get(upload.id)?.upload ?? upload);
  return el("div.row", title, el("button.small", { ariaLabel: `${verb} ${lotName(upload)}`, onclick }, verb));
}

function movingLotView(upload) {
  return [lotHeading(upload, el("h2", lotName(upload)), "Cancel"), el("p.loading"), el("progress", { ariaLabel: "Progress of this step" })];
}

function showLotProgress(card, { stage, progress }) {
  const { step = "read", done, total, detail } = progress ?? {};
  const [label, bar] = [card.querySelector(".loading"), card.querySelector("progress")];
  const said = stage === "queued" ? "Queued" : `${INDEXING_STEPS[step] ?? "Indexing"} ${step === "read" ? detail ?? "" : ""}`;
  if (label.textContent !== said) label.textContent = said;
  bar.hidden = stage === "queued";
  if (total) bar.value = done / total;
  else bar.removeAttribute("value");
}

function clashesView(upload) {
  const { clashes } = upload;
  const chosen = {};
  const rows = new Map(clashes.map((clash) => [clash, clashView(clash, (namesake) => choose([clash], () => namesake))]));

  function choose(some, pick) {
    for (const clash of some.filter(({ file }) => !(file in chosen))) {
      const namesake = (chosen[clash.file] = pick(clash));
      rows.get(clash).lastChild.replaceWith(el("span.muted", namesake === null ? "Both are kept" : `Replaces ${shortPath(namesake)}`));
    }
    const open = clashes.find(({ file }) => !(file in chosen));
    (open ? rows.get(open).querySelector("button") : uploadCards.get(upload.id).card).focus();
    if (!open) finish();
  }
  async function finish() {
    await continueUpload(upload, chosen);
    // If the answer did not get through, the question stands again.
    const { card, upload: now } = uploadCards.get(upload.id) ?? {};
    if (now?.stage === "namesakes") fill(card, clashesView(now));
  }
  // A file with several namesakes could replace any of them, so that stays the user's to say.
  const plain = clashes.filter(({ namesakes }) => namesakes.length === 1);
  const title = clashes.length > 1 ? `${clashes.length} files have the names of documents that are here` : "A document of this name is here already";
  return [
    lotHeading(upload, el("h2", title), "Cancel"),
    el("ul.clashes", [...rows.values()]),
    clashes.length > 1 && el("div.row",
      el("span.muted", "Apply to all"),
      el("button.small", { onclick: () => choose(clashes, () => null) }, "Keep all"),
      plain.length > 0 && el("button.small.danger", { onclick: () => choose(plain, ({ namesakes }) => namesakes[0]) }, "Replace all"),
    ),
  ];
}

function clashView({ path, namesakes }, choose) {
  const replace = (namesake) =>
    el("button.small.danger", { onclick: () => choose(namesake) }, namesake === path ? "Replace" : `Replace ${shortPath(namesake)}`);
  const keep = el("button.small", { onclick: () => choose(null) }, "Keep both");
  return el("li.row.clash", el("span", path), el("div.row", { role: "group", ariaLabel: path }, keep, namesakes.map(replace)));
}

const indexingCost = (cost) => (cost > 0 && cost < 0.005 ? "under $0.01" : `$${cost.toFixed(2)}`);

function estimateView(upload) {
  const { passages, calls, input_tokens, output_tokens, cost } = upload.estimate;
  const figures = { Calls: calls, "Tokens in": input_tokens, "Tokens out": output_tokens, Cost: cost === null ? "not known" : indexingCost(cost) };
  return [
    lotHeading(upload, el("h2", lotName(upload)), "Cancel"),
    el("p", `The chat model will read ${count(passages, "passage")}, counting any of earlier documents that it has not read yet. Nothing is spent until you go ahead. This is an estimate:`),
    el("dl", Object.entries(figures).map(([name, value]) => el("div", el("dt.muted", name), el("dd", value.toLocaleString("en"))))),
    el("div.row", el("button.primary", { onclick: () => continueUpload(upload) }, "Go ahead")),
  ];
}

function failedLotView(upload) {
  return [lotHeading(upload, el("h2", lotName(upload)), "Dismiss"), failure(new Error(upload.error), () => continueUpload(upload))];
}

const stoppedText = (said) => (said ? `Stopped, but by then: ${said}.` : "Stopped. Nothing went in.");

function endedLotView(upload) {
  const { report, renamed } = upload;
  const outcomes = { added: "added", changed: "replaced", unchanged: "already here", removed: "removed" };
  const said = Object.entries(outcomes).filter(([name]) => report[name]).map(([name, word]) => `${count(report[name], "document")} ${word}`).join(", ");
  const { calls, cost } = report.usage;
  const some = (lines, noun) => [
    lines.slice(0, LINES_IN_VIEW),
    lines.length > LINES_IN_VIEW && el("details", el("summary", count(lines.length - LINES_IN_VIEW, `more ${noun}`)), lines.slice(LINES_IN_VIEW)),
  ];
  return [
    lotHeading(upload, said && !upload.stopped ? el("p.good", `${said}.`) : el("p", upload.stopped ? stoppedText(said) : "Nothing went in."), "Dismiss"),
    some(renamed.map(([path, now]) => el("p.muted", `${path} is here as ${shortPath(now)}.`)), "file"),
    calls > 0 && el("p.muted", `It took ${count(calls, "call")}${cost === null ? "" : `, for ${indexingCost(cost)}`}.`),
    report.pending > 0 && el("p.notice", `${count(report.pending, "passage")} still to extract. Add the files again to go on.`),
    some(report.failures.map(({ source, reason }) => el("p.notice.bad", { role: "alert" }, el("strong", shortPath(source)), `: ${reason}`)), "failure"),
    some(report.remarks.map(({ source, reason }) => el("p.muted", `${shortPath(source)}: ${reason}`)), "remark"),
  ];
}
