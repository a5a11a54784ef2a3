//! The line table of an object file, and its tree of inlined methods.

use gimli::write::{
    Address, AttributeValue, DwarfUnit, EndianVec, FileId, LineProgram, LineString, Range, RangeList,
    RelocateWriter, Relocation, Sections, Unit, UnitEntryId,
};
use gimli::{Encoding, Format, LineEncoding, LittleEndian};

use super::{Function, INSTRUCTION_BYTES};
use crate::export::plain;

const ENCODING: Encoding = Encoding { address_size: 8, format: Format::Dwarf32, version: 4 };

#[derive(Clone)]
pub(super) struct Section {
    pub(super) bytes: EndianVec<LittleEndian>,
    /// The only symbol that they mention is the start of the code.
    pub(super) relocations: Vec<Relocation>,
}

impl RelocateWriter for Section {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}

/// Each function comes with its offset in the code.
pub(super) fn describe(functions: &[(&Function, u64)]) -> gimli::write::Result<Sections<Section>> {
    let mut dwarf = DwarfUnit::new(ENCODING);
    if let (Some(&(first, _)), Some(&(last, start))) = (functions.first(), functions.last()) {
        let unit = &mut dwarf.unit;
        let (directory, name) =
            (LineString::String(".".into()), LineString::String(first.files[0].clone().into()));
        unit.line_program = LineProgram::new(ENCODING, LineEncoding::default(), directory, None, name, None);
        let root = unit.get_mut(unit.root());
        root.set(gimli::DW_AT_producer, text(concat!("Seaway ", env!("CARGO_PKG_VERSION"))));
        root.set(gimli::DW_AT_language, AttributeValue::Language(gimli::DW_LANG_Java));
        root.set(gimli::DW_AT_name, text(&first.files[0]));
        root.set(gimli::DW_AT_low_pc, AttributeValue::Address(address(0)));
        root.set(gimli::DW_AT_high_pc, AttributeValue::Udata(start + u64::from(last.instruction_bytes())));
        for &(function, start) in functions {
            add_lines(&mut unit.line_program, function, start);
            add_scopes(unit, function, start);
        }
    }
    let mut sections =
        Sections::new(Section { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() });
    dwarf.write(&mut sections).map(|()| sections)
}

fn add_lines(program: &mut LineProgram, function: &Function, start: u64) {
    program.begin_sequence(Some(address(start)));
    let mut shown = None;
    for (instruction, at) in function.instructions().iter().zip(function.places()) {
        let Some((file, line)) = function.file_and_line(at).filter(|&it| shown.replace(it) != Some(it))
        else {
            continue;
        };
        let file = file_id(program, file);
        let row = program.row();
        (row.address_offset, row.file, row.line) = (instruction.offset.into(), file, line.into());
        program.generate_row();
    }
    program.end_sequence(function.instruction_bytes().into());
}

fn add_scopes(unit: &mut Unit, function: &Function, start: u64) {
    let report = &function.compiled.report;
    let root = unit.root();
    let subprogram = unit.add(root, gimli::DW_TAG_subprogram);
    let entry = unit.get_mut(subprogram);
    entry.set(gimli::DW_AT_name, text(&function.symbol));
    entry.set(gimli::DW_AT_external, AttributeValue::Flag(true));
    entry.set(gimli::DW_AT_low_pc, AttributeValue::Address(address(start)));
    entry.set(gimli::DW_AT_high_pc, AttributeValue::Udata(function.instruction_bytes().into()));

    // A caller's scope comes before those that were inlined into it, and covers their code.
    let mut entries: Vec<UnitEntryId> = vec![subprogram; report.scopes.len()];
    for (scope, ranges) in ranges_by_scope(function, start).into_iter().enumerate() {
        let Some(call) = report.scopes[scope].caller.filter(|_| !ranges.is_empty()) else { continue };
        let method = report.method_of(scope);
        let declaration = unit.add(root, gimli::DW_TAG_subprogram);
        let entry = unit.get_mut(declaration);
        entry.set(gimli::DW_AT_name, text(&format!("{}.{}", method.class, method.name)));
        entry.set(gimli::DW_AT_inline, AttributeValue::Inline(gimli::DW_INL_inlined));

        let ranges = ranges.into_iter().map(|(begin, end)| Range::OffsetPair { begin, end });
        let ranges = unit.ranges.add(RangeList(ranges.collect()));
        let site =
            function.file_and_line(call).map(|(file, line)| (file_id(&mut unit.line_program, file), line));
        entries[scope] = unit.add(entries[call.scope], gimli::DW_TAG_inlined_subroutine);
        let entry = unit.get_mut(entries[scope]);
        entry.set(gimli::DW_AT_abstract_origin, AttributeValue::UnitRef(declaration));
        entry.set(gimli::DW_AT_ranges, AttributeValue::RangeListRef(ranges));
        if let Some((file, line)) = site {
            entry.set(gimli::DW_AT_call_file, AttributeValue::FileIndex(Some(file)));
            entry.set(gimli::DW_AT_call_line, AttributeValue::Udata(line.into()));
        }
    }
}

fn ranges_by_scope(function: &Function, start: u64) -> Vec<Vec<(u64, u64)>> {
    let report = &function.compiled.report;
    let mut ranges: Vec<Vec<(u64, u64)>> = vec![Vec::new(); report.scopes.len()];
    for (instruction, at) in function.instructions().iter().zip(function.places()) {
        let begin = start + u64::from(instruction.offset);
        let end = begin + u64::from(INSTRUCTION_BYTES);
        for frame in report.frames(at) {
            match ranges[frame.scope].last_mut() {
                Some(last) if last.1 == begin => last.1 = end,
                _ => ranges[frame.scope].push((begin, end)),
            }
        }
    }
    ranges
}

fn file_id(program: &mut LineProgram, path: &str) -> FileId {
    program.add_file(LineString::String(path.into()), program.default_directory(), None)
}

fn address(offset: u64) -> Address {
    Address::Symbol { symbol: 0, addend: offset as i64 }
}

fn text(text: &str) -> AttributeValue {
    AttributeValue::String(plain(text).into())
}
