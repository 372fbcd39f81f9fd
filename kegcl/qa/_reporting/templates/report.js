// The searchable list. Only one page of it is in the document, and only opened questions are drawn.

const PAGE = 25;
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const rows = pageData().map((row) => ({
  ...row,
  haystack: folded([row.id, row.text, ...row.choices].join(" ")),
}));
let matches = rows;
let first = 0;

function listItem(row) {
  const item = element("details", row.correct ? "right" : "wrong",
    element("summary", "",
      element("span", "mark", row.correct ? "✓" : "✗"),
      element("span", "text", row.text),
      element("span", "outcome",
        element("bdi", "chosen", row.choices[row.chosen]),
        element("span", "quiet", ` ${percent(row.probability)}`),
        ...(row.correct ? [] : [element("br"), "✓ ", element("bdi", "", row.choices[row.right])]))));
  const fill = async () =>
    item.append(questionView(await unpack(row.packed)), element("p", "quiet note", `id ${row.id}`));
  item.addEventListener("toggle", fill, { once: true });
  return item;
}

function showPage(start) {
  first = start;
  const shown = matches.slice(first, first + PAGE);
  byId("list").replaceChildren(...shown.map(listItem));
  byId("count").textContent = shown.length
    ? `${first + 1}–${first + shown.length} of ${matches.length.toLocaleString("en")}`
    : "no question matches";
  byId("earlier").disabled = first === 0;
  byId("later").disabled = first + PAGE >= matches.length;
}

function filter() {
  const words = folded(byId("search").value).split(/\s+/);
  const [outcome, slice] = [byId("outcome").value, byId("slice").value];
  matches = rows.filter((row) =>
    words.every((word) => row.haystack.includes(word)) &&
    (!outcome || String(row.correct) === outcome) &&
    (!slice || row.slices.includes(slice)));
  showPage(0);
}

byId("search").addEventListener("input", filter);
for (const id of ["outcome", "slice"]) byId(id).addEventListener("change", filter);
byId("earlier").addEventListener("click", () => showPage(first - PAGE));
byId("later").addEventListener("click", () => showPage(first + PAGE));
filter();
byId("list").firstChild.open = true;
