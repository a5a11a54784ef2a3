//! Colour, which appears only on a terminal and not under `NO_COLOR`.

use std::io::{self, IsTerminal};

use clap::builder::styling::{AnsiColor, Style};

const RED: Style = AnsiColor::Red.on_default();
const GREEN: Style = AnsiColor::Green.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const CYAN: Style = AnsiColor::Cyan.on_default();

fn is_wanted(stream: &impl IsTerminal) -> bool {
    stream.is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// For stderr.
pub(super) fn message(text: &str) -> String {
    let (word, rest) = text.split_at(text.find(": ").unwrap_or(0));
    let style = match word {
        "error" | "failed" => RED.bold(),
        "warning" | "refused" | "changed" => YELLOW.bold(),
        _ => Style::new(),
    };
    if is_wanted(&io::stderr()) { format!("{style}{word}{style:#}{rest}") } else { text.to_owned() }
}

/// For stdout.
pub(super) fn diff(text: &str) -> String {
    by_line(text, |line| match line.chars().next() {
        Some('+') => GREEN,
        Some('-') => RED,
        Some('@') => CYAN,
        Some(' ') => Style::new(),
        _ => Style::new().bold(),
    })
}

/// For stdout. Titles and labels stand out, and so does what the optimiser had to keep.
pub(super) fn listing(text: &str) -> String {
    by_line(text, |line| match line.trim_start() {
        _ if line.starts_with(';') => CYAN,
        row if row.starts_with("line ") && !row.contains(" called: ") => Style::new(),
        row if [" kept: ", " called: ", " traps: "].iter().any(|word| row.contains(word)) => YELLOW,
        _ if line.starts_with(' ') => Style::new(),
        _ if line.starts_with(|first: char| first == '=' || first.is_ascii_uppercase()) => {
            Style::new().bold()
        }
        _ => Style::new(),
    })
}

fn by_line(text: &str, style_of: impl Fn(&str) -> Style) -> String {
    if !is_wanted(&io::stdout()) {
        return text.to_owned();
    }
    text.lines().map(|line| format!("{0}{line}{0:#}\n", style_of(line))).collect()
}
