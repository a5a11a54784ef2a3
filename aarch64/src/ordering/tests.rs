//! The check accepts what is selected for some of the JDK's methods, and rejects it once a fault is seeded.

use std::sync::LazyLock;

use seaway_classpath::{ClassPath, Input};
use seaway_compiler::ir::{Graph, Op};
use seaway_compiler::schedule::{Placement, Schedule};
use seaway_compiler::{Journal, NormalEntry, Options};
use seaway_vm::Request;

use crate::machine::{Instruction, Selected};

static CLASSES: LazyLock<ClassPath> = LazyLock::new(|| {
    let jdk = seaway_hotspot::find_jdk_home(None).unwrap();
    ClassPath::open(&Input::Module("java.base".into()), &[], &jdk).unwrap()
});

/// `fault` is offered each tail of each block, and says whether it has seeded itself at the start of that tail.
#[track_caller]
fn assert_rejected(methods: &str, complaint: &str, fault: impl Fn(&Graph, &mut [Selected]) -> bool) {
    let mut seeded = 0;
    for method in CLASSES.find(&methods.parse().unwrap()).unwrap() {
        let (vm, id) = CLASSES.vm_for(&method).unwrap();
        let (request, options) = (Request::new(id, None), Options::default());
        let arenas = seaway_compiler::Arenas::new(&vm);
        let graph =
            seaway_compiler::build_graph(&arenas, &request, &NormalEntry, &options, &mut Journal::default())
                .unwrap();
        let schedule = Schedule::new(&graph, Placement::Cheapest);
        let mut program = crate::select::select(&graph, &schedule);
        assert_eq!(super::check(&graph, &schedule, &program), Ok(()), "{}", method.name());
        let right = program.instructions.clone();
        for block in program.function.blocks() {
            let end = program.function.insts(block).next_back().unwrap().index() + 1;
            for start in program.function.insts(block) {
                if fault(&graph, &mut program.instructions[start.index()..end]) {
                    let verdict = super::check(&graph, &schedule, &program);
                    assert!(
                        verdict.as_ref().is_err_and(|it| it.contains(complaint)),
                        "{}: {verdict:?}",
                        method.name()
                    );
                    program.instructions.clone_from(&right);
                    seeded += 1;
                }
            }
        }
    }
    assert!(seeded > 0, "no method has a place for this fault");
}

/// Exchanges the first two instructions, if their ops are as wanted and each is just one node.
fn exchange(wanted: impl Fn(Op, Op) -> bool) -> impl Fn(&Graph, &mut [Selected]) -> bool {
    move |graph, code| {
        let is_simple = |it: &Selected| {
            !matches!(it.instruction, Instruction::Compute(_) | Instruction::Jump)
                && it.partner.or(it.null_check).is_none()
        };
        let applies = matches!(code, [a, b, ..] if is_simple(a) && is_simple(b) && wanted(graph.op(a.node), graph.op(b.node)));
        if applies {
            code.swap(0, 1);
        }
        applies
    }
}

/// Changes the first instruction, if `change` has something for it.
fn replace(
    change: impl Fn(&Graph, &Selected) -> Option<Instruction>,
) -> impl Fn(&Graph, &mut [Selected]) -> bool {
    move |graph, code| change(graph, &code[0]).map(|new| code[0].instruction = new).is_some()
}

#[test]
fn a_store_that_passes_a_load_of_its_slice() {
    let fault = exchange(|a, b| matches!((a, b), (Op::Load(a), Op::Store(b)) if a == b));
    assert_rejected("java.util.Collections::*", "they may alias", &fault);
}

#[test]
fn a_store_that_passes_a_guard() {
    let fault = exchange(|a, b| matches!((a, b), (Op::Guard { .. }, Op::Store(_))));
    assert_rejected("java.util.ArrayDeque::*", "can be seen from outside", fault);
}

#[test]
fn a_load_that_passes_its_range_check() {
    assert_rejected("java.util.ArrayDeque::*", "relies on that check", |graph, code| {
        let depends = matches!(code, [a, b, ..] if matches!(graph.op(b.node), Op::Load(_)) && graph.control(b.node) == a.node);
        depends && exchange(|a, _| matches!(a, Op::Guard { .. }))(graph, code)
    });
}

#[test]
fn an_access_that_passes_a_barrier() {
    let fault = exchange(|a, b| matches!((a, b), (Op::Store(_), Op::PublishBarrier | Op::VolatileStore(_))));
    assert_rejected("java.util.concurrent.ConcurrentHashMap*::<init>", "a barrier to the other", fault);
}

#[test]
fn a_store_that_is_lost() {
    let fault = replace(|graph, it| {
        let is_store = matches!((it.instruction, graph.op(it.node)), (Instruction::Store(_), Op::Store(_)));
        is_store.then_some(Instruction::Jump)
    });
    assert_rejected("java.util.ArrayDeque::*", "no instruction does", fault);
}

#[test]
fn a_null_check_beyond_the_first_page() {
    let fault = replace(|_, it| match it.instruction {
        Instruction::Load(mut access) if it.null_check.is_some() => {
            access.offset = 1 << 16;
            Some(Instruction::Load(access))
        }
        _ => None,
    });
    assert_rejected("java.util.ArrayDeque::*", "would not fault", fault);
}

#[test]
fn an_allocation_without_its_barrier() {
    assert_rejected("java.util.ArrayDeque::*", "barrier", |graph, code| {
        let is_barrier = |it: &Selected| matches!(it.instruction, Instruction::StoreBarrier);
        let is_last = !code[1..].iter().any(is_barrier);
        let applies = is_barrier(&code[0]) && is_last && graph.op(code[0].node).is_allocation();
        if applies {
            code[0].instruction = Instruction::Jump;
        }
        applies
    });
}

#[test]
fn a_reference_stored_into_an_old_object_without_the_collectors_barriers() {
    let fault = replace(|_, it| match it.instruction {
        Instruction::StoreReference { access, .. } => Some(Instruction::Store(access)),
        _ => None,
    });
    assert_rejected("java.util.LinkedList::unlink*", "lacks the collector's barriers", fault);
}
