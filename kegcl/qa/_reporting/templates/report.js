// The searchable list. Only one page of it is in the document, and only opened questions are drawn.
// The address holds the filters, the page and the open question, so that Back and reloading keep them.

const PAGE = 25;
const FILTERS = ["search", "outcome", "slice"];
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const rows = pageData().map((row) => ({ ...row, haystack: folded([row.text, ...row.choices, ...row.answers].join(" ")) }));
const place = () => new URLSearchParams(location.hash.slice(1));
let first = 0;

function addressWith(changes) {
  const next = place();
  for (const [key, value] of Object.entries(changes)) value ? next.set(key, value) : next.delete(key);
  return `#${next}`;
}

function go(changes, how = "pushState") {
  history[how](null, "", addressWith({ page: "", question: "", ...changes }));
  showList();
}

function listItem(row) {
  const chosen = row.chosen === null ? ["no candidate"]
    : [element("bdi", "chosen", row.chosen), element("span", "quiet", ` ${percent(row.probability)}`)];
  const summary = element("summary", "",
    element("span", "mark", row.correct ? "✓" : "✗"),
    element("span", "text", row.text),
    element("span", "outcome", ...chosen, ...(row.correct ? [] : [element("br"), "✓ ", element("bdi", "", row.answers.slice(0, 3).join(", "))])));
  const item = element("details", row.correct ? "right" : "wrong", summary);
  const link = element("a", "", "Link to this question");
  link.href = `#${new URLSearchParams({ question: row.id })}`;
  const fill = async () => item.append(
    row.packed ? questionView(await unpack(row.packed)) : element("p", "", "This question names nothing that the graph has a fact about."),
    element("p", "quiet note", `id ${row.id} · `, link));
  item.addEventListener("toggle", fill, { once: true });
  summary.addEventListener("click", () =>
    history.replaceState(null, "", addressWith({ page: first / PAGE + 1, question: item.open ? "" : row.id })));
  return item;
}

/** Whole words, in the singular or the plural, or a whole id. */
function matcher(query) {
  const words = folded(query).split(/\s+/).filter(Boolean).map((word) =>
    new RegExp(`(?<![\\p{L}\\p{N}])${word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")}(s|(?<=[sxzho])es)?(?![\\p{L}\\p{N}])`, "u"));
  return (row) => row.id === query.trim() || words.every((word) => word.test(row.haystack));
}

function showList() {
  const asked = place();
  for (const id of FILTERS) {
    if (byId(id).value !== (asked.get(id) ?? "")) byId(id).value = asked.get(id) ?? "";
  }
  const [search, outcome, slice] = FILTERS.map((id) => byId(id).value);
  const matches = rows.filter(matcher(search))
    .filter((row) => (!outcome || String(row.correct) === outcome) && (!slice || row.slices.includes(slice)));
  const open = matches.findIndex((row) => row.id === asked.get("question"));
  const wanted = open >= 0 ? open : PAGE * ((parseInt(asked.get("page"), 10) || 1) - 1);
  first = PAGE * Math.floor(Math.max(0, Math.min(wanted, matches.length - 1)) / PAGE);
  const items = matches.slice(first, first + PAGE).map(listItem);
  byId("list").replaceChildren(...items);
  byId("count").textContent = items.length
    ? `${first + 1}–${first + items.length} of ${matches.length.toLocaleString("en")}`
    : "no question matches";
  byId("earlier").disabled = first === 0;
  byId("later").disabled = first + PAGE >= matches.length;
  if (open >= 0) {
    items[open - first].open = true;
    items[open - first].scrollIntoView();
  }
}

byId("search").addEventListener("input", ({ target }) => go({ search: target.value }, "replaceState"));
for (const id of ["outcome", "slice"]) byId(id).addEventListener("change", ({ target }) => go({ [id]: target.value }));
byId("earlier").addEventListener("click", () => go({ page: first / PAGE }));
byId("later").addEventListener("click", () => go({ page: first / PAGE + 2 }));
addEventListener("hashchange", showList);
showList();
if (!location.hash) byId("list").firstChild.open = true;
