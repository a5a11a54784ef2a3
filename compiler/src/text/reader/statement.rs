//! Reads the line of one node. Its inputs stay names, since they may be defined further down.

use seaway_vm::Speculation;
use seaway_vm::code::Resume;

use super::cursor::Cursor;
use super::{Read, Reader};
use crate::ir::{
    Assertion, Bound, CallSite, Dispatch, FrameLayout, Graph, NodeId, ObjectShapeId, Op, Position, RefType,
    Slice, SwitchTable, TrapId, TrapSite, Type,
};
use crate::text::{defaults, mnemonics};

/// The words that end a list of operands.
const CLAUSES: [&str; 3] = ["in", "after", "at"];

#[derive(Clone, Copy)]
pub(super) enum Operand<'t> {
    Named(&'t str),
    Node(NodeId),
}

pub(super) struct Statement<'t> {
    pub line: usize,
    pub name: Option<&'t str>,
    pub op: Op,
    /// The op lacks the slice of its array or the bound of its cast, which the types will give.
    pub awaits_types: bool,
    pub values: Vec<Operand<'t>>,
    pub memory: Option<Operand<'t>>,
    pub dependence: Option<Operand<'t>>,
    pub state: Option<Operand<'t>>,
    pub ty: Option<Type>,
    pub position: Option<Position>,
    /// The labels of the blocks that it leads to, in the order of its branches.
    pub targets: Vec<&'t str>,
    /// What a state calls each of its values.
    pub keys: Vec<&'t str>,
    /// Of a state's frame or of a trap's speculation, if it is not the node's own.
    pub site: Option<Position>,
    pub counters: Vec<Operand<'t>>,
}

impl<'t> Reader<'t, '_> {
    pub(super) fn statement(&mut self, mut line: Cursor<'t>) -> Read<Statement<'t>> {
        let at = &mut line;
        at.example = "v2 = add v1, 1 : int @5";
        let mut it = Statement {
            line: at.line,
            name: None,
            op: Op::Dead,
            awaits_types: false,
            values: Vec::new(),
            memory: None,
            dependence: None,
            state: None,
            ty: None,
            position: None,
            targets: Vec::new(),
            keys: Vec::new(),
            site: None,
            counters: Vec::new(),
        };
        if at.sees_after_word("=") {
            it.name = Some(node_name(at)?);
            at.expect("=")?;
        }
        it.op = self.operation(at, &mut it)?;
        for (clause, input) in CLAUSES.into_iter().zip([&mut it.memory, &mut it.dependence, &mut it.state]) {
            if at.eat_word(clause) {
                *input = Some(self.operand(at)?);
            }
        }
        if at.eat(":") {
            it.ty = Some(self.ty(at)?);
        }
        self.details(at, &mut it)?;
        it.position = self.last_position(at)?;
        if let Op::State { frame, .. } = it.op {
            it.op = Op::State { frame, inlined: it.state.is_some() };
        }
        Ok(it)
    }

    /// The position that a line may end with.
    pub(super) fn last_position(&mut self, at: &mut Cursor) -> Read<Option<Position>> {
        let position = if at.sees_position() { Some(self.position(at)?) } else { None };
        at.finish().map(|()| position)
    }

    /// The mnemonic and the values.
    fn operation(&mut self, at: &mut Cursor<'t>, it: &mut Statement<'t>) -> Read<Op> {
        let word = at.word("an operation")?;
        Ok(match word.split_once('.').unwrap_or((word, "")) {
            ("if", "") => {
                at.example = "if v1 then B1 else B2";
                it.values.push(self.operand(at)?);
                for keyword in ["then", "else"] {
                    at.expect_word(keyword)?;
                    it.targets.push(at.word("a block")?);
                }
                Op::If(defaults::probability())
            }
            ("switch", "") => self.switch(at, it)?,
            ("guard", "") => {
                at.example = "g2 = guard !v1 else null-check at s0";
                let expect = !at.eat("!");
                it.values.push(self.operand(at)?);
                at.expect_word("else")?;
                Op::Guard { expect, trap: self.trap(at)? }
            }
            ("trap", "") => {
                at.example = "trap untaken-branch at s0";
                Op::Trap(self.trap(at)?)
            }
            ("assert", "") => self.assertion(at, it)?,
            ("parameter", "") => {
                at.example = "v0 = parameter 0 : int";
                Op::Parameter(at.number()?)
            }
            ("call", dispatch) => self.call(at, dispatch, it)?,
            ("state", resume) => self.state(at, resume, it)?,
            ("merge", "") => self.merge(at, it)?,
            ("with", "") => {
                at.example = "s2 = with #0 = {x: v1} at s1";
                let shape = self.shape(at)?;
                if at.after("=")?.sees("{") {
                    self.cells(at, shape, it)?;
                    Op::Snapshot(shape)
                } else {
                    it.values.push(self.operand(at)?);
                    Op::Materialized(shape)
                }
            }
            ("new", "") if at.sees("<#") => {
                at.example = "v2 = new<#0> {x: v1} at s0";
                let shape = self.shape(at.after("<")?)?;
                self.cells(at.after(">")?, shape, it)?;
                Op::Build(shape)
            }
            ("load", "") => Op::Load(self.access(at, it)?),
            ("store", "") => Op::Store(self.access(at, it)?),
            ("volatile-load", "") => Op::VolatileLoad(self.access(at, it)?),
            ("volatile-store", "") => Op::VolatileStore(self.access(at, it)?),
            ("referent-load", "") => Op::ReferentLoad(self.access(at, it)?),
            _ => {
                let op = self.mnemonic(at, word, it)?;
                let next = at.peek_word();
                let has_values = !CLAUSES.contains(&next) && !at.sees_position();
                if has_values && (!next.is_empty() || at.sees("\"") || at.sees("`")) {
                    it.values.push(self.operand(at)?);
                    self.more_operands(at, it)?;
                }
                match op {
                    Op::NewArray(class) if it.values.len() > 1 => Op::NewMultiArray(class),
                    op => op,
                }
            }
        })
    }

    /// `v1.x` or `v1[v2]`, and any value after it.
    fn access(&mut self, at: &mut Cursor<'t>, it: &mut Statement<'t>) -> Read<Slice> {
        at.example = "v3 = load v1[v2] in m0 after g0` or `m3 = store v1.x, v2 in m0";
        let mut elements = None;
        if at.eat_adjacent("<") {
            elements = Some(self.element_slice(at)?);
            at.expect(">")?;
        }
        let word = at.peek_word();
        let is_indexed = {
            let mut ahead = *at;
            ahead.eat(word) && ahead.eat_adjacent("[")
        };
        let base = if is_indexed { word } else { word.rsplit_once('.').map_or(word, |parts| parts.0) };
        it.values.push(self.operand_called(base, at)?);
        let slice = if at.eat_adjacent("[") {
            it.values.push(self.operand(at)?);
            at.expect("]")?;
            it.awaits_types = elements.is_none();
            elements.unwrap_or(Slice::ALL)
        } else if elements.is_none() && at.eat_adjacent(".") {
            self.field(at)?
        } else {
            return Err(at.expected("a field or an index"));
        };
        self.more_operands(at, it).map(|()| slice)
    }

    fn switch(&mut self, at: &mut Cursor<'t>, it: &mut Statement<'t>) -> Read<Op> {
        at.example = "switch v1 [B1 B2 B1] [branches B1 0.9 B2 0.1]";
        it.values.push(self.operand(at)?);
        at.expect("[")?;
        let mut cases = vec![at.word("a block")?];
        while !at.eat("]") {
            cases.push(at.word("a block or `]`")?);
        }
        let mut probabilities = Vec::new();
        at.details(&["branches"], |_, at| {
            while !at.peek_word().is_empty() {
                it.targets.push(at.word("a block")?);
                probabilities.push(at.probability()?);
            }
            Ok(())
        })?;
        let mut numbers: rustc_hash::FxHashMap<&str, u32> = it.targets.iter().copied().zip(0..).collect();
        let mut branches = Vec::new();
        for case in cases {
            branches.push(*numbers.entry(case).or_insert_with(|| {
                it.targets.push(case);
                it.targets.len() as u32 - 1
            }));
        }
        if probabilities.is_empty() {
            probabilities = vec![1.0 / it.targets.len() as f32; it.targets.len()];
        } else if probabilities.len() != numbers.len() || numbers.len() != it.targets.len() {
            return Err(at.error("the branches do not match the table", "list each of its blocks once"));
        }
        Ok(Op::Switch(self.graph.switches.push(SwitchTable { branches, probabilities })))
    }

    fn assertion(&mut self, at: &mut Cursor<'t>, it: &mut Statement<'t>) -> Read<Op> {
        at.example = "assert !less v1, 0 [belief \"a length is not negative\"]";
        let (expect, word) = (!at.eat("!"), at.word("a test")?);
        let test = self.mnemonic(at, word, it)?;
        it.values.push(self.operand(at)?);
        self.more_operands(at, it)?;
        if !test.is_test() || !test.takes(it.values.len()) {
            return Err(at.error(
                "what it asserts is no test of these operands",
                format!("write it like `{}`", at.example),
            ));
        }
        let assertion = Assertion { test, expect, belief: "".into(), stage: "", node: Graph::START };
        Ok(Op::Assert(self.graph.assertions.push(assertion)))
    }

    /// Its bytecode is filled in when the node's position is known.
    fn trap(&mut self, at: &mut Cursor) -> Read<TrapId> {
        let reason = at.word_as("a reason, such as `range-check`", mnemonics::variant)?;
        let speculation = Speculation { method: self.graph.request.method, bci: 0, reason };
        Ok(self.graph.traps.push(TrapSite { speculation, action: defaults::ACTION }))
    }

    fn call(&mut self, at: &mut Cursor<'t>, dispatch: &str, it: &mut Statement<'t>) -> Read<Op> {
        at.example = "v2 = call.static Math::abs\"(I)I\"(v1) in m0 at s0";
        let dispatches = [
            Dispatch::Static,
            Dispatch::Special,
            Dispatch::Virtual,
            Dispatch::Interface,
            Dispatch::Vtable(0),
        ];
        let Some(dispatch) = mnemonics::among(&dispatches, dispatch) else {
            let remedy = "write call.static, call.special, call.virtual, call.interface or call.vtable";
            return Err(at.error("the call does not say how it finds its target", remedy));
        };
        let callee = self.method(at)?;
        if self.lookup.method(callee).is_static != (dispatch == Dispatch::Static) {
            return Err(
                at.error("the dispatch does not suit the method", "use call.static for static methods only")
            );
        }
        it.values = at.after("(")?.list_until(")", |at| self.operand(at))?;
        let call = self.graph.calls.push(CallSite { callee, dispatch, unwinds: false, is_fallback: false });
        if !at.eat("->") {
            return Ok(Op::Call(call));
        }
        it.targets = vec![at.word("the block for a return")?, at.word("the block for an exception")?];
        Ok(Op::Invoke(call))
    }

    /// Its position and slots are filled in when its method is known.
    fn state(&mut self, at: &mut Cursor<'t>, resume: &str, it: &mut Statement<'t>) -> Read<Op> {
        at.example = "s2 = state {i: v1, stack0: 5, lock: v0}";
        let resume = if resume.is_empty() { Some(Resume::Reexecute) } else { mnemonics::variant(resume) };
        let resume = resume.ok_or_else(|| {
            at.error("the state resumes in no known way", "write state, state.after-call or state.rethrow")
        })?;
        it.values = at.after("{")?.list_until("}", |at| {
            it.keys.push(at.word("a local")?);
            self.operand(at.after(":")?)
        })?;
        Ok(Op::State { frame: self.graph.frames.push(empty_frame(&self.graph, resume)), inlined: false })
    }

    fn merge(&mut self, at: &mut Cursor<'t>, it: &mut Statement<'t>) -> Read<Op> {
        at.example = "m3 = merge x: m1, int[]: m2 in m0";
        let mut parts = Vec::new();
        while at.sees_after_word(":") || at.sees_after_word("[]") {
            parts.push((self.slice(at)?, self.operand(at.after(":")?)?));
            at.eat(",");
        }
        parts.sort_by_key(|part| part.0);
        if parts.windows(2).any(|pair| pair[0].0 == pair[1].0)
            || parts.iter().any(|part| part.0 == Slice::ALL)
        {
            return Err(
                at.error("the slices overlap", "list each once, and give the rest of memory after `in`")
            );
        }
        it.values = parts.iter().map(|part| part.1).collect();
        Ok(Op::MergeMem(self.graph.slice_lists.push(parts.iter().map(|part| part.0).collect())))
    }

    fn cells(&mut self, at: &mut Cursor<'t>, shape: ObjectShapeId, it: &mut Statement<'t>) -> Read {
        let component = self.lookup.class(self.graph.shapes[shape].class).component;
        let elements = component.map(|component| component.kind);
        let cells = at.after("{")?.list_until("}", |at| {
            let cell = self.cell(at, elements)?;
            it.values.push(self.operand(at.after(":")?)?);
            Ok(cell)
        })?;
        if cells[..] != self.graph.shapes[shape].cells[..] {
            return Err(
                at.error("the cells are not those of the shape", "list the shape's own, in its order")
            );
        }
        Ok(())
    }

    fn more_operands(&mut self, at: &mut Cursor<'t>, it: &mut Statement<'t>) -> Read {
        while at.eat(",") {
            it.values.push(self.operand(at)?);
        }
        Ok(())
    }

    pub(super) fn operand(&mut self, at: &mut Cursor<'t>) -> Read<Operand<'t>> {
        self.operand_called(at.peek_word(), at)
    }

    /// `word` is the next word, without any field that follows the operand.
    fn operand_called(&mut self, word: &'t str, at: &mut Cursor<'t>) -> Read<Operand<'t>> {
        if Self::sees_constant(word, at) {
            let constant = self.constant(word, at)?;
            return Ok(Operand::Node(self.graph.constant(constant)));
        }
        let operand = match word {
            "" => return Err(at.expected("an operand")),
            "start" => Operand::Node(Graph::START),
            "narrow-null" => {
                Operand::Node(self.graph.intern(Op::NarrowNull, &[], Type::Narrow(RefType::Null)))
            }
            _ if word.starts_with('#') => {
                let shape = self.shapes.get(at.line, word)?;
                let ty = Bound::exactly(self.graph.shapes[shape].class).into();
                Operand::Node(self.graph.intern(Op::Virtual(shape), &[], ty))
            }
            _ => Operand::Named(word),
        };
        at.eat(word);
        Ok(operand)
    }
}

pub(super) fn empty_frame(graph: &Graph, resume: Resume) -> FrameLayout {
    let (position, slots) = (defaults::position(graph), Default::default());
    FrameLayout { position, resume, locals: 0, stack: 0, locks: 0, elides_method_lock: false, slots }
}

/// The name that a line gives to a node or a block.
pub(super) fn node_name<'t>(at: &mut Cursor<'t>) -> Read<&'t str> {
    let here = *at;
    at.word_as("a name that starts with a letter and is no keyword", |word| {
        let is_keyword = CLAUSES.contains(&word) || matches!(word, "start" | "narrow-null" | "loop");
        let is_name = word.starts_with(|first: char| first.is_alphabetic() || first == '_');
        (is_name && !is_keyword && !Reader::sees_constant(word, &here)).then_some(word)
    })
}
