//! Reads a JVM's options before the launch: to refuse those under which the program would run without us, to suit ours
//! to them, and to drop those that a parent JVM got from us.
//!
//! HotSpot turns JVMCI off with at most a warning, after which no agent is there to object. So the options are read
//! here as the `java` launcher reads them: from three variables, the command line, and the files that those name.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use rustc_hash::FxHashMap;

use crate::{agent, host};

/// In the order in which they apply. The command line comes before the last.
pub(crate) const VARIABLES: [&str; 3] = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"];

/// The launcher's options whose value is the next argument.
const TAKE_A_VALUE: [&str; 16] = [
    "-cp",
    "-classpath",
    "--class-path",
    "-p",
    "--module-path",
    "--upgrade-module-path",
    "--add-modules",
    "--limit-modules",
    "--add-exports",
    "--add-opens",
    "--add-reads",
    "--patch-module",
    "--enable-native-access",
    "--source",
    "-d",
    "--describe-module",
];

const NO_TOP_TIER: &str = "it turns the top tier off";

/// Flags, with the setting that is refused and why.
const REFUSED: [(&str, bool, &str); 7] = [
    ("UseBiasedLocking", true, "compiled code does not handle biased locks"),
    ("UseJVMCINativeLibrary", true, "it selects another JVMCI compiler"),
    ("NeverActAsServerClassMachine", true, NO_TOP_TIER),
    ("EnableJVMCI", false, "Seaway runs through JVMCI"),
    ("UseJVMCICompiler", false, "Seaway runs through JVMCI"),
    ("EagerJVMCI", false, "the agent must start before the program"),
    ("UseCompiler", false, NO_TOP_TIER),
];

/// The flags that choose a collector with which a release's JVMCI does not work, and those with which it does.
fn unsupported_collectors(release: u32) -> (&'static [&'static str], &'static str) {
    match release {
        ..21 => (&["UseZGC", "UseShenandoahGC", "UseEpsilonGC"], "G1, Parallel and Serial"),
        21..25 => (
            &["ZGenerational", "UseShenandoahGC", "UseEpsilonGC"],
            "G1, Parallel, Serial and ZGC without generations",
        ),
        _ => (&[], "every collector"),
    }
}

/// The options of a JVM with these arguments and variables, in the order in which they apply.
pub(crate) fn of_launch(arguments: Vec<String>, variable: impl Fn(&str) -> Option<String>) -> Vec<String> {
    let [first, launcher, last] = VARIABLES.map(|name| split(&variable(name).unwrap_or_default(), false));
    let command_line = vm_options(launcher.into_iter().chain(arguments).collect());
    with_option_files([first, command_line, last].concat())
}

/// By each flag's name, its value and the option that set it last.
fn settings(options: &[String]) -> FxHashMap<&str, (&str, &str)> {
    let mut settings = FxHashMap::default();
    for option in options {
        let setting = match option.strip_prefix("-XX:") {
            Some(flag) if flag.starts_with(['+', '-']) => Some((&flag[1..], &flag[..1])),
            Some(flag) => flag.split_once('='),
            None if option == "-Xbatch" => Some(("BackgroundCompilation", "-")),
            None if ["-Xint", "-Xmixed", "-Xcomp"].contains(&option.as_str()) => Some(("-X", &option[2..])),
            None => option.split_once('='),
        };
        settings.extend(setting.map(|(name, value)| (name, (value, option.as_str()))));
    }
    settings
}

/// Whether the program waits for each compilation, and leaves it to us how C1's queue bears on its thresholds.
pub(crate) fn needs_steady_thresholds(options: &[String]) -> bool {
    let settings = settings(options);
    let waits = settings.get("BackgroundCompilation").is_some_and(|&(sign, _)| sign == "-");
    waits && !settings.contains_key("Tier3LoadFeedback")
}

/// Gives the reason if a JVM of this release, with these options, cannot be served.
pub(crate) fn check(release: u32, options: &[String]) -> Result<(), String> {
    let settings = settings(options);
    let refuse = |name: &str, is_refused: &dyn Fn(&str) -> bool, reason: &str| match settings.get(name) {
        Some((value, option)) if is_refused(value) => {
            Err(format!("{option} is set, and {reason}. Remove that option, or choose another compiler"))
        }
        _ => Ok(()),
    };
    let (flags, supported) = unsupported_collectors(release);
    let reason =
        format!("JVMCI in JDK {release} works only with {supported}, though in JDK 25 it works with all");
    let uses_zgc = settings.get("UseZGC").is_some_and(|setting| setting.0 == "+");
    for &flag in flags.iter().filter(|&&flag| flag != "ZGenerational" || uses_zgc) {
        refuse(flag, &|sign| sign == "+", &reason)?;
    }
    for (flag, is_on, reason) in REFUSED {
        refuse(flag, &|sign| (sign == "+") == is_on, reason)?;
    }
    refuse("-X", &|mode| mode == "int", NO_TOP_TIER)?;
    refuse("TieredStopAtLevel", &|level| level.parse().is_ok_and(|level: u32| level < 4), NO_TOP_TIER)?;
    refuse("CompilationMode", &|mode| mode == "quick-only", NO_TOP_TIER)?;
    refuse("-Djava.compiler", &|name| name.is_empty() || name.eq_ignore_ascii_case("none"), NO_TOP_TIER)?;
    refuse("-Djvmci.Compiler", &|name| name != "seaway", "it selects another JVMCI compiler")
}

/// A harness such as JMH gives a child its own JVM's options, and so ours, which may not suit the new launch.
pub(crate) fn without_inherited(arguments: &[OsString]) -> Vec<OsString> {
    let mut is_value = false;
    let is_option = |argument: &&OsString| {
        let argument = argument.to_string_lossy();
        let was_value = std::mem::replace(&mut is_value, TAKE_A_VALUE.contains(&&*argument));
        was_value || argument.starts_with('-') && !argument.starts_with("--module=")
    };
    let (options, rest) = arguments.split_at(arguments.iter().take_while(is_option).count());
    let had_agent = options.iter().any(|option| option == agent::CHOICE);
    let is_inherited = |option: &str| match option.strip_prefix(host::HOME_OPTION) {
        Some(home) => host::is_home(Path::new(home)),
        None => had_agent && agent::is_own_flag(option),
    };
    options.iter().filter(|option| !is_inherited(&option.to_string_lossy())).chain(rest).cloned().collect()
}

/// The arguments before the main class, jar or module, with `@files` expanded.
fn vm_options(mut arguments: VecDeque<String>) -> Vec<String> {
    let mut options = Vec::new();
    let mut expands_files = true;
    // How many of the next arguments came from a file, which cannot name another.
    let mut from_file = 0;
    let mut is_value = false;
    while let Some(argument) = arguments.pop_front() {
        if from_file > 0 {
            from_file -= 1;
        } else if expands_files
            && let Some(path) = argument.strip_prefix('@').filter(|path| !path.starts_with('@'))
        {
            let words = words_of_file(path);
            from_file = words.len();
            words.into_iter().rev().for_each(|word| arguments.push_front(word));
            continue;
        }
        if std::mem::take(&mut is_value) {
            continue;
        }
        if !argument.starts_with('-') || argument.starts_with("--module=") {
            break;
        }
        is_value = TAKE_A_VALUE.contains(&argument.as_str());
        expands_files &= argument != "--disable-@files";
        options.push(argument);
    }
    options
}

/// Expands the two kinds of file that the VM itself reads. A flags file yields to every other option.
fn with_option_files(options: Vec<String>) -> Vec<String> {
    let expand =
        |option: String| option.strip_prefix("-XX:VMOptionsFile=").map(words_of_file).unwrap_or(vec![option]);
    let options: Vec<String> = options.into_iter().flat_map(expand).collect();
    let flags = options.iter().rev().find_map(|option| option.strip_prefix("-XX:Flags=")).map(words_of_file);
    flags.into_iter().flatten().map(|flag| format!("-XX:{flag}")).chain(options).collect()
}

/// A file that cannot be read is left for `java` to complain of.
fn words_of_file(path: &str) -> Vec<String> {
    // Reading a pipe would take its contents away from the JVM.
    let is_regular = fs::metadata(path).is_ok_and(|metadata| metadata.is_file());
    let bytes = if is_regular { fs::read(path).unwrap_or_default() } else { Vec::new() };
    split(&String::from_utf8_lossy(&bytes), true)
}

/// Splits at white space outside quotes. Files also have `#` comments, and escapes within quotes.
fn split(text: &str, is_file: bool) -> Vec<String> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match (quote, character) {
            (Some(open), _) if character == open => quote = None,
            (Some(_), '\\') if is_file => word.get_or_insert_default().extend(characters.next()),
            (None, '"' | '\'') => {
                quote = Some(character);
                word.get_or_insert_default();
            }
            (None, '#') if is_file => {
                characters.find(|&next| next == '\n');
                words.extend(word.take());
            }
            (None, _) if character.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accepts(line: &str) -> bool {
        check(17, &of_launch(split(line, false), |_| None)).is_ok()
    }

    #[test]
    fn the_last_setting_before_the_main_class_decides() {
        assert!(!accepts("-cp lib -XX:+UseZGC Main"));
        assert!(!accepts("-XX:TieredStopAtLevel=1 -jar app.jar"));
        assert!(!accepts("-Xcomp -Xint Main"));
        assert!(accepts("-Xint -Xmixed -XX:+UseZGC -XX:-UseZGC Main"));
        assert!(accepts("Main -XX:+UseZGC"));
        assert!(accepts("-jar app.jar -Xint"));
    }

    #[test]
    fn thresholds_are_steadied_for_a_program_that_waits_unless_the_user_chose_otherwise() {
        let is_steadied = |line: &str| needs_steady_thresholds(&of_launch(split(line, false), |_| None));
        assert!(is_steadied("-Xbatch Main"));
        assert!(is_steadied("-XX:-BackgroundCompilation Main"));
        assert!(!is_steadied("Main -Xbatch"));
        assert!(!is_steadied("-Xbatch -XX:+BackgroundCompilation Main"));
        assert!(!is_steadied("-XX:Tier3LoadFeedback=2 -Xbatch Main"));
    }

    #[test]
    fn only_what_a_parent_got_from_us_is_dropped() {
        let words = |line: &str| line.split(' ').map(OsString::from).collect::<Vec<_>>();
        let mut ours = agent::flags(25, &Path::new("/a cache").join(agent::JAR), false);
        ours.push(agent::STEADY_THRESHOLDS.into());
        let users = words("-Djava.home=/none -Xbootclasspath/a:boot.jar -cp lib Main -XX:+EagerJVMCI");
        let unlocks = words("-XX:+UnlockExperimentalVMOptions -XX:+UnlockDiagnosticVMOptions");
        assert_eq!(without_inherited(&[&ours[..], &users].concat()), [unlocks, users].concat());
        let unrelated = [words("--add-modules=jdk.internal.vm.ci -jar app.jar"), ours].concat();
        assert_eq!(without_inherited(&unrelated), unrelated);
    }

    #[test]
    fn each_release_has_its_collectors() {
        let served = |line: &str| {
            [17, 21, 25].map(|release| check(release, &of_launch(split(line, false), |_| None)).is_ok())
        };
        assert_eq!(served("-XX:+UseZGC Main"), [false, true, true]);
        assert_eq!(served("-XX:+UseZGC -XX:+ZGenerational Main"), [false, false, true]);
        assert_eq!(served("-XX:+UseShenandoahGC Main"), [false, false, true]);
        assert_eq!(served("-XX:+UseG1GC -XX:+ZGenerational Main"), [true, true, true]);
    }

    #[test]
    fn variables_are_read() {
        for name in VARIABLES {
            let variable = |asked: &str| (asked == name).then(|| "-Dx='a b' -XX:+UseBiasedLocking".into());
            assert!(
                check(17, &of_launch(vec!["Main".into()], variable))
                    .unwrap_err()
                    .contains("-XX:+UseBiasedLocking")
            );
        }
    }

    #[test]
    fn files_are_read() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let accepts_file = |prefix: &str, text: &str| {
            fs::write(file.path(), text).unwrap();
            accepts(&format!("{prefix}{} Main", file.path().display()))
        };
        assert!(!accepts_file("@", "-cp 'a b' # Main\n\"-XX:-UseJVMCICompiler\""));
        assert!(accepts_file("@", "# -Xint\nMain -Xint"));
        assert!(!accepts_file("-XX:VMOptionsFile=", "-XX:+UseShenandoahGC"));
        assert!(!accepts_file("-XX:Flags=", "+UseEpsilonGC"));
    }
}
