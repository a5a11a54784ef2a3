//! Runs one entry of a method as compiled code, and checks it against the interpreter.
//!
//! Left to itself the VM asks for whichever entry gets hot first, and a compiler that turns one entry down is never
//! asked for another. So the thresholds are put out of reach, and a driver has the VM ask for just the wanted entry
//! through HotSpot's white-box interface. A second JVM does all the same under `-Xint`, so that static state has the
//! same history in both.
//!
//! A static method is called twice, with fresh arguments: in the interpreter, which loads and links what the method
//! uses, and then with the code installed. A program can be run only once, so the entry is compiled before it starts,
//! and again whenever the code has trapped and the method goes on running.

mod agreement;
mod compare;
mod counter;
mod driver;
mod handover;
mod needs;
mod vm_log;

use std::path::{Path, PathBuf};

use seaway_classpath::{ClassPath, InputMethod};
use seaway_hotspot::{Compilation, Platform};
use seaway_vm::descriptor::Signature;
use seaway_vm::recording::{Outcome, Recording};
use seaway_vm::{Bci, Cpu, MethodPattern};

use crate::{Compiled, Error, Input, Options, Origin, Replay, SourceOptions, TopTier, files, replay};
use agreement::Agreement;
use driver::{Driver, Variation, text};
use needs::Needs;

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

/// A [`Call`] with more to it: a program that makes it, a recording, or C2's code to compare with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// Its options may name stages to print.
    pub call: Call,
    /// The source line of the loop at which to enter, in place of the call's bci.
    pub line: Option<u32>,
    /// The main class of a program that calls the method, which may then be any. The arguments are the program's.
    pub main: Option<String>,
    /// The directory for a recording of each compilation.
    pub record: Option<PathBuf>,
    pub compares_with_c2: bool,
    pub cpu: Option<Cpu>,
    pub source: SourceOptions,
}

/// A run that entered compiled code and agreed with the interpreter.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ran {
    /// As [`Returned::result`]. For a program it is empty, unless an exception ended it.
    pub result: String,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub exit_code: u8,
    /// Those of the entry that ran, in order. There is at least one.
    pub compilations: Vec<Compilation>,
    /// The last of them with its stages, if any were to be printed.
    pub compiled: Option<Compiled>,
    /// A line for each local and monitor that an OSR entry took over.
    pub handover: Vec<String>,
    /// Seaway's code and C2's side by side, with how often each instruction ran.
    pub comparison: Option<String>,
    /// If so, the two agreed only in further runs in which every identity hash was 1.
    pub depends_on_identity_hashes: bool,
}

impl Call {
    pub fn run(&self) -> Result<Returned, Error> {
        self.run_on(None)
    }

    /// The same, with a choice of the emulated processor.
    pub fn run_on(&self, cpu: Option<Cpu>) -> Result<Returned, Error> {
        let Ran { result, stdout, stderr, mut compilations, .. } =
            Run { cpu, ..Run::new(self.clone()) }.run()?;
        let compilation = compilations.pop().expect("one was entered");
        Ok(Returned { result, output: text(&stdout) + &text(&stderr), compilation })
    }
}

impl Run {
    pub fn new(call: Call) -> Run {
        let source = SourceOptions::default();
        Run { call, line: None, main: None, record: None, compares_with_c2: false, cpu: None, source }
    }

    pub fn run(&self) -> Result<Ran, Error> {
        self.run_with(&self.open()?)
    }

    /// The classes, on the JDK that will run them, since the bcis of a JDK's method are that JDK's own.
    pub fn open(&self) -> Result<ClassPath, Error> {
        self.call.options.check().map_err(Error::Usage)?;
        self.call.input.open_on(self.platform()?.jdk_home(), &self.source)
    }

    /// Runs with the classes that [`Run::open`] gave, which afterwards know what could not be loaded.
    pub fn run_with(&self, classes: &ClassPath) -> Result<Ran, Error> {
        let (pattern, osr_bci) = match self.line {
            Some(line) => {
                Origin::Classes(classes).loop_at_line(&self.call.method, line).map(|it| (it.0, Some(it.1)))?
            }
            None => (self.call.method.clone(), self.call.osr_bci),
        };
        let method = classes.choose(&pattern)?;
        classes.vm_for(&method)?;
        self.check(&method, osr_bci)?;
        let handover =
            osr_bci.map(|bci| handover::describe(classes, &method, bci)).transpose()?.unwrap_or_default();
        let (main, needs) = match &self.main {
            Some(main) => (Some(main_class(classes, main)?), Needs::of(classes, &method, osr_bci)?),
            None => (None, Needs::default()),
        };

        let (platform, scratch) =
            (self.platform()?, tempfile::tempdir().map_err(Error::doing("make a temporary directory"))?);
        let mut driver = Driver {
            run: self,
            platform: &platform,
            method: method.name(),
            osr_bci,
            scratch: scratch.path(),
            flags: Vec::new(),
        };
        driver.prepare(classes, main.as_deref(), &needs)?;
        let expected = driver.run(TopTier::None, Variation::default())?;
        let is_printing = !self.call.options.print.is_empty();
        let record = self.record.clone().or_else(|| is_printing.then(|| scratch.path().join("recordings")));
        let earlier = recordings_in(record.as_deref());
        let actual =
            driver.run(TopTier::Seaway, Variation { record: record.clone(), ..Variation::default() })?;
        let compilations = driver.entered(&actual)?;
        let agreement = agreement::check(&driver, &expected, &actual)?;

        let mut made = recordings_in(record.as_deref());
        made.retain(|file| !earlier.contains(file));
        let last = compilations.last().filter(|_| is_printing);
        let compiled = last.map(|compilation| self.repeat(compilation, &made)).transpose()?;
        let comparison =
            self.compares_with_c2.then(|| compare::with_c2(&driver, method.code().len())).transpose()?;
        Ok(Ran {
            result: actual.result,
            exit_code: actual.finished.exit_code(),
            stdout: actual.finished.stdout,
            stderr: actual.finished.stderr,
            compilations,
            compiled,
            handover,
            comparison,
            depends_on_identity_hashes: agreement == Agreement::ButForIdentityHashes,
        })
    }

    fn platform(&self) -> Result<Platform, Error> {
        Ok(Platform::locate(self.call.input.jdk_for(&self.source))?)
    }

    fn check(&self, method: &InputMethod, osr_bci: Option<Bci>) -> Result<(), Error> {
        let name = method.name().spelling(&[]);
        let parameters = Signature::parse(method.name().descriptor).map_or(0, |it| it.parameters.len());
        let given = self.call.arguments.len();
        if method.name().name == "<clinit>" {
            return Err(Error::Usage(format!(
                "only the VM can call {name}; move its work to a method, and run that"
            )));
        } else if self.main.is_none() && !method.is_static() {
            return Err(Error::Usage(format!(
                "{name} is not a static method; name a program that calls it with --main CLASS"
            )));
        } else if self.main.is_none() && parameters != given {
            let plural = if parameters == 1 { "" } else { "s" };
            return Err(Error::Usage(format!(
                "{name} takes {parameters} argument{plural} after `--`, not {given}"
            )));
        }
        let headers = method.loop_headers()?;
        let Some(bci) = osr_bci.filter(|bci| !headers.contains(bci)) else { return Ok(()) };
        let headers: Vec<String> = headers.iter().map(Bci::to_string).collect();
        let choice = match &headers[..] {
            [] => format!("{name} has no loop, so leave out --bci"),
            _ => format!("the loop headers of {name} are at {}", headers.join(", ")),
        };
        Err(Error::Usage(format!(
            "the VM enters only at the target of a backward branch, which bci {bci} is not; {choice}"
        )))
    }

    /// Compiles again from the recording, this time with the stages.
    fn repeat(&self, compilation: &Compilation, recordings: &[PathBuf]) -> Result<Compiled, Error> {
        let is_it = |file: &&PathBuf| {
            let recording = replay::read(file).ok();
            let size = compilation.code_size as usize;
            recording
                .is_some_and(|it| matches!(it.outcome(), Outcome::Compiled(code) if code.bytes.len() == size))
        };
        let lost =
            || Error::Failed(format!("the compilation of {} could not be repeated", compilation.method));
        let file = recordings.iter().rfind(is_it).ok_or_else(lost)?;
        // A replay keeps no compilation for `stats` alone.
        let print = self.call.options.print.iter().cloned().chain(["asm".to_owned()]).collect();
        let mut compiled = Replay { options: Options { print, ..Options::default() } }
            .run(file)?
            .printed
            .pop()
            .ok_or_else(lost)?;
        compiled.listings.retain(|listing| self.call.options.prints(&listing.stage));
        Ok(compiled)
    }
}

fn recordings_in(directory: Option<&Path>) -> Vec<PathBuf> {
    directory.and_then(|it| files::with_extension(it, Recording::EXTENSION).ok()).unwrap_or_default()
}

/// The full name of a class, which may be given without its package if it is the input's.
fn main_class(classes: &ClassPath, name: &str) -> Result<String, Error> {
    let name = name.replace('/', ".");
    if classes.methods(&name).is_ok() {
        return Ok(name);
    }
    let pattern = format!("{name}::main").parse().map_err(seaway_classpath::Error::Pattern)?;
    match classes.find(&pattern) {
        Ok(found) => Ok(found[0].name().class.to_owned()),
        Err(error) => Err(Error::Usage(format!(
            "cannot find the main class {name}; if it is on --class-path, give its full name. In the input, {error}"
        ))),
    }
}
