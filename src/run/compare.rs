//! Sets C2's code for an entry beside Seaway's, with how often each instruction ran.
//!
//! Each compiler gets a launch of its own, under the same driver. Both listings are of the code as the VM linked it.

use std::fs;

use capstone::arch::arm64::ArchMode;
use capstone::prelude::*;

use super::counter::{Counter, Executions};
use super::driver::{Driver, Variation, text};
use super::vm_log::{self, Installed};
use crate::export::plain;
use crate::{Error, TopTier, entry_name};

/// Longer lines of the left column are cut.
const COLUMN_WIDTH: usize = 72;

/// What one compiler made of the entry.
struct Column {
    summary: Vec<String>,
    listing: Vec<String>,
}

pub(super) fn with_c2(driver: &Driver, bytecode_size: usize) -> Result<String, Error> {
    let counter = Counter::build(driver.platform, driver.scratch)?;
    let column = |top_tier| measure(driver, top_tier, counter.as_ref(), bytecode_size);
    let (ours, theirs) = (column(TopTier::Seaway)?, column(TopTier::C2)?);
    Ok(side_by_side(&ours.summary, &theirs.summary) + "\n" + &side_by_side(&ours.listing, &theirs.listing))
}

fn measure(
    driver: &Driver,
    top_tier: TopTier,
    counter: Option<&Counter>,
    bytecode_size: usize,
) -> Result<Column, Error> {
    let (name, logged_as) = if top_tier == TopTier::C2 { ("C2", "c2") } else { ("Seaway", "JVMCI") };
    let log = driver.scratch.join("vm.log");
    let variation =
        Variation { flags: vm_log::flags(&log), counter: counter.map(Counter::plugin), record: None };
    driver.run(top_tier, variation).map_err(|error| match error.to_string() {
        message if message.contains("unknown option 'plugin'") => Error::Failed(
            "this qemu loads no plugins, so it cannot count; \
             name a dynamically linked qemu-aarch64 in SEAWAY_QEMU"
                .into(),
        ),
        _ => error,
    })?;
    let executions = counter.map(Counter::read).transpose()?;
    let mut all =
        vm_log::parse(&text(&fs::read(&log).map_err(Error::doing("read the VM's log"))?), logged_as);
    let method = format!("{}::{}", driver.method.class, driver.method.name);
    all.retain(|it| it.method == method && it.bytecode_size == bytecode_size);
    let (wanted, others): (Vec<Installed>, Vec<Installed>) =
        all.into_iter().partition(|it| it.osr_bci == driver.osr_bci);

    let count =
        |address: &u64| executions.as_ref().and_then(|it| it.by_address.get(address)).copied().unwrap_or(0);
    let executed = |code: &Installed| code.words.keys().map(count).sum::<u64>();
    let entry = entry_name(driver.method, driver.osr_bci);
    let shown = wanted.iter().max_by_key(|it| executed(it));
    let shown = shown.ok_or_else(|| Error::Failed(format!("{name} did not compile {entry}")))?;
    if shown.words.is_empty() {
        return Err(Error::Failed(
            "this JDK prints code through hsdis, which Seaway cannot read; use one without".into(),
        ));
    }
    let listing = disassemble(shown, executions.as_ref());
    let mut summary = vec![format!("{name}: {} instructions of code", listing.len())];
    if let Some(executions) = &executions {
        summary.push(format!("{} executed in this code", executed(shown)));
        for (codes, what) in
            [(&wanted, "all compilations of this entry"), (&others, "the method's other entries")]
        {
            let total: u64 = codes.iter().map(executed).sum();
            summary.extend((total > 0 && total != executed(shown)).then(|| format!("{total} in {what}")));
        }
        summary.extend(
            executions
                .whole_call
                .map(|all| format!("{all} in the whole call, with the interpreter and the VM")),
        );
    }
    Ok(Column { summary, listing })
}

fn disassemble(code: &Installed, executions: Option<&Executions>) -> Vec<String> {
    let capstone = Capstone::new().arm64().mode(ArchMode::Arm).build().expect("capstone has AArch64");
    let start = code.words.keys().next().copied().unwrap_or(0);
    let line = |(&address, word): (&u64, &[u8; 4])| {
        let (offset, note) = (address - start, code.notes.get(&address));
        let decoded = capstone.disasm_all(word, offset).ok();
        let instruction = match decoded.as_ref().and_then(|all| all.first()) {
            // The target of a call lies outside, where an offset would say nothing.
            Some(it) if matches!(it.mnemonic(), Some("bl" | "b")) && note.is_some() => {
                it.mnemonic().unwrap_or("").to_owned()
            }
            Some(it) => format!("{:<6} {}", it.mnemonic().unwrap_or(""), it.op_str().unwrap_or("")),
            None => format!(".word  {:#010x}", u32::from_le_bytes(*word)),
        };
        let times =
            executions.and_then(|it| it.by_address.get(&address)).map(u64::to_string).unwrap_or_default();
        let note = note.map(|note| format!("  ; {}", plain(note))).unwrap_or_default();
        format!("{times:>10} {offset:5x}  {}{note}", instruction.trim_end())
    };
    // C2 pads its code with zeros.
    code.words.iter().filter(|it| *it.1 != [0; 4]).map(line).collect()
}

fn side_by_side(left: &[String], right: &[String]) -> String {
    let row = |index: usize| {
        let [left, right] = [left, right].map(|lines| lines.get(index).map_or("", String::as_str));
        format!("{left:<COLUMN_WIDTH$.COLUMN_WIDTH$} | {right}").trim_end().to_owned() + "\n"
    };
    (0..left.len().max(right.len())).map(row).collect()
}
