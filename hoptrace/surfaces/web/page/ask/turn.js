// A question with its answer, and the ways to pass it on.

import { answerView } from "../answer.js";
import { choiceInWords } from "../choosing.js";
import { call } from "../client.js";
import { openSpan } from "../documents/viewer.js";
import { asFileName, download, el, present, promptWith } from "../dom.js";
import { openAsReview } from "../review/review.js";
import { placeOf } from "../source.js";
import { addressOf, pathOf } from "./ask.js";
import { ask } from "./next-turn.js";

export function turnView(id, turn) {
  const { answer, question, number } = turn;
  const open = (list, at) => openSpan(answer[list][at]);
  const limits = present([choiceInWords(turn.choice, turn.names), turn.as_of && `as of ${turn.as_of}`]);
  const asTyped = el("button.link", { onclick: () => ask(question, false) }, "Ask it as typed");
  const isRewritten = answer.question !== question;
  const onReview = (review) => openAsReview(review, question, turn.choice);
  const view = el("article.turn", { id: `turn-${number}`, tabIndex: -1 },
    el("h2.question", question),
    limits.length > 0 && el("p.muted.limits", `Only ${limits.join(", ")}`),
    isRewritten && el("p.muted.understood", `Understood as: ${answer.question} `, number > 1 && asTyped),
    answerView(answer, open, { steps: turn.steps, actions: actionsView(id, turn), onReview }),
  );
  view.dataset.mark = markOf(turn);
  return view;
}

/** Tells a turn from another in the same place, and gives none of its words away. */
const markOf = ({ question, seconds }) => [...`${question} ${seconds}`].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) >>> 0, 0).toString(36);

function actionsView(id, turn) {
  const { number, answer } = turn;
  const said = el("span.muted", { role: "status" });
  function action(label, work) {
    async function onclick() {
      said.textContent = await work().catch((error) => error.message);
      setTimeout(() => (said.textContent = ""), 5000);
    }
    return el("button.small", { onclick }, label);
  }
  return el("div.row.wraps",
    action("Copy", () => copy(withSources(answer), "Copied, with its sources.")),
    action("Copy link", () => copy(new URL(addressOf(id, { turn: number, mark: markOf(turn) }), location).href, "Link copied.")),
    action("Save as HTML", () => saveAnswer(id, number, answer.question)),
    said,
  );
}

function withSources(answer) {
  const plain = answer.text.replaceAll("**", "");
  const line = (citation, at) => {
    const quote = citation.quote.replace(/\s+/g, " ");
    return `[${at + 1}] ${placeOf(citation)}${plain.includes(quote) ? "" : `: “${quote}”`}`;
  };
  const said = answer.short && !answer.quoted && !answer.text.includes(answer.short) ? `${answer.short}\n\n${answer.text}` : answer.text;
  const calculations = answer.witness.filter((hop) => hop.move === "calculate").map((hop) => hop.description);
  return present([
    answer.question,
    answer.filter && `Only from: ${answer.filter}`,
    said,
    calculations.join("\n"),
    answer.citations.length > 0 && `Sources:\n${answer.citations.map(line).join("\n")}`,
  ]).join("\n\n");
}

/** A browser gives the clipboard only to HTTPS and localhost. Elsewhere the text is shown, selected. */
async function copy(text, done) {
  if (await navigator.clipboard?.writeText(text).then(() => true, () => false)) return done;
  const box = el("textarea", { value: text, readOnly: true, rows: 8, ariaLabel: "Text to copy" });
  promptWith("Copy this", box, el("button.primary", "Done"));
  box.select();
  return "";
}

async function saveAnswer(id, number, question) {
  download(await (await call(`${pathOf(id)}/turns/${number}/file`)).blob(), `${asFileName(question, "answer")}.html`);
  return "Saved.";
}
