//! A compilation as plain data that outlives its VM: what the viewers, the exports and the snapshots are made from.

mod counts;
mod reasons;
mod remarks;
mod view;

pub use counts::{Counts, LoopCounts, THINGS, Tally};
pub(crate) use remarks::Explainer;
use seaway_vm::{Bci, Body};
use serde::Serialize;
pub(crate) use view::view;

use crate::id::Id;
use crate::ir::{Graph, Position};
use crate::print;

/// It is empty unless some stage was printed.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    /// The method's name, as `Ledger::total(I)J`.
    pub method: String,
    pub osr_bci: Option<Bci>,
    /// Without a profile, frequencies are guesses and no call is known to be hot.
    pub has_profile: bool,
    /// The compiled method, and then each that was inlined.
    pub methods: Vec<MethodView>,
    /// The compiled method, and then each inlining.
    pub scopes: Vec<ScopeView>,
    /// The graph of each stage that was printed.
    pub graphs: Vec<GraphView>,
    pub assembly: Vec<InstructionView>,
    /// Empty unless `remarks` was printed.
    pub remarks: Vec<RemarkView>,
    pub counts: Counts,
}

/// A bytecode in one of [`Report::scopes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct At {
    pub scope: usize,
    pub bci: Bci,
}

#[derive(Clone, Debug, Serialize)]
pub struct MethodView {
    pub class: String,
    pub name: String,
    pub descriptor: String,
    pub bytecode: Vec<BytecodeView>,
}

#[derive(Clone, Debug, Serialize)]
pub struct BytecodeView {
    pub bci: Bci,
    pub line: Option<u32>,
    pub text: String,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct ScopeView {
    /// An index into [`Report::methods`].
    pub method: usize,
    pub caller: Option<At>,
}

/// The graph after one stage.
#[derive(Clone, Debug, Serialize)]
pub struct GraphView {
    pub stage: &'static str,
    /// What the verifier found. Such a graph has no schedule, and is shown as one block.
    pub problem: Option<String>,
    /// In reverse post-order. They refer to each other by index.
    pub blocks: Vec<BlockView>,
    /// The nodes of the blocks, and the constants that they use, by ascending id.
    pub nodes: Vec<NodeView>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct BlockView {
    pub successors: Vec<usize>,
    /// How often it runs for each entry to the method.
    pub frequency: f32,
    /// The headers of the loops around it, innermost first. A header is in its own loop.
    pub loops: Vec<usize>,
    /// Ids, in the order of the schedule.
    pub nodes: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct NodeView {
    /// It stays the same from pass to pass.
    pub id: usize,
    pub kind: Kind,
    pub opcode: String,
    /// What other nodes call it. Empty if none does.
    pub name: String,
    /// The operation with its value inputs.
    pub text: String,
    /// Empty if the operation says it all.
    #[serde(rename = "type")]
    pub ty: String,
    pub inputs: Vec<(usize, Kind)>,
    pub at: At,
}

/// What a node chiefly is, or what an input is to its user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Control,
    /// Only of an input: the test below which a floating node must stay, or the merge of a phi.
    Dependence,
    Memory,
    Value,
    State,
    /// A constant node, which is in no block. No edge is of this sort.
    Constant,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct InstructionView {
    pub offset: u32,
    /// The lines that stand above it: sections and labels.
    pub headings: Vec<String>,
    pub text: String,
    pub comment: String,
    /// Its block in the last graph, unless it is out of line.
    pub block: Option<usize>,
    pub node: Option<usize>,
    pub at: Option<At>,
    /// The register allocator added it, to store to the stack or load from it.
    pub is_spill: bool,
}

/// What became of a call, check, load, allocation, lock or loop.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct RemarkView {
    pub at: At,
    /// What the decision is about, as `call` or `range-check`.
    pub subject: String,
    /// The callee, field or class, if there is one.
    pub detail: String,
    /// What became of it, as `inlined`, `removed` or `kept`.
    pub outcome: String,
    pub reason: String,
    /// The stage that decided it.
    pub stage: Option<&'static str>,
    /// The scope that an inlined call became.
    pub inlined: Option<usize>,
}

impl From<Position> for At {
    fn from(position: Position) -> At {
        At { scope: position.scope.index(), bci: position.bci }
    }
}

impl Report {
    /// Says which compilation this is, and that it had no profile if so.
    pub fn title(&self) -> String {
        let entry = self.osr_bci.map(|bci| format!(" at bci {bci}")).unwrap_or_default();
        let profile = if self.has_profile { "with its profile" } else { "without a profile" };
        format!("{}{entry}, compiled {profile}", self.method)
    }

    pub fn graph(&self, stage: &str) -> Option<&GraphView> {
        self.graphs.iter().find(|graph| graph.stage == stage)
    }

    pub fn method_of(&self, scope: usize) -> &MethodView {
        &self.methods[self.scopes[scope].method]
    }

    /// A bytecode, and then each call that it was inlined through.
    pub fn frames(&self, at: At) -> impl Iterator<Item = At> {
        std::iter::successors(Some(at), |at| self.scopes[at.scope].caller)
    }

    /// The source line, if the class file has them.
    pub fn line(&self, at: At) -> Option<u32> {
        let bytecode = &self.method_of(at.scope).bytecode;
        bytecode[..bytecode.partition_point(|it| it.bci <= at.bci)].last()?.line
    }

    pub(crate) fn add_scopes(&mut self, graph: &Graph) {
        let mut known = rustc_hash::FxHashMap::default();
        for (id, scope) in graph.scopes.iter() {
            let method = *known.entry(scope.method).or_insert_with(|| {
                let code = &graph.parsed.scopes[id].code;
                let view = |(bci, text)| BytecodeView { bci, line: line_of(code.body, bci), text };
                self.methods.push(MethodView {
                    class: graph.vm.class(code.method.holder).name.clone(),
                    name: code.method.name.clone(),
                    descriptor: code.method.descriptor.clone(),
                    bytecode: print::instructions(code).map(view).collect(),
                });
                self.methods.len() - 1
            });
            self.scopes.push(ScopeView { method, caller: scope.caller.map(At::from) });
        }
    }
}

impl GraphView {
    pub fn node(&self, id: usize) -> Option<&NodeView> {
        self.nodes.binary_search_by_key(&id, |node| node.id).ok().map(|index| &self.nodes[index])
    }
}

fn line_of(body: &Body, bci: Bci) -> Option<u32> {
    body.lines.iter().filter(|line| line.0 <= bci).max_by_key(|line| line.0).map(|line| line.1)
}
