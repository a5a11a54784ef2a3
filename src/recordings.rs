//! A set of recordings, by the methods and entries that they compile.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

use seaway_hotspot::QualifiedName;
use seaway_vm::recording::{Outcome, Recording};
use seaway_vm::{Bci, MethodId, Request, Runtime, Vm};
use serde::Serialize;
use walkdir::WalkDir;

use crate::loops::Loops;
use crate::threads::map_on_all_cores;
use crate::{Error, Replay, entry_name, files, replay};

/// One recording, or a directory of them, from `seaway java --record`.
#[derive(Clone, Debug)]
pub struct Recordings {
    /// In the order of their names, which is that of the compilations.
    pub(crate) files: Vec<Recorded>,
}

#[derive(Clone, Debug)]
pub(crate) struct Recorded {
    path: PathBuf,
    pub(crate) method: QualifiedName,
    pub(crate) osr_bci: Option<Bci>,
    pub(crate) loops: Loops,
    /// The VM made up its class, whose name differs from run to run.
    pub(crate) is_hidden: bool,
    /// A hash of the bytecode of the method and of each that was inlined.
    bytecode: BTreeMap<QualifiedName, u64>,
    heat: u64,
    code_bytes: usize,
}

/// How hot a recorded method was.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Heat {
    /// As `Ledger::total(I)J`.
    pub method: String,
    /// The branches and calls that its profile had counted, in the compilation that saw most.
    pub heat: u64,
    pub compilations: usize,
    /// Of that compilation.
    pub code_bytes: usize,
    pub recording: PathBuf,
}

impl Recordings {
    /// Whether a path is that of a recording, or of a directory that holds some and no classes.
    pub fn are_at(path: &Path) -> bool {
        match files::with_extension(path, Recording::EXTENSION) {
            Ok(files) => !files.is_empty() && !holds_classes(path),
            Err(_) => path.extension().is_some_and(|extension| extension == Recording::EXTENSION),
        }
    }

    pub fn open(path: &Path) -> Result<Recordings, Error> {
        let files = map_on_all_cores(&Replay::find(path, None)?, |path| Recorded::read(path))?;
        Ok(Recordings { files: files.into_iter().collect::<Result<_, _>>()? })
    }

    /// The methods of some files, hottest first. A file that cannot be read is left out.
    pub fn rank(files: &[PathBuf]) -> Result<Vec<Heat>, Error> {
        let mut methods: BTreeMap<QualifiedName, Vec<Recorded>> = BTreeMap::new();
        for file in map_on_all_cores(files, |path| Recorded::read(path))?.into_iter().flatten() {
            methods.entry(file.method.clone()).or_default().push(file);
        }
        let heat = |files: Vec<Recorded>| {
            let compilations = files.len();
            let Recorded { method, heat, code_bytes, path, .. } =
                files.into_iter().max_by_key(|it| it.heat)?;
            Some(Heat { method: method.to_string(), heat, compilations, code_bytes, recording: path })
        };
        let mut ranking: Vec<Heat> = methods.into_values().filter_map(heat).collect();
        ranking.sort_by_key(|it| std::cmp::Reverse(it.heat));
        Ok(ranking)
    }

    /// The last compilation of an entry, without what differs between two launches of one program.
    pub(crate) fn last(
        &self,
        method: &QualifiedName,
        osr_bci: Option<Bci>,
    ) -> Result<(Recording, Request), Error> {
        let of_method = || self.files.iter().filter(|it| it.method == *method);
        let last = of_method().rfind(|it| it.osr_bci == osr_bci).ok_or_else(|| {
            Error::Failed(format!(
                "{} was not recorded; record a run in which the VM compiles that entry",
                entry_name(method, osr_bci)
            ))
        })?;
        if let Some(other) = of_method().find(|it| it.is_of_another_build(last)) {
            return Err(Error::Failed(format!(
                "{} and {} are of different builds; record each run into an empty directory",
                other.path.display(),
                last.path.display()
            )));
        }
        let mut recording = replay::read(&last.path)?;
        fix_addresses(recording.runtime_mut());
        let request = Request { entry_counter: None, ..*recording.request() };
        Ok((recording, request))
    }
}

impl Recorded {
    fn read(path: &Path) -> Result<Recorded, Error> {
        let recording = replay::read(path)?;
        let Request { method, osr_bci, .. } = *recording.request();
        let (methods, code_bytes) = match recording.outcome() {
            Outcome::Compiled(code) => (&code.methods[..], code.bytes.len()),
            _ => (std::slice::from_ref(&method), 0),
        };
        let hash = |&id: &MethodId| {
            let code = &recording.body(id)?.code;
            Some((name_of(&recording, id), BuildHasherDefault::<DefaultHasher>::default().hash_one(code)))
        };
        let body = recording.body(method);
        Ok(Recorded {
            path: path.to_owned(),
            method: name_of(&recording, method),
            osr_bci,
            loops: body.map(|body| Loops::new(&body.code, &body.lines)).unwrap_or_default(),
            is_hidden: recording.class(recording.method(method).holder).is_hidden,
            bytecode: methods.iter().filter_map(hash).collect(),
            heat: heat(&recording),
            code_bytes,
        })
    }

    fn is_of_another_build(&self, other: &Recorded) -> bool {
        self.bytecode.iter().any(|(name, hash)| other.bytecode.get(name).is_some_and(|its| its != hash))
    }
}

/// How many branches and calls of the method itself the lower tiers had counted.
pub(crate) fn heat(recording: &Recording) -> u64 {
    let profile = recording.body(recording.request().method).and_then(|body| body.profile.as_ref());
    profile.into_iter().flatten().filter_map(|(_, site)| site.count).map(u64::from).sum()
}

fn holds_classes(directory: &Path) -> bool {
    let mut entries = WalkDir::new(directory).into_iter().flatten();
    entries.any(|entry| entry.path().extension().is_some_and(|extension| extension == "class"))
}

fn name_of(vm: &dyn Vm, id: MethodId) -> QualifiedName {
    let method = vm.method(id);
    let class = vm.class(method.holder).name.clone();
    QualifiedName { class, name: method.name.clone(), descriptor: method.descriptor.clone() }
}

/// Puts the VM's tables where an offline compilation has them.
fn fix_addresses(runtime: &mut Runtime) {
    let offline = Runtime::hotspot_17(runtime.classes);
    if runtime.collector.card_table != 0 {
        runtime.collector.card_table = offline.collector.card_table;
    }
    if let (Some(classes), Some(usual)) = (&mut runtime.narrow_classes, offline.narrow_classes)
        && classes.base != 0
    {
        classes.base = usual.base;
    }
}
