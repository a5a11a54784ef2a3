//! One run of the pipeline, with every way in which it can fail made into a value.

use seaway_compiler::Journal;
use seaway_compiler::ir::Graph;
use seaway_vm::linkage::Extras;
use seaway_vm::{Request, Vm};

use crate::pipeline::{self, Compiled, Options};
use crate::{Failure, contain};

pub(crate) fn attempt(vm: &dyn Vm, request: &Request, options: &Options) -> Result<Compiled, Failure> {
    attempt_with(vm, request, options, &|_| {}).map(|(compiled, _)| compiled)
}

pub(crate) fn attempt_with(
    vm: &dyn Vm,
    request: &Request,
    options: &Options,
    last_pass: &dyn Fn(&mut Graph),
) -> Result<(Compiled, Extras), Failure> {
    let mut journal = Journal::default();
    let result = contain(|| pipeline::compile_into(vm, request, options, last_pass, &mut journal));
    let result = result.map_err(Failure::of_panic).and_then(|result| Ok(result?));
    result.map_err(|failure| Failure { listings: journal.listings.into(), ..failure })
}
