//! How frame states are read. Selection and emission must agree on which of their values need a location.

use seaway_compiler::ir::{FrameLayout, Graph, NodeId, ObjectShapeId, Op};
use seaway_vm::Constant;
use smallvec::SmallVec;

/// A state, taken apart.
pub(crate) struct State<'g> {
    /// Outermost first, each with its live values and then its locks' owners.
    pub(crate) frames: SmallVec<[(&'g FrameLayout, &'g [NodeId]); 8]>,
    /// The virtual objects that it reaches, each after those that it holds.
    pub(crate) objects: SmallVec<[(ObjectShapeId, &'g [NodeId]); 4]>,
    /// What the state says of each object.
    descriptions: SmallVec<[NodeId; 4]>,
    graph: &'g Graph<'g>,
}

/// What a node in a state stands for.
pub(crate) enum Meaning {
    Constant(Constant),
    Variable(NodeId),
    Virtual(ObjectShapeId),
}

impl<'g> State<'g> {
    pub(crate) fn new(graph: &'g Graph<'g>, state: NodeId) -> State<'g> {
        let (frames, objects, descriptions) = Default::default();
        let mut parts = State { frames, objects, descriptions, graph };
        for node in graph.state_chain(state) {
            match graph.op(node) {
                Op::State { frame, .. } => parts.frames.push((&graph.frames[frame], graph.values(node))),
                _ => parts.descriptions.push(node),
            }
        }
        parts.frames.reverse();
        if !parts.descriptions.is_empty() {
            (0..parts.frames.len()).for_each(|at| parts.reach(parts.frames[at].1));
        }
        parts
    }

    pub(crate) fn meaning(&self, node: NodeId) -> Meaning {
        let Op::Virtual(shape) = self.graph.op(node) else {
            return constant(self.graph, node).map_or(Meaning::Variable(node), Meaning::Constant);
        };
        let description = self.description(shape);
        match self.graph.op(description) {
            Op::Materialized(_) => self.meaning(self.graph.value_of(description)),
            _ => Meaning::Virtual(shape),
        }
    }

    /// The values that need a location: first those of the objects, then those of the frames.
    pub(crate) fn variables(&self) -> impl Iterator<Item = NodeId> {
        let lists = self.objects.iter().map(|object| object.1).chain(self.frames.iter().map(|frame| frame.1));
        lists.flatten().filter_map(|&node| {
            if let Meaning::Variable(node) = self.meaning(node) { Some(node) } else { None }
        })
    }

    fn description(&self, shape: ObjectShapeId) -> NodeId {
        let describes = |&&node: &&NodeId| matches!(self.graph.op(node), Op::Snapshot(it) | Op::Materialized(it) if it == shape);
        *self.descriptions.iter().find(describes).expect("a state describes the objects that it names")
    }

    /// An object that holds another was made virtual before it, so there are no cycles.
    fn reach(&mut self, values: &[NodeId]) {
        for &value in values {
            if let Meaning::Virtual(shape) = self.meaning(value)
                && self.objects.iter().all(|object| object.0 != shape)
            {
                let contents = self.graph.values(self.description(shape));
                self.reach(contents);
                self.objects.push((shape, contents));
            }
        }
    }
}

/// The value behind any casts and changes of representation.
pub(crate) fn origin(graph: &Graph, mut node: NodeId) -> NodeId {
    while let Op::Cast(_) | Op::Encode | Op::Decode = graph.op(node) {
        node = graph.object_of(node);
    }
    node
}

/// The constant that a node stands for, in whichever representation.
pub(crate) fn constant(graph: &Graph, node: NodeId) -> Option<Constant> {
    match graph.op(origin(graph, node)) {
        Op::Constant(constant) => Some(constant),
        Op::NarrowNull => Some(Constant::Null),
        _ => None,
    }
}
