//! How values travel, and the macros that declare messages.
//!
//! Everything is a little-endian 32-bit word, which the agent can move in bulk and read by indexing an array.
//!
//! | Value | Words |
//! |---|---|
//! | Bytes, or a string in UTF-16 | The count of bytes, then the bytes, padded |
//! | A list | The count, then each item |
//! | An optional id or index | Itself, or [`NONE`] |
//! | Any other option | Whether it is there, then the value |
//! | A record | Each field, in the order of its declaration |
//! | A choice | The variant's position, then its fields |

use seaway_vm::{ClassId, MethodId};

#[cfg(test)]
use super::java::Shape;

pub(super) const NONE: u32 = u32::MAX;

pub(crate) trait Wire: Sized {
    /// Whether it is one word, and never [`NONE`] where it is optional.
    const IS_ID: bool = false;

    fn write(&self, out: &mut Vec<u8>);
    fn read(input: &mut Reader) -> Self;
    #[cfg(test)]
    fn shape() -> Shape;
}

pub(crate) trait Question: Wire {
    const NUMBER: u32;
    type Answer: Wire;
}

/// A number that stands for one of a few things.
pub(crate) trait Tag: Sized {
    fn from_word(word: u32) -> Option<Self>;
}

/// Reading past the end panics: the agent is built from this crate's own sources, so that would be our bug.
pub(crate) struct Reader<'a>(pub(super) &'a [u8]);

impl<'a> Reader<'a> {
    pub(super) fn read_to_end<T: Wire>(mut self) -> Vec<T> {
        std::iter::from_fn(|| (!self.0.is_empty()).then(|| T::read(&mut self))).collect()
    }

    fn take(&mut self, length: usize) -> &'a [u8] {
        let (padded, rest) = self.0.split_at(length.next_multiple_of(4));
        self.0 = rest;
        &padded[..length]
    }
}

/// Implements [`Wire`] from a function to write, one to read, and the shape.
macro_rules! encode {
    ($type:ty, |$value:pat_param, $out:ident| $write:expr, |$input:ident| $read:expr, $shape:expr) => {
        $crate::wire::codec::encode!($type, false, |$value, $out| $write, |$input| $read, $shape);
    };
    ($type:ty, $is_id:literal, |$value:pat_param, $out:ident| $write:expr, |$input:ident| $read:expr, $shape:expr) => {
        #[allow(unused_variables, reason = "a record may have no fields")]
        impl $crate::wire::codec::Wire for $type {
            const IS_ID: bool = $is_id;

            fn write(&self, $out: &mut Vec<u8>) {
                let $value = self;
                $write
            }

            fn read($input: &mut $crate::wire::codec::Reader) -> Self {
                $read
            }

            #[cfg(test)]
            fn shape() -> $crate::wire::java::Shape {
                $shape
            }
        }
    };
}

encode!((), |(), _out| (), |_input| (), Shape::Nothing);
encode!(bool, |&flag, out| u32::from(flag).write(out), |input| u32::read(input) != 0, Shape::Flag);
encode!(ClassId, true, |class, out| class.0.write(out), |input| ClassId(u32::read(input)), Shape::Word);
encode!(MethodId, true, |method, out| method.0.write(out), |input| MethodId(u32::read(input)), Shape::Word);
encode!(
    u32,
    true,
    |word, out| out.extend(word.to_le_bytes()),
    |input| u32::from_le_bytes(input.take(4).as_chunks().0[0]),
    Shape::Word
);
encode!(
    u64,
    |long, out| out.extend(long.to_le_bytes()),
    |input| u64::from_le_bytes(input.take(8).as_chunks().0[0]),
    Shape::Long
);
encode!(Vec<u8>, |bytes, out| write_bytes(bytes, out), |input| read_bytes(input).to_vec(), Shape::Bytes);
encode!(String, |text, out| write_text(text, out), |input| read_text(input), Shape::Text);

fn write_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    (bytes.len() as u32).write(out);
    out.extend(bytes);
    out.resize(out.len().next_multiple_of(4), 0);
}

fn read_bytes<'a>(input: &mut Reader<'a>) -> &'a [u8] {
    let length = u32::read(input);
    input.take(length as usize)
}

fn write_text(text: &str, out: &mut Vec<u8>) {
    write_bytes(&text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>(), out);
}

fn read_text(input: &mut Reader) -> String {
    let units = read_bytes(input).as_chunks().0.iter().map(|&unit| u16::from_le_bytes(unit));
    char::decode_utf16(units).map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

impl<T: Wire> Wire for Vec<T> {
    fn write(&self, out: &mut Vec<u8>) {
        (self.len() as u32).write(out);
        self.iter().for_each(|item| item.write(out));
    }

    fn read(input: &mut Reader) -> Self {
        (0..u32::read(input)).map(|_| T::read(input)).collect()
    }

    #[cfg(test)]
    fn shape() -> Shape {
        Shape::List(Box::new(T::shape()))
    }
}

impl<T: Wire> Wire for Option<T> {
    fn write(&self, out: &mut Vec<u8>) {
        if !T::IS_ID {
            self.is_some().write(out);
        } else if self.is_none() {
            NONE.write(out);
        }
        if let Some(value) = self {
            value.write(out);
        }
    }

    fn read(input: &mut Reader) -> Self {
        if T::IS_ID {
            let word = input.take(4);
            (word != NONE.to_le_bytes()).then(|| T::read(&mut Reader(word)))
        } else {
            bool::read(input).then(|| T::read(input))
        }
    }

    #[cfg(test)]
    fn shape() -> Shape {
        if T::IS_ID { Shape::Word } else { Shape::Optional(Box::new(T::shape())) }
    }
}

/// Declares enums without fields, or with `use` adopts those of another crate. The agent sees each as an `int`.
macro_rules! tags {
    ($(use $name:ident { $($variant:ident),* })+) => {$(
        impl Tag for $name {
            fn from_word(word: u32) -> Option<$name> {
                [$($name::$variant),*].into_iter().find(|&tag| tag as u32 == word)
            }
        }

        encode!(
            $name,
            |&tag, out| (tag as u32).write(out),
            |input| $name::from_word(u32::read(input)).expect("the agent has the same tags"),
            Shape::Tag(stringify!($name), vec![$((stringify!($variant), $name::$variant as u32)),*])
        );
    )+};
    ($($(#[$doc:meta])* enum $name:ident { $($(#[$its_doc:meta])* $variant:ident $(= $value:literal)?,)* })+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub(crate) enum $name { $($(#[$its_doc])* $variant $(= $value)?,)* }

        tags!(use $name { $($variant),* });
    )+};
}

/// Declares structs. The agent sees each as a record.
macro_rules! records {
    ($($(#[$doc:meta])* struct $name:ident { $($(#[$its_doc:meta])* $field:ident: $type:ty),* $(,)? })+) => {$(
        $(#[$doc])*
        #[derive(Clone, PartialEq, Eq, Hash)]
        pub(crate) struct $name { $($(#[$its_doc])* pub(crate) $field: $type,)* }

        encode!(
            $name,
            |record, out| { $(record.$field.write(out);)* },
            |input| $name { $($field: Wire::read(input),)* },
            Shape::Record(Record { name: stringify!($name), fields: vec![$((stringify!($field), <$type>::shape())),*] })
        );
    )+};
}

/// Declares enums whose variants have named fields. The agent sees each as a sealed interface of records.
macro_rules! choices {
    ($($(#[$doc:meta])* enum $name:ident {
        $($(#[$its_doc:meta])* $variant:ident $({ $($field:ident: $type:ty),* $(,)? })?,)*
    })+) => {$(
        $(#[$doc])*
        #[derive(Clone, PartialEq, Eq, Hash)]
        pub(crate) enum $name { $($(#[$its_doc])* $variant $({ $($field: $type),* })?,)* }

        const _: () = {
            enum Position { $($variant),* }

            encode!(
                $name,
                |choice, out| match choice {
                    $($name::$variant $({ $($field),* })? => {
                        (Position::$variant as u32).write(out);
                        $($($field.write(out);)*)?
                    })*
                },
                |input| match u32::read(input) {
                    $(position if position == Position::$variant as u32 => {
                        $name::$variant $({ $($field: Wire::read(input)),* })?
                    })*
                    _ => unreachable!("the agent has the same variants"),
                },
                Shape::Choice(stringify!($name), vec![$(
                    Record { name: stringify!($variant), fields: vec![$($((stringify!($field), <$type>::shape())),*)?] }
                ),*])
            );
        };
    )+};
}

/// Declares questions as records of their arguments, numbered from 1. The agent sees each as a method to implement.
macro_rules! questions {
    ($($(#[$doc:meta])* $name:ident { $($fields:tt)* } -> $answer:ty;)+) => {
        enum Position { $($name),+ }

        records!($($(#[$doc])* struct $name { $($fields)* })+);

        $(impl Question for $name {
            const NUMBER: u32 = super::DONE + 1 + Position::$name as u32;
            type Answer = $answer;
        })+

        /// The number, arguments and answer of each.
        #[cfg(test)]
        pub(super) fn questions() -> Vec<(u32, Shape, Shape)> {
            vec![$(($name::NUMBER, $name::shape(), <$answer>::shape())),+]
        }
    };
}

pub(super) use {choices, encode, questions, records, tags};
