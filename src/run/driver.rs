//! Prepares and launches `Driver.java`, which makes the calls.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use seaway_classpath::{self as classpath, ClassPath};
use seaway_hotspot::{Finished, Launch, compile_java};
use seaway_vm::{Cpu, MethodName};

use super::Call;
use crate::{Error, Java, Options, TopTier};

const DRIVER_SOURCES: [(&str, &str); 3] = [
    ("Driver.java", include_str!("Driver.java")),
    ("Values.java", include_str!("Values.java")),
    ("WhiteBox.java", include_str!("WhiteBox.java")),
];

const THRESHOLDS: [&str; 4] = ["Invocation", "MinInvocation", "Compile", "BackEdge"];

/// The Java side of a call. It reads the call from a file and writes the result to another, which keeps both clear
/// of the locale and of the method's own output.
pub(super) struct Driver<'a> {
    pub(super) call: &'a Call,
    pub(super) method: MethodName<'a>,
    pub(super) scratch: &'a Path,
    pub(super) cpu: Option<Cpu>,
}

pub(super) struct Driven {
    pub(super) result: String,
    pub(super) finished: Finished,
}

impl Driver<'_> {
    /// Compiles the driver and describes the call to it. Gives the flags that both JVMs need.
    pub(super) fn prepare(
        &self,
        input: &classpath::Input,
        classes: &ClassPath,
    ) -> Result<Vec<OsString>, Error> {
        let MethodName { class, name, descriptor } = self.method;
        let words =
            [class, name, descriptor].into_iter().chain(self.call.arguments.iter().map(String::as_str));
        self.write("call", &words.collect::<Vec<_>>().join("\0"))?;
        let sources: Vec<PathBuf> =
            DRIVER_SOURCES.iter().map(|(name, text)| self.write(name, text)).collect::<Result<_, _>>()?;

        // The VM offers the white-box interface only to the boot class loader.
        let mut boot_path = OsString::from("-Xbootclasspath/a:");
        boot_path.push(compile_java(&sources, &[], self.call.input.jdk.as_deref())?);
        let entries = [self.scratch.join("classes")].into_iter().chain(classes.roots());
        let class_path = std::env::join_paths(entries).map_err(|_| {
            Error::Usage("java cannot use a path with `:` in it; rename or link it".to_owned())
        })?;
        let mut flags = vec![boot_path, "-cp".into(), class_path, "-Dfile.encoding=UTF-8".into()];
        match input {
            classpath::Input::Module(module) => {
                let package = class.rsplit_once('.').map_or("", |(package, _)| package);
                flags.push(format!("--add-modules={module}").into());
                flags.push(format!("--add-opens={module}/{package}=ALL-UNNAMED").into());
            }
            // A lone class file may lie anywhere, but the JVM finds it only under its package and name.
            classpath::Input::Path(path) if path.is_file() && path.extension() == Some("class".as_ref()) => {
                let copy = self.scratch.join(format!("classes/{}.class", class.replace('.', "/")));
                let copied =
                    copy.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::copy(path, &copy));
                copied.map_err(Error::doing(format_args!("copy {}", path.display())))?;
            }
            classpath::Input::Path(_) => {}
        }
        Ok(flags)
    }

    fn write(&self, name: &str, text: &str) -> Result<PathBuf, Error> {
        let path = self.scratch.join(name);
        fs::write(&path, text).map_err(Error::doing(format_args!("write {}", path.display())))?;
        Ok(path)
    }

    pub(super) fn run(&self, top_tier: TopTier, flags: &[OsString]) -> Result<Driven, Error> {
        let result_file = self.write("result", "")?;
        let mut arguments = flags.to_vec();
        let mut entry = None;
        if top_tier == TopTier::Seaway {
            // The VM would print a warning for each white-box method that the driver leaves out.
            let white_box = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+WhiteBoxAPI", "-XX:-DisplayVMOutput"];
            arguments.extend(white_box.map(OsString::from));
            // What the method throws is compared with what the interpreter does, message and all.
            arguments.push("-XX:-OmitStackTraceInFastThrow".into());
            for tier in [3, 4] {
                arguments.extend(
                    THRESHOLDS.map(|name| format!("-XX:Tier{tier}{name}Threshold={}", i32::MAX).into()),
                );
            }
            entry = Some(self.call.osr_bci.map_or(-1, i64::from).to_string().into());
        }
        arguments.extend(["seaway.run.Driver".into(), self.scratch.into()].into_iter().chain(entry));
        let mut java = Java {
            launch: Launch { arguments, capture_output: true, count_entries: true, ..Launch::default() },
            jdk: self.call.input.jdk.clone(),
            top_tier,
            options: Options { verify: true, ..self.call.options.clone() },
            only: vec![self.method.to_string().parse().map_err(classpath::Error::Pattern)?],
            ..Java::default()
        };
        self.cpu.into_iter().for_each(|cpu| java.launch.emulate(cpu));
        let finished = java.run()?;
        let written = fs::read(&result_file).map_err(Error::doing("read the call's result"))?;
        match text(&written).split_once('\n') {
            Some(("result", result)) => Ok(Driven { result: result.to_owned(), finished }),
            Some(("usage", problem)) => Err(Error::Usage(problem.to_owned())),
            Some((_, problem)) => Err(Error::Failed(format!("cannot call {}: {problem}", self.method))),
            None => Err(Error::Failed(format!(
                "the JVM ended ({}) before {} returned {}\n{}{}",
                finished.status,
                self.method,
                if top_tier == TopTier::Seaway { "with Seaway compiling it" } else { "in the interpreter" },
                text(&finished.stdout),
                text(&finished.stderr),
            ))),
        }
    }
}

pub(super) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
