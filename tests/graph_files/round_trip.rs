//! Writes every stage of real methods, and reads each back.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use seaway::classpath::{ClassPath, InputMethod};
use seaway::graph_file::{self, Opt};
use seaway::vm::Bci;
use seaway::{Error, FailureKind, Listing, Options, PASSES, entry_name};
use similar::TextDiff;

use crate::JAVA_BASE;

/// Those with loops, in every so many classes.
pub(crate) fn methods(classes: &ClassPath, step: usize) -> Vec<InputMethod> {
    let names = classes.classes().unwrap().iter().filter(|&name| name != "module-info").step_by(step);
    let methods = names.flat_map(|class| classes.methods(class).unwrap());
    methods.filter(|method| !method.code().is_empty() && !method.loop_headers().unwrap().is_empty()).collect()
}

pub(crate) fn stages(classes: &ClassPath, method: &InputMethod, osr_bci: Option<Bci>) -> Vec<Listing> {
    match graph_file::write(classes, method, osr_bci, &Options::printing(&["all"])) {
        Err(Error::Uncompiled(it)) if it.failure.kind == FailureKind::Refusal => Vec::new(),
        result => result.unwrap(),
    }
}

/// Without those that a pass has left as they were, which differ only in the line that names the stage.
fn distinct(stages: &[Listing]) -> Vec<&Listing> {
    let mut distinct: Vec<&Listing> = stages.iter().collect();
    distinct.dedup_by_key(|listing| listing.text.splitn(3, '\n').last());
    distinct
}

fn reads_back(classes: &ClassPath, listing: &Listing) -> Result<(), String> {
    match Opt::default().run(classes, &listing.text) {
        Ok(text) if text == listing.text => Ok(()),
        Ok(text) => Err(TextDiff::from_lines(&listing.text, &text).unified_diff().to_string()),
        Err(error) => Err(error.to_string()),
    }
}

pub(crate) fn passes_after(stage: &str) -> Opt {
    let done = PASSES.iter().position(|pass| pass.name == stage).map_or(0, |last| last + 1);
    let rest = PASSES[done..].iter().filter(|pass| stage != "ir" || !pass.is_optional);
    Opt::new(rest.map(|pass| pass.name))
}

fn takes_the_other_passes(classes: &ClassPath, listing: &Listing) -> Result<(), String> {
    let text = passes_after(&listing.stage).run(classes, &listing.text).map_err(|it| it.to_string())?;
    reads_back(classes, &Listing { stage: "lower".to_owned(), text })
}

/// Checks the normal entry and the first OSR entry of each method on all cores, and gives the number of graphs.
fn check_all(
    classes: &ClassPath,
    methods: &[InputMethod],
    check: fn(&ClassPath, &Listing) -> Result<(), String>,
) -> usize {
    let (next, graphs, checked) = (AtomicUsize::new(0), AtomicUsize::new(0), AtomicUsize::new(0));
    let work = || {
        let mut problems = Vec::new();
        while let Some(method) = methods.get(next.fetch_add(1, Relaxed)) {
            let first_header = method.loop_headers().unwrap().first().copied();
            for osr_bci in [None].into_iter().chain(first_header.map(Some)) {
                let stages = stages(classes, method, osr_bci);
                let distinct = distinct(&stages);
                graphs.fetch_add(stages.len(), Relaxed);
                checked.fetch_add(distinct.len(), Relaxed);
                problems.extend(distinct.into_iter().find_map(|listing| {
                    let problem = check(classes, listing).err()?;
                    Some(format!("{} after {}: {problem}", entry_name(method.name(), osr_bci), listing.stage))
                }));
            }
        }
        problems
    };
    let problems: Vec<String> = std::thread::scope(|scope| {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    assert!(problems.is_empty(), "{} entries failed:\n{}", problems.len(), problems.join("\n"));
    let (graphs, checked) = (graphs.into_inner(), checked.into_inner());
    println!(
        "Checked {graphs} graphs of {} methods, of which {checked} differ from the stage before",
        methods.len()
    );
    graphs
}

#[test]
fn a_sample_of_java_base_reads_back() {
    assert!(check_all(&JAVA_BASE, &methods(&JAVA_BASE, 53), reads_back) > 1000);
}

#[test]
#[ignore = "tests/campaign runs it"]
fn all_of_java_base_reads_back() {
    assert!(check_all(&JAVA_BASE, &methods(&JAVA_BASE, 1), reads_back) > 100_000);
}

#[test]
fn a_graph_that_was_read_takes_the_other_passes() {
    assert!(check_all(&JAVA_BASE, &methods(&JAVA_BASE, 149), takes_the_other_passes) > 300);
}

/// These reach what loops in java.base seldom do, such as vectors, sunk stores and removed objects.
#[test]
fn the_snapshots_cases_read_back_and_take_the_other_passes() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/snapshots/Cases.java");
    let classes = seaway::Input::new(path).open().unwrap();
    let methods = classes.methods("Cases").unwrap().into_iter().filter(|it| !it.code().is_empty());
    let methods: Vec<InputMethod> = methods.collect();
    for check in [reads_back, takes_the_other_passes] {
        assert!(check_all(&classes, &methods, check) > 500);
    }
}

/// It has what only a running VM makes, such as assumptions, the caches of boxes and calls through a vtable.
#[test]
fn the_rarer_notation_reads_back() {
    let text = include_str!("notation.graph").to_owned();
    reads_back(&JAVA_BASE, &Listing { stage: String::new(), text })
        .unwrap_or_else(|problem| panic!("{problem}"));
}

#[test]
fn assertions_read_back() {
    let method = JAVA_BASE.choose(&"java.util.Arrays::deepHashCode".parse().unwrap()).unwrap();
    let mut options = Options::printing(&["all"]);
    options.set_asserts(true);
    let stages = graph_file::write(&JAVA_BASE, &method, None, &options).unwrap();
    assert!(stages.last().unwrap().text.contains("  assert "));
    for listing in distinct(&stages) {
        reads_back(&JAVA_BASE, listing).unwrap_or_else(|problem| panic!("{}: {problem}", listing.stage));
    }
}
