//! What the fuzz targets share.

use seaway::Options;
use seaway::pipeline::{self, Bailout};
use seaway::vm::{Request, Vm};

/// Compiles with the verifiers on. Any bailout will do, unless the compiler blames itself.
pub fn compile(vm: &dyn Vm, request: &Request, options: Options) {
    let print = ["bytecode", "typeflow", "ir"].map(String::from).into();
    let result = pipeline::compile(vm, request, &Options { verify: true, print, ..options });
    if let Err(fault @ Bailout::Fault { .. }) = result {
        panic!("{} at {:?}: {fault}", vm.method_name(request.method), request.osr_bci);
    }
}
