//! What `snapshot` and `diff` work on: classes or recordings, and some entries of their methods.

use std::path::{Path, PathBuf};

use seaway::classpath::ClassPath;
use seaway::vm::{Cpu, MethodPattern};
use seaway::{Entries, Error, Origin, Recordings};

use super::{ClassArgs, EntryArgs, warn_of_load_failures};

pub(super) enum Subject {
    Classes(Box<ClassPath>),
    Recordings(Recordings),
}

impl Subject {
    pub(super) fn open(
        path: &Path,
        classes: &ClassArgs,
        jdk: Option<PathBuf>,
        cpu: Option<Cpu>,
    ) -> Result<Subject, Error> {
        if !Recordings::are_at(path) {
            let classes = classes.input(path, jdk).open_with(&classes.source_options())?;
            return Ok(Subject::Classes(Box::new(classes.for_cpu(cpu.unwrap_or_default()))));
        }
        if cpu.is_some() {
            return Err(Error::Usage(
                "a recording holds the processor that it was made on; leave out --cpu".into(),
            ));
        }
        Recordings::open(path).map(Subject::Recordings)
    }

    pub(super) fn origin(&self) -> Origin<'_> {
        match self {
            Subject::Classes(classes) => Origin::Classes(classes),
            Subject::Recordings(recordings) => Origin::Recordings(recordings),
        }
    }

    pub(super) fn select(
        &self,
        method: Option<MethodPattern>,
        entry: &EntryArgs,
        has_every_loop: bool,
    ) -> Result<(Option<MethodPattern>, Entries), Error> {
        let (method, bci) = method.map(|method| entry.resolve(self.origin(), method)).transpose()?.unzip();
        let usual = if has_every_loop { Entries::All } else { Entries::Pinned };
        Ok((method, bci.flatten().map_or(usual, Entries::At)))
    }

    pub(super) fn warn_of_load_failures(&self) {
        if let Subject::Classes(classes) = self {
            warn_of_load_failures(classes);
        }
    }
}
