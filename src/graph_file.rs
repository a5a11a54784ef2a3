//! Graphs as text that reads back, and passes run on such text.
//!
//! ```
//! use seaway::graph_file::Opt;
//!
//! let classes = seaway::Input::new("jrt:java.base").open()?;
//! let text = "seaway-graph 1
//!     B0
//!       x = parameter 0 : int
//!       v1 = mul x, 8
//!       return v1";
//! let optimised = Opt::new(["gvn"]).run(&classes, text)?;
//! assert!(optimised.contains("v1 = shl x.0, 3"));
//! assert_eq!(Opt::default().run(&classes, &optimised)?, optimised);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use seaway_classpath::{ClassPath, InputMethod};
pub use seaway_compiler::text::ReadError;
use seaway_compiler::{Arenas, Journal, Pass, text};
use seaway_vm::{Bci, Request};

use crate::{Budget, Error, Failure, Listing, Options, PASSES, Uncompiled, contain, on_deep_stack, pipeline};

/// A file for each stage of a method's compilation that is a graph and is in [`Options::print`].
///
/// The verifier is on whatever the options say.
pub fn write(
    classes: &ClassPath,
    method: &InputMethod,
    osr_bci: Option<Bci>,
    options: &Options,
) -> Result<Vec<Listing>, Error> {
    options.check().map_err(Error::Usage)?;
    let print = stages().filter(|stage| options.prints(stage)).map(str::to_owned).collect();
    let options = Options { verify: true, print, ..options.clone() };
    on_deep_stack(|| {
        let (vm, id) = classes.vm_for(method)?;
        let arenas = Arenas::new(&vm);
        let mut journal = Journal { lists_files: true, ..Journal::default() };
        let build =
            || pipeline::build_graph(&arenas, &Request::new(id, osr_bci), &options, &mut journal).map(drop);
        let result = contain(build).map_err(Failure::of_panic).and_then(|result| Ok(result?));
        result.map_err(|failure| Error::Uncompiled(Uncompiled::of(method, osr_bci, failure)))?;
        Ok(journal.listings)
    })?
}

/// The stages that are graphs.
pub fn stages() -> impl Iterator<Item = &'static str> {
    ["parse"].into_iter().chain(PASSES.iter().map(|pass| pass.name)).chain(["ir"])
}

/// What to do with a graph file. The default only checks it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Opt {
    /// Names from [`PASSES`], in the order in which they run.
    pub passes: Vec<String>,
    pub budget: Budget,
}

/// Why [`Opt::run`] gave no graph.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OptError {
    #[error(transparent)]
    Read(#[from] ReadError),
    /// The graph passed the verifier, and then a pass panicked, ran away or left a graph that does not.
    #[error(
        "{pass} failed on this graph: {problem}; if Seaway wrote the graph, please report it with the file"
    )]
    #[non_exhaustive]
    Pass { pass: &'static str, problem: String },
    #[error(transparent)]
    Other(#[from] Error),
}

impl Opt {
    pub fn new(passes: impl IntoIterator<Item = impl Into<String>>) -> Opt {
        Opt { passes: passes.into_iter().map(Into::into).collect(), ..Opt::default() }
    }

    /// Reads and verifies a graph, runs the passes with the verifier after each, and writes the result.
    pub fn run(&self, classes: &ClassPath, text: &str) -> Result<String, OptError> {
        let passes: Vec<&Pass> = self.passes.iter().map(|name| pass_named(name)).collect::<Result<_, _>>()?;
        on_deep_stack(|| {
            let vm = classes.vm().map_err(Error::from)?;
            let arenas = Arenas::new(&vm);
            let mut file = text::read(&vm, &arenas, text)?;
            file.set_budget(self.budget);
            for pass in passes {
                file.check_suits(pass).map_err(Error::Usage)?;
                let result =
                    contain(|| file.run(pass)).unwrap_or_else(|panic| Err(format!("it panicked: {panic}")));
                result.map_err(|problem| OptError::Pass { pass: pass.name, problem })?;
            }
            Ok(file.to_string())
        })?
    }
}

fn pass_named(name: &str) -> Result<&'static Pass, Error> {
    PASSES.iter().find(|pass| pass.name == name).ok_or_else(|| {
        let names: Vec<&str> = PASSES.iter().map(|pass| pass.name).collect();
        Error::Usage(format!("`{name}` is not a pass; choose from {}", names.join(", ")))
    })
}
