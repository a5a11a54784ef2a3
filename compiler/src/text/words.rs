//! Which names can stand bare in a file, and how the others are quoted.

use seaway_vm::{Bci, Body};

/// The classes of `java.lang` that are written without their package.
pub(super) const COMMON_CLASSES: [&str; 4] = ["Object", "String", "Class", "Throwable"];

/// What a type may be called, and so no class.
const TYPE_WORDS: [&str; 14] = [
    "boolean", "byte", "char", "short", "int", "long", "float", "double", "void", "word", "vector", "narrow",
    "null", "nothing",
];

pub(super) fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$' | '.' | '-' | '+' | '#')
}

pub(super) fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && text.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | '$'))
}

/// The name of a method or a field.
pub(super) fn member(name: &str) -> String {
    if is_identifier(name) || matches!(name, "<init>" | "<clinit>") {
        name.to_owned()
    } else {
        quoted(name, '`')
    }
}

pub(super) fn class(name: &str) -> String {
    let element = name.trim_end_matches("[]");
    let is_primitive_array = element != name && TYPE_WORDS[..8].contains(&element);
    let is_taken = COMMON_CLASSES.contains(&element) || TYPE_WORDS.contains(&element);
    match element.strip_prefix("java.lang.") {
        Some(short) if COMMON_CLASSES.contains(&short) => name["java.lang.".len()..].to_owned(),
        _ if is_primitive_array || (!is_taken && element.split('.').all(is_identifier)) => name.to_owned(),
        _ => quoted(name, '`'),
    }
}

/// The slot of a local that a state mentions: by its name at the bci, as `l3`, or as `3`.
pub(super) fn local_slot(body: &Body, bci: Bci, key: &str) -> Option<u32> {
    let named = body.local_names.iter().find(|it| it.name == key && (it.start..it.end).contains(&bci));
    named.map(|local| local.slot.into()).or_else(|| key.strip_prefix('l').unwrap_or(key).parse().ok())
}

/// How far up the operand stack `stack2` is.
pub(super) fn stack_slot(key: &str) -> Option<u16> {
    key.strip_prefix("stack")?.parse().ok()
}

pub(super) fn quoted(text: &str, quote: char) -> String {
    let escaped = text.replace('\\', "\\\\").replace(quote, &format!("\\{quote}"));
    format!("{quote}{}{quote}", printable(&escaped))
}

/// With control characters spelled out, as `\u{1b}`.
pub(super) fn printable(text: &str) -> String {
    let mut printable = String::with_capacity(text.len());
    for letter in text.chars() {
        if letter.is_control() { printable.extend(letter.escape_unicode()) } else { printable.push(letter) }
    }
    printable
}

/// The length of the quotation that a text starts with, both quotes included.
pub(super) fn quotation_length(text: &str, quote: char) -> Option<usize> {
    let mut letters = text.strip_prefix(quote)?.char_indices();
    loop {
        match letters.next()? {
            (at, letter) if letter == quote => return Some(at + 2),
            (_, '\\') => _ = letters.next(),
            _ => {}
        }
    }
}

/// Undoes [`quoted`].
pub(super) fn unquoted(quotation: &str) -> Option<String> {
    let (mut text, mut rest) = (String::new(), &quotation[1..quotation.len() - 1]);
    while let Some((plain, escape)) = rest.split_once('\\') {
        text.push_str(plain);
        let (letter, after) = match escape.strip_prefix("u{").and_then(|code| code.split_once('}')) {
            Some((code, after)) => (char::from_u32(u32::from_str_radix(code, 16).ok()?)?, after),
            None => (escape.chars().next().filter(|&it| matches!(it, '\\' | '"' | '`'))?, &escape[1..]),
        };
        text.push(letter);
        rest = after;
    }
    Some(text + rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_survives_quoting() {
        for name in ["", "a b", "`", "\\", "\\u{41}", "é\n\u{1b}\"", "a\\`"] {
            let quotation = quoted(name, '`');
            assert_eq!(quotation_length(&format!("{quotation} `x`"), '`'), Some(quotation.len()));
            assert_eq!(unquoted(&quotation).as_deref(), Some(name));
        }
    }

    #[test]
    fn a_class_that_could_be_taken_for_another_is_quoted() {
        let names = ["java.lang.String[]", "String", "word[]", "int[][]", "a.B$C", "a-b"];
        assert_eq!(names.map(class), ["String[]", "`String`", "`word[]`", "int[][]", "a.B$C", "`a-b`"]);
    }
}
