// One cell, opened on its quote: its value, why it has that status, and the ways to settle it.

import { cellView, valueInWords } from "../cells.js";
import { call, get } from "../client.js";
import { openSpan } from "../documents/viewer.js";
import { el, failure, field, promptTo } from "../dom.js";
import { focusGrid } from "./grid.js";
import { estimateInWords, fetchEstimate, readCells } from "./reading.js";
import { refreshReview, reviewPath, shownReview, tellOfReview } from "./review.js";

const STATUS_MEANS = {
  absent: "The document was read whole, and does not say.",
  "not seen": "Only a part of the document was read.",
  unread: "The document has not been read for this column.",
};

export async function openCell(row, column, quote = 0) {
  const { id } = shownReview;
  const where = { document_id: row.document_id, column: column.name };
  const cell = await get(reviewPath("cell"), where).catch((error) => void tellOfReview(failure(error)));
  if (!cell || shownReview?.id !== id || document.querySelector("dialog[open]")) return;
  const { value, status, reading, note, citations } = cell;
  const leave = (next) => {
    const dialog = bar.closest("dialog");
    dialog.addEventListener("close", next);
    dialog.close();
  };
  const isInPart = row.cells.some((own) => own[1] === "unread" || own[2] === "in part");
  const bar = el("div.cell-bar",
    el("p.muted", column.question),
    el("div.row.wraps", cellView(value, status, reading, column)),
    el("p.muted", note || (reading !== "corrected" && STATUS_MEANS[status])),
    el("div.row.wraps",
      citations.length > 1 && citations.map((_, at) => el("button.small", { ariaPressed: at === quote, onclick: () => leave(() => openCell(row, column, at)) }, `Quote ${at + 1}`)),
      el("button.small", { onclick: () => leave(() => correctCell(where, column, cell)) }, "Correct"),
      isInPart && el("button.small", { onclick: () => leave(() => readRow(row)) }, "Read this row whole"),
    ),
  );
  openSpan(citations[quote] ?? { document_id: row.document_id, name: row.name }, bar);
  // The grid may have been drawn again meanwhile, so the browser cannot give the focus back.
  bar.closest("dialog").addEventListener("close", () => shownReview?.id === id && !document.querySelector("dialog[open]") && focusGrid());
}

async function correctCell(where, { type, choices, unit }, cell) {
  const { id } = shownReview;
  const options = type === "boolean" ? ["Yes", "No"] : choices;
  const value = options.length ? el("select", ["", ...options].map((name) => el("option", { value: name }, name))) : el("input", { maxLength: 2000 });
  value.value = valueInWords(cell.value);
  const quote = el("textarea", { rows: 3, maxLength: 1000 });
  async function save() {
    const typed = value.value.trim();
    const json = { ...where, value: !typed ? null : type === "list" ? typed.split(";") : typed, quote: quote.value.trim() || null };
    await call(reviewPath("cell"), { method: "PUT", json });
    await refreshReview(id);
  }
  const form = { date: "as 2024-06-30", list: "with ; between items", number: unit && `in ${unit}` }[type];
  await promptTo("Correct this cell", "Save", save,
    field(`Value${form ? `, ${form}` : ""}. Leave it empty if the document does not have it`, value),
    field("The document's words that show it (optional)", quote),
  );
  if (shownReview?.id === id) focusGrid();
}

async function readRow({ document_id, name }) {
  const estimate = await fetchEstimate({ document_id }).catch((error) => void tellOfReview(failure(error)));
  if (!estimate) return;
  if (!estimate.to_read) return tellOfReview(el("p.notice", "It takes a chat model to read a row."));
  if (await promptTo(`Read ${name} whole?`, "Read", async () => {}, el("p", estimateInWords(estimate)))) readCells({ document_id });
}
