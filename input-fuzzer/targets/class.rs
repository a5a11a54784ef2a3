//! A class file goes through the whole offline pipeline, at each method's normal entry and at its loop headers.

#![no_main]

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use fastrand::Rng;
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use seaway::Options;
use seaway::classpath::{ClassPath, Error, Input, InputMethod};
use seaway::vm::Request;

static JDK: LazyLock<ClassPath> =
    LazyLock::new(|| seaway::Input::new("jrt:java.base").open().expect("a JDK is installed"));

fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::Builder::new().suffix(".class").tempfile().unwrap();
    fs::write(&file, bytes).unwrap();
    _ = compile_class(file.path());
});

fn compile_class(path: &Path) -> Result<(), Error> {
    let neighbours = PathBuf::from(concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/neighbours"));
    let classes = JDK.with_input(&Input::Path(path.to_owned()), &[neighbours])?;
    for method in classes.methods(&classes.classes()?[0])? {
        _ = compile_method(&classes, &method);
    }
    Ok(())
}

fn compile_method(classes: &ClassPath, method: &InputMethod) -> Result<(), Error> {
    let (vm, id) = classes.vm_for(method)?;
    for osr_bci in [None].into_iter().chain(method.loop_headers()?.into_iter().map(Some)) {
        seaway_input_fuzzer::compile(&vm, &Request::new(id, osr_bci), Options::default());
    }
    Ok(())
}

// Most of a class file is its constant pool, and a change of length anywhere spoils all that follows. So most changes
// are made in place, to a method's code.
fuzz_mutator!(|bytes: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut rng = Rng::with_seed(seed.into());
    let code = if rng.u8(..4) > 0 { rng.choice(code_ranges(&bytes[..size])) } else { None };
    let Some(code) = code else {
        return fuzzer_mutate(bytes, size, max_size);
    };
    let (length, at) = (code.len(), rng.usize(code.clone()));
    match rng.u8(..4) {
        0 => bytes[at] = rng.u8(..),
        // Neighbouring opcodes mostly take the same operands.
        1 => bytes[at] = bytes[at].wrapping_add_signed(rng.i8(-4..=4)),
        2 => bytes[at] = bytes[rng.usize(code)],
        _ => _ = fuzzer_mutate(&mut bytes[code], length, length),
    }
    size
});

/// Where the instructions of each method lie, with the handlers that follow them.
fn code_ranges(file: &[u8]) -> Vec<Range<usize>> {
    let Ok(class) = noak::reader::Class::new(file) else { return Vec::new() };
    let attributes = class.methods().into_iter().flatten().flat_map(|method| method.attributes()).flatten();
    attributes
        .filter(|attribute| class.pool().get(attribute.name()).is_ok_and(|name| name.content == "Code"))
        .filter_map(|attribute| {
            // The two maxima and the length come first, and the count of further attributes last.
            let code = attribute.content().get(8..)?.split_last_chunk::<2>()?.0;
            let start = code.as_ptr().addr() - file.as_ptr().addr();
            Some(start..start + code.len()).filter(|range| !range.is_empty())
        })
        .collect()
}
