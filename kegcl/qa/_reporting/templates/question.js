// One question: its choices, and the paths, definition and subgraph of the one selected.

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

/** With `strike`, each fact has a button that calls it with [head, relation, tail]. */
function questionView(question, strike) {
  const detail = element("div");
  const buttons = question.choices.map((choice, at) => {
    const made = button(element("span", "quiet", choice.label), () => select(at), `choice ${outcomeOf(question, at)}`);
    made.append(element("bdi", "", choice.text), element("b", "", percent(choice.probability)));
    made.style.setProperty("--share", percent(choice.probability));
    return made;
  });
  function select(at) {
    buttons.forEach((each, other) => each.setAttribute("aria-pressed", other === at));
    detail.replaceChildren(...choiceView(question, question.choices[at], strike));
  }
  select(question.chosen);
  return element("div", "explained",
    ...(question.passage ? [element("p", "quiet", question.passage)] : []),
    element("p", "stem", ...withGroundedSpans(question)),
    ...verdictView(question),
    element("div", "choices", ...buttons), detail);
}

function verdictView({ choices, chosen, right, unknown }) {
  const { text, probability, paths, sentences } = choices[chosen];
  const verdict = element("p", "verdict", "The model answers ", element("b", "", ...quoted(text)), `, with a probability of ${percent(probability)}.`);
  if (right !== null) verdict.append(...(choices[right].text === text ? [" That is right."] : [" The right answer is ", ...quoted(choices[right].text), "."]));
  const gaps = [
    ...(paths.length || sentences?.length ? [] : ["No fact supports this answer."]),
    ...(unknown.length ? [`The graph does not know: ${unknown.join(", ")}.`] : []),
  ];
  return [verdict, ...(gaps.length ? [element("p", "gap", gaps.join(" "))] : [])];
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

function choiceView(question, choice, strike) {
  const quiet = (...text) => element("p", "quiet", ...text);
  const without = (share, what) => quiet(`Without ${what}, the probability would be ${percent(share)}.`);
  const paths = choice.paths.map(({ facts, without: share }) =>
    element("li", "", ...facts.map((fact) => factView("p", choice, fact, strike)), without(share, facts.length > 1 ? "these" : "it")));
  const sentences = (choice.sentences ?? []).map(([text, source, share]) =>
    element("li", "", element("p", "", text, " ", element("span", "source", source)), without(share, "it")));
  const definitions = [question.definition, choice.definition].filter(Boolean)
    .map(([term, text]) => element("p", "", element("b", "", term), `: ${text}`));
  const parts = choice.grounded ? partsOf(choice) : [];
  const lack = !choice.grounded ? ["The graph has no concept for ", ...quoted(choice.text), ", so no fact bears on it."]
    : parts.length ? ["The facts below link it to the question, but none of those tried raises its probability."]
      : ["No fact links it to the question."];
  return [
    element("div", "reasons",
      element("div", "", element("h3", "", "Facts for ", ...quoted(choice.text)),
        paths.length ? element("ol", "paths", ...paths) : quiet(...lack),
        ...(sentences.length ? [element("h3", "", "Sentences"), element("ol", "sentences", ...sentences)] : [])),
      ...(definitions.length ? [element("div", "", element("h3", "", "Definitions"), ...definitions)] : [])),
    ...(parts.length ? [subgraphView(choice, parts)] : []),
    ...(choice.grounded && choice.facts.length ? [factList(choice, strike)] : []),
  ];
}

function factView(tag, choice, fact, strike) {
  const [head, relation, tail, source] = choice.facts[fact];
  const words = [choice.nodes[head][0], relation, choice.nodes[tail][0]];
  const text = element("span", "", element("bdi", "", words[0]), " ", element("i", "", relation), " ", element("bdi", "", words[2]));
  if (source) text.append(" ", element("span", "source", source));
  const line = element(tag, "stated", text);
  if (strike && source !== "added") { // one that was added has its own button to undo that
    line.append(button("Strike out", () => strike(words), "small"));
    line.lastChild.setAttribute("aria-label", `Strike out: ${words.join(" ")}`);
  }
  return line;
}

function factList(choice, strike) {
  const list = element("details", "facts", element("summary", "quiet", `Every fact that was retrieved for it (${choice.facts.length})`));
  const fill = () => list.append(element("ul", "", ...choice.facts.map((_, fact) => factView("li", choice, fact, strike))));
  list.addEventListener("toggle", fill, { once: true });
  return list;
}

function subgraphView(choice, parts) {
  const [canvas, caption] = [element("div", "scrolls"), element("span", "quiet")];
  canvas.tabIndex = 0; // so that the arrow keys can scroll it
  let shown = 0;
  const turn = (step) => () => show((shown + step + parts.length) % parts.length);
  function show(at) {
    canvas.replaceChildren(drawing(choice, parts[(shown = at)]));
    caption.textContent = parts.length > 1 ? `Part ${at + 1} of ${parts.length}` : "";
  }
  show(0);
  const names = { question: "in the question", bridge: "between", answer: "in the choice", top: "counts most" };
  const legend = Object.entries(names).map(([type, name]) => element("span", `key ${type}`, name));
  const turns = parts.length > 1 ? [button("Previous", turn(-1)), button("Next", turn(1), "next")] : [];
  return element("div", "subgraph", element("div", "controls", ...legend, caption, ...turns), canvas);
}

