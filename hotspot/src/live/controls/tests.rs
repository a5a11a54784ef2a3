use tempfile::TempDir;

use super::catalogue::{DIRECTIVE_OPTIONS, PASSES, without_effect};
use super::pattern::Pattern;
use super::*;

const INDEX_OF: MethodName = MethodName { class: "java.lang.String", name: "indexOf", descriptor: "(II)I" };
const RUN: MethodName = MethodName { class: "app.Main", name: "run", descriptor: "()V" };

fn orders(arguments: &[&str], file: &str) -> Orders {
    let directory = TempDir::new().unwrap();
    fs::write(directory.path().join("file"), file).unwrap();
    Orders::read(&arguments.iter().map(|&it| it.into()).collect::<Vec<_>>(), directory.path())
}

fn directed(file: &str) -> Orders {
    orders(&["-XX:CompilerDirectivesFile=file", "-XX:CompileCommand=inline,*::run"], file)
}

#[test]
fn patterns_match_as_hotspots_do() {
    let matches = |text, method| Pattern::parse(text).is_some_and(|(pattern, _)| pattern.matches(method));
    for text in
        ["java/lang/String.indexOf", "java.lang.*::*Of", "*Str*,index*(I", "java/lang/String indexOf (II)I"]
    {
        assert!(matches(text, INDEX_OF), "{text}");
    }
    for text in ["String.indexOf", "*.indexOf(J", "java/lang/String::*", "java.lang.String.indexOf", "*", ""]
    {
        assert!(!matches(text, INDEX_OF), "{text}");
    }
    assert!(matches("app.Main$$Lambda+0x1f::run", MethodName { class: "app.Main$$Lambda.0x1f", ..RUN }));
}

#[test]
fn the_last_command_that_matches_decides() {
    let arguments = ["-XX:CompileCommandFile=file", "-XX:CompileCommand=PrintInlining,*::*"];
    let file = "quiet\n# inline *.*\nprintinlining *.run false\ninline,*.index*\noption,*::run,bool,PrintAssembly,true";
    let orders = orders(&arguments, file);
    let (run, index_of) = (orders.brief(RUN, false), orders.brief(INDEX_OF, false));
    assert_eq!([run.prints_inlining, index_of.prints_inlining], [false, true]);
    assert_eq!([run.controls.wants_instructions, index_of.controls.wants_instructions], [true, false]);
    assert_eq!([run.inline_order(INDEX_OF), run.inline_order(RUN)], [Some(InlineOrder::Always), None]);
    assert!(orders.warnings.is_empty());
}

#[test]
fn the_first_directive_that_is_enabled_for_c2_applies() {
    let orders = directed(
        r#"[ { match: "*.*", c1: { PrintInlining: true } }, // It says nothing to C2.
             { match: "*.*", Enable: false, Exclude: true },
             { "match": ["none.*", "app/*.*"], inline: "-*.indexOf", C2: { inline: ["+java/*.*"], }, },
             { match: "*::*", c2: { Exclude: true } } ]"#,
    );
    let (run, index_of) = (orders.brief(RUN, false), orders.brief(INDEX_OF, false));
    assert_eq!([run.is_excluded, index_of.is_excluded, run.prints_inlining], [false, true, false]);
    assert_eq!(run.inline_order(INDEX_OF), Some(InlineOrder::Never));
    assert_eq!(run.inline_order(MethodName { name: "length", ..INDEX_OF }), Some(InlineOrder::Always));
    assert_eq!([run.inline_order(RUN), index_of.inline_order(RUN)], [None, Some(InlineOrder::Always)]);
    assert!(orders.warnings.is_empty());

    let deaf = directed(r#"{ match: "*.*", CompilerDirectivesIgnoreCompileCommands: true }"#);
    assert_eq!(deaf.brief(RUN, false).inline_order(RUN), None);
}

#[test]
fn flags_set_the_controls() {
    let controls = |arguments, is_sampled| orders(arguments, "").brief(RUN, is_sampled).controls;
    assert_eq!(controls(&["-Xmx1g", "-XX:-UseSuperWord", "-XX:+UseSuperWord"], false), Controls::default());
    let set = controls(
        &["-UseSuperWord", "-XX:LoopUnrollLimit=0", "-XX:FreqInlineSize=1K", "MaxInlineLevel=0x10"],
        true,
    );
    assert_eq!(set.disabled_passes, ["vectorize", "pack", "unroll"]);
    assert_eq!((set.inline_sizes, set.inline_depth), (Some(InlineSizes { usual: 35, hot: 1024 }), Some(16)));
    assert!(set.wants_positions && !controls(&["-XX:-DebugNonSafepoints"], true).wants_positions);
}

#[test]
fn what_has_no_effect_gets_one_warning() {
    let arguments = [
        "-XX:-OptimizeFill",
        "-XX:-OptimizeFill",
        "-XX:LoopUnrollLimit=4",
        "-XX:CompileCommand=option,*::run,Vectorize",
        "-XX:CompileCommandFile=.",
        "-XX:CompilerDirectivesFile=file",
    ];
    let file =
        r#"{ match: "*.*", MaxNodeLimit: 9, c2: { BackgroundCompilation: false }, c1: { Exclude: true } }"#;
    let expected = [
        "-XX:CompileCommandFile=. could not be read: it is not a regular file",
        "a directive that excludes methods from C1 excludes them from Seaway too",
        "the directive option BackgroundCompilation has no effect on Seaway's code",
        "the directive option MaxNodeLimit has no effect on Seaway's code",
        "-XX:LoopUnrollLimit has no effect on Seaway's code",
        "-XX:OptimizeFill has no effect on Seaway's code",
        "the compile command Vectorize has no effect on Seaway's code",
    ];
    assert_eq!(orders(&arguments, file).warnings, expected);
    assert!(orders(&[&arguments[..], &["-XX:-PrintWarnings"]].concat(), file).warnings.is_empty());
    assert!(directed("[ { match").warnings[0].starts_with("the compiler directives could not be read"));
}

/// For each row of the table under a heading, the names in each cell.
fn documented(heading: &str) -> Vec<Vec<Vec<&'static str>>> {
    let page = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/controls.md"));
    let lines = page.lines().skip_while(|line| line.trim_start_matches(['#', ' ']) != heading);
    let rows = lines.skip_while(|line| !line.starts_with('|')).take_while(|line| line.starts_with('|'));
    let names = |cell: &'static str| cell.split('`').skip(1).step_by(2).collect();
    rows.skip(2).map(|row| row.split('|').skip(1).map(names).collect()).collect()
}

#[test]
fn the_manual_has_the_same_tables() {
    let column = |heading, index: usize| -> Vec<&str> {
        documented(heading).into_iter().flat_map(|mut row| row.swap_remove(index)).collect()
    };
    let passes = documented("Passes");
    let passes = passes.iter().flat_map(|row| row[0].iter().map(|&flag| (flag, &row[1][..])));
    assert_eq!(passes.collect::<Vec<_>>(), PASSES);
    assert_eq!(column("No effect", 1), without_effect().collect::<Vec<_>>());
    assert_eq!(column("Directives", 0), DIRECTIVE_OPTIONS);
    for (flag, is_on, _) in REFUSED {
        assert!(column("Refused", 0).contains(&&*format!("-XX:{}{flag}", if is_on { '+' } else { '-' })));
    }
    let obeyed = [column("Flags", 0), column("Passes", 0), column("Compile commands", 0)].concat();
    assert!(obeyed.len() > 40 && !obeyed.iter().any(|name| catalogue::has_no_effect(name)));
}
