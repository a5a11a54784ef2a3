//! Lets a class be named without its package, where only one class fits.

use seaway_vm::{MethodName, MethodPattern, PatternError};

/// The same pattern for classes of any package.
pub(crate) fn in_any_package(pattern: &MethodPattern) -> Result<MethodPattern, PatternError> {
    format!("*.{pattern}").parse()
}

/// The pattern itself if it matches one of these methods. Otherwise it is given a package, if that makes it match the
/// methods of exactly one class.
pub fn qualify(pattern: &MethodPattern, methods: &[MethodName]) -> Result<MethodPattern, PatternError> {
    if methods.iter().any(|&method| pattern.matches(method)) {
        return Ok(pattern.clone());
    }
    let wider = in_any_package(pattern)?;
    let mut matches: Vec<MethodName> = methods.iter().copied().filter(|&it| wider.matches(it)).collect();
    matches.sort_unstable();
    matches.dedup();
    match matches[..] {
        [] => Ok(pattern.clone()),
        [first, .., last] if first.class != last.class => Err(PatternError::Ambiguous {
            pattern: pattern.to_string(),
            matches: matches.iter().map(|method| method.spelling(&matches)).collect(),
        }),
        _ => Ok(wider),
    }
}
