// One question: its choices, and the paths, definition and subgraph of the one selected.

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

function questionView(question) {
  const detail = element("div");
  const buttons = question.choices.map((choice, at) => {
    const button = element("button", `choice ${outcomeOf(question, at)}`,
      element("span", "quiet", choice.label), element("bdi", "", choice.text),
      element("b", "", percent(choice.probability)));
    button.style.setProperty("--share", percent(choice.probability));
    button.addEventListener("click", () => select(at));
    return button;
  });
  function select(at) {
    buttons.forEach((button, other) => button.setAttribute("aria-pressed", other === at));
    detail.replaceChildren(...choiceView(question, question.choices[at]));
  }
  select(question.chosen);
  return element("div", "explained",
    ...(question.passage ? [element("p", "quiet", question.passage)] : []),
    element("p", "stem", ...withGroundedSpans(question)),
    element("div", "choices", ...buttons), detail);
}

function outcomeOf({ choices, chosen, right }, at) {
  if (right === null) return at === chosen ? "picked" : "";
  if (choices[at].text === choices[right].text) return "right";
  return at === chosen ? "wrong" : "";
}

function withGroundedSpans({ text, spans }) {
  const characters = Array.from(text); // Spans count code points, as Python does.
  const grounded = characters.map(() => false);
  for (const [start, end] of spans) grounded.fill(true, start, end);
  const runs = [];
  characters.forEach((character, at) => {
    if (grounded[at] !== grounded[at - 1]) runs.push({ marked: grounded[at], text: "" });
    runs.at(-1).text += character;
  });
  return runs.map((run) => (run.marked ? element("mark", "", run.text) : run.text));
}

function choiceView(question, choice) {
  const paths = choice.paths.map((path) =>
    element("li", "", path.text, element("span", "quiet", ` ${percent(path.without)} without it`)));
  const definitions = [question.definition, choice.definition].filter(Boolean)
    .map(([term, text]) => element("p", "", element("b", "", term), `: ${text}`));
  const sentences = (choice.sentences ?? []).map(([text, source, without]) =>
    element("li", "", text, element("span", "quiet", ` ${source}, ${percent(without)} without it`)));
  const none = (text) => element("p", "quiet", text);
  return [
    element("div", "reasons",
      element("div", "", element("h3", "", "Strongest paths to “", element("bdi", "", choice.text), "”"),
        paths.length ? element("ol", "paths", ...paths) : none("None found."),
        ...(sentences.length ? [element("h3", "", "Sentences"), element("ol", "sentences", ...sentences)] : [])),
      element("div", "", element("h3", "", "Definitions"),
        ...(definitions.length ? definitions : [none("None found.")]))),
    choice.nodes.length ? subgraphView(choice) : none("This choice has no subgraph."),
  ];
}

function subgraphView(choice) {
  const { nodes, facts } = choice;
  const [canvas, caption, toggle] = [element("div", "scrolls"), element("span", "quiet"), element("button")];
  const [core, whole] = [coreOf(choice), wholeOf(choice)];
  function show(part) {
    canvas.replaceChildren(drawing(choice, part));
    caption.textContent =
      `${part.nodes.length} of ${nodes.length} concepts, ${part.facts.length} of ${facts.length} facts`;
    toggle.textContent = part === whole ? "Show the main paths" : "Show all concepts";
    toggle.onclick = () => show(part === whole ? core : whole);
  }
  const small = whole.facts.length <= CORE_FACTS && nodes.length <= CORE_FACTS;
  show(small ? whole : core);
  const legend = ["question", "bridge", "answer"].map((type) => element("span", `key ${type}`, type));
  const list = element("details", "facts", element("summary", "quiet", "Every fact, as text"));
  const line = ([head, relation, tail]) =>
    element("li", "", `${nodes[head][0]} —${relation}→ ${nodes[tail][0]}`);
  list.addEventListener("toggle", () => list.append(element("ul", "", ...facts.map(line))), { once: true });
  return element("div", "subgraph",
    element("div", "controls", ...legend, element("span", "key top", "top path"), caption, ...(small ? [] : [toggle])),
    canvas, ...(facts.length ? [list] : []));
}

