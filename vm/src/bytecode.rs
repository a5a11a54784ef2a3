//! Decodes bytecode into a small set of regular instructions.

use crate::{Bci, Kind};

/// An instruction, with its short, wide and typed forms folded together.
#[derive(Clone, Debug, PartialEq)]
pub enum Instruction {
    Nop,
    Push(crate::Constant),
    /// `ldc` and its wide forms.
    LoadConstant,
    Load(Kind, u16),
    Store(Kind, u16),
    Increment(u16, i16),
    /// `Byte` stands for boolean arrays too.
    ArrayLoad(Kind),
    ArrayStore(Kind),
    ArrayLength,
    /// Drops this many slots.
    Pop(u8),
    /// Copies the top `count` slots to below the `below` slots that lie under them.
    Dup {
        count: u8,
        below: u8,
    },
    Swap,
    Arithmetic(Arithmetic, Kind),
    Negate(Kind),
    Convert {
        from: Kind,
        to: Kind,
    },
    /// Pushes -1, 0 or 1, or `unordered` if an operand is NaN.
    Compare {
        kind: Kind,
        unordered: i8,
    },
    /// Compares two ints or references.
    IfCompare(Kind, Relation, Bci),
    /// Compares an int with zero or a reference with null.
    IfZero(Kind, Relation, Bci),
    Goto(Bci),
    Jsr(Bci),
    Ret(u16),
    Switch(Box<Switch>),
    Return(Kind),
    GetField {
        is_static: bool,
    },
    PutField {
        is_static: bool,
    },
    Invoke(Invoke),
    New,
    /// Any of the three array allocations, with the number of lengths on the stack.
    NewArray {
        dimensions: u8,
    },
    Throw,
    CheckCast,
    InstanceOf,
    MonitorEnter,
    MonitorExit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    Ushr,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Invoke {
    Virtual,
    Special,
    Static,
    Interface,
    Dynamic,
}

/// Either kind of switch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Switch {
    /// Keys and their targets, in ascending order of key.
    pub cases: Vec<(i32, Bci)>,
    pub default: Bci,
}

impl Instruction {
    /// Whether [`crate::Body::operands`] has an entry for it.
    pub fn has_operand(&self) -> bool {
        use Instruction::*;
        matches!(
            self,
            LoadConstant
                | GetField { .. }
                | PutField { .. }
                | Invoke(_)
                | New
                | NewArray { .. }
                | CheckCast
                | InstanceOf
        )
    }

    /// Whether the next instruction can run straight after it.
    pub fn falls_through(&self) -> bool {
        use Instruction::*;
        !matches!(self, Goto(_) | Jsr(_) | Ret(_) | Switch(_) | Return(_) | Throw)
    }

    /// The bcis that it names as targets, possibly with repeats.
    pub fn targets(&self) -> impl Iterator<Item = Bci> {
        use Instruction::*;
        let (cases, last) = match self {
            IfCompare(_, _, target) | IfZero(_, _, target) | Goto(target) | Jsr(target) => {
                (&[][..], Some(*target))
            }
            Switch(switch) => (&switch.cases[..], Some(switch.default)),
            _ => (&[][..], None),
        };
        cases.iter().map(|case| case.1).chain(last)
    }
}

/// Code that is not a sequence of instructions.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("at bci {bci}, {problem}")]
pub struct DecodeError {
    pub bci: Bci,
    pub problem: &'static str,
}

/// Decodes a method's code. Targets are within the code, but may not be the starts of instructions.
pub fn decode(code: &[u8]) -> Result<Vec<(Bci, Instruction)>, DecodeError> {
    let mut reader = Reader { code, start: 0, next: 0 };
    let mut instructions = Vec::with_capacity(code.len() * 2 / 3 + 2);
    while reader.next < code.len() {
        reader.start = reader.next;
        let bci = reader.start as Bci;
        instructions.push((bci, reader.instruction().map_err(|problem| DecodeError { bci, problem })?));
    }
    Ok(instructions)
}

/// The targets of backward branches, in ascending order: the bcis at which a VM asks for on-stack replacement.
pub fn loop_headers(instructions: &[(Bci, Instruction)]) -> Vec<Bci> {
    let branches = instructions.iter().filter(|(_, instruction)| !matches!(instruction, Instruction::Jsr(_)));
    let mut headers: Vec<Bci> = branches
        .flat_map(|(bci, instruction)| instruction.targets().filter(move |target| target <= bci))
        .collect();
    headers.sort_unstable();
    headers.dedup();
    headers
}

/// The order in which opcodes run through the kinds.
const KINDS: [Kind; 8] =
    [Kind::Int, Kind::Long, Kind::Float, Kind::Double, Kind::Reference, Kind::Byte, Kind::Char, Kind::Short];
const RELATIONS: [Relation; 6] =
    [Relation::Eq, Relation::Ne, Relation::Lt, Relation::Ge, Relation::Gt, Relation::Le];

type Decoded<T> = Result<T, &'static str>;

struct Reader<'a> {
    code: &'a [u8],
    start: usize,
    next: usize,
}

impl Reader<'_> {
    fn instruction(&mut self) -> Decoded<Instruction> {
        use crate::Constant::{Double, Float, Int, Long, Null};
        use Instruction::*;
        let opcode = self.u8()?;
        let from = |first: u8| usize::from(opcode - first);
        Ok(match opcode {
            0 => Nop,
            1 => Push(Null),
            2..=8 => Push(Int(i32::from(opcode) - 3)),
            9..=10 => Push(Long(i64::from(opcode - 9))),
            11..=13 => Push(Float(f32::from(opcode - 11).to_bits())),
            14..=15 => Push(Double(f64::from(opcode - 14).to_bits())),
            16 => Push(Int(i32::from(self.u8()? as i8))),
            17 => Push(Int(i32::from(self.u16()? as i16))),
            18 => self.after::<1>(LoadConstant)?,
            19..=20 => self.after::<2>(LoadConstant)?,
            21..=25 => Load(KINDS[from(21)], self.u8()?.into()),
            26..=45 => Load(KINDS[from(26) / 4], from(26) as u16 % 4),
            46..=53 => ArrayLoad(KINDS[from(46)]),
            54..=58 => Store(KINDS[from(54)], self.u8()?.into()),
            59..=78 => Store(KINDS[from(59) / 4], from(59) as u16 % 4),
            79..=86 => ArrayStore(KINDS[from(79)]),
            87..=88 => Pop(opcode - 86),
            89..=94 => Dup { count: (opcode - 89) / 3 + 1, below: (opcode - 89) % 3 },
            95 => Swap,
            96..=115 => {
                use self::Arithmetic::{Add, Div, Mul, Rem, Sub};
                Arithmetic([Add, Sub, Mul, Div, Rem][from(96) / 4], KINDS[from(96) % 4])
            }
            116..=119 => Negate(KINDS[from(116)]),
            120..=131 => {
                use self::Arithmetic::{And, Or, Shl, Shr, Ushr, Xor};
                Arithmetic([Shl, Shr, Ushr, And, Or, Xor][from(120) / 2], KINDS[from(120) % 2])
            }
            132 => Increment(self.u8()?.into(), i16::from(self.u8()? as i8)),
            133..=144 => {
                // Each of the four numeric kinds converts to the other three, in order.
                let (source, other) = (from(133) / 3, from(133) % 3);
                Convert { from: KINDS[source], to: KINDS[other + usize::from(other >= source)] }
            }
            145..=147 => Convert { from: Kind::Int, to: KINDS[5 + from(145)] },
            148 => Compare { kind: Kind::Long, unordered: 0 },
            149..=152 => Compare { kind: KINDS[2 + from(149) / 2], unordered: [-1, 1][from(149) % 2] },
            153..=158 => IfZero(Kind::Int, RELATIONS[from(153)], self.near_target()?),
            159..=164 => IfCompare(Kind::Int, RELATIONS[from(159)], self.near_target()?),
            165..=166 => IfCompare(Kind::Reference, RELATIONS[from(165)], self.near_target()?),
            167 => Goto(self.near_target()?),
            168 => Jsr(self.near_target()?),
            169 => Ret(self.u8()?.into()),
            170 => self.table_switch()?,
            171 => self.lookup_switch()?,
            172..=176 => Return(KINDS[from(172)]),
            177 => Return(Kind::Void),
            178 | 180 => self.after::<2>(GetField { is_static: opcode == 178 })?,
            179 | 181 => self.after::<2>(PutField { is_static: opcode == 179 })?,
            182 => self.after::<2>(Invoke(self::Invoke::Virtual))?,
            183 => self.after::<2>(Invoke(self::Invoke::Special))?,
            184 => self.after::<2>(Invoke(self::Invoke::Static))?,
            185 => self.after::<4>(Invoke(self::Invoke::Interface))?,
            186 => self.after::<4>(Invoke(self::Invoke::Dynamic))?,
            187 => self.after::<2>(New)?,
            188 => self.after::<1>(NewArray { dimensions: 1 })?,
            189 => self.after::<2>(NewArray { dimensions: 1 })?,
            190 => ArrayLength,
            191 => Throw,
            192 => self.after::<2>(CheckCast)?,
            193 => self.after::<2>(InstanceOf)?,
            194 => MonitorEnter,
            195 => MonitorExit,
            196 => self.wide()?,
            197 => match self.bytes()? {
                [_, _, 0] => return Err("an array has no dimensions"),
                [_, _, dimensions] => NewArray { dimensions },
            },
            198..=199 => IfZero(Kind::Reference, RELATIONS[from(198)], self.near_target()?),
            200 => Goto(self.far_target()?),
            201 => Jsr(self.far_target()?),
            _ => return Err("the opcode is unknown"),
        })
    }

    fn wide(&mut self) -> Decoded<Instruction> {
        let (opcode, local) = (self.u8()?, self.u16()?);
        Ok(match opcode {
            21..=25 => Instruction::Load(KINDS[usize::from(opcode - 21)], local),
            54..=58 => Instruction::Store(KINDS[usize::from(opcode - 54)], local),
            132 => Instruction::Increment(local, self.u16()? as i16),
            169 => Instruction::Ret(local),
            _ => return Err("the opcode has no wide form"),
        })
    }

    fn table_switch(&mut self) -> Decoded<Instruction> {
        self.next = self.next.next_multiple_of(4);
        let (default, low, high) = (self.far_target()?, self.i32()?, self.i32()?);
        if low > high {
            return Err("a switch's lowest key is above its highest");
        }
        let cases = (low..=high).map(|key| Ok((key, self.far_target()?))).collect::<Decoded<_>>()?;
        Ok(Instruction::Switch(Box::new(Switch { cases, default })))
    }

    fn lookup_switch(&mut self) -> Decoded<Instruction> {
        self.next = self.next.next_multiple_of(4);
        let (default, count) = (self.far_target()?, self.i32()? as u32);
        let cases: Vec<_> =
            (0..count).map(|_| Ok((self.i32()?, self.far_target()?))).collect::<Decoded<_>>()?;
        if !cases.is_sorted_by(|a, b| a.0 < b.0) {
            return Err("a switch's keys are not in ascending order");
        }
        Ok(Instruction::Switch(Box::new(Switch { cases, default })))
    }

    /// Skips an operand that [`crate::Body::operands`] stands for.
    fn after<const N: usize>(&mut self, instruction: Instruction) -> Decoded<Instruction> {
        self.bytes::<N>().map(|_| instruction)
    }

    fn near_target(&mut self) -> Decoded<Bci> {
        let offset = self.u16()? as i16;
        self.target(offset.into())
    }

    fn far_target(&mut self) -> Decoded<Bci> {
        let offset = self.i32()?;
        self.target(offset as isize)
    }

    fn target(&self, offset: isize) -> Decoded<Bci> {
        let target = self.start.checked_add_signed(offset).filter(|&target| target < self.code.len());
        target.map(|target| target as Bci).ok_or("a branch leaves the code")
    }

    fn u8(&mut self) -> Decoded<u8> {
        self.bytes().map(u8::from_be_bytes)
    }

    fn u16(&mut self) -> Decoded<u16> {
        self.bytes().map(u16::from_be_bytes)
    }

    fn i32(&mut self) -> Decoded<i32> {
        self.bytes().map(i32::from_be_bytes)
    }

    fn bytes<const N: usize>(&mut self) -> Decoded<[u8; N]> {
        let bytes =
            self.code.get(self.next..).and_then(<[u8]>::first_chunk).ok_or("the code ends too soon")?;
        self.next += N;
        Ok(*bytes)
    }
}
