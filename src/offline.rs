//! Compiles one method with no JVM.

use seaway_classpath::{ClassPath, InputMethod};
use seaway_vm::{Bci, Request};

use crate::attempt::attempt;
use crate::threads::on_deep_stack;
use crate::{Compiled, Error, Failure, Options, Uncompiled};

/// Compiles a method's normal entry, or its OSR entry at a bci. There is no profile.
pub fn compile(
    classes: &ClassPath,
    method: &InputMethod,
    osr_bci: Option<Bci>,
    options: &Options,
) -> Result<Compiled, Error> {
    options.check().map_err(Error::Usage)?;
    on_deep_stack(|| {
        let (vm, id) = classes.vm_for(method)?;
        attempt(&vm, &Request::new(id, osr_bci), options)
            .map_err(|failure| Error::Uncompiled(Uncompiled::of(method, osr_bci, failure)))
    })?
}

impl Uncompiled {
    /// Where the bytecode is at fault, the message names its file.
    pub(crate) fn of(method: &InputMethod, osr_bci: Option<Bci>, mut failure: Failure) -> Uncompiled {
        if failure.reason == "invalid-bytecode" {
            failure.message = format!("in {}, {}", method.place(), failure.message);
        }
        Uncompiled { method: method.name().to_string(), osr_bci, failure }
    }
}
