// The compilation that the page shows, and the questions that the panes ask of it.

/**
 * @typedef {{scope: number, bci: number}} At
 * @typedef {{id: number, kind: string, opcode: string, name: string, text: string, type: string,
 *   inputs: [number, string][], at: At}} GraphNode
 * @typedef {{successors: number[], frequency: number, loops: number[], nodes: number[]}} Block
 * @typedef {{stage: string, purpose: string, seconds: number | null, blocks: Block[]}} Stage
 * @typedef {Stage & {nodes: Map<number, GraphNode>, blockOf: Map<number, number>}} Graph
 * @typedef {{class: string, name: string, descriptor: string,
 *   bytecode: {bci: number, line: number | null, text: string}[]}} Method
 * @typedef {{headings: string[], text: string, comment: string, node: number | null, at: At | null}} Instruction
 * @typedef {{at: At, subject: string, detail: string, outcome: string, reason: string,
 *   stage: string | null}} Remark
 * @typedef {{method: number, line?: number, bci?: number}} Place A source line, or a bytecode.
 * @typedef {{place?: Place, at?: At, node?: number}} Choice
 */

/**
 * @type {{method: string, osr_bci: number | null, has_profile: boolean, methods: Method[],
 *   sources: [number, string | null][][], scopes: {method: number, caller: At | null}[],
 *   graphs: (Stage & {nodes: GraphNode[]})[], assembly: Instruction[], remarks: Remark[]}}
 */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** @type {Graph[]} */
export const graphs = [];
for (const stage of data.graphs) {
  // A stage lists only the nodes that differ from the one before.
  const nodes = new Map(graphs.at(-1)?.nodes);
  for (const node of stage.nodes) nodes.set(node.id, node);
  /** @type {Map<number, number>} */
  const blockOf = new Map();
  for (const [index, block] of stage.blocks.entries()) {
    for (const id of block.nodes) blockOf.set(id, index);
  }
  graphs.push({ ...stage, nodes, blockOf });
}

const lineTables = data.methods.map((method) => new Map(method.bytecode.map((it) => [it.bci, it.line])));

/** @param {Graph} graph @param {number} id */
export function nodeOf(graph, id) {
  return /** @type {GraphNode} */ (graph.nodes.get(id));
}

/** The scheduled nodes, in order. @param {Graph} graph */
export function nodesOf(graph) {
  return [...graph.blockOf.keys()].map((id) => nodeOf(graph, id));
}

/** A bytecode, and then each call that it was inlined through. @param {At} at */
export function framesOf(at) {
  /** @type {Place[]} */
  const places = [];
  for (let /** @type {At | null} */ frame = at; frame; frame = data.scopes[frame.scope].caller) {
    const method = data.scopes[frame.scope].method;
    places.push({ method, bci: frame.bci, line: lineTables[method].get(frame.bci) ?? undefined });
  }
  return places;
}

/** Whether something came from what is chosen, or was inlined there. @param {Choice} choice @param {At} at */
export function covers({ place, at: exact }, at) {
  if (!place) return exact?.scope === at.scope && exact.bci === at.bci;
  const part = place.bci === undefined ? "line" : "bci";
  return framesOf(at).some((frame) => frame.method === place.method && frame[part] === place[part]);
}

/** Without its packages. @param {string} text */
export function shorten(text) {
  return text.includes('"') ? text : text.replace(/\b(?:[a-z][a-z0-9_]*\.){2,}(?=[A-Z])/g, "");
}

/** @param {number} index */
export function methodName(index) {
  return shorten(`${data.methods[index].class}::${data.methods[index].name}`);
}

/** @param {Place} place */
export function placeName({ method, line, bci }) {
  return `${methodName(method)} ${line === undefined ? `bci ${bci}` : `line ${line}`}`;
}

/**
 * What a pass did to each node that it touched. Names and block numbers shift by themselves, and so do not count.
 * @param {Graph} before @param {Graph} after
 */
export function changesOf(before, after) {
  /** @type {Map<number, string>} */
  const changes = new Map();
  /** @param {GraphNode} node */
  const essence = (node) => {
    const kept = node.kind === "control" ? node.inputs.filter((input) => input[1] !== "control") : node.inputs;
    return `${node.opcode} ${node.type} ${kept}`;
  };
  /** @param {Graph} graph @param {number} id */
  const home = (graph, id) => graph.blocks[graph.blockOf.get(id) ?? 0].nodes[0];
  for (const id of after.blockOf.keys()) {
    const [old, node] = [nodeOf(before, id), nodeOf(after, id)];
    if (!before.blockOf.has(id)) changes.set(id, "added");
    else if (old !== node && essence(old) !== essence(node)) changes.set(id, "changed");
    else if (home(before, id) !== home(after, id) && after.blockOf.has(home(before, id))) changes.set(id, "moved");
  }
  for (const id of before.blockOf.keys()) {
    if (!after.blockOf.has(id)) changes.set(id, "removed");
  }
  return changes;
}
