// A review's table: sorted, filtered, and drawn a page at a time. One cell takes Tab, and the arrows move it.

import { cellView, valueInWords } from "../cells.js";
import { openSpan } from "../documents/viewer.js";
import { byId, count, el, field, fill, promptTo, spoken } from "../dom.js";
import { openCell } from "./cell.js";
import { changeReview, shownReview } from "./review.js";

const ROWS_PER_PAGE = 50;
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1], Home: [0, -Infinity], End: [0, Infinity] };
const inOrder = new Intl.Collator(undefined, { numeric: true }).compare;
let gridPlace; // {sortBy, direction, offset, row, column}; column 0 is the documents', and row 0 the headings'
let drawnGrid = "";

export function resetGrid() {
  gridPlace = { sortBy: 0, direction: 1, offset: 0, row: 0, column: 0 };
  drawnGrid = "";
  for (const id of ["row-search", "filter-column", "filter-status"]) byId(id).value = "";
}

const verdictOf = ([value, status]) => (status !== "found" ? status : value === false ? "no" : "yes");

function rowsShown() {
  const { rows, typed } = shownReview;
  const words = byId("row-search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const [only, status] = [byId("filter-column").value, byId("filter-status").value];
  const kept = rows.filter(({ name, cells }) => {
    const looked = only ? [cells[only - 1]] : cells;
    const text = words.length ? [only ? "" : name, ...looked.map(([value]) => valueInWords(value))].join(" ").toLowerCase() : "";
    return words.every((word) => text.includes(word)) && (!status || looked.some((cell) => verdictOf(cell) === status));
  });
  const { sortBy, direction } = gridPlace;
  const keyOf = (row) => (sortBy && sortBy <= typed.length ? row.cells[sortBy - 1][0] : row.name);
  return kept.sort((first, second) => {
    const [a, b] = [keyOf(first), keyOf(second)];
    if (a === null || b === null) return (a === null) - (b === null); // cells with no value go last either way
    return direction * (typeof a === "number" && typeof b === "number" ? a - b : inOrder(valueInWords(a), valueInWords(b)));
  });
}

export function drawGrid() {
  const { rows, typed } = shownReview;
  const [grid, filter] = [byId("grid"), byId("filter-column")];
  const headings = ["Any column", ...typed.map((column) => spoken(column.name))];
  if (JSON.stringify([...filter.options].map((option) => option.text)) !== JSON.stringify(headings)) {
    fill(filter, headings.map((name, at) => el("option", { value: at || "" }, name)));
  }
  const kept = rowsShown();
  const offset = (gridPlace.offset = Math.max(0, Math.min(gridPlace.offset, Math.ceil(kept.length / ROWS_PER_PAGE - 1) * ROWS_PER_PAGE)));
  const page = kept.slice(offset, offset + ROWS_PER_PAGE);
  const tallies = typed.map((_, at) => rows.filter((row) => verdictOf(row.cells[at]) === "yes").length);
  const state = JSON.stringify([page, typed, tallies, kept.length, gridPlace.sortBy, gridPlace.direction]);
  if (state === drawnGrid) return;
  drawnGrid = state;

  const hadFocus = grid.contains(document.activeElement);
  const heading = (name, at, about, title = "") => {
    const ariaSort = gridPlace.sortBy === at ? (gridPlace.direction > 0 ? "ascending" : "descending") : null;
    return el("th", { scope: "col", tabIndex: -1, ariaSort, title, onclick: () => sortGrid(at) }, el("span", name), el("span.muted", about));
  };
  const rowView = (row) => el("tr",
    el("th", { scope: "row", tabIndex: -1, title: row.name, onclick: () => openSpan({ document_id: row.document_id, name: row.name }) }, el("span.value", row.name)),
    row.cells.map((cell, at) => el("td", { tabIndex: -1, onclick: () => openCell(row, typed[at]) }, cellView(...cell, typed[at]))),
  );
  fill(grid, el("table", { role: "grid", ariaLabel: "The review. Arrow keys move, and Enter opens a cell or sorts by a column." },
    el("thead", el("tr", heading("Document", 0, count(rows.length, "document")), typed.map((column, at) => heading(spoken(column.name), at + 1, `${tallies[at].toLocaleString("en")} ${tallies[at] === 1 ? "has" : "have"} it`, column.question)))),
    el("tbody", page.map(rowView)),
  ));
  moveInGrid(0, 0, hadFocus);
  drawGridPages(offset, page.length, kept.length);
}

function drawGridPages(offset, shown, total) {
  const focused = document.activeElement.name;
  const turn = (name, by, isEnd) => el("button.small", { name, ariaDisabled: isEnd, onclick: () => isEnd || turnGridPage(by) }, name);
  const remove = shownReview.typed.length > 0 && el("button.small", { name: "Remove a column", onclick: removeColumn }, "Remove a column");
  fill(byId("grid-pages"),
    el("span.muted", { role: "status" }, total ? `Rows ${offset + 1} to ${offset + shown} of ${total.toLocaleString("en")}` : "No row matches."),
    total > ROWS_PER_PAGE && [turn("Previous", -1, !offset), turn("Next", 1, offset + shown >= total)],
    remove,
  );
  [...byId("grid-pages").children].find((button) => focused && button.name === focused)?.focus();
}

function removeColumn() {
  const { columns } = shownReview.review;
  const chosen = el("select", columns.map(({ name }, at) => el("option", { value: at }, name)));
  promptTo("Remove a column", "Remove", () => changeReview({ columns: columns.filter((_, at) => at !== Number(chosen.value)) }), field("Column", chosen));
}

function turnGridPage(by) {
  gridPlace.offset += by * ROWS_PER_PAGE;
  drawGrid();
  byId("grid").scrollTop = 0;
}

function sortGrid(by) {
  Object.assign(gridPlace, { direction: gridPlace.sortBy === by ? -gridPlace.direction : 1, sortBy: by, offset: 0 });
  drawGrid();
}

function moveInGrid(down, across, takesFocus = true) {
  const { rows } = byId("grid").firstChild;
  const within = (at, length) => Math.max(0, Math.min(at, length - 1));
  gridPlace.row = within(gridPlace.row + down, rows.length);
  gridPlace.column = within(gridPlace.column + across, rows[0].cells.length);
  const cell = rows[gridPlace.row].cells[gridPlace.column];
  byId("grid").querySelector("[tabindex='0']")?.setAttribute("tabindex", -1);
  cell.tabIndex = 0;
  if (takesFocus) cell.focus();
}

export const focusGrid = () => moveInGrid(0, 0);

byId("grid").addEventListener("focusin", ({ target }) => {
  if (!target.matches("th, td")) return;
  Object.assign(gridPlace, { row: target.parentNode.rowIndex, column: target.cellIndex });
  moveInGrid(0, 0, false);
});
byId("grid").onkeydown = (event) => {
  if (Object.hasOwn(ARROWS, event.key)) moveInGrid(...ARROWS[event.key]);
  else if (event.key === "PageDown" || event.key === "PageUp") turnGridPage(event.key === "PageDown" ? 1 : -1);
  else if (event.key === "Enter" || event.key === " ") event.target.click();
  else return;
  event.preventDefault();
};
for (const id of ["row-search", "filter-column", "filter-status"]) byId(id).oninput = () => ((gridPlace.offset = 0), drawGrid());
