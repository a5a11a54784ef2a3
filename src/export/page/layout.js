// Places boxes in layers, from the top down, and routes the edges between them.
//
// A loop is laid out by itself and then stands as one box in what surrounds it, so its frame holds its own blocks and
// no others. An edge that skips layers takes a lane in each, which it shares with all that go to the same box.

/**
 * @typedef {{to: number, kind: string}} Edge
 * @typedef {{width: number, height: number, edges: Edge[], loops: number[], weight: number}} Box
 *   Boxes come in an order in which only the edges that close a cycle go back.
 * @typedef {{x: number, y: number}} Point
 * @typedef {{width: number, height: number, points: Point[], paths: Map<string, string[]>,
 *   frames: (Point & {width: number, height: number, header: number})[]}} Layout
 * @typedef {{width: number, height: number, weight: number, entry: number, exits: (Edge & {x: number})[],
 *   draw: (x: number, y: number) => void}} Part
 * @typedef {{part: Part | null, edge: Edge, x: number, sources: [Cell, number][]}} Cell
 *   A part in its layer, or with none a lane. Each source is a cell above, and where the edge leaves it.
 */

const ROW_GAP = 26;
const COLUMN_GAP = 18;
const LANE_GAP = 10;
const PORT = 26;
const LOOP_MARGIN = 24;
/** A box follows its predecessor no further from its neighbour than this, or the graph would drift sideways. */
const MAX_DRIFT = 320;
const OUTSIDE = -1;

/** @param {Box[]} boxes @param {boolean} isCentred Edges meet the middle of a box, and not its left end. */
export function layOut(boxes, isCentred) {
  /** @type {Layout} */
  const layout = { width: 0, height: 0, points: [], paths: new Map(), frames: [] };
  /** @type {Map<number, number[]>} */
  const members = new Map([[OUTSIDE, []]]);
  /** @type {[number, Edge][]} */
  const strays = [];
  const forward = boxes.map((box, index) => {
    const isHeader = box.loops[0] === index;
    members.get(box.loops[isHeader ? 1 : 0] ?? OUTSIDE)?.push(index);
    if (isHeader) members.set(index, [index]);
    /** @param {Edge} edge */
    const isOrderly = (edge) => edge.to > index || box.loops.includes(edge.to);
    for (const edge of box.edges) if (!isOrderly(edge)) strays.push([index, edge]);
    return box.edges.filter(isOrderly);
  });

  /** @param {string} kind @param {string} path */
  const stroke = (kind, path) => {
    if (!layout.paths.has(kind)) layout.paths.set(kind, []);
    layout.paths.get(kind)?.push(path);
  };

  /** @param {number} index @returns {Part} */
  const boxPart = (index) => {
    const { width, height, weight } = boxes[index];
    const entry = isCentred ? width / 2 : PORT;
    const edges = [...forward[index]].sort((a, b) => boxes[b.to].weight - boxes[a.to].weight);
    const step = isCentred ? 0 : Math.min(2 * PORT, (width - 2 * PORT) / Math.max(1, edges.length - 1));
    const exits = edges.map((edge, rank) => ({ ...edge, x: entry + rank * step }));
    /** @type {Part["draw"]} */
    const draw = (x, y) => {
      layout.points[index] = { x, y };
    };
    return { width, height, weight, entry, exits, draw };
  };

  /** @param {number} header @returns {Part} */
  const region = (header) => {
    const inside = members.get(header) ?? [];
    const parts = new Map(inside.map((it) => [it, it !== header && members.has(it) ? region(it) : boxPart(it)]));
    const rows = arrange(parts, header, boxes);
    const margin = header === OUTSIDE ? 14 : LOOP_MARGIN;
    const tops = [margin];
    const heights = rows.map((row) => row.reduce((most, cell) => Math.max(most, cell.part?.height ?? 0), 0));
    for (const [layer, height] of heights.entries()) {
      const reach = reachOf(rows[layer + 1] ?? []);
      tops.push(tops[layer] + height + ROW_GAP + Math.min(50, reach / 14));
    }
    const ports = header === OUTSIDE ? [] : (rows.at(-1) ?? []);
    const right = rows.flat().reduce((most, cell) => Math.max(most, cell.x + (cell.part?.width ?? 0)), 0);
    const bottom = tops[rows.length - 1] + (heights.at(-1) ?? 0);
    const [width, height] = [right + margin + 14, bottom + 18];

    /** @type {Part["draw"]} */
    const draw = (x, y) => {
      const left = x + margin;
      if (header !== OUTSIDE) {
        layout.frames.push({ x, y, width, height, header });
        stroke("flow", `M${left + PORT} ${y}v${margin}`);
        stroke("head flow", arrowhead(left + PORT, y + margin));
      }
      for (const [layer, row] of rows.entries()) {
        for (const cell of row) {
          const [toX, toY] = [left + cell.x + (cell.part?.entry ?? 0), y + tops[layer]];
          const kindOf = (/** @type {string} */ kind) => (!cell.part && cell.edge.to === header ? "back" : kind);
          cell.part?.draw(left + cell.x, toY);
          for (const [source, exit] of cell.sources) {
            const leaving = source.part?.exits[exit];
            const [fromX, top] = [left + source.x + (leaving?.x ?? 0), y + tops[layer - 1]];
            const kind = kindOf((leaving ?? source.edge).kind);
            const turn = top + heights[layer - 1];
            stroke(kind, `M${fromX} ${top + (source.part?.height ?? 0)}V${turn}${bend(fromX, turn, toX, toY)}`);
            const isLoop = cell.edge.to !== header && members.has(cell.edge.to);
            if (cell.part && !isLoop) stroke(`head ${kind}`, arrowhead(toX, toY));
          }
        }
      }
      for (const port of ports) {
        const start = `M${left + port.x} ${y + bottom}`;
        if (port.edge.to !== header) stroke(port.edge.kind, `${start}V${y + height}`);
        else {
          stroke("back", `${start}q0 8 -8 8H${x + 17}q-8 0 -8 -8V${y + margin + 18}q0 -8 8 -8H${left - 2}`);
          stroke("head back", `M${left} ${y + margin + 10}l-7 -4v8z`);
        }
      }
    };
    const exits = ports.filter((it) => it.edge.to !== header).map((it) => ({ ...it.edge, x: margin + it.x }));
    return { width, height, weight: boxes[header]?.weight ?? 0, entry: margin + PORT, exits, draw };
  };

  const whole = region(OUTSIDE);
  whole.draw(0, 0);
  for (const [from, { to, kind }] of strays) {
    const [a, b] = [from, to].map((it) => ({ x: layout.points[it].x + boxes[it].width, y: layout.points[it].y + 12 }));
    const side = Math.max(a.x, b.x) + 50;
    stroke(`stray ${kind}`, `M${a.x} ${a.y}C${side} ${a.y} ${side} ${b.y} ${b.x + 5} ${b.y}`);
    stroke(`head ${kind}`, `M${b.x} ${b.y}l7 -4v8z`);
  }
  return { ...layout, width: whole.width + (strays.length > 0 ? 40 : 0), height: whole.height };
}

/**
 * The cells of each layer, with their places. A loop's last layer has a lane for each way out, and for the way back.
 * @param {Map<number, Part>} parts @param {number} header @param {Box[]} boxes
 */
function arrange(parts, header, boxes) {
  const layers = assignLayers(parts, header);
  const depth = [...layers.values()].reduce((most, layer) => Math.max(most, layer), 0);
  /** @type {Map<string, Cell>[]} */
  const rows = Array.from({ length: depth + (header === OUTSIDE ? 1 : 2) }, () => new Map());
  for (const [to, part] of parts) {
    rows[layers.get(to) ?? 0].set(`${to}`, { part, edge: { to, kind: "" }, x: 0, sources: [] });
  }
  return rows.map((row, layer) => {
    const cells = placeRow([...row.values()], boxes);
    const below = rows[layer + 1];
    for (const cell of below ? cells : []) {
      for (const [exit, edge] of (cell.part?.exits ?? [cell.edge]).entries()) {
        const key = below.has(`${edge.to}`) ? `${edge.to}` : `${edge.to} ${edge.kind}`;
        if (!below.has(key)) below.set(key, { part: null, edge, x: 0, sources: [] });
        below.get(key)?.sources.push([cell, exit]);
      }
    }
    return cells;
  });
}

/** Each part goes below all that lead to it. @param {Map<number, Part>} parts @param {number} header */
function assignLayers(parts, header) {
  /** @type {Map<number, number>} */
  const layers = new Map();
  /** @param {Part} part */
  const targets = (part) => part.exits.map((exit) => exit.to).filter((to) => to !== header && parts.has(to));
  for (const [index, part] of parts) {
    for (const to of targets(part)) layers.set(to, Math.max(layers.get(to) ?? 0, (layers.get(index) ?? 0) + 1));
  }
  // What nothing leads to stands just above its first use.
  for (const [index, part] of parts) {
    const below = targets(part).map((to) => layers.get(to) ?? 1);
    if (!layers.has(index) && below.length > 0) layers.set(index, Math.min(...below) - 1);
  }
  return layers;
}

/** Puts each cell under its leftmost source, as far as its neighbours allow. @param {Cell[]} cells @param {Box[]} boxes */
function placeRow(cells, boxes) {
  const wishes = cells.map((cell) => {
    const above = cell.sources.map(([source, exit]) => source.x + (source.part?.exits[exit].x ?? 0));
    return { cell, x: above.reduce((least, x) => Math.min(least, x), Number.MAX_SAFE_INTEGER) };
  });
  wishes.sort((a, b) => a.x - b.x || boxes[b.cell.edge.to].weight - boxes[a.cell.edge.to].weight);
  let free = 0;
  return wishes.map(({ cell, x }) => {
    const wish = x - (cell.part?.entry ?? 0);
    cell.x = wish > free && wish < free + (cell.part ? MAX_DRIFT : 3 * MAX_DRIFT) ? wish : free;
    free = cell.x + (cell.part ? cell.part.width + COLUMN_GAP : LANE_GAP);
    return cell;
  });
}

/** How far sideways the edges into a layer go. @param {Cell[]} row */
function reachOf(row) {
  let reach = 0;
  for (const cell of row) {
    for (const [source] of cell.sources) reach = Math.max(reach, Math.abs(cell.x - source.x));
  }
  return reach;
}

/** @param {number} x1 @param {number} y1 @param {number} x2 @param {number} y2 */
function bend(x1, y1, x2, y2) {
  const end = y2 - 6;
  const middle = (y1 + end) / 2;
  return `C${x1} ${middle + 4} ${x2} ${middle - 4} ${x2} ${end}V${y2}`;
}

/** @param {number} x @param {number} y */
function arrowhead(x, y) {
  return `M${x} ${y}l-4 -7h8z`;
}
