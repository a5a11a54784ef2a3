//! Says what lies at an address in the JVM: a compiled method, a stub, the interpreter or a native function.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use cpp_demangle::DemangleOptions;
use object::{Object, ObjectSymbol, SymbolKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum CodeKind {
    /// HotSpot's levels: 1 to 3 are C1's, and 4 is the top tier.
    Compiled {
        level: u8,
    },
    Interpreter,
    /// Also adapters, and the wrappers of native methods.
    Stub,
    Native,
    Unknown,
}

impl CodeKind {
    pub(crate) fn label(self) -> String {
        match self {
            CodeKind::Compiled { level } => format!("tier {level}"),
            other => format!("{other:?}").to_lowercase(),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Region {
    pub(crate) range: Range<u64>,
    pub(crate) kind: CodeKind,
    pub(crate) name: String,
    /// False of a method that has been replaced or invalidated.
    pub(crate) is_entrant: bool,
}

impl Region {
    fn new(range: Range<u64>, kind: CodeKind, name: &str) -> Region {
        Region { range, kind, name: name.to_owned(), is_entrant: true }
    }

    pub(crate) fn size(&self) -> u64 {
        self.range.end - self.range.start
    }
}

pub(crate) struct CodeMap {
    /// Sorted, and disjoint.
    regions: Vec<Region>,
    /// Each mapped file's name and its extent, from its first byte.
    libraries: Vec<Region>,
    unknown: Region,
}

impl CodeMap {
    /// From the output of `Compiler.codelist` and of `Compiler.perfmap`, and from `/proc/self/maps`.
    pub(crate) fn parse(methods: &str, blobs: &str, mappings: &str) -> Result<CodeMap> {
        let mut regions = BTreeMap::new();
        // The methods are among the blobs too, but with no level.
        for line in blobs.lines() {
            let blob = blob(line).with_context(|| format!("cannot read the VM's `{line}`"))?;
            regions.insert(blob.range.start, blob);
        }
        for line in methods.lines() {
            let method = method(line).with_context(|| format!("cannot read the VM's `{line}`"))?;
            regions.insert(method.range.start, method);
        }
        let mut libraries: Vec<Region> = Vec::new();
        for mapping in mappings.lines().filter_map(mapping) {
            match libraries.last_mut() {
                Some(library) if library.name == mapping.name => library.range.end = mapping.range.end,
                _ => libraries.push(mapping),
            }
        }
        let unknown = Region::new(0..0, CodeKind::Unknown, "");
        Ok(CodeMap { regions: regions.into_values().collect(), libraries, unknown })
    }

    /// Tells the functions of the native libraries apart, as far as they have symbols.
    pub(crate) fn load_symbols(&mut self) {
        for library in self.libraries.iter().filter(|library| library.name.contains(".so")) {
            self.regions.extend(functions(Path::new(&library.name), library.range.start).unwrap_or_default());
        }
        self.regions.sort_by_key(|region| region.range.start);
    }

    pub(crate) fn regions(&self) -> &[Region] {
        &self.regions
    }

    pub(crate) fn at(&self, address: u64) -> &Region {
        let before = &self.regions[..self.regions.partition_point(|region| region.range.start <= address)];
        let mut candidates = before.last().into_iter().chain(&self.libraries);
        candidates.find(|region| region.range.contains(&address)).unwrap_or(&self.unknown)
    }
}

fn hex(text: &str) -> Option<u64> {
    u64::from_str_radix(text.trim_start_matches("0x"), 16).ok()
}

/// `START SIZE NAME`
fn blob(line: &str) -> Option<Region> {
    let mut fields = line.splitn(3, ' ');
    let (start, size, name) = (hex(fields.next()?)?, hex(fields.next()?)?, fields.next()?);
    let kind = if name == "Interpreter" { CodeKind::Interpreter } else { CodeKind::Stub };
    Some(Region::new(start..start + size, kind, name))
}

/// `ID LEVEL STATE NAME [HEADER, START - END]`
fn method(line: &str) -> Option<Region> {
    let (description, addresses) = line.strip_suffix(']')?.rsplit_once(" [")?;
    let (start, end) = addresses.split_once(", ")?.1.split_once(" - ")?;
    let [_, level, state, name] = description.splitn(4, ' ').collect::<Vec<_>>()[..] else { return None };
    let kind = match level.parse().ok()? {
        0 => CodeKind::Stub,
        level => CodeKind::Compiled { level },
    };
    Some(Region { is_entrant: state == "0", ..Region::new(hex(start)?..hex(end)?, kind, name) })
}

/// `START-END PERMISSIONS OFFSET DEVICE INODE PATH`, if it is of a file.
fn mapping(line: &str) -> Option<Region> {
    let (start, end) = line.split(' ').next()?.split_once('-')?;
    Some(Region::new(hex(start)?..hex(end)?, CodeKind::Native, &line[line.find('/')?..]))
}

fn functions(library: &Path, base: u64) -> Option<Vec<Region>> {
    let bytes = fs::read(library).ok()?;
    let file = object::File::parse(&*bytes).ok()?;
    let symbols = file.symbols().chain(file.dynamic_symbols());
    let functions =
        symbols.filter(|it| it.kind() == SymbolKind::Text && it.size() > 0).filter_map(|symbol| {
            let name = symbol.name().ok()?;
            let options = DemangleOptions::new().no_params().no_return_type();
            let plain = cpp_demangle::Symbol::new(name).ok().and_then(|it| it.demangle(&options).ok());
            let start = base + symbol.address();
            Some(Region::new(
                start..start + symbol.size(),
                CodeKind::Native,
                plain.as_deref().unwrap_or(name),
            ))
        });
    Some(functions.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_traced_to_its_kind_of_code() {
        let methods =
            "7 4 0 a.B.sum([I)I [0x0f00, 0x1000 - 0x1100]\n8 0 0 a.B.call()V [0x1f00, 0x2000 - 0x2100]";
        let blobs = "0x0100 0x0200 Interpreter\n0x1000 0x0100 int a.B.sum(int[])\n0x3000 0x10 vtable chunks";
        let mappings = "8000-9000 r-xp 0 0:0 1  /lib/libjvm.so\n9000-a000 rw-p 0 0:0 1  /lib/libjvm.so\n\
                        a000-b000 rw-p 0 0:0 0";
        let map = CodeMap::parse(methods, blobs, mappings).unwrap();
        let kinds = [0x2fc, 0x300, 0x1000, 0x2004, 0x3000, 0x9004, 0xa000].map(|at| map.at(at).kind.label());
        assert_eq!(kinds, ["interpreter", "unknown", "tier 4", "stub", "stub", "native", "unknown"]);
        assert_eq!(map.at(0x10fc).name, "a.B.sum([I)I");
    }
}
