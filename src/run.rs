//! Calls one static method as compiled code, and checks it against the interpreter.
//!
//! Left to itself the VM asks for whichever entry gets hot first, and a compiler that turns one entry down is never
//! asked for another. So the thresholds are put out of reach, and a driver has the VM ask for just the wanted entry
//! through HotSpot's white-box interface. The driver calls the method twice, with fresh arguments: in the
//! interpreter, which loads and links what the method uses, and then with the code installed. A second JVM makes
//! the same two calls under `-Xint`, so that static state has the same history in both.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use seaway_classpath::{self as classpath, ClassPath, InputMethod};
use seaway_hotspot::{Compilation, Finished, Launch, Outcome, Platform, compile_java};
use seaway_vm::descriptor::Signature;
use seaway_vm::{Bci, MethodName, MethodPattern};

use crate::attempt::entry_name;
use crate::{Error, Input, Java, Options, TopTier};

const DRIVER_SOURCES: [(&str, &str); 3] = [
    ("Driver.java", include_str!("run/Driver.java")),
    ("Values.java", include_str!("run/Values.java")),
    ("WhiteBox.java", include_str!("run/WhiteBox.java")),
];
const THRESHOLDS: [&str; 4] = ["Invocation", "MinInvocation", "Compile", "BackEdge"];

/// A call of a static method.
#[derive(Clone, Debug)]
pub struct Call {
    pub input: Input,
    pub method: MethodPattern,
    /// The loop header at which to enter, or `None` for the normal entry.
    pub osr_bci: Option<Bci>,
    /// One for each parameter: a literal, a list with commas for an array, or `null`.
    pub arguments: Vec<String>,
    /// The verifiers are on whatever these say.
    pub options: Options,
}

/// A call that entered compiled code and agreed with the interpreter.
#[derive(Clone, Debug)]
pub struct Returned {
    /// The value, `void`, or `throws` and the exception. Then a line for each array argument that changed.
    pub result: String,
    /// What the method wrote to `System.out` and `System.err`.
    pub output: String,
    pub compilation: Compilation,
}

impl Call {
    pub fn new(input: Input, method: MethodPattern) -> Call {
        Call { input, method, osr_bci: None, arguments: Vec::new(), options: Options::default() }
    }

    pub fn run(&self) -> Result<Returned, Error> {
        self.options.check().map_err(Error::Usage)?;
        let platform = Platform::locate(self.input.jdk.as_deref())?;
        // The bcis of a JDK's method are those of the JDK that will run it.
        let input = self.input.locate()?;
        let classes = ClassPath::open(&input, &self.input.class_path, platform.jdk_home())?;
        let method = classes.choose(&self.method)?;
        classes.vm_for(&method)?;
        self.check(&method)?;

        let scratch = tempfile::tempdir().map_err(Error::doing("make a temporary directory"))?;
        let driver = Driver { call: self, method: method.name(), scratch: scratch.path() };
        let flags = driver.prepare(&input, &classes)?;
        let expected = driver.run(TopTier::None, &flags)?;
        let actual = driver.run(TopTier::Seaway, &flags)?;
        let compilation = self.entered_compilation(method.name(), &actual.finished)?;

        let (output, expected_output) = (text(&actual.finished.stdout), text(&expected.finished.stdout));
        for (what, ours, theirs) in
            [("gave", &actual.result, &expected.result), ("printed", &output, &expected_output)]
        {
            if ours != theirs {
                return Err(Error::Failed(format!(
                    "compiled code and the interpreter disagree. Unless the method depends on the time or on chance, \
                     this is a bug in Seaway.\nCompiled code {what}:\n{ours}\nThe interpreter {what}:\n{theirs}"
                )));
            }
        }
        Ok(Returned { result: actual.result, output: output + &text(&actual.finished.stderr), compilation })
    }

    fn check(&self, method: &InputMethod) -> Result<(), Error> {
        let name = method.name().spelling(&[]);
        if !method.is_static() || method.name().name == "<clinit>" {
            return Err(Error::Usage(format!(
                "{name} is not a static method; call it from one, and run that"
            )));
        }
        let parameters = Signature::parse(method.name().descriptor).map_or(0, |it| it.parameters.len());
        if parameters != self.arguments.len() {
            let given = self.arguments.len();
            let plural = if parameters == 1 { "" } else { "s" };
            return Err(Error::Usage(format!(
                "{name} takes {parameters} argument{plural} after `--`, not {given}"
            )));
        }
        let headers = method.loop_headers()?;
        let Some(bci) = self.osr_bci.filter(|bci| !headers.contains(bci)) else { return Ok(()) };
        let headers: Vec<String> = headers.iter().map(Bci::to_string).collect();
        let choice = match &headers[..] {
            [] => format!("{name} has no loop, so leave out --bci"),
            _ => format!("the loop headers of {name} are at {}", headers.join(", ")),
        };
        Err(Error::Usage(format!(
            "the VM enters only at the target of a backward branch, which bci {bci} is not; {choice}"
        )))
    }

    fn entered_compilation(&self, method: MethodName, finished: &Finished) -> Result<Compilation, Error> {
        let is_wanted = |it: &&Compilation| it.osr_bci == self.osr_bci && it.outcome != Outcome::Filtered;
        let compilation = finished.report.compilations.iter().rfind(is_wanted);
        let problem = match compilation.map(|it| (it, &it.outcome)) {
            Some((it, Outcome::Installed)) if it.entries > Some(0) => return Ok(it.clone()),
            Some((_, Outcome::Installed)) if self.osr_bci.is_some() => {
                "it was compiled, but the call never branched back there. Choose arguments that make this loop repeat"
            }
            Some((_, Outcome::Installed)) => "it was compiled, but the VM ran its own version",
            Some((
                _,
                Outcome::Declined(why) | Outcome::Bailout(why) | Outcome::Fault(why) | Outcome::Retry(why),
            )) => why,
            _ => "the VM would not have it compiled",
        };
        Err(Error::Failed(format!("cannot enter {}: {problem}", entry_name(method, self.osr_bci))))
    }
}

/// The Java side of a call. It reads the call from a file and writes the result to another, which keeps both clear
/// of the locale and of the method's own output.
struct Driver<'a> {
    call: &'a Call,
    method: MethodName<'a>,
    scratch: &'a Path,
}

struct Driven {
    result: String,
    finished: Finished,
}

impl Driver<'_> {
    /// Compiles the driver and describes the call to it. Gives the flags that both JVMs need.
    fn prepare(&self, input: &classpath::Input, classes: &ClassPath) -> Result<Vec<OsString>, Error> {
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

    fn run(&self, top_tier: TopTier, flags: &[OsString]) -> Result<Driven, Error> {
        let result_file = self.write("result", "")?;
        let mut arguments = flags.to_vec();
        let mut entry = None;
        if top_tier == TopTier::Seaway {
            // The VM would print a warning for each white-box method that the driver leaves out.
            let white_box = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+WhiteBoxAPI", "-XX:-DisplayVMOutput"];
            arguments.extend(white_box.map(OsString::from));
            for tier in [3, 4] {
                arguments.extend(
                    THRESHOLDS.map(|name| format!("-XX:Tier{tier}{name}Threshold={}", i32::MAX).into()),
                );
            }
            entry = Some(self.call.osr_bci.map_or(-1, i64::from).to_string().into());
        }
        arguments.extend(["seaway.run.Driver".into(), self.scratch.into()].into_iter().chain(entry));
        let java = Java {
            launch: Launch { arguments, capture_output: true, count_entries: true, ..Launch::default() },
            jdk: self.call.input.jdk.clone(),
            top_tier,
            options: Options { verify: true, ..self.call.options.clone() },
            only: vec![self.method.to_string().parse().map_err(classpath::Error::Pattern)?],
            ..Java::default()
        };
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

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
