//! A relocatable ELF file for AArch64.

use std::collections::HashMap;

use gimli::write::RelocationTarget;
use object::write::{Object, Relocation, SectionId, StandardSection, Symbol, SymbolId, SymbolSection};
use object::{
    Architecture, BinaryFormat, Endianness, RelocationFlags, SectionKind, SymbolFlags, SymbolKind,
    SymbolScope, elf,
};

use super::{ALIGNMENT, Function, dwarf, linked_target};
use crate::{Compiled, Error, Sources};

/// An object file with a symbol for each compilation, and with its source lines and inlined methods in DWARF.
pub fn elf(compilations: &[Compiled], sources: &Sources) -> Result<Vec<u8>, Error> {
    write(&Function::all(compilations, sources)?)
        .map_err(|cause| Error::Failed(format!("cannot make an object file: {cause}")))
}

fn write(functions: &[Function]) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let mut file = Object::new(BinaryFormat::Elf, Architecture::Aarch64, Endianness::Little);
    let text = file.section_id(StandardSection::Text);
    let mut placed = Vec::new();
    for function in functions {
        placed.push((function, add_code(&mut file, text, function)?));
    }
    let mut sections = dwarf::describe(&placed)?;
    let mut ids = HashMap::new();
    sections.for_each_mut(|kind, section| {
        if !section.bytes.slice().is_empty() {
            let id = file.add_section(Vec::new(), kind.name().into(), SectionKind::Debug);
            file.set_section_data(id, section.bytes.take(), 1);
            ids.insert(kind, id);
        }
        Ok::<(), object::write::Error>(())
    })?;
    sections.for_each(|kind, section| {
        section.relocations.iter().try_for_each(|relocation| {
            let symbol = file.section_symbol(match relocation.target {
                RelocationTarget::Symbol(_) => text,
                RelocationTarget::Section(kind) => ids[&kind],
            });
            let r_type = if relocation.size == 8 { elf::R_AARCH64_ABS64 } else { elf::R_AARCH64_ABS32 };
            let (offset, addend) = (relocation.offset as u64, relocation.addend);
            file.add_relocation(
                ids[&kind],
                Relocation { offset, symbol, addend, flags: RelocationFlags::Elf { r_type } },
            )
        })
    })?;
    Ok(file.write()?)
}

/// Gives the function's offset in the section.
fn add_code(file: &mut Object, text: SectionId, function: &Function) -> object::write::Result<u64> {
    let bytes = &function.compiled.code.bytes;
    let start = file.append_section_data(text, bytes, ALIGNMENT);
    let (size, instruction_bytes) = (bytes.len() as u64, u64::from(function.instruction_bytes()));
    let at = |name: &str, value| Symbol {
        value,
        scope: SymbolScope::Compilation,
        section: SymbolSection::Section(text),
        kind: SymbolKind::Label,
        ..undefined(name)
    };
    file.add_symbol(Symbol {
        size,
        kind: SymbolKind::Text,
        scope: SymbolScope::Dynamic,
        ..at(&function.symbol, start)
    });
    // These tell a disassembler instructions from data.
    file.add_symbol(at("$x", start));
    if instruction_bytes < size {
        file.add_symbol(at("$d", start + instruction_bytes));
    }
    for instruction in function.instructions() {
        let Some(target) = linked_target(instruction) else { continue };
        let symbol: SymbolId =
            file.symbol_id(target.as_bytes()).unwrap_or_else(|| file.add_symbol(undefined(&target)));
        let r_type = if instruction.text == "bl" { elf::R_AARCH64_CALL26 } else { elf::R_AARCH64_JUMP26 };
        let offset = start + u64::from(instruction.offset);
        file.add_relocation(
            text,
            Relocation { offset, symbol, addend: 0, flags: RelocationFlags::Elf { r_type } },
        )?;
    }
    Ok(start)
}

fn undefined(name: &str) -> Symbol {
    Symbol {
        name: name.into(),
        value: 0,
        size: 0,
        kind: SymbolKind::Text,
        scope: SymbolScope::Dynamic,
        weak: false,
        section: SymbolSection::Undefined,
        flags: SymbolFlags::None,
    }
}
