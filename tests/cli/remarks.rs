//! `--print remarks` and `--print stats`.

use super::*;

fn remarks(method: &str) -> String {
    seaway(0, &["compile", "tests/cli/Decisions.java", method, "--print", "remarks"]).stdout
}

#[test]
fn a_kept_range_check_names_the_range_of_its_index() {
    let text = seaway(0, &["compile", DICE, "roll", "--print", "remarks"]).stdout;
    assert_has(&text, "compiled without a profile\n");
    assert_has(&text, "line 11: counts[face]++;\n");
    assert_has(&text, "range-check kept: the index may be -5..=5 and the length is 6");
    assert_has(&text, "Null checks removed while parsing, and not listed: 2");
}

#[test]
fn a_load_says_what_holds_it_in_its_loop() {
    assert_has(&remarks("invariant"), "load scale hoisted: nothing in its loop changes it");
    let text = remarks("reloaded");
    assert_has(
        &text,
        "load table kept: it stays in the loop, where the call of Decisions::opaque may change `table`",
    );
    assert_has(&text, "null-check kept: `table` may be null");
}

#[test]
fn allocations_and_locks_say_where_their_objects_go() {
    let text = remarks("objects");
    assert_has(&text, "allocation int[] removed: it never escapes");
    assert_has(&text, "lock removed: its object never escapes");
    assert_has(&text, "allocation java.lang.Object kept: it is stored in `kept`");
    assert_has(&text, "allocation int[] kept: it is passed to Decisions::opaque");
    assert_has(&text, "lock kept: another thread may see its object");
}

#[test]
fn calls_form_a_tree_and_inlined_lines_stand_under_their_calls() {
    let text = remarks("outer");
    let calls: Vec<&str> =
        text.lines().skip(2).take(3).map(|line| line.rsplit_once(": ").unwrap().0).collect();
    assert_eq!(
        calls,
        [
            "  line 38: Decisions::middle inlined",
            "    line 42: Decisions::opaque dispatched",
            "    line 43: Decisions::inner inlined"
        ]
    );
    assert_has(&text, "        in Decisions::inner\n          line 47: return table.length;\n");
}

#[test]
fn stats_have_every_stage_and_count_opcodes() {
    let text = seaway(0, &["compile", DICE, "roll", "--print", "stats"]).stdout;
    let row = |name: &str| {
        text.lines()
            .map(|line| line.split_whitespace().collect::<Vec<_>>())
            .find(|row| row.first() == Some(&name))
    };
    for stage in ["typeflow", "schedule", "select", "latency", "allocate", "emit"] {
        assert!(row(stage).is_some(), "no {stage} in\n{text}");
    }
    assert!(seaway::PASSES.iter().all(|pass| row(pass.name).is_some_and(|row| row.len() == 4)), "{text}");
    assert_eq!(row("remainder").unwrap(), ["remainder", "1", "0", "0"]);

    let world = seaway(0, &["world", DICE, "--print", "stats", "--json"]).stdout;
    let world: Value = serde_json::from_str(&world).unwrap();
    assert_eq!(
        (&world["stages"][1]["name"], &world["opcodes"]["return"]["built"]),
        (&"parse".into(), &4.into())
    );
    assert_has(&seaway(0, &["world", DICE, "--print", "stats"]).stdout, "opcode, while parsing");
}

#[test]
fn remarks_can_be_made_on_any_method() {
    let classes = seaway::Input::new("jrt:java.base").open().unwrap();
    let methods = classes.find(&"java.util.concurrent.ConcurrentHashMap".parse().unwrap()).unwrap();
    for method in methods.iter().filter(|method| !method.code().is_empty()) {
        let report =
            seaway::compile(&classes, method, None, &seaway::Options::printing(&["remarks"])).unwrap().report;
        let inlined: Vec<usize> = report.remarks.iter().filter_map(|remark| remark.inlined).collect();
        assert!(inlined.iter().all(|&scope| report.scopes[scope].caller.is_some()), "{method:?}");
        assert!(
            report.remarks.iter().all(|remark| !remark.reason.is_empty() && report.line(remark.at).is_some())
        );
    }
}
