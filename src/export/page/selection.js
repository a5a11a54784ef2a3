// Finds what a selection means in each pane.
//
// A selection is a key, such as `line-0-11`, `node-28` or `loop-9`, which is also what the address holds. It means the
// same in every pass, and a key that names nothing selects nothing.

import { contents } from "./graph.js";
import { blockOfInstruction } from "./heat.js";
import { bytecodeKey, callsOf, data, emitted, framesOf, graphs, isFinal, lineKey, nodeOf, placeOf } from "./model.js";

/**
 * @import { At, GraphNode, Place, Trap } from "./model.js"
 * @import { View } from "./graph.js"
 * @typedef {object} Selection
 * @property {string} kind What it is, in a word.
 * @property {GraphNode[]} nodes
 * @property {number[]} instructions
 * @property {number[]} remarks
 * @property {Place[]} frames Where it is, and then each call that that was inlined through.
 * @property {GraphNode} [node] The node that was chosen, if the view has it.
 * @property {number} [block] The block or loop header that was chosen, if the view has it.
 * @property {(at: At) => boolean} [covers] Whether something came from it, if it is a part of the program.
 */

/** @template T @param {T[]} items @param {(item: T, index: number) => unknown} test */
function indicesOf(items, test) {
  return [...items.keys()].filter((index) => test(items[index], index));
}

/** The remarks on exactly these bytecodes. @param {At[]} origins */
function remarksAt(origins) {
  const wanted = new Set(origins.map(({ scope, bci }) => `${scope} ${bci}`));
  return indicesOf(data.remarks, ({ at }) => wanted.has(`${at.scope} ${at.bci}`));
}

/** @param {View} view @param {string} kind @param {Place[]} frames @param {(at: At) => boolean} covers @returns {Selection} */
function allFrom(view, kind, frames, covers) {
  return {
    kind,
    frames,
    covers,
    nodes: contents(view).flatMap((nodes) => nodes.filter((node) => covers(node.at))),
    instructions: indicesOf(data.assembly, ({ at }) => at && covers(at)),
    remarks: indicesOf(data.remarks, ({ at }) => covers(at)),
  };
}

/** A line or bytecode, in every inlining of its method.
 * @param {View} view @param {string} kind @param {Place} place @param {(place: Place) => string} keyOf */
function ofPlace(view, kind, place, keyOf) {
  const key = keyOf(place);
  return allFrom(view, kind, [place], (at) => framesOf(at).some((frame) => keyOf(frame) === key));
}

/** One bytecode in one inlining. @param {View} view @param {At} at @returns {Selection} */
function ofBytecode(view, at) {
  /** @param {At} other */
  const covers = (other) => callsOf(other).some(({ scope, bci }) => scope === at.scope && bci === at.bci);
  return { ...allFrom(view, "bytecode", framesOf(at), covers), remarks: remarksAt([at]) };
}

/** If the view lacks the node, those from its bytecode stand in.
 * @param {View} view @param {number} id @param {At | null} [origin] @returns {Selection | undefined} */
function ofNode(view, id, origin) {
  const at = origin ?? [view.graph, ...graphs].find((graph) => graph.nodes.has(id))?.nodes.get(id)?.at;
  if (!at) return undefined;
  const standIn = ofBytecode(view, at);
  if (!view.graph.blockOf.has(id) && !view.changes?.has(id)) return standIn;
  const [node, own] = [nodeOf(view.graph, id), indicesOf(data.assembly, (it) => it.node === id)];
  // Later passes may copy the node, and a back end may fold it into another.
  const instructions = isFinal(view.graph) && own.length > 0 ? own : standIn.instructions;
  return { ...standIn, kind: "node", node, nodes: [node], instructions };
}

/** @param {View} view @param {number} index @returns {Selection | undefined} */
function ofInstruction(view, index) {
  const { node, at, text, is_spill } = data.assembly[index];
  const alone = { kind: "instruction", nodes: [], remarks: [], frames: [], instructions: [index] };
  if (is_spill) {
    const slot = text.match(/\[sp\b.*\]$/)?.[0];
    const sharing = indicesOf(data.assembly, (it) => slot && it.is_spill && it.text.endsWith(slot));
    return { ...alone, kind: "spill", instructions: slot ? sharing : [index] };
  }
  const selection = node === null ? undefined : ofNode(view, node, at);
  return selection ? { ...selection, instructions: indicesOf(data.assembly, (it) => it.node === node) } : alone;
}

/** @param {View} view @param {"block" | "loop"} kind @param {number} head @returns {Selection | undefined} */
function ofBlocks(view, kind, head) {
  const [block, last] = [view.graph, emitted].map((graph) => graph?.blockOf.get(head));
  if (block === undefined) return ofNode(view, head);
  /** @param {number[] | undefined} loops @param {number | null} index @param {number} chosen */
  const isIn = (loops, index, chosen) => index === chosen || (kind === "loop" && loops?.includes(chosen));
  const nodes = contents(view).flatMap((all, index) => (isIn(view.graph.blocks[index].loops, index, block) ? all : []));
  const ids = new Set(nodes.map((node) => node.id));
  const instructions = indicesOf(data.assembly, (it, index) =>
    last === undefined ? ids.has(it.node ?? -1) : isIn(blockOfInstruction(index)?.loops, it.block, last),
  );
  const frames = framesOf(nodeOf(view.graph, head).at);
  return { kind, block, nodes, instructions, frames, remarks: remarksAt(nodes.map((node) => node.at)) };
}

/** Of its bytecode's remarks, only those on the check that failed. @param {View} view @param {Trap} trap */
function ofTrap(view, { method: name, bci, reason }) {
  const method = data.methods.findIndex((it) => `${it.class}::${it.name}${it.descriptor}` === name);
  if (method < 0) return undefined;
  const isThere = (/** @type {At} */ at) => data.scopes[at.scope].method === method && at.bci === bci;
  const own = indicesOf(data.remarks, ({ at, subject }) => isThere(at) && subject === reason);
  const selection = ofPlace(view, "bytecode", placeOf(method, bci), bytecodeKey);
  return own.length > 0 ? { ...selection, remarks: own } : selection;
}

/** @param {string} key @param {View} view @returns {Selection | undefined} */
export function resolveSelection(key, view) {
  const [, kind, ...numbers] = key.match(/^([a-z]+)-(\d+)(?:-(\d+))?$/) ?? [];
  const [first, second] = numbers.map(Number);
  switch (kind) {
    case "line":
    case "bytecode": {
      const found = data.methods[first]?.bytecode.find((it) => (kind === "line" ? it.line : it.bci) === second);
      return found && ofPlace(view, kind, placeOf(first, found.bci), kind === "line" ? lineKey : bytecodeKey);
    }
    case "trap":
      return data.traps?.[first] && ofTrap(view, data.traps[first]);
    case "remark":
      return data.remarks[first] && ofBytecode(view, data.remarks[first].at);
    case "node":
      return ofNode(view, first);
    case "instruction":
      return data.assembly[first] && ofInstruction(view, first);
    case "block":
    case "loop":
      return ofBlocks(view, kind, first);
    default:
      return undefined;
  }
}
