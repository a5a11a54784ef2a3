//! Folds questions about classes, as soon as a class or a mirror is known.

use seaway_vm::{ClassId, Constant, Vm};

use crate::ir::{Bound, ClassTest, Graph, Lattice, NodeId, Op, RefType, Type};

/// The class that a constant mirror stands for.
pub(crate) fn mirrored(vm: &dyn Vm, ty: Type) -> Option<ClassId> {
    let Constant::Object(mirror) = ty.constant()? else { return None };
    vm.object(mirror).mirrors
}

/// The answer, if the types of the first and last operands give it.
pub(super) fn test(lattice: &Lattice, test: ClassTest, first: Type, last: Type) -> Option<bool> {
    let vm = lattice.vm;
    if first == Type::Ref(RefType::Null) {
        return Some(false);
    }
    // Only a primitive type has a mirror and no class.
    let class = || first.constant().map(|_| mirrored(vm, first).map(|class| vm.class(class)));
    match test {
        ClassTest::SameClass => first.bound()?.class_excludes(lattice, last.bound()?).then_some(false),
        ClassTest::Inherits(holder, _) => {
            let (known, holder) = (first.bound()?, Bound::of(vm, holder));
            known
                .class_excludes(lattice, holder)
                .then_some(false)
                .or((known.exact && known.class == holder.class).then_some(true))
        }
        ClassTest::IsInstance => (last.constant().is_some() && mirrored(vm, last).is_none()).then_some(false),
        ClassTest::IsAssignableFrom => match (mirrored(vm, first), mirrored(vm, last)) {
            (Some(above), Some(below)) => Some(vm.is_subtype(below, above)),
            _ => Some(first.constant()? == last.constant()?),
        },
        ClassTest::IsArray => Some(class()?.is_some_and(|class| class.component.is_some())),
        ClassTest::IsInterface => Some(class()?.is_some_and(|class| class.is_interface)),
        ClassTest::IsPrimitive => Some(class()?.is_none()),
        ClassTest::HasArrayClass => class()?.is_none().then_some(false),
    }
}

impl Graph<'_> {
    pub(super) fn simplify_class_test(&mut self, test: ClassTest, inputs: &[NodeId]) -> Option<NodeId> {
        let vm = self.vm;
        let instance_of = |graph: &mut Self, object, mirror| {
            let bound = Bound::of(vm, mirrored(vm, graph.ty(mirror))?).non_null();
            Some(graph.make(Op::InstanceOf(bound), &[object]))
        };
        match (test, inputs) {
            (ClassTest::SameClass, &[a, b]) if self.uncast(a) == self.uncast(b) => Some(self.int(1)),
            (ClassTest::SameClass, &[a, b]) => [(a, b), (b, a)].into_iter().find_map(|(object, model)| {
                let bound = self.ty(model).bound().filter(|bound| bound.exact)?;
                Some(self.make(Op::InstanceOf(bound.non_null()), &[object]))
            }),
            (ClassTest::IsInstance, &[object, mirror]) => instance_of(self, object, mirror),
            (ClassTest::IsAssignableFrom, &[above, below]) => {
                instance_of(self, self.instance_behind(below)?, above)
            }
            (ClassTest::IsInterface | ClassTest::IsPrimitive, &[mirror]) => {
                self.instance_behind(mirror).map(|_| self.int(0))
            }
            (ClassTest::IsArray, &[mirror]) => {
                let class = self.ty(self.instance_behind(mirror)?).bound()?.class;
                vm.class(class).component.map(|_| self.int(1))
            }
            _ => None,
        }
    }

    /// Compares classes where they are, in the objects' headers, in place of their mirrors.
    pub(super) fn compare_mirrors(&mut self, a: NodeId, b: NodeId) -> Option<NodeId> {
        let object = self.instance_behind(a)?;
        Some(match self.instance_behind(b) {
            Some(other) => self.make(Op::ClassTest(ClassTest::SameClass), &[object, other]),
            None => self.make(Op::InstanceOf(Bound::exactly(mirrored(self.vm, self.ty(b))?)), &[object]),
        })
    }

    /// The object whose class a node is.
    fn instance_behind(&self, mirror: NodeId) -> Option<NodeId> {
        let mirror = self.uncast(mirror);
        matches!(self.op(mirror), Op::ClassOf(_)).then(|| self.object_of(mirror))
    }
}
