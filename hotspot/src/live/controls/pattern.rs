//! HotSpot's patterns for methods, as `java/lang/*.index*(I)` or `java.lang.String::indexOf`.

use seaway_vm::MethodName;

#[derive(Debug)]
pub(super) struct Pattern {
    /// With dots between its packages.
    class: String,
    name: String,
    /// The start of a descriptor.
    signature: String,
}

impl Pattern {
    /// Also gives the words after it. Commas and spaces separate alike.
    pub(super) fn parse(text: &str) -> Option<(Pattern, Vec<String>)> {
        let text = match text.split_once("::") {
            Some((class, _)) if class.contains('/') => return None,
            Some(_) => text.replace('.', "/").replace(':', " "),
            None => text.replace('.', " "),
        };
        let text = text.replace(',', " ").replacen('(', " (", 1);
        let mut words = text.split_whitespace().map(str::to_owned).peekable();
        let (class, name) = (words.next()?.replace('/', "."), words.next()?);
        let signature = words.next_if(|word| word.starts_with('(')).unwrap_or_default();
        Some((Pattern { class, name, signature }, words.collect()))
    }

    pub(super) fn matches(&self, method: MethodName) -> bool {
        // The VM has a plus before the address in a hidden class's name.
        let matches_hidden = |(class, address)| fits(&self.class, &format!("{class}+0x{address}"));
        fits(&self.name, method.name)
            && method.descriptor.starts_with(&self.signature)
            && method.class.split_once(".0x").map_or_else(|| fits(&self.class, method.class), matches_hidden)
    }
}

/// A star may stand at either end.
fn fits(pattern: &str, name: &str) -> bool {
    let (rest, has_open_start) = pattern.strip_prefix('*').map_or((pattern, false), |rest| (rest, true));
    match (has_open_start, rest.strip_suffix('*')) {
        (true, Some(middle)) => name.contains(middle),
        (true, None) => name.ends_with(rest),
        (false, Some(start)) => name.starts_with(start),
        (false, None) => name == rest,
    }
}
