//! Takes one line of a file apart, from left to right.

use std::str::FromStr;

use super::Read;
use crate::text::{ReadError, words};

/// How much of a line an error quotes.
const QUOTED_LETTERS: usize = 40;

#[derive(Clone, Copy)]
pub(super) struct Cursor<'t> {
    pub line: usize,
    /// A line like this one that is right, for errors to show.
    pub example: &'static str,
    rest: &'t str,
}

impl<'t> Cursor<'t> {
    /// One for each line that holds more than a comment.
    pub(super) fn lines(text: &'t str) -> impl Iterator<Item = Cursor<'t>> {
        let lines = (1..).zip(text.lines());
        lines.map(|(line, rest)| Cursor { line, example: "", rest }).filter(|cursor| !cursor.is_at_end())
    }

    pub(super) fn error(&self, cause: impl Into<String>, remedy: impl Into<String>) -> ReadError {
        ReadError::new(self.line, cause, remedy)
    }

    pub(super) fn expected(&self, what: &str) -> ReadError {
        let found = match self.rest.split_whitespace().next() {
            Some(next) if !self.is_at_end() => {
                format!("`{}`", next.chars().take(QUOTED_LETTERS).collect::<String>())
            }
            _ => "the end of the line".to_owned(),
        };
        self.error(format!("expected {what}, but found {found}"), format!("write it like `{}`", self.example))
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.rest.trim_start().is_empty() || self.sees(";")
    }

    pub(super) fn finish(&self) -> Read {
        if self.is_at_end() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    pub(super) fn sees(&self, mark: &str) -> bool {
        self.rest.trim_start().starts_with(mark)
    }

    /// Passes some punctuation, if it comes next.
    pub(super) fn eat(&mut self, mark: &str) -> bool {
        self.rest.trim_start().strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    /// The same, with no space before it.
    pub(super) fn eat_adjacent(&mut self, mark: &str) -> bool {
        self.rest.starts_with(mark) && self.eat(mark)
    }

    pub(super) fn expect(&mut self, mark: &str) -> Read {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(&format!("`{mark}`"))) }
    }

    /// Passes some punctuation that must come next.
    pub(super) fn after(&mut self, mark: &str) -> Read<&mut Self> {
        self.expect(mark).map(|()| self)
    }

    /// It is empty if something else comes next.
    pub(super) fn peek_word(&self) -> &'t str {
        let rest = self.rest.trim_start();
        &rest[..rest.find(|letter| !words::is_word_letter(letter)).unwrap_or(rest.len())]
    }

    /// Whether some punctuation comes after the next word.
    pub(super) fn sees_after_word(&self, mark: &str) -> bool {
        let mut ahead = *self;
        ahead.eat(self.peek_word()) && ahead.sees(mark)
    }

    /// As `@5` or `abs.1@5`.
    pub(super) fn sees_position(&self) -> bool {
        self.rest.trim_start()[self.peek_word().len()..].starts_with('@')
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.peek_word() == word && self.eat(word)
    }

    pub(super) fn expect_word(&mut self, word: &str) -> Read {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    pub(super) fn word(&mut self, what: &str) -> Read<&'t str> {
        self.word_as(what, Some)
    }

    /// What the next word means.
    pub(super) fn word_as<T>(&mut self, what: &str, meaning: impl FnOnce(&'t str) -> Option<T>) -> Read<T> {
        let word = self.peek_word();
        let meaning = if word.is_empty() { None } else { meaning(word) };
        let meaning = meaning.ok_or_else(|| self.expected(what))?;
        self.eat(word);
        Ok(meaning)
    }

    pub(super) fn number<T: FromStr>(&mut self) -> Read<T> {
        self.word_as(&format!("a number that fits {}", std::any::type_name::<T>()), |word| word.parse().ok())
    }

    pub(super) fn probability(&mut self) -> Read<f32> {
        self.word_as("a number from 0 to 1", |word| word.parse().ok().filter(|it| (0.0..=1.0).contains(it)))
    }

    /// With its quotes and escapes.
    pub(super) fn quotation(&mut self, quote: char) -> Read<&'t str> {
        let rest = self.rest.trim_start();
        let length = words::quotation_length(rest, quote);
        let length = length.ok_or_else(|| self.expected(&format!("text between two {quote}")))?;
        self.rest = &rest[length..];
        Ok(&rest[..length])
    }

    pub(super) fn quoted(&mut self, quote: char) -> Read<String> {
        words::unquoted(self.quotation(quote)?).ok_or_else(|| {
            self.error("a quotation has an unknown escape", format!("use only \\\\, \\{quote} and \\u{{1b}}"))
        })
    }

    /// Items with commas between them, and then a closing bracket.
    pub(super) fn list_until<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Read<T>,
    ) -> Read<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Gives `apply` each key in the square brackets that may come next, to read what follows that key.
    pub(super) fn details(&mut self, keys: &[&str], mut apply: impl FnMut(&str, &mut Self) -> Read) -> Read {
        if !self.eat("[") {
            return Ok(());
        }
        let detail = |at: &mut Self| match at.word("a detail")? {
            key if keys.contains(&key) => apply(key, at),
            key => {
                let remedy =
                    if keys.is_empty() { "remove it".into() } else { format!("use {}", keys.join(", ")) };
                Err(at.error(format!("this line cannot have the detail `{key}`"), remedy))
            }
        };
        self.list_until("]", detail).map(drop)
    }
}
