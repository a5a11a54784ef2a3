//! The classes that a method's code needs, which are made ready before a program starts.
//!
//! Code that is compiled before the program has run would otherwise trap at once. Loading a class has no effect that
//! a program sees, and nor has initialising one that runs no initialiser. The others are left to the program.

use std::collections::BTreeSet;

use seaway_classpath::{ClassPath, InputMethod};
use seaway_vm::{Bci, ClassId, Operand, Request, Vm};

use crate::attempt::attempt;
use crate::{Error, Options, on_deep_stack};

/// Their initialisers touch nothing of a program's.
const QUIET_PACKAGES: [&str; 2] = ["java.lang", "java.util"];

#[derive(Default)]
pub(super) struct Needs {
    pub(super) loaded: Vec<String>,
    pub(super) initialized: Vec<String>,
}

impl Needs {
    /// Goes by an offline compilation, which tells what is inlined.
    pub(super) fn of(
        classes: &ClassPath,
        method: &InputMethod,
        osr_bci: Option<Bci>,
    ) -> Result<Needs, Error> {
        on_deep_stack(|| {
            let (vm, id) = classes.vm_for(method)?;
            let compiled = attempt(&vm, &Request::new(id, osr_bci), &Options::default());
            let mut mentioned = BTreeSet::from([vm.method(id).holder]);
            for body in
                compiled.map_or(vec![id], |it| it.code.methods).into_iter().filter_map(|it| vm.body(it))
            {
                mentioned.extend(body.parameters.iter().filter_map(|parameter| parameter.class));
                mentioned.extend(body.operands.iter().flat_map(|operand| classes_in(&operand.1)).flatten());
            }
            let mut needs = Needs::default();
            for class in mentioned.into_iter().filter_map(|class| element_of(&vm, class)) {
                let list =
                    if is_quiet(classes, &vm, class) { &mut needs.initialized } else { &mut needs.loaded };
                list.push(vm.class(class).name.clone());
            }
            Ok(needs)
        })?
    }
}

fn classes_in(operand: &Operand) -> [Option<ClassId>; 2] {
    match operand {
        Operand::Class(class) => [Some(*class), None],
        Operand::Field(field) => [Some(field.holder), field.declared.class],
        Operand::Callee(callee) => [Some(callee.named_class), callee.result.class],
        Operand::Constant(_) | Operand::Unresolved(_) => [None, None],
    }
}

fn element_of(vm: &dyn Vm, class: ClassId) -> Option<ClassId> {
    vm.class(class).component.map_or(Some(class), |component| element_of(vm, component.class?))
}

fn is_quiet(classes: &ClassPath, vm: &dyn Vm, class: ClassId) -> bool {
    let (mut pending, mut seen) = (vec![class], BTreeSet::new());
    while let Some(class) = pending.pop().map(|class| vm.class(class)) {
        if class.name.rsplit_once('.').is_some_and(|(package, _)| QUIET_PACKAGES.contains(&package)) {
            continue;
        }
        if !classes.methods(&class.name).is_ok_and(|all| all.iter().all(|it| it.name().name != "<clinit>")) {
            return false;
        }
        pending.extend(class.superclass.iter().chain(&class.interfaces).filter(|&&it| seen.insert(it)));
    }
    true
}
