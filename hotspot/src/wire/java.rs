//! Writes `agent/Wire.java` from the declarations of the messages.
//!
//! The agent gets a method to read each type that we send, and one to write each that it sends. Nothing in the file
//! has a static initialiser, which a full heap could spoil.

use std::collections::BTreeMap;
use std::fs;

use super::codec::{NONE, Wire};
use super::{DONE, Definition, Request, Sent, Verdict, messages};

#[derive(Clone)]
pub(crate) enum Shape {
    Nothing,
    Word,
    Flag,
    Long,
    Text,
    Bytes,
    List(Box<Shape>),
    Optional(Box<Shape>),
    Tag(&'static str, Vec<(&'static str, u32)>),
    Record(Record),
    Choice(&'static str, Vec<Record>),
}

#[derive(Clone)]
pub(crate) struct Record {
    pub(super) name: &'static str,
    pub(super) fields: Vec<(&'static str, Shape)>,
}

/// What the agent does with a type.
#[derive(Clone, Copy, Default)]
struct Uses {
    reads: bool,
    writes: bool,
}

const READS: Uses = Uses { reads: true, writes: false };
const WRITES: Uses = Uses { reads: false, writes: true };

/// The types that have a name.
type Declarations = BTreeMap<&'static str, (Shape, Uses)>;

impl Shape {
    fn collect(&self, uses: Uses, declarations: &mut Declarations) {
        let (name, records) = match self {
            Shape::List(inner) | Shape::Optional(inner) => return inner.collect(uses, declarations),
            Shape::Tag(name, _) => (name, &[][..]),
            Shape::Record(record) => (&record.name, std::slice::from_ref(record)),
            Shape::Choice(name, variants) => (name, &variants[..]),
            _ => return,
        };
        let (_, known) = declarations.entry(name).or_insert_with(|| (self.clone(), Uses::default()));
        known.reads |= uses.reads;
        known.writes |= uses.writes;
        for (_, field) in records.iter().flat_map(|record| &record.fields) {
            field.collect(uses, declarations);
        }
    }

    /// Types are qualified, since a variant may have the name of one.
    fn java_type(&self) -> String {
        match self {
            Shape::Nothing => "void".into(),
            Shape::Word | Shape::Tag(..) => "int".into(),
            Shape::Flag => "boolean".into(),
            Shape::Long => "long".into(),
            Shape::Text => "String".into(),
            Shape::Bytes => "byte[]".into(),
            Shape::List(item) => item.java_type() + "[]",
            Shape::Optional(value) => value.java_type(),
            Shape::Record(Record { name, .. }) | Shape::Choice(name, _) => format!("Wire.{name}"),
        }
    }

    fn read_expression(&self) -> String {
        match self {
            Shape::Word | Shape::Tag(..) => "in.get()".into(),
            Shape::Flag => "in.getFlag()".into(),
            Shape::Long => "in.getLong()".into(),
            Shape::Text => "in.getString()".into(),
            Shape::Bytes => "in.getBytes()".into(),
            Shape::Optional(value) => format!("in.getFlag() ? {} : null", value.read_expression()),
            Shape::Record(_) | Shape::Choice(..) => format!("{}.read(in)", self.java_type()),
            Shape::Nothing | Shape::List(_) => panic!("the agent reads a list only as a field of its own"),
        }
    }

    fn read_into(&self, variable: &str) -> String {
        let declaration = format!("{} {variable}", self.java_type());
        let Shape::List(item) = self else { return format!("{declaration} = {};\n", self.read_expression()) };
        format!("{declaration} = new {}[in.get()];\n", item.java_type())
            + &block(
                &format!("for (int i = 0; i < {variable}.length; i++)"),
                &format!("{variable}[i] = {};\n", item.read_expression()),
            )
    }

    fn write(&self, value: &str) -> String {
        match self {
            Shape::List(item) => {
                format!("out.put({value}.length);\n")
                    + &block(&format!("for ({} item : {value})", item.java_type()), &item.write("item"))
            }
            Shape::Optional(inner) => {
                format!("out.put({value} != null);\n")
                    + &block(&format!("if ({value} != null)"), &inner.write(value))
            }
            Shape::Record(_) | Shape::Choice(..) => format!("{value}.write(out);\n"),
            _ => format!("out.put({value});\n"),
        }
    }

    fn declaration(&self, uses: Uses) -> String {
        match self {
            Shape::Tag(name, tags) => {
                let constant =
                    |(tag, value): &(&str, u32)| format!("int {} = {value};\n", upper_snake_case(tag));
                block(&format!("interface {name}"), &tags.iter().map(constant).collect::<String>())
            }
            Shape::Record(record) => record.declaration(uses, None),
            Shape::Choice(name, variants) => choice(name, variants, uses),
            _ => unreachable!("it has no name"),
        }
    }
}

impl Record {
    fn list(&self, item: impl Fn(String, &Shape) -> String, separator: &str) -> String {
        let items: Vec<String> =
            self.fields.iter().map(|(name, shape)| item(camel_case(name), shape)).collect();
        items.join(separator)
    }

    fn parameters(&self) -> String {
        self.list(|name, shape| format!("{} {name}", shape.java_type()), ", ")
    }

    fn arguments(&self) -> String {
        self.list(|name, _| name, ", ")
    }

    fn read_fields(&self) -> String {
        self.list(|name, shape| shape.read_into(&name), "")
    }

    /// A variant has its choice's name and its position there.
    fn declaration(&self, uses: Uses, variant_of: Option<(&str, usize)>) -> String {
        let name = self.name;
        let mut methods = Vec::new();
        if uses.reads {
            let body = self.read_fields() + &format!("return new {name}({});\n", self.arguments());
            methods.push(block(&format!("static {name} read(Channel in)"), &body));
        }
        if uses.writes {
            let position = variant_of.map(|(_, position)| format!("out.put({position});\n"));
            let body = position.unwrap_or_default() + &self.list(|name, shape| shape.write(&name), "");
            methods.push(block("public void write(Output out)", &body));
        }
        let implements = variant_of.map(|(choice, _)| format!(" implements {choice}")).unwrap_or_default();
        block(&format!("record {name}({}){implements}", self.parameters()), &methods.join("\n"))
    }
}

fn choice(name: &str, variants: &[Record], uses: Uses) -> String {
    let variants = || variants.iter().enumerate();
    let mut members = Vec::new();
    if uses.reads {
        let cases =
            variants().map(|(position, variant)| format!("case {position} -> {}.read(in);\n", variant.name));
        let cases = cases.collect::<String>()
            + "default -> throw new IllegalArgumentException(\"unknown variant\");\n";
        let body = format!("return switch (in.get()) {{\n{}}};\n", indent(&cases));
        members.push(block(&format!("static {name} read(Channel in)"), &body));
    }
    if uses.writes {
        members.push("void write(Output out);\n".into());
    }
    members.extend(variants().map(|(position, variant)| variant.declaration(uses, Some((name, position)))));
    block(&format!("sealed interface {name}"), &members.join("\n"))
}

/// The interface that the agent implements, and the method that calls it for a question.
fn answers(declarations: &mut Declarations) -> [String; 2] {
    const THROWS: &str = "throws ReflectiveOperationException";
    let (mut methods, mut cases) = (String::new(), String::new());
    for (number, question, answer) in messages::questions() {
        let Shape::Record(question) = question else { unreachable!("a question is a record") };
        question.fields.iter().for_each(|(_, argument)| argument.collect(READS, declarations));
        answer.collect(WRITES, declarations);
        let name = question.name[..1].to_lowercase() + &question.name[1..];
        methods += &format!("{} {name}({}) {THROWS};\n", answer.java_type(), question.parameters());
        let call = format!("answers.{name}({});\n", question.arguments());
        let reply = match answer {
            Shape::Nothing => call,
            _ => format!("{} answer = {call}{}", answer.java_type(), answer.write("answer")),
        };
        cases += &block(&format!("case {number} ->"), &(question.read_fields() + &reply));
    }
    cases += "default -> throw new IllegalArgumentException(\"unknown question\");\n";
    let signature =
        format!("static void answer(int question, Channel in, Output out, Answers answers) {THROWS}");
    [block("interface Answers", &methods), block(&signature, &block("switch (question)", &cases))]
}

fn file() -> String {
    let mut declarations = Declarations::new();
    for sent in [Sent::shape(), Request::shape(), Definition::shape()] {
        sent.collect(WRITES, &mut declarations);
    }
    let verdict = Option::<Verdict>::shape();
    verdict.collect(READS, &mut declarations);

    let mut members = vec![
        format!("static final int DONE = {DONE};\nstatic final int NONE = {};\n", NONE as i32),
        "private Wire() {}\n".into(),
        block("static Verdict readVerdict(Channel in)", &format!("return {};\n", verdict.read_expression())),
    ];
    members.extend(answers(&mut declarations));
    members.extend(declarations.values().map(|(shape, uses)| shape.declaration(*uses)));
    let header = "package seaway;\n\n/** Written by {@code wire/java.rs} from {@code wire/messages.rs}. Do not edit it. */\n";
    format!("{header}{}", block("final class Wire", &members.join("\n")))
}

fn block(head: &str, body: &str) -> String {
    format!("{head} {{\n{}}}\n", indent(body))
}

fn indent(lines: &str) -> String {
    lines.lines().map(|line| if line.is_empty() { "\n".into() } else { format!("    {line}\n") }).collect()
}

fn camel_case(snake_case: &str) -> String {
    let mut words = snake_case.split('_');
    let first = words.next().unwrap().to_owned();
    words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..])
}

fn upper_snake_case(name: &str) -> String {
    let words = name.chars().enumerate().flat_map(|(at, letter)| {
        (at > 0 && letter.is_uppercase()).then_some('_').into_iter().chain(letter.to_uppercase())
    });
    words.collect()
}

#[test]
fn the_agent_has_the_same_messages() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/agent/Wire.java");
    let java = file();
    if fs::read_to_string(path).unwrap() != java {
        fs::write(path, java).unwrap();
        panic!("{path} was out of date, and has been written anew");
    }
}
