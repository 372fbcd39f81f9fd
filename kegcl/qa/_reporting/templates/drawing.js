// A part of a subgraph in three columns: question concepts, bridges, answer concepts.
// Each fact has a row of its own for its label, so that no two labels can overlap.

const FACTS_A_PART = 18;
const [ROW, NODE_HEIGHT, CURVE, WIDEST] = [26, 22, 70, 300];
const ruler = document.createElement("canvas").getContext("2d");

const endsOf = ({ facts }, fact) => [facts[fact][0], facts[fact][2]];
const typesOf = (choice, fact) => endsOf(choice, fact).map((node) => choice.nodes[node][1]);
const bridgeOf = (choice, fact) => endsOf(choice, fact).find((node) => choice.nodes[node][1] === "bridge");
const topFacts = ({ paths }) => [...new Set(paths.flatMap((path) => path.facts))];

/**
 * The facts that can lead from the question to the choice, in parts that each fit a screen.
 * The top paths come first, then direct facts, then paths over the most relevant bridges.
 */
function partsOf(choice) {
  const top = topFacts(choice);
  const reaches = (fact, type) => typesOf(choice, fact).includes(type);
  const others = [...choice.facts.keys()]
    .filter((fact) => !top.includes(fact) && new Set(typesOf(choice, fact)).size === 2);
  const groups = [top, ...others.filter((fact) => !reaches(fact, "bridge")).map((fact) => [fact])];
  choice.nodes.forEach((_, node) => {
    const own = others.filter((fact) => bridgeOf(choice, fact) === node);
    if (["question", "answer"].every((end) => [...top, ...own].some((fact) => bridgeOf(choice, fact) === node && reaches(fact, end)))) {
      for (let at = 0; at < own.length; at += FACTS_A_PART) groups.push(own.slice(at, at + FACTS_A_PART));
    }
  });
  const parts = [];
  for (const group of groups.filter((each) => each.length)) {
    if (!parts.length || parts.at(-1).length + group.length > FACTS_A_PART) parts.push([]);
    parts.at(-1).push(...group);
  }
  return parts;
}

/** The height of each fact's label, and the top and bottom of each node. */
function layOutRows(choice, facts, columns) {
  const bands = new Map(); // A bridge with its facts, or a fact that has no bridge.
  for (const fact of facts) {
    const bridge = bridgeOf(choice, fact);
    const key = bridge ?? `fact ${fact}`;
    if (!bands.has(key)) bands.set(key, { bridge, sides: [[], []] });
    bands.get(key).sides[+!typesOf(choice, fact).includes("question")].push(fact);
  }
  for (const bridge of columns.bridge.filter((node) => !bands.has(node))) bands.set(bridge, { bridge, sides: [[], []] });

  const [rowOf, box] = [new Map(), new Map()];
  let height = 8;
  for (const { bridge, sides } of bands.values()) {
    const rows = Math.max(1, ...sides.map((side) => side.length));
    for (const side of sides) {
      side.forEach((fact, at) => rowOf.set(fact, height + ROW * (at + 0.5 + (rows - side.length) / 2)));
    }
    if (bridge !== undefined) box.set(bridge, [height + 2, height + ROW * rows - 2]);
    height += ROW * rows;
  }

  height = Math.max(height, ...[columns.question, columns.answer].map((column) => 8 + ROW * column.length));
  for (const column of [columns.question, columns.answer]) {
    // As near the mean of its facts' rows as its neighbours allow.
    const placed = column.map((node) => {
      const rows = facts.filter((fact) => endsOf(choice, fact).includes(node)).map((fact) => rowOf.get(fact));
      return { node, y: rows.reduce((a, b) => a + b) / rows.length };
    }).sort((a, b) => a.y - b.y);
    placed.reduce((above, each) => (each.y = Math.max(each.y, above + ROW)), 8 - ROW / 2);
    placed.reduceRight((below, each) => (each.y = Math.min(each.y, below - ROW)), height + ROW / 2);
    for (const { node, y } of placed) box.set(node, [y - NODE_HEIGHT / 2, y + NODE_HEIGHT / 2]);
  }
  return { rowOf, box, height: height + 4 };
}

/** Each column is as wide as its longest name, and so is the room for labels. */
function layOutColumns(choice, facts, columns) {
  const widest = (texts, size) => Math.min(WIDEST, Math.max(0, ...texts.map((text) => textWidth(text, size))));
  const wide = {};
  for (const [type, nodes] of Object.entries(columns)) wide[type] = 20 + widest(nodes.map((node) => choice.nodes[node][0]), 13);
  const room = 40 + widest(facts.map((fact) => choice.facts[fact][1]), 12);
  const left = { question: 0, bridge: wide.question + CURVE + room };
  left.answer = left.bridge + CURVE + (columns.bridge.length ? wide.bridge + room : 0);
  const labels = [left.bridge - room / 2, left.answer - CURVE - room / 2];
  return { left, wide, room, labels, width: left.answer + wide.answer };
}

function drawing(choice, facts) {
  const nodes = [...new Set(facts.flatMap((fact) => endsOf(choice, fact)))];
  const columns = {};
  for (const type of ["question", "bridge", "answer"]) columns[type] = nodes.filter((node) => choice.nodes[node][1] === type);
  const layout = { ...layOutRows(choice, facts, columns), ...layOutColumns(choice, facts, columns) };
  const top = new Set(topFacts(choice));
  const onTop = new Set([...top].flatMap((fact) => endsOf(choice, fact)));
  const shapes = facts.toSorted((a, b) => top.has(a) - top.has(b))
    .map((fact) => [fact, factShape(choice, fact, layout, top.has(fact))]);
  const svg = shape("svg", { viewBox: `-2 0 ${layout.width + 4} ${layout.height}`, class: "graph", role: "img", "aria-label": "Subgraph" },
    ...shapes.map(([, drawn]) => drawn));
  svg.style.setProperty("--width", `${layout.width + 4}px`);
  for (const node of nodes) {
    const [name, type] = choice.nodes[node];
    const [[y, bottom], x, width] = [layout.box.get(node), layout.left[type], layout.wide[type]];
    const drawn = shape("g", { class: `node ${type}${onTop.has(node) ? " top" : ""}` },
      shape("title", {}, name),
      shape("rect", { x, y, width, height: bottom - y, rx: 6 }),
      shape("text", { x: x + width / 2, y: (y + bottom) / 2 }, fitted(name, 13)));
    const light = (on) => {
      svg.classList.toggle("pointed", on);
      for (const [fact, each] of shapes) each.classList.toggle("lit", on && endsOf(choice, fact).includes(node));
    };
    drawn.addEventListener("pointerenter", () => light(true));
    drawn.addEventListener("pointerleave", () => light(false));
    svg.append(drawn);
  }
  return svg;
}

function factShape(choice, fact, { rowOf, box, left, wide, room, labels }, stressed) {
  const [head, relation, tail] = choice.facts[fact];
  const types = typesOf(choice, fact);
  const [y, label] = [rowOf.get(fact), labels[+!types.includes("question")]];
  const isLoop = types[0] === types[1]; // It turns round behind its label, and comes back below.
  // From a node's side to the label, and which way that runs.
  const [from, to] = [head, tail].map((node, at) => {
    const way = left[types[at]] < label ? 1 : -1;
    const x = left[types[at]] + (way > 0 ? wide[types[at]] : 0);
    const [level, [above, below]] = [y + 6 * (isLoop && at), box.get(node)];
    const own = types[at] === "bridge" && above < y && y < below ? level : (above + below) / 2;
    const [middle, bend] = [0.5, 1].map((share) => x + way * share * (types[at] === "bridge" ? 16 : CURVE));
    const end = label + (isLoop ? way * (room / 2 - 8) : 0);
    return { x, y: own, way, end, line: `M${x},${own}C${middle},${own} ${middle},${level} ${bend},${level}H${end}` };
  });
  const turn = isLoop ? `a3,3 0 0 ${+(from.way > 0)} 0,6` : "";
  const words = fitted(relation, 12);
  return shape("g", { class: `fact${stressed ? " top" : ""}` },
    shape("title", {}, factText(choice, fact)),
    shape("path", { d: from.line + turn + to.line }),
    shape("path", { class: "tip", d: `M${to.x},${to.y}l${8 * to.way},-4v8z` }),
    shape("text", { x: label, y: y - 9 }, from.way > 0 ? `${words} →` : `← ${words}`));
}

function factText({ nodes, facts }, fact) {
  const [head, relation, tail] = facts[fact];
  return `${nodes[head][0]} —${relation}→ ${nodes[tail][0]}`;
}

function textWidth(text, size) {
  ruler.font = `600 ${size}px system-ui, sans-serif`;
  return ruler.measureText(text).width;
}

/** Only a name as long as a sentence is cut. The whole of it is in the tooltip. */
function fitted(text, size) {
  if (textWidth(text, size) <= WIDEST) return text;
  const characters = Array.from(text).slice(0, 120);
  while (textWidth(`${characters.join("")}…`, size) > WIDEST) characters.pop();
  return `${characters.join("")}…`;
}

