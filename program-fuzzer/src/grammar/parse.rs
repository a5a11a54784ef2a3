//! Reads the notation of the grammar files.

use std::collections::BTreeMap;

use super::{Grammar, Guard, Hole, Part, Production, ScopeChange, Sort};

impl Grammar {
    pub(crate) fn parse(text: &str) -> Grammar {
        let mut sorts = BTreeMap::new();
        let lines = unroll(&logical_lines(text));
        for declaration in lines.iter().filter_map(|line| line.strip_prefix("sort ")) {
            let (name, sort) = sort(declaration).unwrap_or_else(|| panic!("bad sort: {declaration}"));
            assert!(sorts.insert(name.to_owned(), sort).is_none(), "a second sort: {declaration}");
        }
        let mut grammar = Grammar { sorts };
        for (number, line) in (0..).zip(&lines).filter(|(_, line)| !line.starts_with("sort ")) {
            let (name, production) = production(line).unwrap_or_else(|| panic!("bad production: {line}"));
            let need = grammar.need(&production);
            let sort = grammar.sorts.get_mut(name).unwrap_or_else(|| panic!("undeclared sort: {line}"));
            sort.productions.push(Production { number, need, ..production });
        }
        grammar
    }
}

/// Drops comments and joins continuations.
fn logical_lines(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//")) {
        match (line.strip_prefix("..."), lines.last_mut()) {
            (Some(rest), Some(last)) => last.push_str(rest),
            _ => lines.push(line.to_owned()),
        }
    }
    lines
}

/// Repeats the lines between `for` and `end` once for each tuple.
fn unroll(lines: &[String]) -> Vec<String> {
    let mut unrolled = Vec::new();
    let mut tuples = None;
    for line in lines {
        if let Some(list) = line.strip_prefix("for ") {
            tuples = Some(list);
        } else if line == "end" {
            tuples = None;
        } else if let Some(list) = tuples {
            unrolled.extend(list.split_whitespace().map(|tuple| {
                let values = ["<T>", "<U>", "<V>", "<W>"].into_iter().zip(tuple.split(','));
                values.fold(line.clone(), |line, (variable, value)| line.replace(variable, value))
            }));
        } else {
            unrolled.push(line.clone());
        }
    }
    unrolled
}

/// `NAME SIZE [= SIMPLEST]`
fn sort(text: &str) -> Option<(&str, Sort)> {
    let (head, simplest) = match text.split_once(" =") {
        Some((head, simplest)) => (head, Some(simplest.trim().to_owned())),
        None => (text, None),
    };
    let (name, size) = head.split_once(' ')?;
    Some((name, Sort { size: size.parse().ok()?, simplest, productions: Vec::new() }))
}

/// `SORT WEIGHT GUARD..: TEMPLATE`
fn production(line: &str) -> Option<(&str, Production)> {
    let (head, template) = line.split_once(':')?;
    let mut words = head.split_whitespace();
    let sort = words.next()?;
    let weight = words.next()?.parse().ok()?;
    let guards = words.map(guard).collect::<Option<_>>()?;
    Some((sort, Production { number: 0, weight, need: 0, guards, parts: parts(template.trim())? }))
}

/// `KIND<N` or `KIND>N`
fn guard(text: &str) -> Option<Guard> {
    let (kind, bound) = text.split_once(['<', '>'])?;
    let bound: usize = bound.parse().ok()?;
    let count = if text.contains('<') { 0..bound } else { bound + 1..usize::MAX };
    Some(Guard { kind: kind.to_owned(), count })
}

fn parts(mut rest: &str) -> Option<Vec<Part>> {
    let mut parts = Vec::new();
    while !rest.is_empty() {
        parts.push(if eat(&mut rest, '$') {
            Part::Hole(hole(&mut rest)?)
        } else if eat(&mut rest, '#') {
            let kind = identifier(&mut rest);
            Part::Name { kind, pick: take_while(&mut rest, |c| c.is_ascii_digit()).chars().next() }
        } else if eat(&mut rest, '`') {
            Part::OneOf(take_through(&mut rest, '`')?.split_whitespace().map(str::to_owned).collect())
        } else {
            Part::Text(take_while(&mut rest, |c| !"$#`".contains(c)).to_owned())
        });
    }
    Some(parts)
}

/// `SORT[*][BUDGET][{CHANGE..}]`
fn hole(rest: &mut &str) -> Option<Hole> {
    let sort = identifier(rest);
    let repeated = eat(rest, '*');
    let budget = take_while(rest, |c| c.is_ascii_digit()).parse().ok();
    let changes = if eat(rest, '{') { take_through(rest, '}')? } else { "" };
    let scope = changes.split_whitespace().map(scope_change).collect::<Option<_>>()?;
    Some(Hole { sort, repeated, budget, scope })
}

/// `KIND=NAME` or `-KIND`
fn scope_change(text: &str) -> Option<ScopeChange> {
    if let Some(kind) = text.strip_prefix('-') {
        return Some(ScopeChange::Hide { kind: kind.to_owned() });
    }
    let (kind, name) = text.split_once('=')?;
    Some(ScopeChange::Bind { kind: kind.to_owned(), name: name.to_owned() })
}

fn identifier(rest: &mut &str) -> String {
    take_while(rest, |c| c.is_ascii_lowercase() || c == '_').to_owned()
}

fn eat(rest: &mut &str, expected: char) -> bool {
    rest.strip_prefix(expected).map(|after| *rest = after).is_some()
}

fn take_while<'a>(rest: &mut &'a str, wanted: impl Fn(char) -> bool) -> &'a str {
    let (taken, after) = rest.split_at(rest.find(|c| !wanted(c)).unwrap_or(rest.len()));
    *rest = after;
    taken
}

fn take_through<'a>(rest: &mut &'a str, end: char) -> Option<&'a str> {
    let (taken, after) = rest.split_once(end)?;
    *rest = after;
    Some(taken)
}
