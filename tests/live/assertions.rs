//! `--assert` is silent while the compiler is right, and says what it believed when it is wrong.

use seaway::Java;
use seaway_compiler::ir::{Binary, Graph, NodeId, Op};

use crate::suites::{CLASSES, Suites, entered, finish, interpreted, java, text};

/// In the order in which `Believer` numbers them.
const METHODS: [&str; 5] = ["range", "index", "removedTest", "classOf", "component"];

fn believer(method: &str) -> Java {
    let number = METHODS.iter().position(|&it| it == method).unwrap().to_string();
    let flags = ["-Xbatch", "-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,live.Believer::*"];
    let arguments = [&flags[..], &["-cp", CLASSES.to_str().unwrap(), "live.Believer", &number]].concat();
    let mut java =
        Java { only: vec![format!("live.Believer::{method}").parse().unwrap()], ..java(arguments) };
    java.options.set_asserts(true);
    java
}

fn find(graph: &Graph, is_wanted: impl Fn(Op) -> bool) -> NodeId {
    graph.nodes().find(|&node| is_wanted(graph.op(node))).expect("the method has such a node")
}

/// What the JVM says as it ends, once the finished graph of a method has been broken.
fn report(method: &str, break_graph: fn(&mut Graph)) -> String {
    let finished = Java { last_pass: Some(break_graph), ..believer(method) }.run().unwrap();
    let stderr = text(&finished.stderr).to_string();
    assert_eq!(finished.status.code(), Some(134), "{stderr}");
    assert!(
        stderr.contains(&format!("seaway: assertion failed in live.Believer::{method}(II)I\n")),
        "{stderr}"
    );
    stderr
}

#[test]
fn a_value_outside_its_range_is_reported_with_its_pass_and_node() {
    let report = report("range", |graph| {
        graph.rewrite_op(find(graph, |op| op == Op::Binary(Binary::Ushr)), Op::Binary(Binary::Shr));
    });
    assert!(
        report.contains("  pass `parse` believed that a value is of type int 0..=15\n  node "),
        "{report}"
    );
    assert!(report.contains(", from live.Believer::range at bci 3\n  values: -1 0\n"), "{report}");
}

#[test]
fn an_index_that_had_no_check_is_tested() {
    let report = report("index", |graph| {
        // Without the assertions on its range, the one on the load is the first to see the sum.
        let index = find(graph, |op| op == Op::Binary(Binary::Or));
        let on_range: Vec<_> = graph.users(index).filter(|&user| is_about_type(graph, user)).collect();
        for assertion in on_range {
            graph.rewrite_op(assertion, Op::Anchor);
        }
        graph.rewrite_op(index, Op::Binary(Binary::Add));
    });
    assert!(report.contains("believed that an index is below the length"), "{report}");
}

fn is_about_type(graph: &Graph, node: NodeId) -> bool {
    matches!(graph.op(node), Op::Assert(id) if graph.assertions[id].belief.contains("of type"))
}

#[test]
fn a_removed_test_is_still_made() {
    let report = report("removedTest", swap_branches);
    assert!(report.contains("pass `dominated` believed that a removed test is true"), "{report}");
    assert!(report.contains("values: 5 -7\n"), "{report}");
}

#[test]
fn a_cast_is_tested() {
    let report = report("classOf", swap_branches);
    assert!(report.contains("believed that a value is of type String!"), "{report}");
}

/// Those of the method's last test.
fn swap_branches(graph: &mut Graph) {
    let test = graph.nodes().filter(|&node| matches!(graph.op(node), Op::If(_))).last().unwrap();
    for branch in graph.successors(test).collect::<Vec<_>>() {
        graph.rewrite_op(branch, Op::Branch((graph.op(branch) == Op::Branch(0)).into()));
    }
}

/// HotSpot keeps an `int[]` in the `componentType` of a class that is no array, and the load of it floats.
#[test]
fn a_component_type_is_a_class_only_where_it_is_read() {
    let java = believer("component");
    let finished = finish(&java);
    assert_eq!(text(&finished.stdout), text(&finish(&interpreted(&java)).stdout));
    assert!(entered(&finished.report, "live.Believer::component").next().is_some());
}

#[test]
fn right_beliefs_change_nothing() {
    static SUITES: Suites = Suites::new(&["Heap", "Exceptions", "Constants"]);
    let mut java = SUITES.java(&[]);
    java.options.set_asserts(true);
    SUITES.check(&java);
}
