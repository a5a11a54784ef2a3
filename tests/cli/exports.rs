//! The formats other than text. `tests/viewers.rs` opens them in a browser and in Graphviz.

use std::collections::HashSet;

use roxmltree::Document;

use super::*;

/// From the visualiser's `graphdocument.xsd`: an element, its attributes, and its children in their order.
const IGV_SCHEMA: &[(&str, &[&str], &[&str])] = &[
    ("graphDocument", &[], &["properties", "group"]),
    ("group", &[], &["properties", "method", "graph"]),
    ("properties", &[], &["p"]),
    ("p", &["name"], &[]),
    ("method", &["name", "shortName", "bci"], &["bytecodes", "inlined"]),
    ("bytecodes", &[], &[]),
    ("inlined", &[], &["method"]),
    ("graph", &["name"], &["nodes", "edges", "controlFlow"]),
    ("nodes", &[], &["node"]),
    ("node", &["id"], &["properties"]),
    ("edges", &[], &["edge"]),
    ("edge", &["from", "to", "toIndex", "type"], &[]),
    ("controlFlow", &[], &["block"]),
    ("block", &["name"], &["successors", "nodes"]),
    ("successors", &[], &["successor"]),
    ("successor", &["name"], &[]),
];

fn check_igv(xml: &str) {
    let document = Document::parse(xml).unwrap();
    for element in document.descendants().filter(|node| node.is_element()) {
        let (_, attributes, children) = IGV_SCHEMA.iter().find(|row| element.has_tag_name(row.0)).unwrap();
        assert_eq!(element.attributes().map(|it| it.name()).collect::<Vec<_>>(), *attributes);
        let rank =
            |child: roxmltree::Node| children.iter().position(|&name| child.has_tag_name(name)).unwrap();
        assert!(element.children().filter(|node| node.is_element()).map(rank).is_sorted());
    }
    for graph in document.descendants().filter(|node| node.has_tag_name("graph")) {
        let declared = graph.first_element_child().unwrap().children();
        let ids: HashSet<&str> = declared.filter_map(|node| node.attribute("id")).collect();
        let mut mentioned =
            graph.descendants().flat_map(|it| ["id", "from", "to"].map(|name| it.attribute(name)));
        assert!(!ids.is_empty() && mentioned.all(|id| id.is_none_or(|id| ids.contains(id))));
    }
}

#[test]
fn igv_output_for_a_sample_of_java_base_follows_the_schema() {
    let classes = seaway::Input::new("jrt:java.base").open().unwrap();
    let sample =
        classes.classes().unwrap().iter().step_by(200).flat_map(|class| classes.methods(class).unwrap());
    let options = seaway::Options::printing(&["parse", "lower"]);
    let compile = |method| seaway::compile(&classes, &method, None, &options).unwrap().report;
    let reports: Vec<_> = sample.filter(|method| !method.code().is_empty()).map(compile).collect();
    assert!(reports.len() > 100);
    check_igv(&seaway::export::igv(&reports));
}

#[test]
fn constants_stay_text_in_every_format() {
    let export =
        |format| seaway(0, &["compile", HOSTILE, "text", "--print", "ir", "--format", format]).stdout;
    let xml = export("igv");
    check_igv(&xml);
    let document = Document::parse(&xml).unwrap();
    assert!(
        document.descendants().filter_map(|node| node.text()).any(|it| it.contains("<img src=x>]]> &amp;"))
    );
    assert!(!export("html").contains("<img"));
    for format in ["text", "dot", "igv", "html", "json"] {
        assert!(!export(format).contains(['\u{1b}', '\0']), "{format}");
    }
}

#[test]
fn json_joins_instructions_nodes_and_lines() {
    let json: Value =
        serde_json::from_str(&seaway(0, &["compile", DICE, "roll", "--format", "json"]).stdout).unwrap();
    let report = &json["compilations"][0];
    assert_eq!((&json["version"], &report["has_profile"]), (&1.into(), &false.into()));
    let find = |list: &Value, key: &str, value: &Value| {
        list.as_array().unwrap().iter().find(|it| it[key] == *value).unwrap().clone()
    };
    let trap = report["assembly"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["comment"].to_string().contains("range-check"));
    let node =
        find(&find(&report["graphs"], "stage", &"lower".into())["nodes"], "id", &trap.unwrap()["node"]);
    assert_eq!(node["opcode"], "guard");
    assert_eq!(find(&report["methods"][0]["bytecode"], "bci", &node["at"]["bci"])["line"], 11);
}

#[test]
fn the_extension_chooses_the_format() {
    let directory = TempDir::new().unwrap();
    for (name, start) in [
        ("a.html", "<!doctype"),
        ("a.dot", "digraph"),
        ("a.xml", "<?xml"),
        ("a.s", "    .arch"),
        ("a.txt", "; Dice"),
    ] {
        let file = directory.path().join(name);
        seaway(0, &["compile", DICE, "roll", "-o", text(&file)]);
        let written = fs::read_to_string(file).unwrap();
        assert!(written.starts_with(start) && written.contains("without a profile"), "{name}");
    }
    assert_fails(2, &["compile", DICE, "roll", "--format", "dot", "--print", "asm"], "holds only graphs");
    assert_fails(1, &["compile", DICE, "roll", "--source-path", "absent"], "the source path absent");
}

#[test]
fn a_recording_is_shown_with_its_profile() {
    let (classes, directory) = (classes_of(DICE), TempDir::new().unwrap());
    let recordings = text(directory.path());
    seaway(
        0,
        &[
            "java",
            "--only",
            "Dice::*",
            "--record",
            recordings,
            "--",
            "-Xbatch",
            "-cp",
            text(&classes),
            "Dice",
        ],
    );
    let replay = |status, rest: &[&str]| seaway(status, &[&["replay", recordings], rest].concat());

    let remarks = replay(0, &["--only", "roll", "--print", "remarks", "--source-path", "examples"]).stdout;
    for part in ["compiled with its profile", "line 11: counts[face]++;", "osr-type kept"] {
        assert_has(&remarks, part);
    }
    let page = replay(0, &["--format", "html"]);
    assert_has(&page.stdout, r#""name":"Dice::roll(II)[I""#);
    assert_has(&page.stderr, "and 0 differently");
    assert_has(&replay(2, &["--only", "Dice::rol"]).stderr, "Dice::roll");
    assert_has(&replay(0, &["--only", "next", "--format", "html"]).stdout, "\"has_profile\":");
    check_igv(&replay(0, &["--format", "igv"]).stdout);
    assert_eq!(replay(0, &["--print", "stats"]).stdout.matches("typeflow").count(), 1);
    assert_has(&replay(0, &["--json"]).stdout, "\"name\": \"allocate\"");
}
