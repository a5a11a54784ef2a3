//! What the live VM says of operands and profiles.

use std::sync::OnceLock;

use seaway_hotspot::{Jit, Refusal};
use seaway_vm::code::Stub;
use seaway_vm::{Body, Code, Constant, MethodName, Operand, Request, Runtime, Vm};

use crate::{fixtures, launch, run};

/// Describes the operands of `Client::operands`, and the profile of its caller `Client::profiled`.
#[derive(Default)]
struct Observer(OnceLock<[Vec<String>; 2]>);

impl Jit for Observer {
    fn accepts(&self, method: MethodName) -> bool {
        method.name == "profiled"
    }

    fn stubs(&self, _: &Runtime) -> Vec<(Stub, Code)> {
        Vec::new()
    }

    fn compile(&self, vm: &dyn Vm, request: &Request) -> Result<Code, Refusal> {
        let body = vm.body(request.method).unwrap();
        let callee = body.operands.iter().find_map(|(_, operand)| match operand {
            Operand::Callee(callee) if vm.method(callee.method).name == "operands" => vm.body(callee.method),
            _ => None,
        });
        let operands = callee.unwrap().operands.iter().map(|(_, operand)| describe(vm, operand)).collect();
        self.0.get_or_init(|| [operands, describe_profile(vm, body)]);
        Err(Refusal::Declined("it is only observed".into()))
    }
}

fn describe(vm: &dyn Vm, operand: &Operand) -> String {
    match operand {
        Operand::Field(field) => match field.constant {
            Some(Constant::Object(object)) => format!("{} = {}", field.name, vm.object(object).label),
            constant => format!("{} = {constant:?}", field.name),
        },
        Operand::Callee(callee) if callee.appendix.is_some() => {
            assert!(vm.method(callee.method).is_static);
            format!("adapter giving {}", callee.result.kind.name())
        }
        Operand::Callee(callee) => {
            format!("{} of {}", vm.method_name(callee.method), vm.class(callee.named_class).name)
        }
        Operand::Unresolved(it) => format!("unresolved {} taking {}", it.name, it.argument_slots),
        other => format!("{other:?}"),
    }
}

fn describe_profile(vm: &dyn Vm, body: &Body) -> Vec<String> {
    let sites = body.profile.iter().flatten().map(|(_, site)| {
        let classes =
            site.classes.iter().map(|&(class, share)| format!("{} {share:.2}", vm.class(class).name));
        classes
            .chain(site.probabilities.iter().map(|share| format!("{share:.2}")))
            .collect::<Vec<_>>()
            .join(", ")
    });
    sites.filter(|site| !site.is_empty()).collect()
}

#[test]
fn operands_resolve_only_if_they_would_link_and_profiles_add_up() {
    let observer = Observer::default();
    let class_path = [fixtures(&["new/Library.java"]), fixtures(&["old/Library.java", "Client.java"])];
    run(&observer, &launch(&class_path, "-Xbatch -XX:-TieredCompilation Client"), "99");
    let [operands, profile] = observer.0.into_inner().unwrap();
    let expected = [
        "Library$Middle::moves of Library$Middle",
        "adapter giving ref",
        "out = None",
        "SHARED = \"shared\"",
        "SEED = Some(Long(7))",
        "adapter giving char",
        "java.io.PrintStream::print of java.io.PrintStream",
        "java.lang.Object::clone of int[]",
        "unresolved Library$NeverLoaded taking 0",
        "unresolved Library::becomesStatic taking 0",
        "unresolved Library::becomesFinal taking 0",
        "unresolved Library::becomesPrivate taking 0",
        "unresolved Library$BecomesAbstract taking 0",
        "Library$BecomesAbstract::<init> of Library$BecomesAbstract",
    ];
    assert_eq!(operands[..expected.len()], expected);
    let unlinked = ["unresolved run taking 1", "unresolved java.lang.invoke.MethodHandle::invoke taking 3"];
    assert_eq!(operands[operands.len() - 2..], unlinked);
    let expected = [
        "java.lang.String 0.75, java.lang.Integer 0.25",
        "0.25",
        "0.25, 0.75, 0.00",
        "java.lang.String 0.67, java.lang.Integer 0.33",
    ];
    assert_eq!(profile, expected);
}
