//! Reads a graph file, in four steps:
//!
//! 1. [`declarations`] and [`statement`] read the lines, and resolve all names but those of nodes and blocks.
//! 2. [`bytecode`] finds the method of each scope, and fits states, traps and calls to it.
//! 3. [`edges`] makes the nodes and joins them.
//! 4. [`checks`] gives them their types, and runs the verifier.

mod bytecode;
mod checks;
mod cursor;
mod declarations;
mod details;
mod edges;
mod mnemonic;
mod names;
mod stand_in;
mod statement;

use cursor::Cursor;
use names::Declared;
use rustc_hash::FxHashMap;
use seaway_vm::{Lookup, ObjectId, Request};
use stand_in::StandIn;
use statement::Statement;

use super::writer::Exact;
use super::{GraphFile, ReadError, mnemonics};
use crate::Arenas;
use crate::assertions::Authors;
use crate::budget::{Budget, Meter};
use crate::ir::{Graph, Lane, ObjectShapeId, Op, Place, Position, ScopeId, Slice, VectorOp, VectorShape};
use crate::print::Notation;

type Read<T = ()> = Result<T, ReadError>;

struct Reader<'t, 'vm> {
    lookup: &'vm dyn Lookup,
    graph: Graph<'vm>,
    /// While the compiled method is still to be made up.
    stand_in: Option<StandIn<'t>>,
    scopes: Declared<'t, ScopeId>,
    /// Where each scope is declared.
    scope_lines: Vec<usize>,
    fields: Declared<'t, Slice>,
    objects: Declared<'t, ObjectId>,
    shapes: Declared<'t, ObjectShapeId>,
    plain_ops: FxHashMap<String, Op>,
    vector_ops: FxHashMap<String, VectorOp>,
}

struct Block<'t> {
    line: usize,
    label: &'t str,
    is_loop: bool,
    /// Empty if the file leaves them out.
    predecessors: Vec<&'t str>,
    position: Option<Position>,
    statements: Vec<Statement<'t>>,
    /// The line and the target of its `goto`.
    jump: Option<(usize, &'t str)>,
}

/// All that follows the declarations.
#[derive(Default)]
struct Code<'t> {
    blocks: Vec<Block<'t>>,
    unused: Vec<Statement<'t>>,
}

fn error(line: usize, cause: impl Into<String>, remedy: impl Into<String>) -> ReadError {
    ReadError::new(line, cause, remedy)
}

/// Gives a graph that has passed the verifier. The arenas must have been made for `lookup`.
pub fn read<'vm>(
    lookup: &'vm dyn Lookup,
    arenas: &'vm Arenas<'_>,
    text: &str,
) -> Result<GraphFile<'vm>, ReadError> {
    let text = &text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    if let Some(index) = text.lines().position(|line| line.contains("\u{1b}[")) {
        return Err(error(
            index + 1,
            "it holds a terminal's colour codes",
            "remove them, or write the file with `-o`",
        ));
    }
    let mut lines = Cursor::lines(text).peekable();
    declarations::version(lines.next())?;
    let stage = lines.next_if(|at| at.peek_word() == "stage").map(declarations::stage).transpose()?;
    // A graph needs some method from the start, and the real stand-in depends on all of the file.
    let placeholder = StandIn::default().declare(lookup);
    let method_line = lines.next_if(|at| at.peek_word() == "method");
    let request = method_line.map(|at| declarations::request(lookup, at, placeholder)).transpose()?;
    let (request, asserts) = request.unwrap_or((Request::new(placeholder, None), false));

    let mut reader = Reader::new(lookup, Graph::new(arenas, request));
    reader.graph.authors = asserts.then(Authors::default);
    if request.method == placeholder {
        reader.stand_in.insert(StandIn::default()).reach(request.osr_bci.unwrap_or(0));
    }
    reader.add_scope(method_line.map_or(1, |at| at.line), request.method, None);
    while let Some(line) = lines.next_if(declarations::is_declaration) {
        reader.declaration(line)?;
    }
    let mut code = reader.code(lines, text.lines().count())?;
    reader.fit_to_bytecode(&mut code)?;
    let origins = edges::build(&mut reader.graph, &code)?;
    checks::finish(lookup, &mut reader.graph, &origins)?;
    Ok(GraphFile { graph: reader.graph, stage })
}

impl<'t, 'vm> Reader<'t, 'vm> {
    fn new(lookup: &'vm dyn Lookup, mut graph: Graph<'vm>) -> Self {
        // The file's own size limits the graph's.
        graph.meter = Meter::start(Budget { nodes: usize::MAX, time: None });
        let notation = Exact::new(&graph);
        let plain_ops = mnemonics::plain_ops().map(|op| (notation.op(op), op)).collect();
        let bytes = VectorShape { lane: Lane::I8, bytes: VectorShape::NEON };
        let vector_name = |op| notation.op(Op::Vector(op, bytes)).replace("<i8>", "");
        let vector_ops = mnemonics::vector_ops().map(|op| (vector_name(op), op)).collect();
        Reader {
            lookup,
            graph,
            stand_in: None,
            scopes: Declared::new("scope", declarations::SCOPE),
            scope_lines: Vec::new(),
            fields: Declared::new("slice", declarations::FIELD),
            objects: Declared::new("object", declarations::OBJECT),
            shapes: Declared::new("shape", declarations::SHAPE),
            plain_ops,
            vector_ops,
        }
    }

    /// Indentation means nothing: the line after the end of a block is the heading of the next.
    fn code(&mut self, mut lines: impl Iterator<Item = Cursor<'t>>, last_line: usize) -> Read<Code<'t>> {
        let mut code = Code::default();
        while let Some(mut heading) = lines.next() {
            if heading.eat_word("unused") {
                heading.example = "unused";
                heading.finish()?;
                code.unused = lines.by_ref().map(|line| self.statement(line)).collect::<Read<_>>()?;
                break;
            }
            let mut block = self.heading(heading)?;
            while block.jump.is_none() && !block.statements.last().is_some_and(Statement::ends_block) {
                let Some(mut at) = lines.next() else {
                    let remedy =
                        "end it with `return` or `goto`, or fetch the file again if it was cut short";
                    return Err(error(last_line, format!("the file ends within {}", block.label), remedy));
                };
                if !at.sees_after_word("=") && at.eat_word("goto") {
                    at.example = "goto B1";
                    block.jump = Some((at.line, at.word("a block")?));
                    at.finish()?;
                } else {
                    block.statements.push(self.statement(at)?);
                }
            }
            code.blocks.push(block);
        }
        if code.blocks.is_empty() {
            return Err(error(last_line, "the file has no block", "add one, such as `B0` and then `return`"));
        }
        Ok(code)
    }

    fn heading(&mut self, mut at: Cursor<'t>) -> Read<Block<'t>> {
        at.example = "B1 loop <- B0 B2";
        if at.sees_after_word("=") {
            let remedy = "put a label such as `B0` above it, or move it above the end of the last block";
            return Err(at.error("this node is in no block", remedy));
        }
        let (label, is_loop) = (statement::node_name(&mut at)?, at.eat_word("loop"));
        let is_frequency = |word: &str| {
            word.contains('.') && word.strip_prefix('x').is_some_and(|it| it.parse::<f64>().is_ok())
        };
        let mut predecessors = Vec::new();
        if at.eat("<-") {
            while predecessors.is_empty()
                || !(at.is_at_end() || is_frequency(at.peek_word()) || at.sees_position())
            {
                predecessors.push(at.word("a block")?);
            }
        }
        if is_frequency(at.peek_word()) {
            at.eat(at.peek_word());
        }
        let position = self.last_position(&mut at)?;
        Ok(Block {
            line: at.line,
            label,
            is_loop,
            predecessors,
            position,
            statements: Vec::new(),
            jump: None,
        })
    }
}

impl Statement<'_> {
    fn ends_block(&self) -> bool {
        self.op.shape().place == Place::BlockEnd
    }
}

impl<'t> Code<'t> {
    fn statements(&mut self) -> impl Iterator<Item = &mut Statement<'t>> {
        self.blocks.iter_mut().flat_map(|block| &mut block.statements).chain(&mut self.unused)
    }
}
