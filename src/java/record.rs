//! Writes a recording of each compilation of a live run.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use seaway_vm::recording::{Outcome, Recorder, Recording, Settings};
use seaway_vm::{Request, Vm};

use crate::{Compiled, Error, Failure, FailureKind, Options};

/// How much of a method's name goes into its file's, which must stay within 255 bytes.
const NAME_LENGTH: usize = 150;
const MAX_FAULTS: usize = 200;

/// A directory that is being filled with recordings. Those of earlier runs are kept.
pub(super) struct Archive {
    directory: PathBuf,
    next_number: AtomicU32,
    /// A full disk must not disturb the program, so it is reported at the end.
    first_error: OnceLock<io::Error>,
}

impl Archive {
    pub(super) fn create(directory: &Path) -> Result<Archive, Error> {
        fs::create_dir_all(directory)
            .map_err(Error::doing(format_args!("create {}", directory.display())))?;
        Ok(Archive {
            directory: directory.to_owned(),
            next_number: AtomicU32::new(1),
            first_error: OnceLock::new(),
        })
    }

    /// The one in the cache, which stops taking recordings when it has many.
    pub(super) fn of_faults() -> Option<Archive> {
        let directory = seaway_hotspot::cache_directory().ok()?.join("faults");
        Archive::create(&directory)
            .ok()
            .filter(|_| directory.read_dir().is_ok_and(|files| files.count() < MAX_FAULTS))
    }

    /// Also gives the file, if it could be written.
    pub(super) fn record(
        &self,
        vm: &dyn Vm,
        request: &Request,
        options: &Options,
        compile: impl Fn(&dyn Vm) -> Result<Compiled, Failure>,
    ) -> (Result<Compiled, Failure>, Option<PathBuf>) {
        let recorder = Recorder::new(vm);
        let result = compile(&recorder);
        let outcome = match &result {
            Ok(compiled) => Outcome::Compiled(compiled.code.clone()),
            Err(failure) if failure.kind == FailureKind::Refusal => Outcome::Refused(failure.message.clone()),
            Err(failure) => Outcome::Failed(failure.message.clone()),
        };
        let settings = Settings { disabled: options.disabled.clone(), stress: options.stress };
        let bytes = recorder.finish(*request, settings, outcome).to_bytes();
        let written =
            self.new_file(vm, request).and_then(|(mut file, path)| file.write_all(&bytes).map(|()| path));
        (result, written.map_err(|error| self.first_error.get_or_init(|| error)).ok())
    }

    pub(super) fn close(self) -> Result<(), Error> {
        let action = format!("write a recording in {}", self.directory.display());
        self.first_error.into_inner().map(Error::doing(action)).map_or(Ok(()), Err)
    }

    /// As `00012-java.util.Arrays.hashCode@17.seaway`.
    fn new_file(&self, vm: &dyn Vm, request: &Request) -> io::Result<(File, PathBuf)> {
        let plain = |c: char| if c.is_ascii_alphanumeric() || c == '.' { c } else { '_' };
        let name: String =
            vm.method_name(request.method).replace("::", ".").chars().map(plain).take(NAME_LENGTH).collect();
        let entry = request.osr_bci.map(|bci| format!("@{bci}")).unwrap_or_default();
        loop {
            let number = self.next_number.fetch_add(1, Ordering::Relaxed);
            let path = self.directory.join(format!("{number:05}-{name}{entry}.{}", Recording::EXTENSION));
            match File::create_new(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                created => return Ok((created?, path)),
            }
        }
    }
}
