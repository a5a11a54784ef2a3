//! The lines of `-XX:CompileCommand` and `-XX:CompileCommandFile`. The VM has complained of any that is malformed.

use seaway_vm::MethodName;

use super::pattern::Pattern;

/// The types that the old form, `option,PATTERN,TYPE,NAME,VALUE`, may name.
const TYPES: [&str; 6] = ["bool", "intx", "uintx", "double", "ccstr", "ccstrlist"];

pub(super) struct Commands(Vec<Command>);

struct Command {
    name: String,
    pattern: Pattern,
    is_on: bool,
}

impl Commands {
    pub(super) fn parse<'a>(lines: impl Iterator<Item = &'a str>) -> Commands {
        Commands(lines.filter_map(parse_line).flatten().collect())
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|command| command.name.as_str())
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.names().any(|given| given.eq_ignore_ascii_case(name))
    }

    /// The last command that matches decides.
    pub(super) fn switch(&self, name: &str, method: MethodName) -> Option<bool> {
        let applies = |it: &&Command| it.name.eq_ignore_ascii_case(name) && it.pattern.matches(method);
        self.0.iter().rev().find(applies).map(|command| command.is_on)
    }
}

fn parse_line(line: &str) -> Option<Vec<Command>> {
    let (name, rest) = line.trim().split_once([',', ' ', '\t']).filter(|(name, _)| !name.starts_with('#'))?;
    let command = |name: &str, value: Option<&String>| {
        let is_on = value.is_none_or(|value| value.eq_ignore_ascii_case("true"));
        Some(Command { name: name.to_owned(), pattern: Pattern::parse(rest)?.0, is_on })
    };
    let (_, words) = Pattern::parse(rest)?;
    if !name.eq_ignore_ascii_case("option") {
        return Some(vec![command(name, words.first())?]);
    }
    let (mut words, mut commands) = (words.iter(), Vec::new());
    while let Some(word) = words.next() {
        let is_typed = TYPES.contains(&word.as_str());
        commands.push(if is_typed { command(words.next()?, words.next())? } else { command(word, None)? });
    }
    Some(commands)
}
