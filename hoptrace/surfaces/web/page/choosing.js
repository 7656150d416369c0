// Chooses documents: by name, folder or metadata.

import { call, whileTyping } from "./client.js";
import { cancelButton, count, el, fileName, load, present, promptWith } from "./dom.js";

export const allDocuments = () => ({ documents: [], folders: [], where: {} });

const chosenName = (id, names) => (Object.hasOwn(names, id) ? names[id] : fileName(id.replace(/\/$/, "")));

export function choiceInWords({ documents, folders, where }, names) {
  const named = [...folders, ...documents].map((id) => chosenName(id, names));
  const listed = named.length > 3 ? `${named.slice(0, 2).join(", ")} and ${named.length - 2} more` : named.join(", ");
  return present([listed, Object.entries(where).map(([key, values]) => `${key}: ${values.join(" or ")}`)]).join("; ");
}

/** Resolves to the new choice and its names, or to nothing if the reader cancels. */
export async function chooseDocuments(title, choice, choiceNames) {
  const [documents, folders] = [new Set(choice.documents), new Set(choice.folders)];
  const where = new Map(Object.entries(choice.where).map(([key, values]) => [key, new Set(values)]));
  const names = { ...choiceNames };
  const chosen = () => ({
    documents: [...documents],
    folders: [...folders],
    where: Object.fromEntries([...where].filter(([, values]) => values.size).map(([key, values]) => [key, [...values]])),
  });
  const search = el("input", { type: "search", ariaLabel: "Find by name, folder or metadata", placeholder: "Name, folder or metadata", maxLength: 200 });
  const [list, tally] = [el("div.choices"), el("div.muted.tally", { role: "status" })];
  const fetchOptions = async () => (await call("choices", { json: { choice: chosen(), q: search.value } })).json();
  const showTally = () => load(tally, fetchOptions, ({ chosen, total }) => `${chosen.toLocaleString("en")} of ${count(total, "document")}`);

  /** What is ticked is listed whatever the search, so that it can be unticked. */
  function group(title, options, ticked, isCounted = true) {
    const others = [...ticked].filter((id) => !options.some((option) => option.id === id));
    const boxes = [...others.map((id) => ({ id, name: chosenName(id, names) })), ...options].map(({ id, name, documents }) => {
      names[id] = name;
      const onchange = ({ target }) => (target.checked ? ticked.add(id) : ticked.delete(id), showTally());
      return el("label", el("input", { type: "checkbox", checked: ticked.has(id), onchange }), el("span", name), isCounted && el("span.muted", documents));
    });
    return boxes.length > 0 && el("fieldset", el("legend", title), boxes);
  }
  const showOptions = () => load(list, fetchOptions, (found) => {
    const metadata = new Map(Object.entries(found.metadata));
    for (const key of metadata.keys()) where.has(key) || where.set(key, new Set());
    const more = found.found - found.documents.length;
    const groups = present([
      group("Folders", found.folders, folders),
      [...where].map(([key, values]) => group(`Metadata: ${key}`, metadata.get(key) ?? [], values)),
      group("Documents", found.documents, documents, false),
      more > 0 && el("p.muted", `${count(more, "more document")}. Type a name to find one.`),
    ]);
    return groups.length ? groups : el("p.muted", found.total ? "Nothing is called that." : "There are no documents to choose from.");
  });

  whileTyping(search, showOptions);
  search.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  showOptions();
  showTally();
  const buttons = el("div.row.wraps", el("button.primary", { value: "these" }, "Use these"), el("button", { value: "all" }, "Use all"), cancelButton());
  const outcome = await promptWith(title, search, list, tally, buttons);
  return outcome && (outcome === "these" ? [chosen(), names] : [allDocuments(), {}]);
}
