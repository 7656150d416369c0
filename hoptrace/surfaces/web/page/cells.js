// A review's cell, in words.

import { asText, el, present } from "./dom.js";

const STATUS_WORDS = { absent: "Absent", "not seen": "Not seen", unsure: "Unsure", unread: "Not read" };

export function valueInWords(value, { unit } = {}) {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  return present([Array.isArray(value) ? value.join("; ") : asText(value), typeof value === "number" && unit]).join(" ");
}

export function cellView(value, status, reading, column) {
  return [
    status === "found" ? el("span.value", valueInWords(value, column)) : el(status === "unsure" ? "span.tag.warn" : "span.tag", STATUS_WORDS[status]),
    reading === "corrected" && el("span.tag.good", "Corrected"),
  ];
}
