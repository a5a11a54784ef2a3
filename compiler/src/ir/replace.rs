//! The one way to put a value in the place of another.
//!
//! A node's users were built, and their checks left out, on the strength of its type. So whatever takes its place
//! must know as much, or those users could be scheduled where they are not safe.

use seaway_vm::Constant;
use smallvec::SmallVec;

use super::{Graph, NodeId, Op, Place, Role, Type};

impl Graph<'_> {
    /// Whether a replacement loses nothing. One that knows less than a floating node does, since that has no place
    /// to which the difference could be tied.
    pub(crate) fn can_replace(&self, old: NodeId, new: NodeId) -> bool {
        self.place_of(old).is_some() || !self.knows_less(new, old)
    }

    /// Points the uses of `old` as a value at `new`, which is equal to it wherever `old` exists.
    ///
    /// If `new` knows less, what it lacks is tied to the place of `old`. A reference gets a cast there. An integer's
    /// users take its wider range, and those that needed the narrower one come to depend on the place.
    ///
    /// It refuses, by a panic that costs the compilation, a reference of which [`Graph::can_replace`] does not hold.
    ///
    /// Gives the nodes that it made or changed to that end.
    pub(crate) fn replace_value(&mut self, old: NodeId, mut new: NodeId) -> SmallVec<[NodeId; 4]> {
        let (knows_less, place, mut changed) =
            (self.knows_less(new, old), self.place_of(old), SmallVec::new());
        if knows_less && let Some(reference) = self.ty(old).reference() {
            let place = place.expect("a floating reference is replaced only by one that knows as much");
            new = match reference.bound() {
                Some(bound) => self.make(Op::Cast(bound), &[place, new]),
                None => self.constant(Constant::Null),
            };
            changed.push(new);
        }
        self.replace_uses_as(Role::Value, old, new);
        if knows_less && matches!(self.ty(new), Type::Integer(..)) {
            self.widen_users(new, place, &mut changed);
        }
        changed
    }

    fn knows_less(&self, new: NodeId, old: NodeId) -> bool {
        let in_full = |node| self.ty(node).reference().map_or(self.ty(node), Type::Ref);
        !in_full(new).implies(&self.lattice, in_full(old))
    }

    /// The control node from which on a value exists, unless it floats.
    fn place_of(&self, node: NodeId) -> Option<NodeId> {
        match self.shape(node).place {
            Place::Floating => None,
            Place::Phi => Some(self.control(node)),
            _ => Some(node),
        }
    }

    /// A floating node is shared with every path, so its range may never rest on more than its inputs say.
    fn widen_users(&mut self, value: NodeId, place: Option<NodeId>, changed: &mut SmallVec<[NodeId; 4]>) {
        let mut pending: SmallVec<[NodeId; 16]> = self.users(value).collect();
        while let Some(user) = pending.pop() {
            if let Some(place) = place
                && self.lacks_proof(user)
            {
                self.set_input(user, 0, place);
                changed.push(user);
            }
            let ty = self.type_with(user, self.inputs(user));
            if !ty.implies(&self.lattice, self.ty(user)) {
                self.set_type(user, ty);
                changed.push(user);
                pending.extend(self.users(user));
            }
        }
    }
}
