//! Cuts a failing program down.
//!
//! A launch costs far more than a program does, so each launch tries many candidates. A round first tries edits one
//! by one, and then ever longer combinations of those that kept the failure. Every candidate is a valid program,
//! which [`Fragment::edited`] sees to.

use std::collections::HashSet;

use anyhow::Result;

use crate::fragment::{Edit, Fragment};

const CANDIDATES_PER_LAUNCH: usize = 32;

/// Gives the ever smaller trees that still fail, starting with `tree` itself.
///
/// `still_fail` judges candidates in order. It may stop after any of them, as it must when one crashes the JVM.
pub(crate) fn reduce(
    tree: Fragment,
    rounds: u32,
    mut still_fail: impl FnMut(&[Fragment]) -> Result<Vec<bool>>,
) -> Result<Vec<Fragment>> {
    let mut steps = vec![tree];
    let mut rejected = HashSet::new();
    let mut steps_before_pass = 1;
    for _ in 0..rounds {
        let tree = &steps[steps.len() - 1];
        let untried = tree.edits().into_iter().filter(|edit| !rejected.contains(edit));
        let (edits, candidates): (Vec<Edit>, Vec<Fragment>) =
            untried.filter_map(|edit| Some((edit, tree.edited(edit)?))).take(CANDIDATES_PER_LAUNCH).unzip();
        if edits.is_empty() {
            if steps.len() == steps_before_pass {
                break;
            }
            // What a larger program needed, this one may not.
            rejected.clear();
            steps_before_pass = steps.len();
            continue;
        }
        let mut accepted = Vec::new();
        for (edit, fails) in edits.into_iter().zip(still_fail(&candidates)?) {
            if fails {
                accepted.push(edit);
            } else {
                rejected.insert(edit);
            }
        }
        let mut combined = combinations(tree, &accepted);
        // The last has one edit only, and is known to fail.
        let Some(single) = combined.pop() else { continue };
        let verdicts = if combined.is_empty() { Vec::new() } else { still_fail(&combined)? };
        let smallest = combined.into_iter().zip(verdicts).find(|&(_, fails)| fails);
        steps.push(smallest.map_or(single, |(tree, _)| tree));
    }
    Ok(steps)
}

/// The tree after each prefix of the edits, smallest first. An edit that an earlier one has made moot is left out.
fn combinations(tree: &Fragment, edits: &[Edit]) -> Vec<Fragment> {
    let mut trees: Vec<Fragment> = Vec::new();
    for &edit in edits {
        trees.extend(trees.last().unwrap_or(tree).edited(edit));
    }
    trees.reverse();
    trees
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::program::{Language, Program};

    #[test]
    fn keeps_only_what_the_failure_needs() {
        for (language, culprit) in [(Language::Java, " >>> "), (Language::Bytecode, "dup2_x2")] {
            let fails = |tree: &Fragment| tree.to_string().contains(culprit);
            let tree =
                (0..).map(|index| Program::generate(1, index, Some(language)).tree).find(fails).unwrap();
            let steps = reduce(tree, u32::MAX, |trees| Ok(trees.iter().map(fails).collect())).unwrap();
            let smallest = steps.last().unwrap();
            assert!(fails(smallest));
            assert!(smallest.size() <= 30 && smallest.size() * 3 < steps[0].size(), "{smallest}");
        }
    }
}
