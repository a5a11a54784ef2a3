//! The one way in which users name methods, offline and live.

use std::fmt;
use std::str::FromStr;

use crate::descriptor::{self, Signature};

/// How many names an error lists before it only counts them.
const LISTED: usize = 20;
const SUGGESTED: usize = 5;

/// A method's full name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MethodName<'a> {
    /// As `java.util.Map$Entry`.
    pub class: &'a str,
    pub name: &'a str,
    pub descriptor: &'a str,
}

impl MethodName<'_> {
    /// A pattern that matches this method and none of its `neighbours`. It has Java's parameter list, or the
    /// descriptor where that would not tell it from a bridge.
    pub fn spelling(&self, neighbours: &[MethodName]) -> String {
        let Some(signature) = Signature::parse(self.descriptor) else { return self.to_string() };
        let parameters: Vec<String> = signature.parameters.into_iter().map(descriptor::java_name).collect();
        let list = ParameterList { parameters: parameters.join(", "), result: String::new() };
        let is_confusable = |other: &MethodName| {
            other != self
                && (other.name, other.class) == (self.name, self.class)
                && list.matches(other.descriptor)
        };
        if neighbours.iter().any(is_confusable) {
            return self.to_string();
        }
        format!("{}::{}({})", self.class, self.name, list.parameters)
    }
}

impl fmt::Display for MethodName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}::{}{}", self.class, self.name, self.descriptor)
    }
}

/// A set of methods, as a user writes it.
///
/// | Form | Matches |
/// |---|---|
/// | `pkg.Class::name`, `pkg/Class.name`, `pkg.Class.name` | Every overload |
/// | `Class::name([I)I`, `Class::name([I)`, `Class::name(int[])` | Those with these parameters |
/// | `pkg.Outer$Inner::<init>`, `pkg.Outer.Inner::<init>` | The constructors of a nested class |
/// | `pkg.Class`, `name` | A whole class, or that name in any class |
/// | `java.util.*::hash*`, `*` | With any run of characters in place of each `*` |
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MethodPattern {
    text: String,
    /// Text with no `::` can be read in two ways, and matches whatever either does.
    readings: Vec<Reading>,
    parameters: Option<ParameterList>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Reading {
    class: String,
    name: String,
}

/// What stands inside and after the parentheses.
#[derive(Clone, Debug, PartialEq, Eq)]
struct ParameterList {
    parameters: String,
    result: String,
}

/// A pattern that is malformed, or does not pick out what it must.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PatternError {
    #[error("{0}; write pkg.Class::name, or pkg.Class::name(int[], String) for one overload")]
    Malformed(&'static str),
    #[error("no method matches '{pattern}'{}", listing("; did you mean one of these?", .near))]
    NoMatch { pattern: String, near: Vec<String> },
    #[error("'{pattern}' matches {} methods{}", .matches.len(), listing("; choose one:", .matches))]
    Ambiguous { pattern: String, matches: Vec<String> },
}

/// The names are quoted for a shell, to which `(`, `<` and `$` mean something.
fn listing(heading: &str, names: &[String]) -> String {
    if names.is_empty() {
        return String::new();
    }
    let mut lines = vec![heading.to_owned()];
    lines.extend(names.iter().take(LISTED).map(|name| format!("  '{}'", name.replace('\'', r"'\''"))));
    if names.len() > LISTED {
        lines.push(format!("  and {} more", names.len() - LISTED));
    }
    lines.join("\n")
}

impl FromStr for MethodPattern {
    type Err = PatternError;

    fn from_str(text: &str) -> Result<MethodPattern, PatternError> {
        let text = text.trim();
        let (head, parameters) = match text.split_once('(') {
            Some((head, rest)) => {
                let (parameters, result) =
                    rest.split_once(')').ok_or(PatternError::Malformed("the parameter list has no `)`"))?;
                (
                    head,
                    Some(ParameterList {
                        parameters: parameters.trim().into(),
                        result: result.trim().into(),
                    }),
                )
            }
            None => (text, None),
        };
        let reading = |class: &str, name: &str| Reading { class: class.replace('/', "."), name: name.into() };
        let (class, name) = head.rsplit_once("::").or_else(|| head.rsplit_once('.')).unwrap_or(("*", head));
        if name.is_empty() {
            return Err(PatternError::Malformed("the method's name is missing"));
        }
        if class.is_empty() {
            return Err(PatternError::Malformed("the class's name is missing"));
        }
        let mut readings = vec![reading(class, name)];
        if !head.contains("::") && parameters.is_none() {
            readings.push(reading(head, "*"));
        }
        Ok(MethodPattern { text: text.to_owned(), readings, parameters })
    }
}

impl fmt::Display for MethodPattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl MethodPattern {
    pub fn matches(&self, method: MethodName) -> bool {
        self.matches_name(method)
            && self.parameters.as_ref().is_none_or(|list| list.matches(method.descriptor))
    }

    /// Whether it could match a method of this class.
    pub fn matches_class(&self, class: &str) -> bool {
        self.readings.iter().any(|reading| glob_matches(&reading.class, class))
    }

    /// The class that it spells out in full before `::`, if it does.
    pub fn literal_class(&self) -> Option<&str> {
        match &self.readings[..] {
            [only] if !only.class.contains('*') => Some(&only.class),
            _ => None,
        }
    }

    /// The index of the only method that it matches.
    pub fn choose(&self, methods: &[MethodName]) -> Result<usize, PatternError> {
        let matching: Vec<usize> = (0..methods.len()).filter(|&index| self.matches(methods[index])).collect();
        match matching[..] {
            [] => Err(self.no_match(methods)),
            [only] => Ok(only),
            _ => {
                let matches: Vec<MethodName> = matching.iter().map(|&index| methods[index]).collect();
                Err(PatternError::Ambiguous { pattern: self.text.clone(), matches: spellings(&matches) })
            }
        }
    }

    /// The classes whose methods are worth suggesting when nothing matches.
    pub fn near_classes<'a>(&self, classes: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
        let distance_to =
            |class| self.readings.iter().filter_map(|reading| reading.class_distance(class)).min();
        let mut near: Vec<_> =
            classes.into_iter().filter_map(|class| Some((distance_to(class)?, class))).collect();
        near.sort_unstable();
        // A class with `*` in it matches many equally well, and any of them may hold the name.
        let exact = near.iter().take_while(|(distance, _)| *distance == 0).count();
        near.into_iter().take(exact.max(SUGGESTED)).map(|(_, class)| class).collect()
    }

    /// The error for a pattern that matches none of these methods, with the nearest of them.
    pub fn no_match(&self, methods: &[MethodName]) -> PatternError {
        let overloads: Vec<MethodName> =
            methods.iter().copied().filter(|&method| self.matches_name(method)).collect();
        let near = if overloads.is_empty() { self.near_names(methods) } else { spellings(&overloads) };
        PatternError::NoMatch { pattern: self.text.clone(), near }
    }

    fn matches_name(&self, method: MethodName) -> bool {
        let matches = |reading: &Reading| {
            glob_matches(&reading.name, method.name) && glob_matches(&reading.class, method.class)
        };
        self.readings.iter().any(matches)
    }

    fn near_names(&self, methods: &[MethodName]) -> Vec<String> {
        let mut near = Vec::new();
        for method in methods {
            for reading in &self.readings {
                let Some(name_distance) = distance(&reading.name, method.name) else { continue };
                let Some(class_distance) = reading.class_distance(method.class) else { continue };
                let name = if reading.name == "*" { "*" } else { method.name };
                near.push((class_distance + name_distance, format!("{}::{name}", method.class)));
            }
        }
        near.sort_unstable();
        near.dedup();
        near.into_iter().take(SUGGESTED).map(|(_, name)| name).collect()
    }
}

impl Reading {
    /// A wrong or missing package counts as one slip.
    fn class_distance(&self, class: &str) -> Option<usize> {
        if glob_matches(&self.class, class) {
            return Some(0);
        }
        fn simple_name(class: &str) -> &str {
            class.rsplit(['.', '$']).next().unwrap_or(class)
        }
        distance(simple_name(&self.class), simple_name(class)).map(|slips| slips + 1)
    }
}

/// The slips of the hand that lie between two names, if they are few enough to be a mistake.
fn distance(typed: &str, name: &str) -> Option<usize> {
    if glob_matches(typed, name) {
        return Some(0);
    }
    let slips = strsim::osa_distance(&typed.to_lowercase(), &name.to_lowercase());
    (slips <= typed.len().div_ceil(3)).then_some(slips + 1)
}

fn spellings(methods: &[MethodName]) -> Vec<String> {
    let classes = methods.chunk_by(|a, b| a.class == b.class);
    classes.flat_map(|class| class.iter().map(|method| method.spelling(class))).collect()
}

impl ParameterList {
    fn matches(&self, descriptor: &str) -> bool {
        let Some(signature) = Signature::parse(descriptor) else { return false };
        let result_matches = self.result.is_empty() || self.result.replace('.', "/") == signature.result;
        let as_descriptors = self.parameters.replace('.', "/") == signature.parameters.concat();
        result_matches && (as_descriptors || self.matches_as_java(&signature.parameters))
    }

    fn matches_as_java(&self, parameters: &[&str]) -> bool {
        let typed: Vec<&str> = self.parameters.split(',').map(str::trim).collect();
        let names = |(typed, parameter): (&&str, &&str)| {
            let (typed, name) = (typed.replace("...", "[]"), descriptor::java_name(parameter));
            glob_matches(&typed, &name) || glob_matches(&format!("*.{typed}"), &name)
        };
        typed.len() == parameters.len() && typed.iter().zip(parameters).all(names)
    }
}

/// Whether a name fits a pattern in which `*` is any run of characters and `.` is any of `.`, `/` and `$`.
fn glob_matches(pattern: &str, name: &str) -> bool {
    let (pattern, name) = (pattern.as_bytes(), name.as_bytes());
    let (mut in_pattern, mut in_name) = (0, 0);
    // On a mismatch only the latest star need take another byte, which keeps this from being exponential.
    let mut latest_star = None;
    while let Some(&byte) = name.get(in_name) {
        match pattern.get(in_pattern) {
            Some(b'*') => {
                in_pattern += 1;
                latest_star = Some((in_pattern, in_name));
            }
            Some(&wanted) if wanted == byte || (wanted == b'.' && matches!(byte, b'/' | b'$')) => {
                (in_pattern, in_name) = (in_pattern + 1, in_name + 1);
            }
            _ => {
                let Some((after_star, taken)) = latest_star else { return false };
                (in_pattern, in_name) = (after_star, taken + 1);
                latest_star = Some((in_pattern, in_name));
            }
        }
    }
    pattern[in_pattern..].iter().all(|&byte| byte == b'*')
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn method(
        class: &'static str,
        name: &'static str,
        descriptor: &'static str,
    ) -> MethodName<'static> {
        MethodName { class, name, descriptor }
    }

    const METHODS: [MethodName; 8] = [
        method("java.util.Arrays", "hashCode", "([I)I"),
        method("java.util.Arrays", "hashCode", "([Ljava/lang/Object;)I"),
        method("java.util.Arrays", "fill", "([JJ)V"),
        method("java.util.Map$Entry", "<init>", "()V"),
        method("Box", "get", "()Ljava/lang/String;"),
        method("Box", "get", "()Ljava/lang/Object;"),
        method("Box", "put", "(Ljava/util/Map$Entry;)V"),
        method("Größe", "maß", "()I"),
    ];

    fn pattern(text: &str) -> MethodPattern {
        text.parse().unwrap()
    }

    #[test]
    fn each_form_matches_what_it_should() {
        let cases: &[(&str, &[usize])] = &[
            ("java.util.Arrays::hashCode", &[0, 1]),
            ("java/util/Arrays.hashCode", &[0, 1]),
            ("java.util.Arrays.hashCode([I)I", &[0]),
            ("java.util.Arrays::hashCode([I)", &[0]),
            ("java.util.Arrays::hashCode([I)J", &[]),
            ("java.util.Arrays::hashCode(int[])", &[0]),
            ("java.util.Arrays::hashCode(Object...)", &[1]),
            ("java.util.Arrays::hashCode()", &[]),
            ("java.util.Arrays::fill(long[], long)", &[2]),
            ("java.util.Arrays", &[0, 1, 2]),
            ("java.util.Map$Entry::<init>", &[3]),
            ("java.util.Map.Entry::<init>()", &[3]),
            ("Box::get()Ljava/lang/String;", &[4]),
            ("put(Map.Entry)", &[6]),
            ("put(ntry)", &[]),
            ("java.*", &[0, 1, 2, 3]),
            ("*r*s::*ll", &[2]),
            ("Gr*e::maß", &[7]),
            ("Arrays::fill", &[]),
            ("*", &[0, 1, 2, 3, 4, 5, 6, 7]),
        ];
        for &(text, expected) in cases {
            let matched: Vec<usize> =
                (0..METHODS.len()).filter(|&at| pattern(text).matches(METHODS[at])).collect();
            assert_eq!(matched, expected, "{text}");
        }
    }

    #[test]
    fn malformed_patterns_are_rejected() {
        for text in ["", "Box::", "::get", "Box::get(int", "(I)V"] {
            assert!(matches!(text.parse::<MethodPattern>(), Err(PatternError::Malformed(_))), "{text}");
        }
    }

    #[test]
    fn every_listed_overload_can_be_pasted_back() {
        let Err(PatternError::Ambiguous { matches, .. }) = pattern("*").choose(&METHODS) else { panic!() };
        assert_eq!(matches[0], "java.util.Arrays::hashCode(int[])");
        for (index, text) in matches.iter().enumerate() {
            assert_eq!(pattern(text).choose(&METHODS), Ok(index), "{text}");
        }
    }

    #[test]
    fn a_miss_suggests_near_names() {
        for (text, expected) in [
            ("java.util.Arrays::hashcode", &["java.util.Arrays::hashCode"][..]),
            ("Arrays::fill", &["java.util.Arrays::fill"]),
            ("java.util.Array::fil", &["java.util.Arrays::fill"]),
            ("java.util.Arays", &["java.util.Arrays::*"]),
            ("java.util.Arrays::fill(int)", &["java.util.Arrays::fill(long[], long)"]),
            ("Nothing::likeIt", &[]),
        ] {
            let Err(PatternError::NoMatch { near, .. }) = pattern(text).choose(&METHODS) else {
                panic!("{text}")
            };
            assert_eq!(near, expected, "{text}");
        }
    }
}
