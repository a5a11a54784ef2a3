//! The difference between two listings, without the lines that were only renumbered.

use similar::{Algorithm, ChangeTag, capture_diff_slices, group_diff_ops};

const CONTEXT: usize = 3;

pub(crate) fn diff(old: &str, new: &str) -> String {
    let (old, new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
    let compare = |key: fn(&str) -> String| {
        let keys = |lines: &[&str]| lines.iter().map(|line| key(line)).collect::<Vec<_>>();
        group_diff_ops(capture_diff_slices(Algorithm::Myers, &keys(&old), &keys(&new)), CONTEXT)
    };
    let mut hunks = compare(without_numbering);
    if hunks.is_empty() {
        hunks = compare(str::to_owned);
    }
    let mut text = String::new();
    for hunk in hunks {
        text += &format!("@@ line {} @@\n", hunk[0].new_range().start + 1);
        for change in hunk.iter().flat_map(|op| op.iter_changes(&old, &new)) {
            text += &match (change.tag(), change.new_index()) {
                (ChangeTag::Equal, Some(index)) => format!(" {}\n", new[index]),
                (tag, _) => format!("{tag}{}\n", change.value()),
            };
        }
    }
    text
}

/// Drops the numbers of nodes, labels and bcis, as in `v7`, `count.7`, `B2` and `@14`, and keeps constants.
fn without_numbering(line: &str) -> String {
    let mut key = String::new();
    for letter in line.split_whitespace().flat_map(|word| word.chars().chain([' '])) {
        let mut before = key.chars().rev();
        let is_numbering = match (before.next(), before.next()) {
            (Some('@'), _) => true,
            (Some('.'), Some(earlier)) => earlier.is_alphabetic(),
            (Some('v' | 'm' | 's' | 'g' | 'B' | 'L' | 'T'), earlier) => {
                !earlier.is_some_and(char::is_alphanumeric)
            }
            _ => false,
        };
        if !(is_numbering && letter.is_ascii_digit()) {
            key.push(letter);
        }
    }
    key
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn renumbering_is_shown_only_when_it_is_all_that_changed() {
        let old = "v1 = add a.0, 1  @2\nreturn v1  @3\n";
        let longer = "g1 = guard a.0  @1\nv2 = add a.0, 1  @4\nreturn v2  @5\n";
        assert_eq!(
            diff(old, longer),
            "@@ line 1 @@\n+g1 = guard a.0  @1\n v2 = add a.0, 1  @4\n return v2  @5\n"
        );
        assert!(diff(old, &old.replace(", 1", ", 2")).contains("+v1 = add a.0, 2"));
        assert!(diff(old, &old.replace("return v1", "return v0")).contains("+return v0"));
    }
}
