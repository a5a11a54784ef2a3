//! What a `-XX:CompilerDirectivesFile` says to C2. The VM starts only if the file is well formed.

use std::fmt;

use seaway_vm::MethodName;
use seaway_vm::controls::InlineOrder;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::catalogue;
use super::pattern::Pattern;

#[derive(Default)]
pub(super) struct Directive {
    patterns: Vec<Pattern>,
    switches: Vec<(String, bool)>,
    inline_list: Vec<(InlineOrder, Pattern)>,
    /// A directive that sets nothing for C2 yields to the next that matches.
    sets_something: bool,
}

/// Gives the directives in the order in which they are tried.
pub(super) fn parse(text: &str, warnings: &mut Vec<String>) -> Vec<Directive> {
    let unreadable = |error| warnings.push(format!("the compiler directives could not be read: {error}"));
    let file: Option<Value> = json5::from_str(text).map_err(unreadable).ok();
    let blocks = file.iter().flat_map(Value::items);
    let directives = blocks.map(|block| Directive::new(block, warnings)).collect();
    warnings.sort();
    warnings.dedup();
    directives
}

impl Directive {
    fn new(block: &Value, warnings: &mut Vec<String>) -> Directive {
        let mut directive = Directive::default();
        let mut excludes_c1 = false;
        for (key, value) in block.entries() {
            match key.to_ascii_lowercase().as_str() {
                "match" => directive.patterns.extend(value.texts().filter_map(pattern)),
                "c1" => excludes_c1 |= value.entries().iter().any(is_exclusion),
                // The VM looks for JVMCI's options among C1's, so of these it obeys none.
                "c2" => {
                    for (key, value) in value.entries() {
                        directive.set(key, value);
                        warnings.extend((!catalogue::is_directive_option(key)).then(|| no_effect(key)));
                    }
                }
                _ => {
                    directive.set(key, value);
                    warnings.extend(catalogue::has_no_effect(key).then(|| no_effect(key)));
                }
            }
        }
        if excludes_c1 && directive.switch("Exclude") != Some(true) {
            warnings.push("a directive that excludes methods from C1 excludes them from Seaway too".into());
        }
        directive
    }

    fn set(&mut self, key: &str, value: &Value) {
        self.sets_something = true;
        if let &Value::Switch(is_on) = value {
            self.switches.push((key.to_owned(), is_on));
        } else if key.eq_ignore_ascii_case("inline") {
            self.inline_list.extend(value.texts().filter_map(|entry| match entry.split_at_checked(1)? {
                ("+", rest) => Some((InlineOrder::Always, pattern(rest)?)),
                (_, rest) => Some((InlineOrder::Never, pattern(rest)?)),
            }));
        }
    }

    pub(super) fn applies_to(&self, method: MethodName) -> bool {
        self.switch("Enable").unwrap_or(self.sets_something)
            && self.patterns.iter().any(|pattern| pattern.matches(method))
    }

    pub(super) fn switch(&self, option: &str) -> Option<bool> {
        self.switches.iter().rev().find(|(key, _)| key.eq_ignore_ascii_case(option)).map(|switch| switch.1)
    }

    pub(super) fn has_inline_list(&self) -> bool {
        !self.inline_list.is_empty()
    }

    /// The first entry that matches decides.
    pub(super) fn inline_order(&self, callee: MethodName) -> Option<InlineOrder> {
        self.inline_list.iter().find(|(_, pattern)| pattern.matches(callee)).map(|entry| entry.0)
    }
}

fn pattern(text: &str) -> Option<Pattern> {
    Pattern::parse(text).map(|(pattern, _)| pattern)
}

fn is_exclusion((key, value): &(String, Value)) -> bool {
    key.eq_ignore_ascii_case("Exclude") && matches!(value, Value::Switch(true))
}

fn no_effect(option: &str) -> String {
    format!("the directive option {option} has no effect on Seaway's code")
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Value {
    Switch(bool),
    Text(String),
    List(Vec<Value>),
    Block(Entries),
    Other(IgnoredAny),
}

impl Value {
    /// One value may stand for a list of it.
    fn items(&self) -> &[Value] {
        if let Value::List(items) = self { items } else { std::slice::from_ref(self) }
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.items().iter().filter_map(|item| if let Value::Text(text) = item { Some(&**text) } else { None })
    }

    fn entries(&self) -> &[(String, Value)] {
        if let Value::Block(entries) = self { &entries.0 } else { &[] }
    }
}

/// A map would lose their order, and the keys that are repeated.
struct Entries(Vec<(String, Value)>);

impl<'de> Deserialize<'de> for Entries {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Entries, D::Error> {
        deserializer.deserialize_map(Entries(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries {
    type Value = Entries;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a block of options")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Entries, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
