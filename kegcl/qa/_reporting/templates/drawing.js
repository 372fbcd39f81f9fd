// A subgraph in three columns: question concepts, bridges, answer concepts.
// Each fact has a row of its own for its label, so that no two labels can overlap.

const CORE_FACTS = 18;
const [ROW, NODE_HEIGHT, NODE_WIDTH, CURVE, LABEL] = [26, 22, 150, 105, 135];
const WIDTH = 3 * NODE_WIDTH + 2 * (CURVE + LABEL);
const LEFT = { question: 0, bridge: NODE_WIDTH + CURVE + LABEL, answer: WIDTH - NODE_WIDTH };
const ruler = document.createElement("canvas").getContext("2d");

const endsOf = ({ facts }, fact) => [facts[fact][0], facts[fact][2]];
const typesOf = (choice, fact) => endsOf(choice, fact).map((node) => choice.nodes[node][1]);
const topFacts = ({ paths }) => paths.flatMap((path) => path.facts);

/** All but the facts between two bridges, which lie on no path from question to answer. */
function wholeOf(choice) {
  const drawn = (fact) => typesOf(choice, fact).some((type) => type !== "bridge");
  return { nodes: [...choice.nodes.keys()], facts: [...choice.facts.keys()].filter(drawn) };
}

/** The top paths, then direct facts, then paths over the most relevant bridges. */
function coreOf(choice) {
  const all = [...choice.facts.keys()];
  const reaches = (fact, type) => typesOf(choice, fact).includes(type);
  const routes = all.filter((fact) => reaches(fact, "question") && reaches(fact, "answer"))
    .slice(0, CORE_FACTS / 3).map((fact) => [fact]);
  const facts = new Set(topFacts(choice));
  const onTop = new Set([...facts].flatMap((fact) => endsOf(choice, fact)));
  choice.nodes.forEach(([, type], node) => {
    if (type !== "bridge" || onTop.has(node)) return;
    const own = all.filter((fact) => endsOf(choice, fact).includes(node));
    const route = ["question", "answer"].map((end) => own.find((fact) => reaches(fact, end)));
    if (!route.includes(undefined)) routes.push(route);
  });
  const fill = (each) => each.forEach((route) => {
    if (facts.size + route.length <= CORE_FACTS) route.forEach((fact) => facts.add(fact));
  });
  fill(routes);
  if (!facts.size) fill(wholeOf(choice).facts.map((fact) => [fact]));
  const nodes = new Set([...facts].flatMap((fact) => endsOf(choice, fact)));
  return { facts: [...facts], nodes: nodes.size ? [...nodes] : [...choice.nodes.keys()].slice(0, CORE_FACTS) };
}

/** The height of each fact's label, and the top and bottom of each node. */
function layOut(choice, part) {
  const type = (node) => choice.nodes[node][1];
  const bands = new Map(); // A bridge with its facts, or a fact that has no bridge.
  for (const fact of new Set([...topFacts(choice), ...part.facts])) {
    const bridge = endsOf(choice, fact).find((node) => type(node) === "bridge");
    const key = bridge ?? `fact ${fact}`;
    if (!bands.has(key)) bands.set(key, { bridge, sides: [[], []] });
    bands.get(key).sides[+typesOf(choice, fact).includes("answer")].push(fact);
  }
  for (const bridge of part.nodes.filter((node) => type(node) === "bridge" && !bands.has(node))) {
    bands.set(bridge, { bridge, sides: [[], []] });
  }

  const [rowOf, box] = [new Map(), new Map()];
  let height = 4;
  for (const { bridge, sides } of bands.values()) {
    const rows = Math.max(1, ...sides.map((side) => side.length));
    for (const side of sides) {
      side.forEach((fact, at) => rowOf.set(fact, height + ROW * (at + 0.5 + (rows - side.length) / 2)));
    }
    if (bridge !== undefined) box.set(bridge, [height + 2, height + ROW * rows - 2]);
    height += ROW * rows;
  }

  const columns = ["question", "answer"].map((each) => part.nodes.filter((node) => type(node) === each));
  height = Math.max(height, ...columns.map((column) => 4 + ROW * column.length));
  for (const column of columns) {
    // As near the mean of its facts' rows as its neighbours allow.
    const placed = column.map((node) => {
      const rows = part.facts.filter((fact) => endsOf(choice, fact).includes(node)).map((fact) => rowOf.get(fact));
      return { node, y: rows.length ? rows.reduce((a, b) => a + b) / rows.length : height };
    }).sort((a, b) => a.y - b.y);
    placed.reduce((above, each) => (each.y = Math.max(each.y, above + ROW)), 4 - ROW / 2);
    placed.reduceRight((below, each) => (each.y = Math.min(each.y, below - ROW)), height + ROW / 2);
    for (const { node, y } of placed) box.set(node, [y - NODE_HEIGHT / 2, y + NODE_HEIGHT / 2]);
  }
  return { rowOf, box, height: height + 4 };
}

function drawing(choice, part) {
  const { rowOf, box, height } = layOut(choice, part);
  const top = new Set(topFacts(choice));
  const onTop = new Set([...top].flatMap((fact) => endsOf(choice, fact)));
  const facts = part.facts.toSorted((a, b) => top.has(a) - top.has(b))
    .map((fact) => [fact, factShape(choice, fact, rowOf.get(fact), box, top.has(fact))]);
  const svg = shape("svg", { viewBox: `-2 0 ${WIDTH + 4} ${height}`, class: "graph", role: "img", "aria-label": "Subgraph" },
    ...facts.map(([, drawn]) => drawn));
  for (const node of part.nodes) {
    const [name, type] = choice.nodes[node];
    const [y, bottom] = box.get(node);
    const drawn = shape("g", { class: `node ${type}${onTop.has(node) ? " top" : ""}` },
      shape("title", {}, name),
      shape("rect", { x: LEFT[type], y, width: NODE_WIDTH, height: bottom - y, rx: 6 }),
      shape("text", { x: LEFT[type] + NODE_WIDTH / 2, y: (y + bottom) / 2 }, fitted(name, NODE_WIDTH - 10, 13)));
    const light = (on) => {
      svg.classList.toggle("pointed", on);
      for (const [fact, each] of facts) each.classList.toggle("lit", on && endsOf(choice, fact).includes(node));
    };
    drawn.addEventListener("pointerenter", () => light(true));
    drawn.addEventListener("pointerleave", () => light(false));
    svg.append(drawn);
  }
  return svg;
}

function factShape(choice, fact, y, box, stressed) {
  const [head, relation, tail] = choice.facts[fact];
  const types = typesOf(choice, fact);
  const [start, end] = [NODE_WIDTH + CURVE, LEFT.answer - CURVE];
  const label = !types.includes("answer") ? start + LABEL / 2
    : types.includes("question") ? WIDTH / 2 : end - LABEL / 2;
  // From a node's side to the label, and which way that runs.
  const [from, to] = [head, tail].map((node, at) => {
    const type = types[at];
    const way = LEFT[type] < label ? 1 : -1;
    const x = LEFT[type] + (way > 0 ? NODE_WIDTH : 0);
    if (type === "bridge") return { x, y, way, line: `M${x},${y}H${label}` };
    const own = (box.get(node)[0] + box.get(node)[1]) / 2;
    const [middle, level] = [x + (way * CURVE) / 2, x + way * CURVE];
    return { x, y: own, way, line: `M${x},${own}C${middle},${own} ${middle},${y} ${level},${y}H${label}` };
  });
  const words = fitted(relation, LABEL - 30, 12);
  const text = from.way === to.way ? words : from.way > 0 ? `${words} →` : `← ${words}`;
  return shape("g", { class: `fact${stressed ? " top" : ""}` },
    shape("title", {}, `${choice.nodes[head][0]} —${relation}→ ${choice.nodes[tail][0]}`),
    shape("path", { d: from.line + to.line }),
    shape("path", { class: "tip", d: `M${to.x},${to.y}l${8 * to.way},-4v8z` }),
    shape("text", { x: label, y: y - 9 }, text));
}

/** Cut to a width in pixels. The whole text is in the tooltip. */
function fitted(text, width, size) {
  ruler.font = `600 ${size}px system-ui, sans-serif`;
  if (ruler.measureText(text).width <= width) return text;
  const characters = Array.from(text).slice(0, 80);
  while (ruler.measureText(`${characters.join("")}…`).width > width) characters.pop();
  return `${characters.join("")}…`;
}

