// A source with a server behind it: the real page of a PDF, the text, and the original to download.

import { call, get } from "../client.js";
import { download, el, fill, load, loading } from "../dom.js";
import { hasChanged, showSourceText, sourcePanel } from "../source.js";

const MARK_NOTES = {
  none: "The quote could not be located on this page, so nothing is marked. Text shows it.",
  part: "Only part of the quote could be located on the page. Text shows all of it.",
};

/** `bar` stands above the source. */
export async function openSpan(span, bar) {
  const { document_id, start = 0, end = 0 } = span;
  const panel = sourcePanel(span);
  if (bar) panel.tools.before(bar);
  // The server refuses a span that lies past the end of a document that has shrunk.
  const fetchExcerpt = (around) => get("source", { document_id, start, end, around }).catch((error) => {
    if (error.status !== 400) throw error;
  });
  const showText = () => showSourceText(panel.body, span, fetchExcerpt, true);
  const showSection = ({ start, title }) => {
    const fetchSection = (around) => get("source", { document_id, start, end: Math.min(start + title.length, excerpt.length), around });
    showSourceText(panel.body, { document_id }, fetchSection, true);
  };
  const note = (text) => fill(panel.notes, text && el("p.notice", text));

  fill(panel.body, loading("Loading"));
  let original, excerpt;
  try {
    [original, excerpt] = await Promise.all([get("original/marks", { document_id, start, end }), fetchExcerpt(0)]);
  } catch (error) {
    if (error.status >= 500) note("The original cannot be shown now.");
    return showText(); // which says what is wrong, and offers another try
  }
  if (!excerpt || hasChanged(span, excerpt)) return showText();
  const save = () => call("original", { query: { document_id } }).then(async (reply) => download(await reply.blob(), original.name), (error) => note(error.message));
  const saveButton = original.name && el("button.small.download", { ariaLabel: "Download the original", onclick: save }, "Download");
  if (!original.pages) {
    fill(panel.tools, saveButton);
    note(original.note && `${original.note} This is the text as it was indexed.`);
    offerOutline(span, panel, showSection);
    return showText();
  }

  const pages = pageViewer(document_id, original, end > start, panel);
  const [asPage, asText] = ["Page", "Text"].map((name) => el("button.small", { onclick: () => choose(name === "Page") }, name));
  function choose(isPage) {
    [asPage.ariaPressed, asText.ariaPressed, pages.controls.hidden] = [isPage, !isPage, !isPage];
    if (isPage) return pages.show();
    note("");
    showText();
  }
  fill(panel.tools, el("div.row", { role: "group", ariaLabel: "Show as" }, asPage, asText), pages.controls, saveButton);
  choose(true);
  offerOutline(span, panel, (section) => (pages.controls.hidden || !section.page ? showSection(section) : pages.turnTo(section.page)));
}

/** Beside the source. It starts open where a whole document was asked for, and there is room. */
async function offerOutline({ document_id, end }, panel, goTo) {
  const sections = await get("outline", { document_id }).catch(() => []);
  if (sections.length < 2) return;
  const isWide = () => matchMedia("(min-width: 641px)").matches;
  const entry = (section) => el(`li.level-${Math.min(section.level, 4)}`,
    el("button.link", { onclick: () => (show(isWide()), goTo(section)) }, section.title), el("span.muted", section.page));
  const outline = el("nav.outline", { ariaLabel: "Outline" }, el("ul", sections.map(entry)));
  const toggle = el("button.small", { onclick: () => show(outline.hidden) }, "Outline");
  const show = (isShown) => ([outline.hidden, toggle.ariaPressed] = [!isShown, isShown]);
  show(!end && isWide());
  panel.body.before(outline);
  panel.tools.prepend(toggle);
}

function pageViewer(document_id, original, isQuote, panel) {
  const sheets = el("div.sheets", { tabIndex: 0, role: "region", ariaLabel: "Page of the source" });
  const marked = [...new Set(original.marks.map((mark) => mark.page))];
  const home = marked[0] ?? original.page;
  let current = home;
  const number = el("input", { type: "number", min: 1, max: original.pages, ariaLabel: "Page number", onchange: () => turnTo(Math.round(number.value) || current) });
  const previous = el("button.small", { ariaLabel: "Previous page", onclick: () => turnTo(current - 1) }, "‹");
  const next = el("button.small", { ariaLabel: "Next page", onclick: () => turnTo(current + 1) }, "›");
  const zoom = el("button.small", { ariaPressed: false, onclick: () => ((zoom.ariaPressed = sheets.classList.toggle("zoomed")), reveal()) }, "Zoom");
  const reveal = () => sheets.querySelector(".spot")?.scrollIntoView({ block: "center", inline: "start" });

  function turnTo(page) {
    const wanted = Math.min(Math.max(page, 1), original.pages);
    number.value = wanted;
    if (wanted !== current) show(wanted);
  }
  function notes() {
    const jump = (page, label) => el("button.link", { onclick: () => (sheets.focus(), turnTo(page)) }, label);
    if (!isQuote) return null;
    if (current !== home && !marked.includes(current)) return el("p.notice", jump(home, `Back to the quote on page ${home}`));
    const [later, earlier] = [marked.find((page) => page > current), marked.findLast((page) => page < current)];
    return [
      MARK_NOTES[original.found] && el("p.notice", MARK_NOTES[original.found]),
      earlier && el("p.notice", jump(earlier, `The quote comes from page ${earlier}`)),
      later && el("p.notice", jump(later, `The quote continues on page ${later}`)),
    ];
  }
  async function show(page = current) {
    current = number.value = page;
    // Not `disabled`, which would drop the focus on the first and last pages.
    [previous.ariaDisabled, next.ariaDisabled] = [page === 1, page === original.pages];
    fill(panel.notes, notes());
    if (!sheets.isConnected) fill(panel.body, sheets);
    const spots = original.marks.filter((mark) => mark.page === page).map(spotView);
    await load(sheets, () => pagePicture(document_id, page), (picture) => el("div.sheet", picture, spots));
    if (page !== current) return;
    sheets.scrollTop = 0;
    reveal();
  }
  return { show, turnTo, controls: el("div.row.pager", previous, number, el("span.muted", `of ${original.pages.toLocaleString("en")}`), next, zoom) };
}

/** Fetched, since an image's own request could not carry the token. */
async function pagePicture(document_id, page) {
  const src = URL.createObjectURL(await (await call("original/page", { query: { document_id, page } })).blob());
  const picture = el("img", { src, alt: `Page ${page}` });
  await picture.decode().finally(() => URL.revokeObjectURL(src));
  return picture;
}

function spotView({ box: [left, top, right, bottom] }) {
  const spot = el("div.spot");
  const shares = { left, top, width: right - left, height: bottom - top };
  for (const [name, share] of Object.entries(shares)) spot.style[name] = `${share * 100}%`;
  return spot;
}
