//! Disassembles a method, with its blocks, its bcis and the names of what it refers to.
//!
//! Nothing in a listing depends on addresses, so it can serve as a snapshot.

use std::collections::BTreeMap;
use std::fmt::Write;

use capstone::arch::arm64::ArchMode;
use capstone::prelude::*;
use seaway_compiler::id::Id;
use seaway_compiler::ir::{Graph, NodeId, Position};
use seaway_compiler::report::InstructionView;
use seaway_compiler::schedule::{BlockId, Schedule};
use seaway_vm::code::{Site, SiteKind};
use seaway_vm::commentary::Instruction;
use seaway_vm::linkage::{ExtraSiteKind, Linkable, Symbol};
use seaway_vm::{Code, Vm};

use crate::Emitted;

const INSTRUCTION_WIDTH: usize = 32;
/// The last section.
pub(crate) const HANDLERS: &str = "handlers";

/// What begins at some offset of the code.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Note {
    Section(&'static str),
    Block(BlockId),
    Node(NodeId),
    /// A store to a spill slot, or a load from one.
    Spill,
}

/// The instructions of code that was emitted with [`crate::Options::annotate`].
pub fn disassemble(graph: &Graph, schedule: &Schedule, emitted: &Emitted) -> Vec<InstructionView> {
    views_and_targets(graph, schedule, emitted).into_iter().map(|(view, _)| view).collect()
}

/// The same for a VM to print, which has addresses in place of labels.
pub(crate) fn instructions(graph: &Graph, schedule: &Schedule, emitted: &Emitted) -> Vec<Instruction> {
    let convert = |(view, target): (InstructionView, Option<u32>)| {
        let InstructionView { offset, headings, mut text, comment, .. } = view;
        if target.is_some() {
            text.truncate(text.rfind(' ').map_or(0, |space| space + 1));
        }
        Instruction { offset, headings, text, target, comment }
    };
    views_and_targets(graph, schedule, emitted).into_iter().map(convert).collect()
}

fn views_and_targets(
    graph: &Graph,
    schedule: &Schedule,
    emitted: &Emitted,
) -> Vec<(InstructionView, Option<u32>)> {
    let capstone = Capstone::new().arm64().mode(ArchMode::Arm).build().expect("capstone has AArch64");
    let decoded = capstone
        .disasm_all(&emitted.linkable.code.bytes[..emitted.instruction_bytes], 0)
        .expect("the code is all instructions");
    let lines: Vec<Line> = decoded.iter().map(|it| Line::new(it, &emitted.linkable)).collect();
    let labels = name_targets(&lines, emitted);

    let mut notes = emitted.notes.iter().peekable();
    let (mut block, mut node, mut shown) = (None, None, None);
    // Code that is out of line belongs to the node that goes there.
    let mut branching_nodes: BTreeMap<u32, NodeId> = BTreeMap::new();
    let describe = |line: &Line| {
        let mut view = InstructionView { offset: line.offset, ..InstructionView::default() };
        let (mut position, mut starts_block) = (None, false);
        while let Some(&(_, note)) = notes.next_if(|note| note.0 <= line.offset) {
            match note {
                Note::Section(name) => {
                    view.headings.push(format!("; {name}"));
                    (block, node) = (None, None);
                }
                Note::Block(id) => {
                    let is_loop = if schedule.cfg.loops.is_header(id) { "  ; loop" } else { "" };
                    view.headings.push(format!("B{}:{is_loop}", id.index()));
                    (block, node, starts_block) = (Some(id.index()), None, true);
                }
                Note::Node(id) => (node, position) = (Some(id), Some(graph.position_of(id))),
                Note::Spill => view.is_spill = true,
            }
        }
        if !starts_block {
            view.headings.extend(labels.get(&line.offset).map(|it| format!("{it}:")));
        }
        let owner = if block.is_some() { node } else { node.or(branching_nodes.get(&line.offset).copied()) };
        let targets = line.target.into_iter().chain(line.sites.iter().filter_map(landing));
        branching_nodes.extend(targets.filter_map(|target| Some((target, owner?))));

        let position = position.filter(|&position| shown.replace(position) != Some(position));
        let sites = line.sites.iter().filter_map(|site| describe_site(graph.vm, site.kind, &labels));
        let comments: Vec<String> = position
            .map(|it| describe_position(graph, it))
            .into_iter()
            .chain(sites)
            .chain(line.extra.map(describe_extra_site))
            .collect();
        let target = line.target.and_then(|target| labels.get(&target)).map_or("", String::as_str);
        InstructionView {
            text: format!("{:<6} {}{target}", line.mnemonic, line.operands).trim_end().to_owned(),
            comment: comments.join(", "),
            block,
            node: owner.map(Id::index),
            at: owner.map(|owner| graph.position_of(owner).into()),
            ..view
        }
    };
    lines.iter().map(describe).zip(lines.iter().map(|line| line.target)).collect()
}

pub fn listing(instructions: &[InstructionView]) -> String {
    let mut listing = String::new();
    for InstructionView { headings, text, comment, .. } in instructions {
        headings.iter().for_each(|heading| _ = writeln!(listing, "{heading}"));
        if comment.is_empty() {
            _ = writeln!(listing, "    {text}");
        } else {
            _ = writeln!(listing, "    {text:<INSTRUCTION_WIDTH$} ; {comment}");
        }
    }
    listing
}

struct Line<'a> {
    offset: u32,
    mnemonic: &'a str,
    /// Without a branch's target.
    operands: &'a str,
    target: Option<u32>,
    sites: &'a [Site],
    extra: Option<ExtraSiteKind>,
}

impl<'a> Line<'a> {
    fn new(instruction: &'a capstone::Insn, linkable: &'a Linkable) -> Line<'a> {
        let Linkable { code: Code { sites, .. }, extra_sites, .. } = linkable;
        let offset = instruction.address() as u32;
        let (mnemonic, operands) = (instruction.mnemonic().unwrap_or(""), instruction.op_str().unwrap_or(""));
        let sites = &sites[sites.partition_point(|site| site.offset < offset)..];
        let sites = &sites[..sites.partition_point(|site| site.offset == offset)];
        let extra =
            extra_sites.binary_search_by_key(&offset, |site| site.offset).ok().map(|at| extra_sites[at].kind);
        let mut line = Line { offset, mnemonic, operands, target: None, sites, extra };
        let is_relative = matches!(mnemonic, "b" | "bl" | "cbz" | "cbnz" | "tbz" | "tbnz" | "adr");
        if (is_relative || mnemonic.starts_with("b."))
            && let Some((rest, address)) = operands.rsplit_once('#')
        {
            let address = address
                .strip_prefix("0x")
                .map_or_else(|| address.parse(), |hex| u32::from_str_radix(hex, 16));
            // The VM fills in the target of a call.
            let is_linked = |site: &Site| !matches!(site.kind, SiteKind::Mark(_));
            line.operands = rest;
            if !sites.iter().any(is_linked) && !matches!(extra, Some(ExtraSiteKind::Call { .. })) {
                line.target = address.ok();
            }
        }
        line
    }
}

/// Where the VM may resume, other than after the site.
fn landing(site: &Site) -> Option<u32> {
    match site.kind {
        SiteKind::NullCheck { resume } => Some(resume),
        SiteKind::JavaCall { handler, .. } => handler,
        _ => None,
    }
}

fn name_targets(lines: &[Line], emitted: &Emitted) -> BTreeMap<u32, String> {
    let landings = emitted.linkable.code.sites.iter().filter_map(landing);
    let targets = lines.iter().filter_map(|line| line.target).chain(landings);
    let mut labels: BTreeMap<u32, String> = targets.map(|target| (target, String::new())).collect();
    for &(offset, note) in &emitted.notes {
        if let Note::Block(block) = note {
            labels.insert(offset, format!("B{}", block.index()));
        }
    }
    for (number, label) in labels.values_mut().filter(|label| label.is_empty()).enumerate() {
        *label = format!("L{number}");
    }
    labels
}

fn describe_position(graph: &Graph, position: Position) -> String {
    let scope = graph.scopes[position.scope];
    let method = scope.caller.map_or("", |_| &graph.vm.method(scope.method).name);
    format!("{method}@{}", position.bci)
}

fn describe_extra_site(site: ExtraSiteKind) -> String {
    match site {
        ExtraSiteKind::EntryGuard => "the method's guard word".to_owned(),
        ExtraSiteKind::Colour(colour) => format!("{colour:?}"),
        ExtraSiteKind::Call { target, .. } => format!("{target:?}"),
    }
}

fn describe_site(vm: &dyn Vm, site: SiteKind, labels: &BTreeMap<u32, String>) -> Option<String> {
    Some(match site {
        SiteKind::Mark(_) => return None,
        SiteKind::Object { object, .. } => match vm.object(object) {
            object if object.label.is_empty() => format!("a {}", vm.class(object.class).name),
            object => object.label.clone(),
        },
        SiteKind::Class { class, .. } => vm.class(class).name.clone(),
        SiteKind::JavaCall { callee, handler: None, .. } => vm.method_name(callee),
        SiteKind::JavaCall { callee, handler: Some(handler), .. } => {
            format!("{}, throws to {}", vm.method_name(callee), labels[&handler])
        }
        SiteKind::RuntimeCall { target, .. } => format!("{:?}", Symbol::from(target)),
        SiteKind::Trap { speculation, .. } => {
            format!("trap {} @{}", speculation.reason.name(), speculation.bci)
        }
        SiteKind::Poll { .. } => "poll".to_owned(),
        SiteKind::NullCheck { resume } => format!("null goes to {}", labels[&resume]),
    })
}
