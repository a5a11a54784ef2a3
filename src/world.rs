//! Compiles every method of an input, to show that the compiler can.

use std::time::Instant;

use seaway_classpath::{ClassPath, InputMethod};
use seaway_vm::{Bci, MethodPattern, Request};
use serde::Serialize;

use crate::attempt::attempt;
use crate::threads::map_on_all_cores;
use crate::{Compiled, Error, Failure, FailureKind, Options, Stats, Uncompiled};

/// What to compile, and how. The verifiers are on whatever the options say.
#[derive(Clone, Debug, Default)]
pub struct World {
    /// Compiles an OSR entry at every loop header too.
    pub osr: bool,
    /// Only the methods that match.
    pub only: Option<MethodPattern>,
    pub options: Options,
}

/// What became of the methods that have bytecode. Its lists are in the order of the classes' names.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct WorldReport {
    pub classes: usize,
    /// Normal entries, without the refused ones.
    pub methods: usize,
    pub compiled: usize,
    /// How many OSR entries there are, not counting those that were refused.
    pub osr_entries: usize,
    pub osr_compiled: usize,
    /// The bytes of bytecode that were compiled, inlined ones included.
    pub bytecodes: u64,
    pub code_bytes: u64,
    /// The wall-clock time.
    pub seconds: f64,
    /// The compiler's own time by stage, summed over its threads.
    #[serde(flatten)]
    pub stats: Stats,
    /// How many `failures` there are.
    pub bailouts: usize,
    pub failures: Vec<Uncompiled>,
    pub refusals: Vec<Uncompiled>,
    /// Why a class could not be loaded, or a method not be decoded. Those methods are counted nowhere else.
    pub bad_input: Vec<String>,
}

impl World {
    /// Works on all cores, and tells `progress` how many classes there are each time that it finishes one.
    pub fn compile(
        &self,
        classes: &ClassPath,
        progress: impl Fn(usize) + Sync,
    ) -> Result<WorldReport, Error> {
        self.options.check().map_err(Error::Usage)?;
        // Without the JDK's own classes every class would fail for the same reason.
        classes.vm()?;
        let start = Instant::now();
        let only = self.only.as_ref().map(|pattern| classes.qualify(pattern)).transpose()?;
        let world = World { options: Options { verify: true, ..self.options.clone() }, only, ..self.clone() };
        let wanted = classes.classes_matching(world.only.as_ref())?;
        let parts = map_on_all_cores(&wanted, |class| {
            let part = world.compile_class(classes, class);
            progress(wanted.len());
            part
        })?;
        let mut report = WorldReport::default();
        parts.into_iter().for_each(|part| report.add(part));
        if let Some(only) = &self.only
            && report.classes == 0
        {
            return Err(classes.no_match(only).into());
        }
        Ok(WorldReport { seconds: start.elapsed().as_secs_f64(), ..report })
    }

    fn compile_class(&self, classes: &ClassPath, class: &str) -> WorldReport {
        let mut report = WorldReport { classes: 1, ..WorldReport::default() };
        let mut methods = classes.methods(class).unwrap_or_else(|error| {
            report.bad_input.push(error.to_string());
            Vec::new()
        });
        if let Some(only) = &self.only {
            methods.retain(|method| only.matches(method.name()));
            report.classes = usize::from(!methods.is_empty() || !report.bad_input.is_empty());
        }
        for method in methods.iter().filter(|method| !method.code().is_empty()) {
            if let Err(error) = self.compile_method(classes, method, &mut report) {
                report.bad_input.push(error.to_string());
            }
        }
        // A class that cannot be linked fails alike for each of its methods.
        report.bad_input.dedup();
        report
    }

    fn compile_method(
        &self,
        classes: &ClassPath,
        method: &InputMethod,
        report: &mut WorldReport,
    ) -> Result<(), Error> {
        let headers = if self.osr { method.loop_headers()? } else { Vec::new() };
        for osr_bci in [None].into_iter().chain(headers.into_iter().map(Some)) {
            // A VM for each entry, so that `seaway compile` repeats any of them exactly.
            let (vm, id) = classes.vm_for(method)?;
            match attempt(&vm, &Request::new(id, osr_bci), &self.options) {
                Ok(compiled) => report.count_code(osr_bci, &compiled),
                Err(failure) => report.count_failure(method, osr_bci, failure),
            }
        }
        Ok(())
    }
}

impl WorldReport {
    /// Whether everything compiled, refusals aside.
    pub fn is_complete(&self) -> bool {
        self.failures.is_empty() && self.bad_input.is_empty()
    }

    fn count_code(&mut self, osr_bci: Option<Bci>, Compiled { code, stats, .. }: &Compiled) {
        self.stats.add(stats);
        self.count_entry(osr_bci);
        match osr_bci {
            Some(_) => self.osr_compiled += 1,
            None => self.compiled += 1,
        }
        self.bytecodes += u64::from(code.bytecodes);
        self.code_bytes += code.bytes.len() as u64;
    }

    fn count_failure(&mut self, method: &InputMethod, osr_bci: Option<Bci>, failure: Failure) {
        let uncompiled = Uncompiled::of(method, osr_bci, failure);
        if uncompiled.failure.kind == FailureKind::Refusal {
            self.refusals.push(uncompiled);
        } else {
            self.count_entry(osr_bci);
            self.bailouts += 1;
            self.failures.push(uncompiled);
        }
    }

    fn count_entry(&mut self, osr_bci: Option<Bci>) {
        match osr_bci {
            Some(_) => self.osr_entries += 1,
            None => self.methods += 1,
        }
    }

    fn add(&mut self, part: WorldReport) {
        self.classes += part.classes;
        self.methods += part.methods;
        self.compiled += part.compiled;
        self.osr_entries += part.osr_entries;
        self.osr_compiled += part.osr_compiled;
        self.bytecodes += part.bytecodes;
        self.code_bytes += part.code_bytes;
        self.stats.add(&part.stats);
        self.bailouts += part.bailouts;
        self.failures.extend(part.failures);
        self.refusals.extend(part.refusals);
        self.bad_input.extend(part.bad_input);
    }
}
