// Takes files that are chosen or dropped, and sends them to the server in lots, one after another.

import { call, get } from "../client.js";
import { byId, count, el, failure, loading } from "../dom.js";
import { clearUploadNews, showUploadNote, watchUploads } from "./uploads.js";

const FILES_PER_LOT = 500;
const BYTES_AROUND_A_FILE = 4096; // its name and headers, in the request
const NO_DOCUMENT_NAME = /^(\.|~\$|(thumbs\.db|desktop\.ini|__macosx|__pycache__)$)/i;
let sendingLots = Promise.resolve();
const unsentTokens = [];

/** `finding` gives a list of {file, path}. With `replaces`, its one file takes that document's place. */
function sendFiles(finding, replaces) {
  const status = loading("Waiting to send");
  const card = el("div.card.lot", status);
  clearUploadNews();
  byId("upload").append(card);
  unsentTokens.push(sessionStorage.getItem("token"));
  sendingLots = sendingLots.then(async () => {
    let unsent = finding;
    try {
      const files = (unsent = [...(await finding)]);
      if (!files.length) showUploadNote(el("p.notice", "There are no files in that folder."));
      const { most_bytes } = await get("uploads");
      while (files.length) {
        const lot = files.slice(0, lotLength(files, most_bytes));
        status.textContent = `Sending ${lot.length > 1 ? count(files.length, "file") : lot[0].path}`;
        await sendLot(lot, most_bytes, replaces);
        files.splice(0, lot.length);
      }
    } catch (error) {
      const note = showUploadNote(failure(error, Array.isArray(unsent) && (() => (note.remove(), sendFiles(unsent, replaces)))));
    }
    card.remove();
    unsentTokens.shift();
  });
}

function lotLength(files, mostBytes) {
  let bytes = 0;
  const over = files.findIndex(({ file }, at) => (bytes += file.size + BYTES_AROUND_A_FILE) > mostBytes || at === FILES_PER_LOT);
  return over < 0 ? files.length : Math.max(over, 1);
}

async function sendLot(lot, mostBytes, replaces) {
  const refuse = (path, reason) => showUploadNote(el("p.notice.bad", { role: "alert" }, el("strong", path), `: ${reason}`));
  const body = new FormData();
  for (const { file, path } of lot) {
    // A file that has gone would fail the whole request, as if the server were down.
    const canRead = await file?.slice(0, 1).arrayBuffer().catch(() => null);
    if (!canRead) refuse(path, "it cannot be read. It may have been moved.");
    else if (file.size + BYTES_AROUND_A_FILE > mostBytes) refuse(path, `larger than the ${mostBytes / 2 ** 20} MB that the server takes. Split it.`);
    else body.append("files", file, path);
  }
  if (!body.has("files")) return;
  await call("uploads", { method: "POST", body, query: replaces === undefined ? {} : { replaces } });
  await watchUploads();
}

async function filesUnder(entry) {
  const promised = (act) => new Promise(act).catch(() => Promise.reject(new Error(`${entry.name} cannot be read. Check its permissions.`)));
  if (entry.isFile) return [{ file: await promised((...ends) => entry.file(...ends)), path: entry.fullPath.slice(1) }];
  const [reader, found] = [entry.createReader(), []];
  // Each call gives only the next hundred.
  for (let more; (more = await promised((...ends) => reader.readEntries(...ends))).length; ) {
    for (const inner of more) if (!NO_DOCUMENT_NAME.test(inner.name)) found.push(await filesUnder(inner));
  }
  return found.flat();
}

/** The items can be read only during the event, so all are taken before anything is awaited. */
async function droppedFiles(items) {
  const taken = [...items].filter((item) => item.kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  return (await Promise.all(taken.map(([entry, file]) => (entry?.isDirectory ? filesUnder(entry) : { file, path: file.name })))).flat();
}

function takeChosen(input) {
  const files = [...input.files].map((file) => ({ file, path: file.webkitRelativePath || file.name }));
  input.value = "";
  return files.filter(({ path }) => !path.split("/").slice(1).some((name) => NO_DOCUMENT_NAME.test(name)));
}

export function chooseReplacement(id) {
  const input = byId("replacement");
  input.onchange = () => {
    if (!input.files.length) return;
    sendFiles(takeChosen(input), id);
    byId("upload").scrollIntoView({ block: "nearest" });
  };
  input.click();
}

for (const id of ["files", "folder"]) {
  byId(`choose-${id}`).onclick = () => byId(id).click();
  byId(id).onchange = () => byId(id).files.length && sendFiles(takeChosen(byId(id)));
}

// Left to itself, a browser opens what is dropped in place of this page.
for (const name of ["dragover", "dragleave", "drop"]) {
  addEventListener(name, (event) => {
    const hasFiles = event.dataTransfer.types.includes("Files");
    if (!hasFiles && event.target.matches?.("input, textarea")) return;
    event.preventDefault();
    const isWelcome = hasFiles && byId("drop").checkVisibility();
    event.dataTransfer.dropEffect = isWelcome ? "copy" : "none";
    byId("drop").classList.toggle("over", isWelcome && name === "dragover");
    if (isWelcome && name === "drop") sendFiles(droppedFiles(event.dataTransfer.items));
  });
}

// Files that the server does not have yet would be lost. Signing out is never held up.
addEventListener("beforeunload", (event) => unsentTokens.includes(sessionStorage.getItem("token")) && event.preventDefault());
