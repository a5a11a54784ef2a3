//! One snapshot on disk: a header that says what is pinned, a blank line, and the listing.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::{Error, Expectation, Options, text_of};

pub(super) const EXTENSION: &str = "ir";
const MAGIC: &str = "seaway snapshot ";
const VERSION: &str = "1";
const MAX_NAME_BYTES: usize = 180;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Pin {
    /// The method's name, with its descriptor.
    pub method: String,
    /// For an OSR entry, which loop header it is at, counting from 1. That outlasts edits, as a bci does not.
    pub osr_loop: Option<usize>,
    /// Whether it was made from a recording.
    pub is_recorded: bool,
    pub stages: Vec<String>,
    pub expectations: Vec<Expectation>,
    pub listing: String,
}

impl Pin {
    pub(super) fn read(path: &Path) -> Result<Pin, Error> {
        let bytes = fs::read(path).map_err(Error::doing(format_args!("read {}", path.display())))?;
        Pin::parse(&tidy(&text_of(&bytes, path)?)).map_err(|problem| {
            Error::Failed(format!(
                "cannot read {}: {problem}. Mend it, or remove it to pin afresh",
                path.display()
            ))
        })
    }

    fn parse(text: &str) -> Result<Pin, String> {
        let is_odd = |letter: char| letter.is_control() && letter != '\t';
        if let Some(index) = text.lines().position(|line| line.contains(is_odd)) {
            return Err(format!(
                "line {} holds a control character, such as a terminal's colour code",
                index + 1
            ));
        }
        let (header, listing) = text.split_once("\n\n").unwrap_or((text, ""));
        let mut lines = header.lines();
        match lines.next().and_then(|line| line.strip_prefix(MAGIC)) {
            Some(VERSION) => {}
            Some(other) => {
                return Err(format!("it has version {other}, and this Seaway reads only {VERSION}"));
            }
            None => return Err(format!("it does not begin with `{MAGIC}{VERSION}`")),
        }
        let mut pin = Pin { listing: tidy(listing), ..Pin::default() };
        for line in lines {
            match line.split_once(':').map(|(key, value)| (key.trim(), value.trim())) {
                Some(("from", "recording")) => pin.is_recorded = true,
                Some(("method", method)) => pin.method = method.to_owned(),
                Some(("osr-loop", number)) => {
                    let number = number.parse().ok().filter(|&number| number > 0);
                    pin.osr_loop = Some(number.ok_or_else(|| format!("`{line}` names no loop"))?);
                }
                Some(("stages", stages)) => {
                    pin.stages = stages.split(',').map(|it| it.trim().to_owned()).collect()
                }
                Some(("expect", expectation)) => pin.expectations.push(expectation.parse()?),
                _ => return Err(format!("`{line}` is not a line of a header")),
            }
        }
        Options { print: pin.stages.clone(), ..Options::default() }.check()?;
        if pin.method.is_empty() { Err("it names no method".to_owned()) } else { Ok(pin) }
    }

    pub(super) fn text(&self) -> String {
        let mut text = format!("{MAGIC}{VERSION}\nmethod: {}\n", self.method);
        text.extend(self.osr_loop.map(|number| format!("osr-loop: {number}\n")));
        text.extend(self.is_recorded.then_some("from: recording\n"));
        text.extend((!self.stages.is_empty()).then(|| format!("stages: {}\n", self.stages.join(", "))));
        text.extend(self.expectations.iter().map(|expectation| format!("expect: {expectation}\n")));
        if self.listing.is_empty() { text } else { format!("{text}\n{}", self.listing) }
    }

    /// The file is the old one or the new one, whenever this stops.
    pub(super) fn write(&self, path: &Path) -> Result<(), Error> {
        let write = || {
            let directory = path.parent().unwrap_or(Path::new("."));
            fs::create_dir_all(directory)?;
            let create = |path: &Path| fs::File::create_new(path);
            let mut file = tempfile::Builder::new().prefix(".snapshot-").make_in(directory, create)?;
            file.write_all(self.text().as_bytes())?;
            file.as_file().sync_all()?;
            file.persist(path).map(drop).map_err(|error| error.error)
        };
        write().map_err(Error::doing(format_args!("write {}", path.display())))
    }

    /// A name that any file system takes. Only the header says what a file pins, so overloads are just numbered.
    pub(super) fn new_path(&self, directory: &Path, is_taken: impl Fn(&Path) -> bool) -> PathBuf {
        let name =
            self.method.split('(').next().unwrap_or_default().replace("::", ".").replace(['<', '>'], "");
        let mut name = name.replace(|letter: char| !letter.is_alphanumeric() && letter != '.', "_");
        name.truncate(name.floor_char_boundary(MAX_NAME_BYTES));
        name.extend(self.osr_loop.map(|number| format!("@loop{number}")));
        let suffixes = std::iter::once(String::new()).chain((2..).map(|number| format!("-{number}")));
        let mut paths = suffixes.map(|suffix| directory.join(format!("{name}{suffix}.{EXTENSION}")));
        paths.find(|path| !is_taken(path)).expect("there is no end of names")
    }
}

/// Without what editors add or take away: spaces at the ends of lines, and blank lines at either end.
pub(super) fn tidy(text: &str) -> String {
    let lines = text.trim_end().lines().map(str::trim_end).skip_while(|line| line.is_empty());
    lines.flat_map(|line| [line, "\n"]).collect()
}

/// Text that is copied from a web page has spaces that do not break.
pub(super) fn read_alike(a: &str, b: &str) -> bool {
    a.replace('\u{a0}', " ") == b.replace('\u{a0}', " ")
}

/// The snapshots of a directory, by name. There are none if it does not exist.
pub(super) fn read_all(directory: &Path) -> Result<Vec<(PathBuf, Pin)>, Error> {
    let paths = match crate::files::with_extension(directory, EXTENSION) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Vec::new(),
        paths => paths.map_err(Error::doing(format_args!("read {}", directory.display())))?,
    };
    paths.into_iter().map(|path| Pin::read(&path).map(|pin| (path, pin))).collect()
}
