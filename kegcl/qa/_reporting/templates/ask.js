// The page of `kegcl serve`. Each request carries the question with all of its edits.

let shown = null; // the question, its edits, and the answer that it had without them
let latest = 0;

async function fetchView(asked, edits) {
  const facts = (kind) => edits.filter((each) => each.kind === kind).map((each) => each.fact);
  const token = byId("token").value.trim();
  const reply = await fetch("view", {
    method: "POST",
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    body: JSON.stringify({ ...asked, add: facts("add"), remove: facts("remove") }),
  }).catch(() => {
    throw new Error("the server did not reply. It may have been stopped");
  });
  if (reply.status === 401) {
    byId("unlocking").hidden = false;
    byId("token").focus();
    throw new Error(token ? "that token is not right" : "this server needs its token");
  }
  const content = await reply.json().catch(() => ({ error: "the server failed on this question" }));
  if (!reply.ok) throw new Error(content.error);
  return content;
}

/** Whether it was answered. If not, the page stays as it was, with a message in `faultId`. */
async function ask(asked, edits, faultId) {
  const [turn, focused] = [++latest, document.activeElement];
  byId("status").textContent = "Thinking…";
  byId("result").inert = true; // or a second edit would be made to the list from before the first
  for (const each of document.querySelectorAll(".fault")) each.textContent = "";
  const found = await fetchView(asked, edits).catch((error) => error);
  if (turn !== latest) return false;
  byId("status").textContent = "";
  byId("result").inert = false;
  if (found instanceof Error) {
    byId(faultId).textContent = `That did not work: ${found.message}.`;
    if (byId("unlocking").hidden) focused.focus();
    byId(faultId).scrollIntoView({ block: "nearest" });
    return false;
  }
  shown = { asked, edits, unedited: edits.length ? shown.unedited : found.choices[found.chosen] };
  show(found);
  return true;
}

function show(found) {
  const { edits, unedited } = shown;
  byId("answer").replaceChildren(questionView(found, (fact) => edit("remove", fact)));
  if (edits.length) {
    byId("answer").querySelector(".verdict").after(
      element("p", "before", "Before your changes it answered ", ...quoted(unedited.text), `, with ${percent(unedited.probability)}.`));
  }
  byId("edits").replaceChildren(...edits.map(editView));
  byId("relations").replaceChildren(...found.relations.map((name) => new Option(name)));
  byId("result").hidden = false;
  byId("answer").focus({ preventScroll: true });
  byId("answer").scrollIntoView();
}

function editView({ kind, fact }, at, edits) {
  const undo = button("Undo", () => ask(shown.asked, edits.toSpliced(at, 1), "editing-fault"), "small");
  undo.setAttribute("aria-label", `Undo: ${fact.join(" ")}`);
  const [word, tag] = kind === "add" ? ["Added: ", "ins"] : ["Struck out: ", "del"];
  return element("li", "stated", element("span", "", word, element(tag, "", fact.join(" "))), undo);
}

/** Adding a fact that was struck out undoes that. */
function edit(kind, fact) {
  const key = (words) => words.map((each) => each.toLowerCase().replace(/^(an?|the) /, "").replace(/[\s_-]/g, "")).join("|");
  const others = shown.edits.filter((each) => key(each.fact) !== key(fact));
  const undoes = shown.edits.some((each) => each.kind !== kind && !others.includes(each));
  return ask(shown.asked, undoes ? others : [...others, { kind, fact }], "editing-fault");
}

byId("asking").addEventListener("submit", (event) => {
  event.preventDefault();
  const choices = byId("choices").value.split("\n").map((each) => each.trim()).filter(Boolean);
  byId("result").hidden = true;
  ask({ question: byId("question").value, choices: choices.length ? choices : null }, [], "asking-fault");
});

byId("adding").addEventListener("submit", async (event) => {
  event.preventDefault();
  if (await edit("add", ["head", "relation", "tail"].map((id) => byId(id).value.trim()))) event.target.reset();
});
