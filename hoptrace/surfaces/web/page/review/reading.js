// What it would take to fill a review's cells, and the run that fills them.

import { call, stream } from "../client.js";
import { byId, count, el, failure, load, loading } from "../dom.js";
import { focusGrid } from "./grid.js";
import { refreshReview, reviewPath, shownReview, tellOfReview } from "./review.js";

const GRID_POLL_MS = 1000;
const readings = new Map(); // by review: the view of its run, which goes on while other views are read

export function estimateInWords({ to_read, calls, input_tokens, output_tokens, cost }) {
  const price = cost === null ? "" : ` About $${cost.toFixed(2)}.`;
  return `Reading ${count(to_read, "document")} takes ${count(calls, "call")}, and about ${(input_tokens + output_tokens).toLocaleString("en")} tokens.${price}`;
}

export const fetchEstimate = async (json) => (await call(reviewPath("estimate"), { json })).json();

export function showReading() {
  const { id, rows, typed } = shownReview;
  const isToRead = ([, status, reading]) => status === "unread" || reading === "in part";
  const isDone = !typed.length || !rows.some((row) => row.cells.some(isToRead));
  if (readings.has(id) || isDone) return load(byId("reading"), () => null, () => readings.get(id));
  return load(byId("reading"), () => Promise.all([fetchEstimate({}), fetchEstimate({ whole: false })]), ([whole, inPart]) => {
    if (!whole.to_read) return el("div.notice", el("p", "It takes a chat model to fill the cells. Until there is one, a cell opens its closest quote."));
    const isCheaper = inPart.to_read > 0 && inPart.input_tokens < whole.input_tokens / 2;
    return el("div.notice", el("p", !inPart.to_read && "Some documents were read only in part. ", estimateInWords(whole)),
      el("button.primary", { onclick: () => readCells({}) }, "Read"),
      isCheaper && el("button", { title: estimateInWords(inPart), onclick: () => readCells({ whole: false }) }, "Read only the likely passages"),
    );
  });
}

export async function readCells(json) {
  const { id } = shownReview;
  if (readings.has(id)) return;
  const [controller, bar] = [new AbortController(), el("progress", { ariaLabel: "Read so far" })];
  const stop = el("button.small", { onclick: () => controller.abort() }, "Stop");
  readings.set(id, el("div.notice", loading("Reading"), bar, stop));
  await showReading();
  if (document.activeElement === document.body) stop.focus();
  let poll;
  const watch = () => (poll = setTimeout(() => refreshReview(id).catch(() => {}).then(() => readings.has(id) && watch()), GRID_POLL_MS));
  watch();
  const onStep = ({ done, total }) => total && Object.assign(bar, { max: total, value: done });
  const notes = await stream(`reviews/${id}/reading`, { json, signal: controller.signal }, onStep).then(
    (said) => said.map((note) => el("p.notice", note)),
    (error) => (error.name === "AbortError" ? el("p.notice", "Stopped. What was read is kept.") : failure(error)),
  );
  clearTimeout(poll);
  readings.delete(id);
  const problem = await refreshReview(id).catch(failure);
  if (shownReview?.id !== id) return;
  const hadFocus = document.activeElement === stop;
  tellOfReview(notes, problem);
  await showReading();
  if (hadFocus) focusGrid();
}

// A reload would end the run.
addEventListener("beforeunload", (event) => readings.size && event.preventDefault());
