//! Writes a recording of each compilation of a live run.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use seaway_vm::linkage::Linkable;
use seaway_vm::recording::{Outcome, Recorder, Recording, Settings};
use seaway_vm::{Request, Vm};

use crate::{Error, Failure, FailureKind, Options};

/// How much of a method's name goes into its file's, which must stay within 255 bytes.
const NAME_LENGTH: usize = 150;
const MAX_FAULTS: usize = 200;

/// A directory that is being filled with recordings. Those of earlier runs are kept.
pub(super) struct Archive {
    directory: PathBuf,
    next_number: AtomicU32,
    written: AtomicU32,
    lost: AtomicU32,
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
            written: AtomicU32::new(0),
            lost: AtomicU32::new(0),
            first_error: OnceLock::new(),
        })
    }

    /// The one in the cache, which stops taking recordings when it has many.
    pub(super) fn of_faults() -> Option<Archive> {
        let directory = seaway_hotspot::cache_directory().ok()?.join("faults");
        let archive = Archive::create(&directory).ok()?;
        let has_room = directory.read_dir().is_ok_and(|files| files.count() < MAX_FAULTS);
        has_room.then_some(archive)
    }

    /// Also gives the file, if it could be written.
    pub(super) fn record(
        &self,
        vm: &dyn Vm,
        request: &Request,
        options: &Options,
        compile: impl Fn(&dyn Vm) -> Result<Linkable, Failure>,
    ) -> (Result<Linkable, Failure>, Option<PathBuf>) {
        let recorder = Recorder::new(vm);
        let result = compile(&recorder);
        let outcome = match &result {
            Ok(linkable) => Outcome::Compiled(linkable.code.clone()),
            Err(failure) if failure.kind == FailureKind::Refusal => Outcome::Refused(failure.message.clone()),
            Err(failure) => Outcome::Failed(failure.message.clone()),
        };
        let settings = Settings { disabled: options.disabled.clone(), stress: options.stress };
        let bytes = recorder.finish(*request, settings, outcome).to_bytes();
        let written = self.write(vm, request, &bytes);
        let counter = if written.is_ok() { &self.written } else { &self.lost };
        counter.fetch_add(1, Ordering::Relaxed);
        (result, written.map_err(|error| self.first_error.get_or_init(|| error)).ok())
    }

    pub(super) fn close(self) -> Result<(), Error> {
        let (written, lost) = (self.written.into_inner(), self.lost.into_inner());
        let action = format!(
            "write {lost} of {} recordings in {} (the other {written} are whole; make room there, or record fewer \
             methods with --only)",
            written + lost,
            self.directory.display()
        );
        self.first_error.into_inner().map(Error::doing(action)).map_or(Ok(()), Err)
    }

    /// The file gets its name, such as `00012-java.util.Arrays.hashCode@17.seaway`, only once it is whole.
    fn write(&self, vm: &dyn Vm, request: &Request, bytes: &[u8]) -> io::Result<PathBuf> {
        let mut file = tempfile::Builder::new()
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(&self.directory)?;
        file.as_file_mut().write_all(bytes)?;
        let plain = |c: char| if c.is_ascii_alphanumeric() || c == '.' { c } else { '_' };
        let name: String =
            vm.method_name(request.method).replace("::", ".").chars().map(plain).take(NAME_LENGTH).collect();
        let entry = request.osr_bci.map(|bci| format!("@{bci}")).unwrap_or_default();
        loop {
            let number = self.next_number.fetch_add(1, Ordering::Relaxed);
            let path = self.directory.join(format!("{number:05}-{name}{entry}.{}", Recording::EXTENSION));
            match file.persist_noclobber(&path) {
                Ok(_) => return Ok(path),
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => file = taken.file,
                Err(failed) => return Err(failed.error),
            }
        }
    }
}
