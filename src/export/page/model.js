// The compilation that the page shows, and the questions that the panes ask of it.

/**
 * @typedef {{scope: number, bci: number}} At
 * @typedef {{id: number, kind: string, opcode: string, name: string, text: string, type: string,
 *   inputs: [number, string][], at: At}} GraphNode
 * @typedef {{successors: number[], frequency: number, loops: number[], nodes: number[]}} Block
 * @typedef {{stage: string, purpose: string, seconds: number | null}} Stage
 * @typedef {Stage & {blocks: Block[], nodes: Map<number, GraphNode>, blockOf: Map<number, number>,
 *   before?: Graph, changes: Map<number, string>}} Graph
 * @typedef {{class: string, name: string, descriptor: string,
 *   bytecode: {bci: number, line: number | null, text: string}[]}} Method
 * @typedef {{headings: string[], text: string, comment: string, block: number | null, node: number | null,
 *   at: At | null, is_spill: boolean}} Instruction
 * @typedef {{at: At, subject: string, detail: string, outcome: string, reason: string,
 *   stage: string | null}} Remark
 * @typedef {{method: number, bci: number, line?: number}} Place A bytecode, wherever its method was inlined.
 * @typedef {{method: string, bci: number, line: number | null, reason: string}} Trap
 * @typedef {{method: string, osr_bci: number | null, has_profile: boolean, methods: Method[],
 *   sources: [number, string | null][][], scopes: {method: number, caller: At | null}[],
 *   graphs: (Stage & {blocks: Block[] | null, nodes: GraphNode[]})[], assembly: Instruction[], remarks: Remark[],
 *   traps?: Trap[]}} Compilation
 */

/** @type {Compilation} */
export let data;
/** @type {Graph[]} */
export let graphs;
/** The graph whose blocks the assembly has, if it was printed. @type {Graph | undefined} */
export let emitted;
/** @type {Map<number, number | null>[]} */
let lineTables;

/** @param {Compilation} compilation */
export function setCompilation(compilation) {
  data = compilation;
  lineTables = data.methods.map((method) => new Map(method.bytecode.map((it) => [it.bci, it.line])));
  graphs = [];
  for (const stage of data.graphs) {
    // A stage holds only what differs from the one before.
    const before = graphs.at(-1);
    const blocks = stage.blocks ?? before?.blocks ?? [];
    /** @type {Graph} */
    const graph = { ...stage, blocks, nodes: new Map(before?.nodes), blockOf: new Map(), before, changes: new Map() };
    for (const node of stage.nodes) graph.nodes.set(node.id, node);
    for (const [index, block] of blocks.entries()) {
      for (const id of block.nodes) graph.blockOf.set(id, index);
    }
    if (before) graph.changes = changesOf(before, graph);
    graphs.push(graph);
  }
  emitted = graphs.find((graph) => graph.stage === "lower");
}

/** Whether no later pass copies its nodes. @param {Graph} graph */
export function isFinal(graph) {
  return graph.stage === "ir" || graph.stage === "lower";
}

/** @param {Graph} graph @param {number} id */
export function nodeOf(graph, id) {
  return /** @type {GraphNode} */ (graph.nodes.get(id));
}

/** The scheduled nodes, in order. @param {Graph} graph */
export function nodesOf(graph) {
  return [...graph.blockOf.keys()].map((id) => nodeOf(graph, id));
}

/** A block's number changes from pass to pass, so it goes by its first node. @param {Graph} graph @param {number} block */
export function headOf(graph, block) {
  return graph.blocks[block].nodes[0];
}

/** A bytecode, and then each call that it was inlined through. @param {At} at */
export function callsOf(at) {
  const calls = [];
  for (let /** @type {At | null} */ frame = at; frame; frame = data.scopes[frame.scope].caller) calls.push(frame);
  return calls;
}

/** @param {number} method @param {number} bci @returns {Place} */
export function placeOf(method, bci) {
  return { method, bci, line: lineTables[method].get(bci) ?? undefined };
}

/** @param {At} at */
export function framesOf(at) {
  return callsOf(at).map(({ scope, bci }) => placeOf(data.scopes[scope].method, bci));
}

/** What selects a bytecode. @param {Place} place */
export function bytecodeKey({ method, bci }) {
  return `bytecode-${method}-${bci}`;
}

/** What selects the whole line of a bytecode, if it has one. @param {Place} place */
export function lineKey(place) {
  return place.line === undefined ? bytecodeKey(place) : `line-${place.method}-${place.line}`;
}

/** Without its packages. @param {string} text */
export function shorten(text) {
  return text.includes('"') ? text : text.replace(/\b(?:[a-z][a-z0-9_]*\.){2,}(?=[A-Z])/g, "");
}

/** @param {number} index */
export function methodName(index) {
  return shorten(`${data.methods[index].class}::${data.methods[index].name}`);
}

/** Names the method only if it was inlined. @param {Place} place */
export function placeName({ method, line, bci }) {
  return `${method > 0 ? `${methodName(method)} ` : ""}${line === undefined ? `bci ${bci}` : `line ${line}`}`;
}

/** @param {Graph} graph @param {number} header */
export function loopName(graph, header) {
  return `loop at ${placeName(framesOf(nodeOf(graph, headOf(graph, header)).at)[0])}`;
}

/** The text of a bytecode's line, if the source is at hand. @param {Place} place */
export function quote({ method, line }) {
  return data.sources[method].find(([number]) => number === line)?.[1]?.trim() ?? "";
}

/**
 * What a pass did to each node that it touched. Names and block numbers shift by themselves, and so do not count.
 * @param {Graph} before @param {Graph} after
 */
function changesOf(before, after) {
  /** @type {Map<number, string>} */
  const changes = new Map();
  /** @param {GraphNode} node */
  const essence = (node) => {
    const kept = node.kind === "control" ? node.inputs.filter((input) => input[1] !== "control") : node.inputs;
    return `${node.opcode} ${node.type} ${kept}`;
  };
  /** @param {Graph} graph @param {number} id */
  const home = (graph, id) => headOf(graph, graph.blockOf.get(id) ?? 0);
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
