//! Builds programs, and runs many in one launch of each JVM.
//!
//! The driver appends a line to a file as each program ends. So when a JVM crashes or hangs, the first program
//! without a line is the suspect, and those after it have not run.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use seaway::Input;
use seaway_vm::bytecode;
use tempfile::TempDir;

use crate::assemble;
use crate::jvm::{Ending, Exit, Jvms};
use crate::mode::Mode;
use crate::program::{Language, Program};
use crate::verdict::{Failure, Verdict};

macro_rules! java_sources {
    ($($path:literal),*) => { [$(($path, include_str!(concat!("../java/", $path)))),*] };
}

/// The classes that programs use, and the harness that runs them.
const LIBRARY: &[(&str, &str)] = &java_sources![
    "boot/WhiteBox.java",
    "fuzz/Handles.java",
    "fuzz/Knot.java",
    "fuzz/Leaf.java",
    "fuzz/Mailbox.java",
    "fuzz/Node.java",
    "fuzz/Oops.java",
    "fuzz/Op.java",
    "fuzz/Pair.java",
    "fuzz/Program.java",
    "fuzz/Shape.java",
    "fuzz/Solo.java",
    "fuzz/Twig.java",
    "harness/Checksum.java",
    "harness/Driver.java",
    "harness/Heap.java",
    "harness/Inputs.java",
    "harness/Partner.java",
    "harness/Tier.java",
    "harness/Watchdog.java"
];

/// Generous, because a busy machine must not look like a hang.
const TIME_PER_LAUNCH: Duration = Duration::from_secs(60);
const TIME_PER_PROGRAM: Duration = Duration::from_secs(3);

/// What all the batches of a campaign share.
pub(crate) struct Lab<'a> {
    pub jvms: Jvms<'a>,
    library: TempDir,
}

/// Programs that have been built, and run by the oracle.
pub(crate) struct Batch<'a> {
    lab: &'a Lab<'a>,
    pub programs: Vec<Program>,
    pub mode: Mode,
    directory: TempDir,
    /// What tells the driver to run each program.
    arguments: Vec<String>,
    expected: Vec<String>,
}

/// One program's run, call by call.
pub(crate) struct Trace {
    pub expected: String,
    pub actual: String,
    pub listings: String,
}

impl<'a> Lab<'a> {
    pub(crate) fn new(jvms: Jvms<'a>) -> Result<Lab<'a>> {
        let library = TempDir::with_prefix("seaway-fuzzer-")?;
        let sources = LIBRARY.iter().map(|(path, source)| write(library.path(), path, source));
        let classes = library.path().join("classes");
        jvms.javac(&sources.collect::<Result<Vec<_>>>()?, &classes, &classes)?;
        // The VM offers the white-box interface only to the boot class loader.
        fs::rename(classes.join("jdk"), library.path().join("boot/jdk"))?;
        Ok(Lab { jvms, library })
    }

    pub(crate) fn prepare(&'a self, programs: Vec<Program>, mode: Mode) -> Result<Batch<'a>> {
        let directory = TempDir::with_prefix("seaway-fuzzer-")?;
        self.build(&programs, directory.path())?;
        let arguments = self.driver_arguments(&programs, directory.path())?;
        let mut batch = Batch { lab: self, programs, mode, directory, arguments, expected: Vec::new() };
        let all = 0..batch.programs.len();
        let (results, exit) = batch
            .launch(all, |arguments, directory, limit| self.jvms.run_oracle(arguments, directory, limit))?;
        if let Some(program) = batch.programs.get(results.len()) {
            let problem = if let Ending::TimedOut = exit.ending { "it took too long" } else { &exit.output };
            bail!("the interpreter could not run {}: {problem}\n{}", program.name, program.source());
        }
        batch.expected = results;
        Ok(batch)
    }

    /// Leaves sources in `directory`, and classes in its subdirectory `classes`.
    fn build(&self, programs: &[Program], directory: &Path) -> Result<()> {
        let classes = directory.join("classes");
        let mut java_files = Vec::new();
        for program in programs {
            let source = program.source();
            let path = write(directory, &program.file_name(), &source)?;
            match program.language {
                Language::Java => java_files.push(path),
                Language::Bytecode => assemble(&source).context(program.file_name())?.write(&classes)?,
            }
        }
        if java_files.is_empty() {
            return Ok(());
        }
        self.jvms.javac(&java_files, &self.library.path().join("classes"), &classes)
    }

    fn driver_arguments(&self, programs: &[Program], directory: &Path) -> Result<Vec<String>> {
        let input = Input { jdk: Some(self.jvms.host.clone()), ..Input::new(directory.join("classes")) };
        let classes = input.open()?;
        let argument = |program: &Program| {
            let Program { name, seed, .. } = program;
            let methods = classes.methods(&format!("fuzz.{name}"))?;
            let test = methods.iter().find(|method| method.name().name == "test");
            let code = test.and_then(|test| bytecode::decode(test.code()).ok());
            let bci = program.osr_bci(&code.with_context(|| format!("{name} has no method `test`"))?);
            Ok(format!("{name}:{seed}:{}", bci.map_or(-1, i64::from)))
        };
        programs.iter().map(argument).collect()
    }
}

impl Batch<'_> {
    /// Runs a range of the programs under the subject. The verdicts stop after one that ends the JVM.
    pub(crate) fn judge(&self, range: Range<usize>) -> Result<Vec<Verdict>> {
        let (results, exit) = self.launch(range.clone(), |arguments, directory, limit| {
            let arguments = [&self.mode.options(), arguments].concat();
            self.lab.jvms.run_subject(&arguments, None, directory, limit)
        })?;
        let mut verdicts = vec![Verdict::default(); range.len().min(results.len() + 1)];
        let mut current = 0;
        for compilation in &exit.report.compilations {
            let class = compilation.method.class.strip_prefix("fuzz.");
            let programs = &self.programs[range.start..][..verdicts.len()];
            if let Some(index) = programs.iter().position(|program| Some(&*program.name) == class) {
                verdicts[index].add(compilation);
                current = index;
            } else if verdicts[current].failure.is_none() {
                // A library method is charged to the program that was most likely running.
                verdicts[current].failure = Failure::of(compilation);
            }
        }
        for ((verdict, result), expected) in verdicts.iter_mut().zip(&results).zip(&self.expected[range]) {
            if result != expected {
                verdict.failure = Some(Failure::Difference);
            }
        }
        let last = verdicts.last_mut().expect("the range is not empty");
        match exit.ending {
            Ending::Normal => {}
            Ending::Failed(status) => last.failure = Some(Failure::of_exit(status, &exit.output)),
            Ending::TimedOut => last.failure = Some(Failure::Hang),
        }
        Ok(verdicts)
    }

    /// Runs all the programs in both JVMs. There are listings only if there is one program.
    pub(crate) fn trace(&self) -> Result<Trace> {
        let (all, jvms, listings) = (0..self.programs.len(), &self.lab.jvms, Mutex::default());
        let traced = |arguments: &[String]| [&["-Dtrace=true".to_owned()], arguments].concat();
        let (_, expected) = self.launch(all.clone(), |arguments, directory, limit| {
            jvms.run_oracle(&traced(arguments), directory, limit)
        })?;
        let (_, actual) = self.launch(all, |arguments, directory, limit| {
            let listings = (self.programs.len() == 1).then_some(&listings);
            jvms.run_subject(&[self.mode.options(), traced(arguments)].concat(), listings, directory, limit)
        })?;
        Ok(Trace { expected: expected.output, actual: actual.output, listings: listings.into_inner()? })
    }

    /// Gives the checksum of each program that ended.
    fn launch(
        &self,
        range: Range<usize>,
        run: impl FnOnce(&[String], &Path, Duration) -> Result<Exit>,
    ) -> Result<(Vec<String>, Exit)> {
        let directory = self.directory.path();
        let results = write(directory, "results.txt", "")?;
        let library = self.lab.library.path().display();
        let (class_path, boot_path) =
            (format!("classes:{library}/classes"), format!("-Xbootclasspath/a:{library}/boot"));
        // Crashes are expected here, and a core file of an emulated JVM is huge.
        let options = ["-XX:-CreateCoredumpOnCrash", "-Dresults=results.txt", &boot_path, "-cp", &class_path];
        let mut arguments = options.map(str::to_owned).to_vec();
        arguments.push(format!("-Dstarve={}", self.mode.may_fill_heap()));
        arguments.push("harness.Driver".to_owned());
        arguments.extend_from_slice(&self.arguments[range.clone()]);
        let exit = run(&arguments, directory, TIME_PER_LAUNCH + TIME_PER_PROGRAM * range.len().try_into()?)?;
        let results: Vec<_> = fs::read_to_string(results)?.lines().map(str::to_owned).collect();
        if matches!(exit.ending, Ending::Normal) && results.len() != range.len() {
            bail!("the JVM ended normally with {} results for {} programs", results.len(), range.len());
        }
        Ok((results, exit))
    }
}

pub(crate) fn write(directory: &Path, name: &str, text: &str) -> Result<PathBuf> {
    let path = directory.join(name);
    fs::create_dir_all(path.parent().unwrap_or(directory))
        .and_then(|()| fs::write(&path, text))
        .with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path)
}
