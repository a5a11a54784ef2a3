//! Assembles the body of one method.
//!
//! The class file library counts in instructions, not bytes, and lays the code out itself. So a label is an
//! instruction's index, and can be known before anything is encoded.

use std::collections::HashMap;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use ristretto_classfile::attributes::{
    Attribute, ExceptionTableEntry, Instruction, LookupSwitch, TableSwitch,
};
use ristretto_classfile::byte_reader::ByteReader;

use super::pool::{Literal, Pool};
use super::{Line, parameter_slots, split_descriptor};

const DEFAULT_STACK: u16 = 16;
const WIDE: u8 = 196;
const LAST_OPCODE: u8 = 201;

/// In the order of their codes, which start at 4.
const ELEMENT_TYPES: [&str; 8] = ["boolean", "char", "float", "double", "byte", "short", "int", "long"];

/// Each mnemonic with its opcode, learned by asking the library to decode and print every one.
static OPCODES: LazyLock<HashMap<String, u8>> = LazyLock::new(|| {
    let mnemonic = |opcode| {
        let instruction = [0, 4].into_iter().find_map(|operand| decode(&[opcode, operand, 0, 1, 0]).ok())?;
        Some(instruction.to_string().split(' ').next()?.to_owned())
    };
    (0..=LAST_OPCODE).filter_map(|opcode| Some((mnemonic(opcode)?, opcode))).collect()
});

pub(super) fn assemble(lines: &[Line], argument_slots: u16, pool: &mut Pool) -> Result<Attribute> {
    let mut body = Body {
        pool,
        labels: labels(lines)?,
        locals: HashMap::new(),
        next_local: 0,
        max_locals: argument_slots,
        max_stack: DEFAULT_STACK,
        code: Vec::new(),
        handlers: Vec::new(),
    };
    for line in lines {
        line.blame(body.line(&line.words))?;
    }
    let Body { max_stack, max_locals, code, handlers: exception_table, .. } = body;
    let name_index = pool.text("Code")?;
    Ok(Attribute::Code { name_index, max_stack, max_locals, code, exception_table, attributes: Vec::new() })
}

fn labels<'a>(lines: &[Line<'a>]) -> Result<HashMap<&'a str, u16>> {
    let mut labels = HashMap::new();
    let mut instructions = 0_usize;
    for line in lines {
        if let Some(label) = line.words[0].strip_suffix(':') {
            let earlier = labels.insert(label, instructions.try_into()?);
            ensure!(earlier.is_none(), "line {}: the label `{label}` is defined twice", line.number);
        } else if !line.words[0].starts_with('.') {
            instructions += 1;
        }
    }
    // The library would move such a label back by one instruction, and so shorten a handler's range.
    let is_past_end = labels.values().any(|&index| usize::from(index) == instructions);
    ensure!(!is_past_end, "a label must be followed by an instruction");
    Ok(labels)
}

struct Body<'a> {
    pool: &'a mut Pool,
    labels: HashMap<&'a str, u16>,
    locals: HashMap<&'a str, u16>,
    next_local: u16,
    max_locals: u16,
    max_stack: u16,
    code: Vec<Instruction>,
    handlers: Vec<ExceptionTableEntry>,
}

impl<'a> Body<'a> {
    fn line(&mut self, words: &[&'a str]) -> Result<()> {
        match *words {
            [label] if label.ends_with(':') => {}
            [".stack", size] => self.max_stack = size.parse()?,
            [".locals", ref names @ ..] => names.iter().try_for_each(|name| self.declare_local(name))?,
            [".catch", class, start, end, handler] => {
                let catch_type = if class == "any" { 0 } else { self.pool.class(class)? };
                let range_pc = self.label(start)?..self.label(end)?;
                self.handlers.push(ExceptionTableEntry {
                    range_pc,
                    handler_pc: self.label(handler)?,
                    catch_type,
                });
            }
            _ => {
                let instruction = self.instruction(words)?;
                self.code.push(instruction);
            }
        }
        Ok(())
    }

    fn declare_local(&mut self, word: &'a str) -> Result<()> {
        let (name, width) = word.split_once(':').unwrap_or((word, "1"));
        self.locals.insert(name, self.next_local);
        self.next_local = self.next_local.checked_add(width.parse()?).context("too many locals")?;
        Ok(())
    }

    fn instruction(&mut self, words: &[&str]) -> Result<Instruction> {
        Ok(match *words {
            ["ldc", word] => match self.pool.literal(word)? {
                Literal { index, is_two_words: true } => Instruction::Ldc2_w(index),
                Literal { index, .. } => index.try_into().map_or(Instruction::Ldc_w(index), Instruction::Ldc),
            },
            ["bipush", value] => Instruction::Bipush(value.parse()?),
            ["sipush", value] => Instruction::Sipush(value.parse()?),
            ["iinc", local, step] => {
                let (slot, step) = (self.local(local, 1)?, step.parse::<i16>()?);
                match (slot.try_into(), step.try_into()) {
                    (Ok(slot), Ok(step)) => Instruction::Iinc(slot, step),
                    _ => Instruction::Iinc_w(slot, step),
                }
            }
            ["goto_w", label] => Instruction::Goto_w(self.label(label)?.into()),
            ["jsr_w", label] => Instruction::Jsr_w(self.label(label)?.into()),
            ["tableswitch", low, ref labels @ .., "default", default] => {
                self.table(low.parse()?, labels, default)?
            }
            ["lookupswitch", ref cases @ .., "default", default] => self.lookup(cases, default)?,
            ["invokeinterface", member] => {
                let slots = 1 + parameter_slots(split_descriptor(member)?.1)?;
                Instruction::Invokeinterface(self.pool.interface_method(member)?, slots.try_into()?)
            }
            ["multianewarray", class, rank] => {
                Instruction::Multianewarray(self.pool.class(class)?, rank.parse()?)
            }
            [mnemonic, ref operands @ ..] => self.regular(mnemonic, operands)?,
            [] => unreachable!("a line has a word"),
        })
    }

    /// An instruction from one of the families that differ only in their opcode.
    fn regular(&mut self, mnemonic: &str, operands: &[&str]) -> Result<Instruction> {
        let opcode = *OPCODES.get(mnemonic).context("unknown instruction, or wrong operands")?;
        let with_index = |index: u16| decode(&[&[opcode][..], &index.to_be_bytes()].concat());
        let width = if mnemonic.starts_with(['l', 'd']) { 2 } else { 1 };
        match (mnemonic, operands) {
            ("getstatic" | "putstatic" | "getfield" | "putfield", [member, descriptor]) => {
                with_index(self.pool.field(member, descriptor)?)
            }
            ("invokestatic" | "invokespecial" | "invokevirtual", [member]) => {
                with_index(self.pool.method(member)?)
            }
            ("new" | "anewarray" | "checkcast" | "instanceof", [class]) => {
                with_index(self.pool.class(class)?)
            }
            ("newarray", [element]) => {
                let code = ELEMENT_TYPES.iter().zip(4..).find(|(name, _)| *name == element);
                decode(&[opcode, code.context("not a primitive type")?.1])
            }
            (_, [label]) if mnemonic.starts_with("if") || ["goto", "jsr"].contains(&mnemonic) => {
                with_index(self.label(label)?)
            }
            (_, [local]) if mnemonic == "ret" || ["load", "store"].contains(&&mnemonic[1..]) => {
                match self.local(local, width)?.to_be_bytes() {
                    [0, slot] => decode(&[opcode, slot]),
                    [high, low] => decode(&[WIDE, opcode, high, low]),
                }
            }
            (_, []) => {
                if let Some((operation, slot)) = mnemonic[1..].split_once('_')
                    && ["load", "store"].contains(&operation)
                {
                    self.local(slot, width)?;
                }
                decode(&[opcode]).ok().context("an operand is missing")
            }
            _ => bail!("wrong operands"),
        }
    }

    fn table(&self, low: i32, labels: &[&str], default: &str) -> Result<Instruction> {
        ensure!(!labels.is_empty(), "a table needs a case");
        let high = low.checked_add(i32::try_from(labels.len() - 1)?).context("the cases overflow")?;
        let offsets = labels.iter().map(|label| self.distance(label)).collect::<Result<_>>()?;
        Ok(Instruction::Tableswitch(TableSwitch { default: self.distance(default)?, low, high, offsets }))
    }

    fn lookup(&self, cases: &[&str], default: &str) -> Result<Instruction> {
        let mut switch = LookupSwitch { default: self.distance(default)?, pairs: Default::default() };
        for case in cases {
            let (key, label) = case.split_once('=').context("expected KEY=LABEL")?;
            ensure!(switch.pairs.insert(key.parse()?, self.distance(label)?).is_none(), "{key} is repeated");
        }
        switch.pairs.sort_keys();
        Ok(Instruction::Lookupswitch(switch))
    }

    fn label(&self, name: &str) -> Result<u16> {
        self.labels.get(name).copied().with_context(|| format!("no label `{name}`"))
    }

    /// From the instruction being assembled.
    fn distance(&self, label: &str) -> Result<i32> {
        Ok(i32::from(self.label(label)?) - i32::try_from(self.code.len())?)
    }

    /// The slot that a name or number stands for. The frame grows to hold it.
    fn local(&mut self, word: &str, width: u16) -> Result<u16> {
        let slot = self.locals.get(word).copied().or(word.parse().ok());
        let slot = slot.with_context(|| format!("no local `{word}`"))?;
        self.max_locals = self.max_locals.max(slot.checked_add(width).context("too many locals")?);
        Ok(slot)
    }
}

/// A branch decodes as if it stood at index 0, so its offset is its target.
fn decode(bytes: &[u8]) -> Result<Instruction> {
    Ok(Instruction::from_bytes(&mut ByteReader::new(bytes))?)
}
