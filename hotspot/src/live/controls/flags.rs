//! The `-XX:` options among a VM's arguments.

use super::catalogue::PASSES;

/// Names and values, in order. A switch has the value `+` or `-`.
pub(super) struct Flags(Vec<(String, String)>);

impl Flags {
    /// The VM has gathered the arguments from every variable and file, and those of a flags file have no `-XX:`.
    pub(super) fn new(arguments: &[String]) -> Flags {
        let setting = |argument: &String| {
            let flag = argument.strip_prefix("-XX:").unwrap_or(argument);
            let (name, value) = match flag.split_at_checked(1)? {
                (sign @ ("+" | "-"), name) => (name, sign),
                _ => flag.split_once('=')?,
            };
            Some((name.to_owned(), value.to_owned()))
        };
        Flags(arguments.iter().filter_map(setting).collect())
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| name.as_str())
    }

    /// The values of a flag that accumulates.
    pub(super) fn each(&self, flag: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(name, _)| name == flag).map(|(_, value)| value.as_str())
    }

    pub(super) fn text(&self, flag: &str) -> Option<&str> {
        self.each(flag).last().filter(|text| !text.is_empty())
    }

    pub(super) fn switch(&self, flag: &str) -> Option<bool> {
        self.text(flag).map(|sign| sign == "+")
    }

    pub(super) fn is_on(&self, flag: &str) -> bool {
        self.switch(flag) == Some(true)
    }

    /// It may be hexadecimal, and have a unit.
    pub(super) fn number(&self, flag: &str) -> Option<u32> {
        let text = self.text(flag)?.to_ascii_lowercase();
        let shift = ["k", "m", "g", "t"].iter().zip((10..).step_by(10)).find(|unit| text.ends_with(unit.0));
        let digits = &text[..text.len() - usize::from(shift.is_some())];
        let number =
            digits.strip_prefix("0x").map_or(digits.parse(), |hex| u64::from_str_radix(hex, 16)).ok()?;
        Some(number.saturating_mul(1 << shift.map_or(0, |unit| unit.1)).try_into().unwrap_or(u32::MAX))
    }

    /// Whether a switch is off, or a limit zero.
    pub(super) fn turns_off(&self, flag: &str) -> bool {
        self.text(flag) == Some("-") || self.number(flag) == Some(0)
    }

    /// Whether it is a limit of which only zero means anything to Seaway, and has another value.
    pub(super) fn is_idle(&self, flag: &str) -> bool {
        PASSES.iter().any(|row| row.0 == flag) && self.number(flag).is_some_and(|limit| limit > 0)
    }
}
