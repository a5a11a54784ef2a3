//! The Vector API. All of its operations end in methods of `VectorSupport`, with constants for the operation and the
//! classes, and with Java code that does the same. That code is what runs wherever an operation is declined here.
//!
//! A result is a `Build` whose shape has a payload, and an operand is unboxed. So escape analysis removes the objects
//! between operations, and states describe those that deoptimisation would need.

mod arguments;
mod lanewise;
mod masks;
mod memory;
mod shuffles;

pub(crate) use arguments::knows_its_vectors;
use arguments::{Arguments, Role, Species};

use super::{Call, Expansion, Parser, Step};
use crate::ir::{Bound, NodeId, ObjectCell, ObjectShape, ObjectShapeId, Op, Payload, Type};

pub(super) const SUPPORT: &str = "jdk.internal.vm.vector.VectorSupport";

impl Parser<'_, '_> {
    pub(super) fn vector_support(&mut self, call: Call) -> Step<Expansion> {
        // Its fence keeps C2 from moving a load of the array. Ours read memory as any load does.
        if call.name == "maybeRebox" {
            return Ok(call.arguments[0].into());
        }
        let Some(it) = Arguments::new(self.graph, call) else { return Ok(Expansion::Declined) };
        let all_species = || std::iter::once(&it.species).chain(&it.others);
        if !self.may_require() || !all_species().all(|species| self.is_ready(species.class)) {
            return Ok(Expansion::Declined);
        }
        let has_shuffle = all_species().any(|species| species.role == Role::Shuffle);
        // Each has its operands checked before it makes anything, and declines only before that.
        let result = match call.name {
            "rearrangeOp" | "selectFromOp" => self.rearrange(&it)?,
            "shuffleIota" => self.stepping_shuffle(&it),
            "shuffleToVector" => self.shuffle_to_vector(&it)?,
            "convert" if has_shuffle => self.convert_shuffle(&it)?,
            _ if has_shuffle => None,
            "broadcastCoerced" | "fromBitsCoerced" => self.broadcast(&it),
            "indexVector" => self.add_index(&it)?,
            "unaryOp" | "binaryOp" | "ternaryOp" | "broadcastInt" => self.lanewise(&it)?,
            "reductionCoerced" => self.reduce_lanes(&it)?,
            "extract" | "insert" => self.one_lane(&it, call.name == "insert")?,
            "convert" => self.convert_lanes(&it)?,
            "compare" => self.compare_lanes(&it)?,
            "blend" => self.blend_lanes(&it)?,
            "test" => self.test_mask(&it)?,
            "maskReductionCoerced" => self.reduce_mask(&it, call.method.result)?,
            "indexPartiallyInUpperRange" => self.mask_below_limit(&it),
            "load" | "loadMasked" => self.load_vector(&it, call.name == "loadMasked")?,
            "store" | "storeMasked" => return self.store_vector(&it, call.name == "storeMasked"),
            _ => None,
        };
        Ok(result.map_or(Expansion::Declined, Expansion::from))
    }

    fn box_shape(&mut self, species: Species) -> ObjectShapeId {
        let known = |(_, it): &(_, &ObjectShape)| it.class == species.class && it.payload.is_some();
        if let Some((shape, _)) = self.graph.shapes.iter().find(known) {
            return shape;
        }
        let fields = self.vm.instance_fields(species.class).expect("a species has its field");
        let slice = self.graph.field_slice(&fields[0]);
        self.graph.shapes.push(ObjectShape {
            class: species.class,
            array_length: None,
            cells: smallvec::smallvec![ObjectCell { slice, index: 0 }],
            box_cache: None,
            is_constructed: true,
            payload: Some(Payload { shape: species.shape, array: species.array }),
        })
    }

    fn boxed(&mut self, species: Species, vector: NodeId) -> Option<NodeId> {
        let shape = self.box_shape(species);
        Some(self.append(Op::Build(shape), &[vector], Bound::exactly(species.class).into()))
    }

    fn unboxed(&mut self, species: Species, object: NodeId) -> Step<NodeId> {
        let object = self.require_within(object, Bound::exactly(species.class))?;
        let (shape, origin) = (self.box_shape(species), self.graph.uncast(object));
        Ok(match self.graph.op(origin) == Op::Build(shape) {
            true => self.graph.values(origin)[0],
            false => self.append(Op::Unbox(shape), &[object], Type::Vector),
        })
    }

    /// The first so many of a call's vectors.
    fn operands<const COUNT: usize>(&mut self, it: &Arguments) -> Step<[NodeId; COUNT]> {
        let mut vectors = [NodeId::default(); COUNT];
        for (vector, &object) in vectors.iter_mut().zip(&it.vectors) {
            *vector = self.unboxed(it.species, object)?;
        }
        Ok(vectors)
    }

    /// The mask of an operation, if it has one.
    fn mask_operand(&mut self, it: &Arguments) -> Step<Option<NodeId>> {
        it.mask.map(|(species, object)| self.unboxed(species, object)).transpose()
    }
}
