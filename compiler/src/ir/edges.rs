//! The inputs and uses of all nodes, in one pool.
//!
//! A node's inputs are a contiguous run of edges. Each edge is also a link in a doubly linked list of the uses of
//! the node that it points to, so that changing an input takes constant time and no use list can go stale.

use smallvec::SmallVec;

use super::NodeId;
use crate::id::Table;

const NO_EDGE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Ends {
    first_input: u32,
    input_count: u32,
    first_use: u32,
}

#[derive(Clone, Copy)]
struct Link {
    user: NodeId,
    previous: u32,
    next: u32,
}

pub(super) struct Edges {
    nodes: Table<NodeId, Ends>,
    targets: Vec<NodeId>,
    links: Vec<Link>,
}

impl Edges {
    pub(super) fn with_capacity(nodes: usize) -> Edges {
        let edges = nodes * 3;
        Edges {
            nodes: Table::with_capacity(nodes),
            targets: Vec::with_capacity(edges),
            links: Vec::with_capacity(edges),
        }
    }

    pub(super) fn add_node(&mut self, inputs: &[NodeId]) -> NodeId {
        let node = self.nodes.push(Ends {
            first_input: self.targets.len() as u32,
            input_count: 0,
            first_use: NO_EDGE,
        });
        inputs.iter().for_each(|&input| self.append(node, input));
        node
    }

    #[inline]
    pub(super) fn inputs(&self, node: NodeId) -> &[NodeId] {
        let ends = self.nodes[node];
        &self.targets[ends.first_input as usize..][..ends.input_count as usize]
    }

    /// Each user with the position of the input, latest first.
    #[inline]
    pub(super) fn uses(&self, node: NodeId) -> impl Iterator<Item = (NodeId, usize)> {
        let mut edge = self.nodes[node].first_use;
        std::iter::from_fn(move || {
            let link = self.links.get(edge as usize)?;
            let position = edge - self.nodes[link.user].first_input;
            edge = link.next;
            Some((link.user, position as usize))
        })
    }

    pub(super) fn set_input(&mut self, node: NodeId, position: usize, input: NodeId) {
        debug_assert!(position < self.inputs(node).len());
        let edge = self.nodes[node].first_input + position as u32;
        self.unlink(edge);
        self.link(edge, input);
    }

    /// Gives a node a new list of inputs, which may be longer or shorter.
    pub(super) fn set_inputs(&mut self, node: NodeId, inputs: &[NodeId]) {
        let Ends { first_input, input_count, .. } = self.nodes[node];
        (first_input..first_input + input_count).for_each(|edge| self.unlink(edge));
        if inputs.len() <= input_count as usize {
            self.nodes[node].input_count = inputs.len() as u32;
            (first_input..).zip(inputs).for_each(|(edge, &input)| self.link(edge, input));
        } else {
            self.nodes[node].first_input = self.targets.len() as u32;
            self.nodes[node].input_count = 0;
            inputs.iter().for_each(|&input| self.append(node, input));
        }
    }

    pub(super) fn push_input(&mut self, node: NodeId, input: NodeId) {
        let inputs: SmallVec<[NodeId; 8]> = self.inputs(node).iter().copied().chain([input]).collect();
        self.set_inputs(node, &inputs);
    }

    #[inline]
    fn append(&mut self, node: NodeId, input: NodeId) {
        let edge = self.targets.len() as u32;
        // The pool is the largest thing that a compilation has, so it grows by half and does not double.
        if self.links.len() == self.links.capacity() {
            self.targets.reserve_exact(self.links.len() / 2);
            self.links.reserve_exact(self.links.len() / 2);
        }
        self.targets.push(input);
        self.links.push(Link { user: node, previous: NO_EDGE, next: NO_EDGE });
        self.nodes[node].input_count += 1;
        self.link(edge, input);
    }

    #[inline]
    fn link(&mut self, edge: u32, target: NodeId) {
        let next = std::mem::replace(&mut self.nodes[target].first_use, edge);
        self.targets[edge as usize] = target;
        let link = &mut self.links[edge as usize];
        (link.previous, link.next) = (NO_EDGE, next);
        if let Some(next) = self.links.get_mut(next as usize) {
            next.previous = edge;
        }
    }

    #[inline]
    fn unlink(&mut self, edge: u32) {
        let Link { previous, next, .. } = self.links[edge as usize];
        match self.links.get_mut(previous as usize) {
            Some(previous) => previous.next = next,
            None => self.nodes[self.targets[edge as usize]].first_use = next,
        }
        if let Some(next) = self.links.get_mut(next as usize) {
            next.previous = previous;
        }
    }
}
