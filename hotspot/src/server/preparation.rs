//! Readies a VM for Seaway's code: maps the shared file, reads the VM's layout and installs the stubs.
//!
//! The first compilation does this, so that a short program never pays for it. If that fails, the next one takes it
//! up again.

use std::sync::PoisonError;

use super::Server;
use super::worker::{catch_panic, outcome_of};
use crate::Outcome;
use crate::install::{Installer, Rejection};
use crate::live::{self, Connection, Facts, Trouble};
use crate::shared_file::{self, SharedFile};
use crate::wire::{MapFile, StartStress};

#[derive(Default)]
pub(super) struct Progress {
    /// It lacks some of its stubs.
    unfinished: Option<Installer>,
    last_fault: Option<String>,
    /// The same fault has come twice in a row.
    is_hopeless: bool,
}

impl Server<'_> {
    /// The error is the outcome of the compilation that asked.
    pub(super) fn installer(&self, connection: &Connection) -> Result<&Installer, Outcome> {
        let progress = &mut *self.progress.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(installer) = self.installer.get() {
            return Ok(installer);
        }
        if progress.is_hopeless {
            return Err(Outcome::Declined("the VM could not be prepared for Seaway's code".into()));
        }
        let prepared = catch_panic(|| self.prepare(connection, &mut progress.unfinished))
            .unwrap_or_else(|message| Err(Outcome::Fault(format!("generating the stubs {message}"))));
        if let Err(Outcome::Fault(why)) = &prepared {
            progress.is_hopeless = progress.last_fault.replace(why.clone()).as_ref() == Some(why);
        }
        let installer = prepared?;
        Ok(self.installer.get_or_init(|| installer))
    }

    fn prepare(
        &self,
        connection: &Connection,
        unfinished: &mut Option<Installer>,
    ) -> Result<Installer, Outcome> {
        let mut installer = match unfinished.take() {
            Some(installer) => installer,
            None => Installer::new(self.read_facts(connection).map_err(outcome_of)?),
        };
        let stubs = self.compiler.linkable_stubs(&installer.facts.runtime, &installer.facts.protocols);
        let Err((stub, why)) = installer.install_stubs(connection, &stubs) else { return Ok(installer) };
        *unfinished = Some(installer);
        Err(match why {
            Rejection::Trouble(trouble @ (Trouble::Gone | Trouble::Passing(_))) => outcome_of(trouble),
            _ => Outcome::Fault(format!("the stub {stub:?} was not installed: {why}")),
        })
    }

    /// Each of these questions can be asked again.
    fn read_facts(&self, connection: &Connection) -> Result<Facts, Trouble> {
        if let Some(reason) = live::check_flags(connection)? {
            self.refuse(reason);
            return Err(Trouble::Gone);
        }
        let address = connection
            .ask(&MapFile { descriptor: self.shared_descriptor, size: shared_file::SIZE as u32 })?;
        if let Some(seed) = self.launch.stress {
            connection.ask(&StartStress { seed })?;
        }
        Facts::read(
            connection,
            self.release,
            SharedFile::trap_log(address),
            self.jit.for_any_release().is_some(),
        )
    }
}
