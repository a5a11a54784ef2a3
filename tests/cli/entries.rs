//! Choosing a loop by its line, and reading bytecode.

use super::*;

/// The bci of the entry that a line stands for.
fn entry_at(method: &str, comment: &str) -> String {
    let listing = seaway(0, &["compile", OWN, method, "--line", &own_line(comment)]).stdout;
    listing.split(" at bci ").nth(1).unwrap().split(',').next().unwrap().to_owned()
}

#[test]
fn a_line_means_the_innermost_loop_that_has_it() {
    let listed = seaway(0, &["list", OWN, "nest"]).stdout;
    let headers: Vec<&str> = listed.trim_end().split("bcis ").nth(1).unwrap().split(", ").collect();
    for (comment, index) in [("outer", 0), ("between", 0), ("inner", 1), ("body", 1), ("do", 2)] {
        assert_eq!(entry_at("nest", comment), headers[index], "{comment}");
    }
    assert_eq!(entry_at("Own", "inner"), headers[1], "the line chooses among a class's methods");
    let loops = format!("has loops at line {} (bci {})", own_line("outer"), headers[0]);
    assert_fails(2, &["compile", OWN, "nest", "--line", &own_line("none")], &loops);
    assert_fails(2, &["compile", OWN, "nest", "--line", &own_line("two")], "there are 2 loops at line");
    assert_fails(2, &["compile", OWN, "identity", "--line", "1"], "has no loop");
    assert_fails(2, &["compile", OWN, "nest", "--line", "1", "--bci", "1"], "cannot be used with");

    let pins = TempDir::new().unwrap();
    seaway(
        0,
        &["snapshot", OWN, "nest", "--line", &own_line("body"), "--dir", text(pins.path()), "--update"],
    );
    assert!(pins.path().join("Own.nest@loop2.ir").is_file());
}

#[test]
fn a_loop_inside_an_expression_is_refused_for_that_reason() {
    let line = own_line("operand");
    let pins = TempDir::new().unwrap();
    let every_loop = ["snapshot", OWN, "operand", "--osr", "--update", "--dir", text(pins.path())];
    assert_has(&seaway(0, &every_loop).stdout, "1 written");
    for rest in [&["compile"][..], &["run", "5"], &["snapshot", "--dir", text(pins.path())]] {
        let ran = seaway(2, &[&[rest[0], OWN, "operand", "--line", &line], &rest[1..]].concat());
        assert_has(&ran.stderr, "values wait on the operand stack");
        assert_has(&ran.stderr, "this loop is part of a larger expression");
        assert!(!ran.stderr.contains("loop header is at"), "{}", ran.stderr);
    }
}

#[test]
fn bytecode_is_spelt_as_javap_spells_it() {
    let locals: String = (0..130).map(|index| format!("long l{index} = 1;")).collect();
    let directory = TempDir::new().unwrap();
    let source = directory.path().join("Wide.java");
    fs::write(
        &source,
        format!("class Wide {{ Wide() {{ {locals} int i = 0; i += new int[i][2].length; i++; }} }}"),
    )
    .unwrap();
    let wide = classes_of(text(&source));
    let mut seen = std::collections::BTreeSet::new();
    let library = ["java.lang.Math", "java.lang.StrictMath", "java.util.Hashtable", "java.math.BigDecimal"];
    for (input, class) in
        library.map(|class| ("jrt:java.base", class)).into_iter().chain([(text(&wide), "Wide")])
    {
        let javap = seaway::hotspot::find_jdk_home(None).unwrap().join("bin/javap");
        let output = Command::new(javap).args(["-c", "-p", "-cp", text(&wide), class]).output().unwrap();
        let mnemonic = |line: &str| {
            let (bci, rest) = line.trim().split_once(' ')?;
            let word = rest.split_whitespace().next().filter(|word| word.starts_with(char::is_alphabetic))?;
            Some((bci.trim_end_matches(':').parse::<u32>().ok()?, word.to_owned()))
        };
        let expected: Vec<_> = String::from_utf8_lossy(&output.stdout).lines().filter_map(mnemonic).collect();
        let classes = seaway::Input::new(input).open().unwrap();
        let mut ours = Vec::new();
        for method in classes.methods(class).unwrap().iter().filter(|method| !method.code().is_empty()) {
            let options = seaway::Options { print: vec!["bytecode".into()], ..seaway::Options::default() };
            let compiled = seaway::compile(&classes, method, None, &options).unwrap();
            ours.extend(compiled.listing("bytecode").unwrap().lines().filter_map(mnemonic));
        }
        assert_eq!(ours, expected, "{class}");
        seen.extend(ours.into_iter().map(|it| it.1));
    }
    assert!(seen.len() > 150 && seen.contains("iinc_w"), "{}: {seen:?}", seen.len());
    assert_has(
        &seaway(0, &["compile", LEDGER, "total", "--print", "bytecode"]).stdout,
        "18  iload 5 (entry)\n",
    );
}
