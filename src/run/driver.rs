//! Prepares and launches the Java side of a run: `Driver.java`, which makes the call, or `Program.java`.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use seaway_classpath::{self as classpath, ClassPath};
use seaway_hotspot::{Compilation, Finished, Launch, Outcome, Platform, compile_java};
use seaway_vm::{Bci, MethodName};

use super::Run;
use super::needs::Needs;
use crate::{Error, Java, Options, TopTier, entry_name};

const DRIVER_SOURCES: [(&str, &str); 7] = [
    ("Counter.java", include_str!("Counter.java")),
    ("Driver.java", include_str!("Driver.java")),
    ("Entry.java", include_str!("Entry.java")),
    ("Job.java", include_str!("Job.java")),
    ("Program.java", include_str!("Program.java")),
    ("Values.java", include_str!("Values.java")),
    ("WhiteBox.java", include_str!("WhiteBox.java")),
];

const THRESHOLDS: [&str; 4] = ["Invocation", "MinInvocation", "Compile", "BackEdge"];
/// When a program's method is compiled again after a trap. They apply only to a method that has a profile, and the
/// driver gives one to no other.
const NORMAL_THRESHOLDS: [(&str, i32); 3] = [("Invocation", 20), ("MinInvocation", 2), ("Compile", 200)];
const OSR_THRESHOLDS: [(&str, i32); 1] = [("BackEdge", 200)];

/// It reads the call from a file and writes the result to another, which keeps both clear of the locale and of the
/// method's own output.
pub(super) struct Driver<'a> {
    pub(super) run: &'a Run,
    pub(super) platform: &'a Platform,
    pub(super) method: MethodName<'a>,
    pub(super) osr_bci: Option<Bci>,
    pub(super) scratch: &'a Path,
    /// Those that every JVM needs.
    pub(super) flags: Vec<OsString>,
}

/// How one launch differs from the others.
#[derive(Clone, Default)]
pub(super) struct Variation {
    pub(super) flags: Vec<OsString>,
    /// The value of qemu's `-plugin` for the instruction counter.
    pub(super) counter: Option<OsString>,
    pub(super) record: Option<PathBuf>,
}

pub(super) struct Driven {
    pub(super) result: String,
    pub(super) finished: Finished,
}

impl Driver<'_> {
    /// Compiles the driver and describes the call to it.
    pub(super) fn prepare(
        &mut self,
        classes: &ClassPath,
        main: Option<&str>,
        needs: &Needs,
    ) -> Result<(), Error> {
        let (call, MethodName { class, name, descriptor }) = (&self.run.call, self.method);
        let words = [class, name, descriptor].into_iter().chain(call.arguments.iter().map(String::as_str));
        self.write("call", &words.collect::<Vec<_>>().join("\0"))?;
        self.write("main", main.unwrap_or_default())?;
        self.write("load", &needs.loaded.join("\0"))?;
        self.write("initialize", &needs.initialized.join("\0"))?;
        let sources: Vec<PathBuf> =
            DRIVER_SOURCES.iter().map(|(name, text)| self.write(name, text)).collect::<Result<_, _>>()?;

        // The VM offers the white-box interface only to the boot class loader.
        let mut boot_path = OsString::from("-Xbootclasspath/a:");
        boot_path.push(compile_java(&sources, &[], call.input.jdk_for(&self.run.source))?);
        // An empty class path would mean the working directory.
        let entries = classes.for_jvm(self.scratch)?.into_iter().chain([self.scratch.join("none")]);
        let class_path = std::env::join_paths(entries).map_err(|_| {
            Error::Usage("java cannot use a path with `:` in it; rename or link it".to_owned())
        })?;
        self.flags = vec![boot_path, "-cp".into(), class_path, "-Dfile.encoding=UTF-8".into()];
        self.flags.push("-XX:+UnlockExperimentalVMOptions".into());
        if main.is_some() && self.platform.release() == 17 {
            // As in later releases. Otherwise a class that the driver has loaded counts as unresolved for the program.
            self.flags.push("-Djava.security.manager=disallow".into());
        }
        if let Some(module) = call.input.module() {
            let package = class.rsplit_once('.').map_or("", |(package, _)| package);
            self.flags.push(format!("--add-modules={module}").into());
            self.flags.push(format!("--add-opens={module}/{package}=ALL-UNNAMED").into());
        }
        Ok(())
    }

    fn write(&self, name: &str, text: &str) -> Result<PathBuf, Error> {
        let path = self.scratch.join(name);
        fs::write(&path, text).map_err(Error::doing(format_args!("write {}", path.display())))?;
        Ok(path)
    }

    pub(super) fn run(&self, top_tier: TopTier, variation: Variation) -> Result<Driven, Error> {
        let result_file = self.write("result", "")?;
        let finished = self.launch(top_tier, variation)?;
        let written = fs::read(&result_file).map_err(Error::doing("read the call's result"))?;
        let who = match top_tier {
            TopTier::Seaway => "with Seaway compiling it",
            TopTier::None => "in the interpreter",
            TopTier::C1 | TopTier::C2 => "with the VM's own compiler",
        };
        match text(&written).split_once('\n') {
            Some(("result", result)) => Ok(Driven { result: result.to_owned(), finished }),
            Some(("usage", problem)) => Err(Error::Usage(problem.to_owned())),
            Some((_, problem)) => Err(Error::Failed(format!("cannot run {} {who}: {problem}", self.method))),
            None => Err(Error::Failed(format!(
                "the JVM ended ({}) before {} returned {who}\n{}{}",
                finished.status,
                self.method,
                text(&finished.stdout),
                text(&finished.stderr),
            ))),
        }
    }

    /// The compilations of the entry that ran, of which there must be one.
    pub(super) fn entered(&self, driven: &Driven) -> Result<Vec<Compilation>, Error> {
        let is_wanted = |it: &&Compilation| it.osr_bci == self.osr_bci && it.outcome != Outcome::Filtered;
        let all: Vec<&Compilation> = driven.finished.report.compilations.iter().filter(is_wanted).collect();
        let has_run = |it: &&Compilation| it.outcome == Outcome::Installed && it.entries > Some(0);
        let entered: Vec<Compilation> = all.iter().copied().filter(has_run).cloned().collect();
        if !entered.is_empty() {
            return Ok(entered);
        }
        let problem = match (all.last().map(|it| &it.outcome), self.osr_bci, &self.run.main) {
            (Some(Outcome::Installed), Some(_), _) => {
                "it was compiled, but the call never branched back there. Choose arguments that make this loop repeat"
            }
            (Some(Outcome::Installed), None, Some(_)) => {
                "it was compiled, but the program never called it, or called a copy from a class loader of its own"
            }
            (Some(Outcome::Installed), None, None) => "it was compiled, but the VM ran its own version",
            (
                Some(
                    Outcome::Declined(why)
                    | Outcome::Bailout(why)
                    | Outcome::Fault(why)
                    | Outcome::Retry(why),
                ),
                ..,
            ) => why,
            _ => "the VM would not have it compiled",
        };
        let mut message = format!("cannot enter {}: {problem}", entry_name(self.method, self.osr_bci));
        if driven.result.starts_with("throws ") {
            message += &format!("\nIt {}", driven.result);
        } else if !driven.finished.status.success() {
            message += &format!("\nThe program ended with {}", driven.finished.status);
        }
        Err(Error::Failed(format!("{message}\n{}", text(&driven.finished.stderr)).trim_end().to_owned()))
    }

    fn launch(&self, top_tier: TopTier, variation: Variation) -> Result<Finished, Error> {
        let mut arguments = [&self.flags[..], &variation.flags].concat();
        let mut entry = "none".to_owned();
        if top_tier != TopTier::None {
            arguments.extend(self.compiler_flags().into_iter().map(OsString::from));
            entry = self.osr_bci.map_or(-1, i64::from).to_string();
        }
        let main = if self.run.main.is_some() { "seaway.run.Program" } else { "seaway.run.Driver" };
        let is_counted = variation.counter.is_some().to_string();
        arguments.extend([main.into(), self.scratch.into(), entry.into(), is_counted.into()]);
        let mut java = Java {
            launch: Launch { arguments, capture_output: true, count_entries: true, ..Launch::default() },
            jdk: Some(self.platform.jdk_home().to_owned()),
            top_tier,
            options: Options { verify: true, print: Vec::new(), ..self.run.call.options.clone() },
            only: vec![self.method.to_string().parse().map_err(classpath::Error::Pattern)?],
            record: variation.record,
            ..Java::default()
        };
        java.launch
            .emulator_arguments
            .extend(variation.counter.into_iter().flat_map(|it| ["-plugin".into(), it]));
        self.run.cpu.into_iter().for_each(|cpu| java.launch.emulate(cpu));
        match top_tier {
            TopTier::Seaway => java.serve(self.platform, Some(&[entry_name(self.method, self.osr_bci)])),
            _ => java.run(),
        }
    }

    fn compiler_flags(&self) -> Vec<String> {
        // The VM would print a warning for each white-box method that the driver leaves out.
        let white_box = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+WhiteBoxAPI", "-XX:-DisplayVMOutput"];
        let mut flags: Vec<String> = white_box.map(String::from).into();
        // What the method throws is compared with what the interpreter does, message and all.
        flags.push("-XX:-OmitStackTraceInFastThrow".into());
        for tier in [3, 4] {
            flags.extend(THRESHOLDS.map(|name| format!("-XX:Tier{tier}{name}Threshold={}", i32::MAX)));
        }
        if self.run.main.is_some() {
            let reachable = if self.osr_bci.is_some() { &OSR_THRESHOLDS[..] } else { &NORMAL_THRESHOLDS };
            flags.extend(reachable.iter().map(|(name, count)| format!("-XX:Tier4{name}Threshold={count}")));
            flags.push("-Xbatch".into());
        }
        flags
    }
}

pub(super) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
