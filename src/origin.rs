//! What snapshots and comparisons compile: classes, or recordings.

use std::collections::BTreeMap;

use seaway_classpath::{self as classpath, ClassPath, InputMethod, qualify};
use seaway_hotspot::QualifiedName;
use seaway_vm::{Bci, MethodName, MethodPattern, Request, Vm};

use crate::attempt::attempt;
use crate::loops::Loops;
use crate::{Compiled, Entries, Error, Options, Recordings, Uncompiled, on_deep_stack, replay};

/// How many methods an error describes.
const LISTED: usize = 10;

/// Where methods come from.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Origin<'a> {
    /// Any entry can be compiled, with no profile.
    Classes(&'a ClassPath),
    /// The last recording of each entry is compiled again, with its profile.
    Recordings(&'a Recordings),
}

/// An entry: which loop header it is at, counting from 1, or `None` for the normal one. That outlasts edits, as a bci
/// does not.
pub(crate) type OsrLoop = Option<usize>;

#[derive(Clone, Debug)]
pub(crate) struct Method {
    pub(crate) name: QualifiedName,
    loops: Loops,
    source: Source,
}

#[derive(Clone, Debug)]
enum Source {
    ClassFile(InputMethod),
    Recorded(Vec<Option<Bci>>),
}

impl Origin<'_> {
    /// The header of the loop at a source line, and a pattern for the one method, of those that match, that has it.
    pub fn loop_at_line(self, pattern: &MethodPattern, line: u32) -> Result<(MethodPattern, Bci), Error> {
        let methods = self.methods(Some(pattern))?;
        let found: Vec<(&Method, Bci)> = methods
            .iter()
            .flat_map(|it| it.loops.at_line(line).into_iter().map(move |bci| (it, bci)))
            .collect();
        let (problem, listed): (_, Vec<&Method>) = match found[..] {
            [(method, bci)] => {
                return Ok((method.name.to_string().parse().map_err(classpath::Error::from)?, bci));
            }
            [] if methods.len() == 1 => {
                (format!("there is no loop at line {line}"), methods.iter().collect())
            }
            [] => (
                format!("no method that matches '{pattern}' has a loop at line {line}"),
                methods.iter().filter(|it| !it.loops.headers().is_empty()).collect(),
            ),
            _ => (
                format!("there are {} loops at line {line}; choose one by its method and --bci", found.len()),
                found.chunk_by(|a, b| a.0.name == b.0.name).map(|same| same[0].0).collect(),
            ),
        };
        let lines = listed.iter().take(LISTED).map(|it| format!("\n  {} {}", it.name, it.loops.describe()));
        Err(Error::Usage(problem + &lines.collect::<String>()))
    }

    pub(crate) fn is_recorded(self) -> bool {
        matches!(self, Origin::Recordings(_))
    }

    /// The methods that match and have bytecode. It is an error if none matches.
    pub(crate) fn methods(self, only: Option<&MethodPattern>) -> Result<Vec<Method>, Error> {
        let recordings = match self {
            Origin::Recordings(recordings) => recordings,
            Origin::Classes(classes) => {
                let found = classes.find(only.unwrap_or(&"*".parse().expect("it is a pattern")))?;
                return Ok(found.into_iter().filter(|it| !it.code().is_empty()).map(Method::from).collect());
            }
        };
        let mut methods: BTreeMap<&QualifiedName, (&Loops, Vec<Option<Bci>>)> = BTreeMap::new();
        for file in recordings
            .files
            .iter()
            .filter(|it| !it.is_hidden || only.is_some() || recordings.files.len() == 1)
        {
            methods.entry(&file.method).or_insert((&file.loops, Vec::new())).1.push(file.osr_bci);
        }
        if let Some(pattern) = only {
            let names: Vec<MethodName> = methods.keys().map(|name| borrowed(name)).collect();
            let meant = qualify(pattern, &names).map_err(classpath::Error::from)?;
            methods.retain(|name, _| meant.matches(borrowed(name)));
            if methods.is_empty() {
                return Err(classpath::Error::from(pattern.no_match(&names)).into());
            }
        }
        let method = |(name, (loops, entries)): (&QualifiedName, (&Loops, _))| Method {
            name: name.clone(),
            loops: loops.clone(),
            source: Source::Recorded(entries),
        };
        Ok(methods.into_iter().map(method).collect())
    }

    pub(crate) fn compile(
        self,
        method: &Method,
        osr_bci: Option<Bci>,
        options: &Options,
    ) -> Result<Compiled, Error> {
        let Origin::Recordings(recordings) = self else {
            return self
                .with_classes(method, |classes, method| crate::compile(classes, method, osr_bci, options));
        };
        let (recording, request) = recordings.last(&method.name, osr_bci)?;
        let options = replay::options_for(&recording, options);
        on_deep_stack(|| attempt(&recording, &request, &options))?.map_err(|failure| {
            Error::Uncompiled(Uncompiled { method: method.name.to_string(), osr_bci, failure })
        })
    }

    /// Lends the VM with which a method would be compiled offline.
    pub(crate) fn with_vm<T>(
        self,
        method: &Method,
        work: impl FnOnce(&dyn Vm, Request) -> T,
    ) -> Result<T, Error> {
        self.with_classes(method, |classes, method| {
            let (vm, id) = classes.vm_for(method)?;
            Ok(work(&vm, Request::new(id, None)))
        })
    }

    fn with_classes<T>(
        self,
        method: &Method,
        work: impl FnOnce(&ClassPath, &InputMethod) -> Result<T, Error>,
    ) -> Result<T, Error> {
        match (self, &method.source) {
            (Origin::Classes(classes), Source::ClassFile(method)) => work(classes, method),
            _ => Err(Error::Failed(format!("a recording of {} has no class file", method.name))),
        }
    }
}

impl From<InputMethod> for Method {
    fn from(method: InputMethod) -> Method {
        let MethodName { class, name, descriptor } = method.name();
        Method {
            name: QualifiedName { class: class.into(), name: name.into(), descriptor: descriptor.into() },
            loops: Loops::new(method.code(), method.lines()),
            source: Source::ClassFile(method),
        }
    }
}

impl Method {
    /// The entries that are meant, where nothing is pinned yet.
    pub(crate) fn entries(&self, wanted: Entries) -> Result<Vec<OsrLoop>, Error> {
        let headers = self.loops.headers();
        let all = [None].into_iter().chain((1..=headers.len()).map(Some));
        Ok(match (wanted, &self.source) {
            (Entries::At(bci), _) => {
                let index = headers.iter().position(|&header| header == bci).ok_or_else(|| {
                    Error::Usage(format!(
                        "{} has no loop header at bci {bci}; it {}",
                        self.name,
                        self.loops.describe()
                    ))
                })?;
                vec![Some(index + 1)]
            }
            (Entries::Pinned, Source::ClassFile(_)) => vec![None],
            _ => all.filter(|&entry| self.bci_of(entry).is_some()).collect(),
        })
    }

    /// The bci of an entry, unless the method has no such loop, or the entry was not recorded.
    pub(crate) fn bci_of(&self, entry: OsrLoop) -> Option<Option<Bci>> {
        let bci = match entry {
            Some(number) => Some(*self.loops.headers().get(number - 1)?),
            None => None,
        };
        match &self.source {
            Source::Recorded(entries) if !entries.contains(&bci) => None,
            _ => Some(bci),
        }
    }
}

fn borrowed(name: &QualifiedName) -> MethodName<'_> {
    MethodName { class: &name.class, name: &name.name, descriptor: &name.descriptor }
}
