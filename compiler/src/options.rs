//! What a compilation is asked to leave out, check and print.

use crate::PASSES;
use crate::budget::Budget;

/// The entry of [`Options::disabled`] that stands for `--assert`: the code does not trust what the compiler believed.
/// It is no field of its own, since callers write `Options` out in full.
const TRUST: &str = "trust";

/// How to compile.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The names of optional passes to leave out.
    pub disabled: Vec<String>,
    /// Whether to run the verifier after every pass, and the allocation checker.
    pub verify: bool,
    /// A seed from which to make every free choice at random, and to add deoptimisations.
    pub stress: Option<u64>,
    /// The stages to list.
    pub print: Vec<String>,
    pub budget: Budget,
}

/// The text of one stage.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    pub stage: String,
    pub text: String,
}

impl Options {
    /// The usual compilation, with the verifiers on and these stages printed.
    pub fn printing(stages: &[&str]) -> Options {
        Options {
            verify: true,
            print: stages.iter().map(|&stage| stage.into()).collect(),
            ..Options::default()
        }
    }

    /// Whether the emitted code tests what the compiler believed, and ends the process if that is not so.
    pub fn asserts(&self) -> bool {
        self.disabled.iter().any(|name| name == TRUST)
    }

    pub fn set_asserts(&mut self, asserts: bool) {
        self.disabled.retain(|name| name != TRUST);
        if asserts {
            self.disabled.push(TRUST.to_owned());
        }
    }

    /// Whether the compilation leaves a whole [`Report`].
    pub fn reports(&self) -> bool {
        self.print.iter().any(|name| name != "stats")
    }

    /// What can be printed.
    pub fn stages() -> impl Iterator<Item = &'static str> {
        let passes = PASSES.iter().map(|pass| pass.name);
        ["bytecode", "typeflow", "parse"]
            .into_iter()
            .chain(passes)
            .chain(["ir", "asm", "remarks", "stats", "all"])
    }

    /// Finds a name that is no stage or optional pass, and says which there are.
    pub fn check(&self) -> Result<(), String> {
        let optional: Vec<&str> =
            PASSES.iter().filter(|pass| pass.is_optional).map(|pass| pass.name).collect();
        let stages: Vec<&str> = Options::stages().collect();
        let disabled: Vec<String> = self.disabled.iter().filter(|&name| name != TRUST).cloned().collect();
        for (given, known, what) in
            [(&disabled, optional, "pass that can be disabled"), (&self.print, stages, "stage")]
        {
            if let Some(unknown) = given.iter().find(|name| !known.contains(&name.as_str())) {
                return Err(format!("`{unknown}` is not a {what}; choose from {}", known.join(", ")));
            }
        }
        Ok(())
    }

    /// `all` leaves out `stats`, which differ from run to run.
    pub fn prints(&self, stage: &str) -> bool {
        self.print.iter().any(|name| name == stage || (name == "all" && stage != "stats"))
    }

    /// Adds a stage's listing if it was asked for.
    pub fn list(&self, stage: &str, listings: &mut Vec<Listing>, text: impl FnOnce() -> String) {
        if self.prints(stage) {
            listings.push(Listing { stage: stage.to_owned(), text: text() });
        }
    }
}
