//! What a run cannot show by its results: the compiler's report, the graph and the instructions.

use std::cell::Cell;

use seaway::hotspot::{Outcome, TrapCount};
use seaway::vm::Request;
use seaway::{Compiled, Options, pipeline};
use seaway_compiler::ir::{Graph, Op, Test};

use crate::runner::{Run, classes};

pub(crate) fn compiled_once(run: &Run) {
    let compilations = run.compilations_of("lengths");
    assert!(matches!(compilations[..], [only] if only.traps.is_empty()), "{compilations:#?}");
}

pub(crate) fn osr_declined(run: &Run) {
    let osr = run.compilations_of("sum").into_iter().find(|it| it.osr_bci.is_some()).unwrap();
    assert!(matches!(osr.outcome, Outcome::Declined(_)), "{osr:#?}");
}

pub(crate) fn dead_loop_is_gone(_: &Run) {
    for (method, survives) in [("both", true), ("first", true), ("second", true), ("neither", false)] {
        compile(&format!("IrreducibleLoopLivesWhileAnEntryDoesCode::{method}"), &|graph| {
            assert_eq!(graph.nodes().any(|node| graph.integer(node) == Some(12345)), survives, "{method}");
        });
    }
}

/// `sdiv` does not trap, so a division that rose above its test would go unnoticed in a run.
pub(crate) fn division_is_pinned(_: &Run) {
    let divisions = Cell::new(0);
    compile("DivisionStaysBelowItsZeroTest::guarded", &|graph| {
        for division in graph.nodes().filter(|&node| graph.op(node) == Op::Quotient) {
            let mut test = graph.control(division);
            if let Op::Branch(_) = graph.op(test) {
                test = graph.control(test);
            }
            assert!(matches!(graph.op(test), Op::Guard { .. } | Op::If(_)), "{:?}", graph.op(test));
            assert!(graph.inputs(graph.condition_of(test)).contains(&graph.right_of(division)));
            divisions.set(divisions.get() + 1);
        }
    });
    assert!(divisions.get() > 0);
}

/// Folding may take the remainder away, and with it the only other thing that holds the load down.
pub(crate) fn load_hangs_on_the_length(_: &Run) {
    compile("LoadByARemainderStaysBelowTheZeroTest::bucket", &|graph| {
        let load = graph.nodes().find(|&node| matches!(graph.op(node), Op::Load(_))).unwrap();
        let guard = graph.control(load);
        assert!(matches!(graph.op(guard), Op::Guard { .. }), "{:?}", graph.op(guard));
        let condition = graph.condition_of(guard);
        assert_eq!(graph.op(condition), Op::Compare(Test::Equal), "the range check was not folded");
        assert!(graph.inputs(condition).iter().any(|&node| graph.op(node) == Op::ArrayLength));
    });
}

/// Only the earliest placement, with the loop left as it is, puts the class test between the two.
pub(crate) fn null_is_checked_first(_: &Run) {
    let disabled = ["hoist", "redundant", "peel"].map(String::from).into();
    let options = Options { disabled, stress: Some(4), ..Options::printing(&["asm"]) };
    let listing =
        compile_with("ClassLoadStaysBelowItsNullCheck::sum", options, &|_| {}).listings.remove(0).text;
    let first_look =
        listing.lines().find(|line| line.contains("[x1") || line.contains("cbz    x1,")).expect(&listing);
    assert!(first_look.contains("cbz") || first_look.contains("null goes to"), "{listing}");
}

/// No run can choose to be deoptimised at a poll, so this looks for the state of the collapsed inner loop.
pub(crate) fn polls_precede_the_stores(_: &Run) {
    compile("StripResumesAtTheStartOfATrip::count", &|graph| {
        assert!(graph.nodes().any(|node| matches!(graph.op(node), Op::Store(_) | Op::VectorStore(..))));
        let polls = graph.nodes().filter(|&node| graph.op(node) == Op::Safepoint);
        for poll in polls.filter(|&poll| graph.op(graph.control(poll)) == Op::Loop) {
            assert_eq!(graph.position_of(graph.state(poll).unwrap()).bci, 2);
        }
    });
}

pub(crate) fn poll_is_kept(_: &Run) {
    compile("LoopOfCopiesKeepsItsPoll::copy", &|graph| {
        assert!(graph.nodes().any(|node| graph.op(node) == Op::Safepoint));
    });
}

pub(crate) fn frames_are_large(_: &Run) {
    for (method, least) in [("spill600", 4 << 10), ("spill4200", 32 << 10)] {
        let compiled = compile(&format!("LargeImmediatesAreNotTruncatedCode::{method}"), &|_| {});
        assert!(compiled.code.frame_size > least, "{method}");
    }
}

pub(crate) fn skip_is_long(run: &Run) {
    assert!(run.compilations_of("skip").iter().any(|it| it.code_size > 32 << 10 && it.entries > Some(0)));
}

/// The interpreter and C1 use plain accesses between barriers. A store of theirs may be the last thing before our
/// load, and a load of theirs the first after our store.
pub(crate) fn volatiles_have_barriers(_: &Run) {
    let write = instructions("VolatilesAreOrderedAgainstOtherTiers::write", &["stlr", "dmb"]);
    assert!(write.starts_with("stlr") || write == "dmb ish; dmb ish", "{write}");
    let read = instructions("VolatilesAreOrderedAgainstOtherTiers::read", &["ldar", "ldapr", "dmb"]);
    assert!(read.starts_with("ldar") || read.starts_with("dmb ish; dmb ish"), "{read}");
}

pub(crate) fn publication_has_a_barrier(_: &Run) {
    for method in ["publish", "publishLate"] {
        let stores =
            instructions(&format!("FinalFieldsPrecedePublication::{method}"), &["strh", "dmb", "str"]);
        // The field is the only short, and `shared` is the first static of its class.
        let before_publication = stores.split_once("#0x70]").expect(&stores).0;
        let after_field = before_publication.rsplit_once("strh").expect(&stores).1;
        assert!(after_field.contains("dmb ish;") || after_field.contains("dmb ishst"), "{stores}");
    }
}

/// Each compilation may trap once, and the last never does.
pub(crate) fn traps_are_bounded(run: &Run) {
    for (method, most) in [("cast", 4), ("many", 30)] {
        let compilations = run.compilations_of(method);
        let traps: u64 = compilations.iter().flat_map(|it| &it.traps).map(|trap| trap.count).sum();
        assert!(compilations.len() <= most && traps < most as u64, "{compilations:#?}");
        let last = compilations.last().unwrap();
        assert!(last.traps.is_empty() && last.entries > Some(30), "{last:#?}");
    }
}

pub(crate) fn entered_after_a_wrong_type(run: &Run) {
    let compilations = run.compilations_of("mix");
    let has_wrong_type = |traps: &[TrapCount]| traps.iter().any(|trap| trap.reason.name() == "osr-type");
    let (first, last) = (compilations[0], compilations[compilations.len() - 1]);
    assert!(has_wrong_type(&first.traps), "{compilations:#?}");
    assert!(!has_wrong_type(&last.traps) && last.entries > Some(0), "{compilations:#?}");
}

/// The last code made the exceptions itself, until it was invalidated.
pub(crate) fn null_is_thrown_by_compiled_code(run: &Run) {
    let compilations = run.compilations_of("raise");
    let last = compilations.iter().rfind(|it| it.osr_bci.is_none()).unwrap();
    assert!(last.traps.is_empty() && last.entries > Some(0), "{compilations:#?}");
}

/// Compiles a method offline, and shows `inspect` its finished graph.
fn compile(method: &str, inspect: &dyn Fn(&Graph)) -> Compiled {
    compile_with(method, Options::printing(&["asm"]), inspect)
}

fn compile_with(method: &str, options: Options, inspect: &dyn Fn(&Graph)) -> Compiled {
    let classes = classes();
    let classes = &classes[usize::from(method.contains("Code::"))];
    let (vm, id) =
        classes.vm_for(&classes.choose(&format!("cases.{method}").parse().unwrap()).unwrap()).unwrap();
    let options = Options { verify: true, ..options };
    pipeline::compile_with(&vm, &Request::new(id, None), &options, &|graph| inspect(graph)).unwrap()
}

/// Those of a method's instructions that have one of the mnemonics, in order.
fn instructions(method: &str, mnemonics: &[&str]) -> String {
    let listing = compile(method, &|_| {}).listings.remove(0).text;
    let wanted = listing.lines().filter_map(|line| {
        let words = line.split(';').next()?.split_whitespace();
        let instruction: Vec<_> = words.skip_while(|word| !mnemonics.contains(word)).collect();
        (!instruction.is_empty()).then(|| instruction.join(" "))
    });
    wanted.collect::<Vec<_>>().join("; ")
}
