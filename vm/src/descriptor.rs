//! Field and method descriptors, such as `[I` and `(Ljava/lang/String;J)V`.

use crate::Kind;

/// The most dimensions that an array type can have.
const MAX_DIMENSIONS: usize = 255;

/// A method descriptor, taken apart into field descriptors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature<'a> {
    pub parameters: Vec<&'a str>,
    /// May be `V`.
    pub result: &'a str,
}

impl<'a> Signature<'a> {
    pub fn parse(descriptor: &'a str) -> Option<Signature<'a>> {
        let mut rest = descriptor.strip_prefix('(')?;
        let mut parameters = Vec::new();
        while !rest.starts_with(')') {
            let (parameter, after) = split_first(rest)?;
            parameters.push(parameter);
            rest = after;
        }
        let result = &rest[1..];
        (result == "V" || is_field(result)).then_some(Signature { parameters, result })
    }

    /// The local slots that the parameters take.
    pub fn parameter_slots(&self) -> usize {
        self.parameters.iter().map(|parameter| kind(parameter).slots()).sum()
    }
}

/// Whether the text is exactly one field descriptor.
pub fn is_field(text: &str) -> bool {
    split_first(text).is_some_and(|(_, rest)| rest.is_empty())
}

/// Whether the text names a class in the internal form, as `java/util/Map$Entry` does.
pub fn is_class_name(text: &str) -> bool {
    text.split('/').all(|part| !part.is_empty() && !part.contains(['.', ';', '[']))
}

/// The kind of a field descriptor. Anything else is `Void`.
pub fn kind(descriptor: &str) -> Kind {
    descriptor.bytes().next().and_then(Kind::from_descriptor).unwrap_or(Kind::Void)
}

/// The internal name of the class of a reference's descriptor. An array class is named by its descriptor.
pub fn class_name(descriptor: &str) -> Option<&str> {
    if descriptor.starts_with('[') {
        return Some(descriptor);
    }
    descriptor.strip_prefix('L')?.strip_suffix(';')
}

/// A field descriptor as Java spells it: `int[]` or `java.util.Map$Entry`.
pub fn java_name(descriptor: &str) -> String {
    let element = descriptor.trim_start_matches('[');
    let name = match class_name(element) {
        Some(class) => class.replace('/', "."),
        None => kind(element).name().to_owned(),
    };
    name + &"[]".repeat(descriptor.len() - element.len())
}

fn split_first(text: &str) -> Option<(&str, &str)> {
    let element = text.trim_start_matches('[');
    let dimensions = text.len() - element.len();
    let length = match kind(element) {
        Kind::Void => return None,
        Kind::Reference => element.find(';').filter(|&end| is_class_name(&element[1..end]))? + 1,
        _ => 1,
    };
    (dimensions <= MAX_DIMENSIONS).then(|| text.split_at(dimensions + length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_comes_apart() {
        let signature = Signature::parse("(J[[La/B$C;Z)[D").unwrap();
        assert_eq!(signature, Signature { parameters: vec!["J", "[[La/B$C;", "Z"], result: "[D" });
        assert_eq!(signature.parameter_slots(), 4);
        assert_eq!(java_name(signature.parameters[1]), "a.B$C[][]");
    }

    #[test]
    fn malformed_signatures_are_rejected() {
        let too_deep = format!("({}I)V", "[".repeat(256));
        for text in ["", "(", "()", "(V)V", "([)V", "(L;)V", "(La.B;)V", "(La)V", "()II", "(é)V", &too_deep]
        {
            assert_eq!(Signature::parse(text), None, "{text}");
        }
    }
}
