//! Finds the classes that a Java source may use, by the names in it. Finding too many does no harm.

use std::collections::BTreeSet;

/// What begins a comment or literal, and what ends it.
const SKIPPED: [(&str, &str); 5] =
    [("//", "\n"), ("/*", "*/"), ("\"\"\"", "\"\"\""), ("\"", "\""), ("'", "'")];

pub(super) struct Names {
    /// As `java.util.List` or `java.util.*`, in the order of the text.
    dotted: Vec<String>,
}

impl Names {
    pub(super) fn of(text: &str) -> Names {
        let code = without_comments_and_literals(text);
        let is_part = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '$' | '.' | '*');
        let mut dotted: Vec<String> = Vec::new();
        for word in code.replace(".*", ".\0").replace('*', " ").replace('\0', "*").split(|it| !is_part(it)) {
            match dotted.last_mut() {
                Some(last) if last.ends_with('.') || word.starts_with('.') => *last += word,
                _ => dotted.extend((!word.is_empty()).then(|| word.to_owned())),
            }
        }
        Names { dotted }
    }

    /// Empty for the unnamed package.
    pub(super) fn package(&self) -> &str {
        self.dotted.windows(2).find(|pair| pair[0] == "package").map_or("", |pair| &pair[1])
    }

    /// Pairs of a package and the name of a class.
    pub(super) fn candidates(&self) -> BTreeSet<(&str, &str)> {
        let imported = self.dotted.iter().filter_map(|name| name.strip_suffix(".*"));
        let packages: Vec<&str> = imported.chain([self.package()]).collect();
        let mut candidates = BTreeSet::new();
        for name in &self.dotted {
            // Any part may begin a name, as after `List.<` or `2. *`.
            candidates.extend(
                name.split('.').flat_map(|part| packages.iter().map(move |&package| (package, part))),
            );
            candidates
                .extend(name.match_indices('.').map(|(at, _)| (&name[..at], first_part(&name[at + 1..]))));
        }
        candidates
    }
}

fn first_part(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

fn without_comments_and_literals(mut text: &str) -> String {
    let mut code = String::new();
    while let Some(letter) = text.chars().next() {
        let Some((start, end)) = SKIPPED.iter().find(|skipped| text.starts_with(skipped.0)) else {
            code.push(letter);
            text = &text[letter.len_utf8()..];
            continue;
        };
        let mut rest = text[start.len()..].chars();
        while !rest.as_str().starts_with(end) {
            match rest.next() {
                Some('\\') if letter != '/' => _ = rest.next(),
                Some(_) => {}
                None => return code,
            }
        }
        code.push(' ');
        text = &rest.as_str()[end.len()..];
    }
    code
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_in_comments_and_literals_do_not_count() {
        let names = Names::of(
            r#"/* This package holds */ package a . b; import c.*; // Gone
               class X { char q = '"'; String s = "\" Hidden"; int n = 2*Near.N + d.Far.f(); Object o = List.<Item>of(); }"#,
        );
        assert_eq!(names.package(), "a.b");
        let candidates = names.candidates();
        assert!(
            [("a.b", "Near"), ("c", "Near"), ("d", "Far"), ("a.b", "Item")]
                .iter()
                .all(|it| candidates.contains(it))
        );
        assert!(!candidates.iter().any(|it| ["holds", "Gone", "Hidden"].contains(&it.1)));
    }
}
