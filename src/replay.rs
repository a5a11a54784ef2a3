//! Repeats recorded compilations with no JVM.

use std::path::{Path, PathBuf};
use std::time::Instant;

use seaway_classpath::qualify;
use seaway_vm::recording::{Outcome, Recording};
use seaway_vm::{MethodName, MethodPattern, Vm};
use serde::Serialize;

use crate::attempt::attempt;
use crate::threads::map_on_all_cores;
use crate::{Compiled, Error, FailureKind, Options, Stats, Uncompiled};

/// How to replay. Each compilation also keeps the disabled passes and the stress seed that it was recorded with.
#[derive(Clone, Debug, Default)]
pub struct Replay {
    pub options: Options,
}

/// What became of some recordings. Its lists are in the order of the files' names.
#[derive(Default, Serialize)]
pub struct ReplayReport {
    pub recordings: usize,
    pub compiled: usize,
    /// The bytes of bytecode that were compiled, inlined ones included.
    pub bytecodes: u64,
    pub code_bytes: u64,
    /// The compiler's own time, summed over its threads.
    pub seconds: f64,
    /// That time by stage.
    #[serde(flatten)]
    pub stats: Stats,
    /// How many ended as they were recorded: with equal code and metadata, or again with no code.
    pub reproduced: usize,
    /// The files that did not.
    pub changed: Vec<String>,
    pub failures: Vec<Uncompiled>,
    pub refusals: Vec<Uncompiled>,
    /// Why a file could not be replayed.
    pub bad_input: Vec<String>,
    /// The compilations, if any stage but `stats` was printed.
    #[serde(skip)]
    pub printed: Vec<Compiled>,
}

impl Replay {
    /// Replays a file, or those of a directory, on all cores.
    pub fn run(&self, path: &Path) -> Result<ReplayReport, Error> {
        self.run_files(&Replay::find(path, None)?)
    }

    /// The file, or those of the directory, that hold a compilation of a method that matches.
    pub fn find(path: &Path, only: Option<&MethodPattern>) -> Result<Vec<PathBuf>, Error> {
        let files = if path.is_dir() { recordings_in(path)? } else { vec![path.to_owned()] };
        let Some(pattern) = only else { return Ok(files) };
        let names = map_on_all_cores(&files, |file| {
            let recording = read(file).ok()?;
            let method = recording.method(recording.request().method);
            Some([&recording.class(method.holder).name, &method.name, &method.descriptor].map(String::clone))
        })?;
        let names: Vec<Option<MethodName>> = names
            .iter()
            .map(|it| it.as_ref().map(|[class, name, descriptor]| MethodName { class, name, descriptor }))
            .collect();
        let readable: Vec<MethodName> = names.iter().flatten().copied().collect();
        let meant = qualify(pattern, &readable).map_err(|error| Error::Usage(error.to_string()))?;
        if !readable.is_empty() && !readable.iter().any(|&name| meant.matches(name)) {
            return Err(Error::Usage(pattern.no_match(&readable).to_string()));
        }
        // A file that cannot be read may be the one that is meant, so it stays to be reported.
        let wanted = files.into_iter().zip(names).filter(|(_, name)| name.is_none_or(|it| meant.matches(it)));
        Ok(wanted.map(|(file, _)| file).collect())
    }

    /// One file that cannot be read is an error. Of several, it is noted in the report.
    pub fn run_files(&self, files: &[PathBuf]) -> Result<ReplayReport, Error> {
        self.options.check().map_err(Error::Usage)?;
        let mut report = ReplayReport { recordings: files.len(), ..ReplayReport::default() };
        for part in map_on_all_cores(files, |file| self.replay(file))? {
            match part {
                Ok(part) => report.add(part),
                Err(error) if files.len() > 1 => report.bad_input.push(error.to_string()),
                Err(error) => return Err(error),
            }
        }
        Ok(report)
    }

    fn replay(&self, path: &Path) -> Result<ReplayReport, Error> {
        let recording = read(path)?;
        let (vm, request): (&dyn Vm, _) = (&recording, recording.request());
        let options = options_for(&recording, &self.options);
        let method = vm.method_name(request.method) + &vm.method(request.method).descriptor;

        let start = Instant::now();
        let result = attempt(vm, request, &options);
        let mut report = ReplayReport { seconds: start.elapsed().as_secs_f64(), ..ReplayReport::default() };

        let is_reproduced = match (&result, recording.outcome()) {
            (Ok(compiled), Outcome::Compiled(code)) => compiled.code == *code,
            (Err(failure), Outcome::Refused(_)) => failure.kind == FailureKind::Refusal,
            (Err(failure), Outcome::Failed(_)) => failure.kind != FailureKind::Refusal,
            _ => false,
        };
        if is_reproduced {
            report.reproduced = 1;
        } else {
            report.changed.push(path.display().to_string());
        }
        match result {
            Ok(compiled) => {
                report.compiled = 1;
                report.stats = compiled.stats.clone();
                report.bytecodes = compiled.code.bytecodes.into();
                report.code_bytes = compiled.code.bytes.len() as u64;
                report.printed.extend(options.reports().then_some(compiled));
            }
            Err(failure) => {
                let list = if failure.kind == FailureKind::Refusal {
                    &mut report.refusals
                } else {
                    &mut report.failures
                };
                list.push(Uncompiled { method, osr_bci: request.osr_bci, failure });
            }
        }
        Ok(report)
    }
}

impl ReplayReport {
    /// Whether everything compiled, refusals aside.
    pub fn is_complete(&self) -> bool {
        self.failures.is_empty() && self.bad_input.is_empty()
    }

    fn add(&mut self, part: ReplayReport) {
        self.compiled += part.compiled;
        self.bytecodes += part.bytecodes;
        self.code_bytes += part.code_bytes;
        self.seconds += part.seconds;
        self.stats.add(&part.stats);
        self.reproduced += part.reproduced;
        self.changed.extend(part.changed);
        self.failures.extend(part.failures);
        self.refusals.extend(part.refusals);
        self.printed.extend(part.printed);
    }
}

/// The caller's options, with the disabled passes and the stress seed of the recording.
pub(crate) fn options_for(recording: &Recording, options: &Options) -> Options {
    let recorded = recording.settings();
    Options {
        disabled: [&recorded.disabled[..], &options.disabled].concat(),
        stress: options.stress.or(recorded.stress),
        ..options.clone()
    }
}

pub(crate) fn read(path: &Path) -> Result<Recording, Error> {
    Recording::read(path).map_err(|cause| Error::Recording { path: path.to_owned(), cause })
}

fn recordings_in(directory: &Path) -> Result<Vec<PathBuf>, Error> {
    let files = crate::files::with_extension(directory, Recording::EXTENSION);
    let files = files.map_err(Error::doing(format_args!("read {}", directory.display())))?;
    if files.is_empty() {
        return Err(Error::Failed(format!(
            "{} holds no .{} files; `seaway java --record DIR` makes them",
            directory.display(),
            Recording::EXTENSION
        )));
    }
    Ok(files)
}
