// The Review view: the list of reviews, or one of them. Its address is #review?r=ID.

import { askOf } from "../ask/ask.js";
import { choiceInWords, chooseDocuments } from "../choosing.js";
import { call, get } from "../client.js";
import { asFileName, byId, count, download, el, empty, failure, field, fill, load, newId, promptTo } from "../dom.js";
import { drawGrid, resetGrid } from "./grid.js";
import { showReading } from "./reading.js";

export let shownReview = null; // {id, review, names, typed, rows}

export const reviewPath = (...parts) => ["reviews", shownReview.id, ...parts].join("/");
export const tellOfReview = (...notes) => fill(byId("review-notes"), notes);
const guardedInReview = (work) => (event) => (event.preventDefault(), tellOfReview(), work().catch((error) => tellOfReview(failure(error))));

export function enterReview(params) {
  const id = params.get("r");
  shownReview = null;
  byId("review").hidden = true;
  tellOfReview();
  resetGrid();
  if (!id) return load(byId("review-list"), () => get("reviews"), reviewListView);
  const fetchIt = () => get(`reviews/${encodeURIComponent(id)}`).catch((error) => {
    if (![404, 422].includes(error.status)) throw error;
  });
  return load(byId("review-list"), fetchIt, (found) => {
    if (!found) return empty("No such review", "It may have been deleted, or be someone else's.", el("a", { href: "#review" }, "All reviews"));
    showReview(id, found);
    showReading();
    if (!found.typed.length) byId("column-question").focus();
    return null;
  });
}

function reviewListView(reviews) {
  const begin = el("button.primary", { onclick: newReview }, "New review");
  if (!reviews.length) return empty("A row for each document, and a quote in each cell", "Choose documents, and type the questions to put to all of them.", begin);
  return el("section.card.reviews", el("div.heading", el("h2", count(reviews.length, "review")), begin),
    el("ul", reviews.map(({ id, name, columns }) => el("li.row", el("a", { href: `#review?r=${id}` }, name), el("span.muted", count(columns, "column"))))),
  );
}

function showReview(id, found) {
  shownReview = { id, ...found };
  const words = choiceInWords(found.review.choice, found.names);
  byId("review").hidden = false;
  byId("review-name").textContent = found.review.name;
  byId("review-choose").textContent = words ? `Only ${words}` : "All documents";
  drawGrid();
}

/** Fetches its cells again, if it is still the one on screen. */
export async function refreshReview(id) {
  const found = await get(`reviews/${id}`);
  if (shownReview?.id === id) showReview(id, found);
}

const putReview = async (id, review) => (await call(`reviews/${id}`, { method: "PUT", json: review })).json();

export async function changeReview(change) {
  const { id, review } = shownReview;
  const found = await putReview(id, { ...review, ...change });
  if (shownReview?.id !== id) return;
  showReview(id, found);
  showReading();
}

const reviewNameField = (value) => el("input", { value, maxLength: 120, required: true, pattern: ".*\\S.*" });

async function newReview() {
  const [id, name] = [newId(), reviewNameField("")];
  if (await promptTo("A new review", "Create", () => putReview(id, { name: name.value }), field("Name", name))) location.hash = `#review?r=${id}`;
}

/** A table that an answer rests on, with the same documents. */
export async function openAsReview({ columns, rows }, question, chosen) {
  const [id, name] = [newId(), reviewNameField(question.slice(0, 120))];
  async function create() {
    const { chosen: size } = await (await call("choices", { json: { choice: chosen } })).json();
    const choice = size === rows.length ? chosen : { documents: rows.map((row) => row.document_id) };
    return putReview(id, { name: name.value, choice, columns });
  }
  if (await promptTo("Open as a review", "Open", create, field("Name", name))) location.hash = `#review?r=${id}`;
}

byId("column-form").onsubmit = guardedInReview(async () => {
  const question = byId("column-question").value.trim();
  const column = { question, name: byId("column-name").value.trim() || [...question].slice(0, 64).join(""), type: byId("column-type").value || null };
  await changeReview({ columns: [...shownReview.review.columns, column] });
  byId("column-form").reset();
  byId("column-question").focus();
});
byId("review-choose").onclick = guardedInReview(async () => {
  const chosen = await chooseDocuments("Documents to review", shownReview.review.choice, shownReview.names);
  if (chosen) await changeReview({ choice: chosen[0] });
});
byId("review-file").onclick = guardedInReview(async () => download(await (await call(reviewPath("file"))).blob(), `${asFileName(shownReview.review.name, "review")}.xlsx`));
byId("review-rename").onclick = () => {
  const name = reviewNameField(shownReview.review.name);
  promptTo("Rename this review", "Save", () => changeReview({ name: name.value }), field("Name", name));
};
byId("review-delete").onclick = async () => {
  const remove = () => call(reviewPath(), { method: "DELETE" });
  if (await promptTo("Delete this review?", "Yes, delete", remove, el("p", "Its cells stay in the workspace, so asking them again costs nothing."))) location.replace("#review");
};
byId("table-form").onsubmit = (event) => {
  event.preventDefault();
  askOf(shownReview.review.choice, shownReview.names, byId("table-question").value.trim());
  byId("table-form").reset();
};
