//! Checks compiled code and hands it to the VM.

mod contract;
mod encoding;
mod explain;
mod shapes;

use rustc_hash::FxHashMap;
use seaway_vm::code::{Site, SiteKind, Stub, Target};
use seaway_vm::linkage::{Linkable, Symbol};
use seaway_vm::{Request, Vm};

use crate::history::{History, TrapSite, Trapping};
use crate::live::{Connection, Facts, LiveVm, Trouble};
use crate::wire::{InstallMethod, InstallStub};
use contract::Subject;
use encoding::Encoder;
use explain::Installed;
pub(crate) use explain::Log;

/// Why code was not installed.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Rejection {
    #[error("the code breaks the VM's rules: {0}")]
    Violation(String),
    #[error(transparent)]
    Trouble(#[from] Trouble),
}

/// Installs code in one VM: first its stubs, and then methods.
pub(crate) struct Installer {
    pub(crate) facts: Facts,
    stubs: FxHashMap<Symbol, u64>,
    pub(crate) log: Option<Log>,
}

impl Installer {
    pub(crate) fn new(facts: Facts) -> Installer {
        Installer { log: facts.orders.log.clone().map(Log::new), facts, stubs: FxHashMap::default() }
    }

    /// Installs those that an earlier call did not get to.
    pub(crate) fn install_stubs(
        &mut self,
        connection: &Connection,
        stubs: &[(Symbol, Linkable)],
    ) -> Result<(), (Symbol, Rejection)> {
        for &(stub, ref code) in stubs {
            if !self.stubs.contains_key(&stub) {
                let address = self.install_stub(connection, stub, code).map_err(|why| (stub, why))?;
                self.stubs.insert(stub, address);
            }
        }
        self.facts.place_stubs(self.stubs.values().copied());
        Ok(())
    }

    fn install_stub(&self, connection: &Connection, stub: Symbol, code: &Linkable) -> Result<u64, Rejection> {
        contract::check(code, &self.facts.runtime, &self.facts.protocols, None)
            .map_err(Rejection::Violation)?;
        let code = Encoder::new(self, code, None)
            .encode(format!("seaway {stub:?}"))
            .map_err(Rejection::Violation)?;
        Ok(connection.ask(&InstallStub { code })?)
    }

    /// `number` is that of the compilation in the history.
    pub(crate) fn install_method(
        &self,
        connection: &Connection,
        history: &History,
        number: usize,
        (vm, request): (&LiveVm, &Request),
        linkable: &Linkable,
    ) -> Result<(), Rejection> {
        let code = &linkable.code;
        let subject = Subject {
            request,
            is_static: vm.method(request.method).is_static,
            body: &|method| vm.body(method),
        };
        contract::check(linkable, vm.runtime(), vm.protocols(), Some(&subject))
            .map_err(Rejection::Violation)?;
        let question = InstallMethod {
            code: Encoder::new(self, linkable, Some(vm))
                .encode("seaway".into())
                .map_err(Rejection::Violation)?,
            details: encoding::method_details(number, code, vm).map_err(Rejection::Violation)?,
        };

        let mut trapping = Trapping {
            size: code.bytes.len() as u32,
            sites: Vec::new(),
            allocations: Vec::new(),
            names: FxHashMap::default(),
        };
        for site in &code.sites {
            if let SiteKind::Trap { speculation, .. } = site.kind {
                trapping.sites.push(TrapSite { return_offset: state_offset(site), speculation });
                let method = speculation.method;
                trapping.names.entry(method).or_insert_with(|| connection.qualified_name(method));
            } else if let SiteKind::RuntimeCall { target: Target::Stub(stub), .. } = site.kind
                && matches!(
                    stub,
                    Stub::NewInstance | Stub::NewArray | Stub::NewMultiArray | Stub::RegisterFinalizer
                )
            {
                trapping.allocations.push(state_offset(site));
            }
        }
        let mut start = 0;
        history
            .install(number, trapping, || connection.ask(&question).inspect(|&address| start = address))?;
        let (commentary, compile_id) = (&linkable.commentary, connection.task.compile_id);
        Installed { vm, request, commentary, compile_id, start }.explain(self.log.as_ref());
        Ok(())
    }

    /// The address of a call's target, which must exist and be within its reach.
    fn address(&self, target: Symbol, far: bool) -> Result<u64, String> {
        let address = match target {
            Symbol::Routine(routine) => self.facts.runtime.routines.get(&routine),
            Symbol::ExtraRoutine(routine) => self.facts.protocols.routines.get(&routine),
            Symbol::Stub(_) | Symbol::ExtraStub(_) => self.stubs.get(&target),
        };
        match address {
            None | Some(0) => Err(format!("it calls {target:?}, which is not installed")),
            Some(&address) if !far && !self.facts.is_near(address) => {
                Err(format!("a near call may not reach {target:?}"))
            }
            Some(&address) => Ok(address),
        }
    }
}

/// Whether the VM keeps a record of a site's bytecode, at its [`state_offset`].
fn has_record(site: &Site) -> bool {
    contract::state_of(site).is_some() || matches!(site.kind, SiteKind::NullCheck { .. })
}

/// The offset under which the VM files a site's state: a call's return address, or else the instruction's own.
fn state_offset(site: &Site) -> u32 {
    site.offset
        + match site.kind {
            SiteKind::RuntimeCall { far: true, .. } | SiteKind::Trap { far: true, .. } => 16,
            SiteKind::RuntimeCall { .. } | SiteKind::Trap { .. } | SiteKind::JavaCall { .. } => 4,
            _ => 0,
        }
}
