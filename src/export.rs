//! Writes compilations for people and for other programs.
//!
//! ```
//! let input = seaway::Input::new("examples/Dice.java");
//! let classes = input.open()?;
//! let method = classes.choose(&"Dice::roll".parse()?)?;
//! let compiled = seaway::compile(&classes, &method, None, &seaway::Options::printing(&["all"]))?;
//! let page = seaway::export::html(&compiled, &seaway::Sources::default().near(&input, &classes));
//! assert!(page.contains("counts[face]++"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod dot;
mod history;
mod igv;
mod page;
mod recordings;
mod remarks;

pub use dot::dot;
pub use igv::igv;
pub use page::html;
pub use recordings::html_of_recordings;
pub use remarks::remarks;
use seaway_compiler::report::Report;
use serde::Serialize;

use crate::{Compiled, Listing, Sources, Stats};

const JSON_VERSION: u32 = 1;

/// A title, and then the stages that were printed.
pub fn text(compiled: &Compiled, sources: &Sources) -> String {
    let mut listings = compiled.listings.clone();
    for listing in listings.iter_mut().filter(|listing| listing.stage == "remarks") {
        listing.text = remarks(&compiled.report, sources);
    }
    format!("; {}\n{}", plain(&compiled.report.title()), stages(&listings))
}

/// Listings under their names, unless there is only one.
pub fn stages(listings: &[Listing]) -> String {
    let stage = |listing: &Listing| {
        let title = if listings.len() > 1 { format!("== {} ==\n", listing.stage) } else { String::new() };
        listing.text.trim_end().lines().fold(title, |text, line| text + &plain(line) + "\n")
    };
    listings.iter().map(stage).collect::<Vec<_>>().join("\n")
}

/// The [`Report`] of each compilation, with its times and the size of its code.
pub fn json(compilations: &[Compiled]) -> String {
    #[derive(Serialize)]
    struct Document<'a> {
        version: u32,
        compilations: Vec<Compilation<'a>>,
    }
    #[derive(Serialize)]
    struct Compilation<'a> {
        #[serde(flatten)]
        report: &'a Report,
        #[serde(flatten)]
        stats: &'a Stats,
        code_bytes: usize,
        frame_bytes: u32,
    }
    let compilations = compilations.iter().map(|Compiled { report, stats, code, .. }| Compilation {
        report,
        stats,
        code_bytes: code.bytes.len(),
        frame_bytes: code.frame_size,
    });
    let document = Document { version: JSON_VERSION, compilations: compilations.collect() };
    serde_json::to_string(&document).expect("a report has only strings for keys") + "\n"
}

/// A name in a class file may hold anything. This spells out what a terminal would obey, or XML forbids.
pub(crate) fn plain(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for letter in text.chars() {
        if letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}') {
            plain.extend(letter.escape_default());
        } else {
            plain.push(letter);
        }
    }
    plain
}
