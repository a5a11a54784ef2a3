//! Reads the code that HotSpot installed from its log, where `CompileCommand=print` puts it in hexadecimal.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use seaway_vm::Bci;

/// One compilation, as the VM linked it.
pub(super) struct Installed {
    /// As `pkg.Class::name`.
    pub(super) method: String,
    pub(super) osr_bci: Option<Bci>,
    pub(super) bytecode_size: usize,
    /// Each instruction, by its address.
    pub(super) words: BTreeMap<u64, [u8; 4]>,
    /// What an instruction calls or mentions.
    pub(super) notes: BTreeMap<u64, String>,
}

pub(super) fn flags(log: &Path) -> Vec<OsString> {
    // Without the last, a VM that has no disassembler says so among the program's output.
    let fixed = [
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:+LogVMOutput",
        "-XX:CompileCommand=print,*.*",
        "-Xlog:disable",
    ];
    let file = OsString::from_iter(["-XX:LogFile=".as_ref(), log.as_os_str()]);
    fixed.map(OsString::from).into_iter().chain([file]).collect()
}

/// The code of one compiler, which the log calls `c2` or `JVMCI`.
pub(super) fn parse(log: &str, compiler: &str) -> Vec<Installed> {
    let log = [("&lt;", "<"), ("&gt;", ">"), ("&apos;", "'"), ("&quot;", "\""), ("&amp;", "&")]
        .iter()
        .fold(log.to_owned(), |log, (entity, letter)| log.replace(entity, letter));
    log.split(&format!("Compiled method ({compiler})")).skip(1).filter_map(installed).collect()
}

/// It begins as `977  2 % !  4  Ledger::total @ 18 (79 bytes)`.
fn installed(text: &str) -> Option<Installed> {
    let title: Vec<&str> = text.lines().next()?.split_whitespace().collect();
    let (method, osr_bci, size) = match title[..] {
        [.., method, "@", bci, size, "bytes)"] => (method, Some(bci.parse().ok()?), size),
        [.., method, size, "bytes)"] => (method, None, size),
        _ => return None,
    };
    let (mut words, mut notes, mut address) = (BTreeMap::new(), BTreeMap::new(), 0);
    for line in text.lines().take_while(|line| *line != "[/MachCode]" && !line.starts_with("</print")) {
        let mut rest = line.trim();
        if let Some((digits, after)) = rest.strip_prefix("0x").and_then(|it| it.split_once(':')) {
            (address, rest) = (u64::from_str_radix(digits, 16).ok()?, after.trim());
            let word =
                |digits: &str| u32::from_str_radix(&digits.replace(' ', ""), 16).ok().map(u32::to_be_bytes);
            words.extend((address..).step_by(4).zip(rest.split('|').map_while(word)));
        }
        let note = rest.strip_prefix(';').and_then(|it| it.trim().strip_prefix('{')?.strip_suffix('}'));
        notes.extend(note.map(|note| (address, note.trim_start_matches("runtime_call ").to_owned())));
    }
    let bytecode_size = size.strip_prefix('(')?.parse().ok()?;
    Some(Installed { method: method.to_owned(), osr_bci, bytecode_size, words, notes })
}
