//! Finds every id inside a value.
//!
//! The search poses as a serde serializer, so it sees exactly what a file will hold, and cannot fall behind when a
//! type gains a field. It knows an id by the name of its newtype.

use std::fmt::Error;

use serde::ser::{self, Serialize, Serializer};

use crate::{ClassId, MethodId, ObjectId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mention {
    Class(ClassId),
    Method(MethodId),
    Object(ObjectId),
}

/// The ids in a value, with repeats.
pub(super) fn mentions(value: &impl Serialize) -> Vec<Mention> {
    let mut search = Search { found: Vec::new(), inside: None };
    value.serialize(&mut search).expect("neither the search nor a derived `Serialize` can fail");
    search.found
}

struct Search {
    found: Vec<Mention>,
    /// Set between the name of an id's type and its number.
    inside: Option<fn(u32) -> Mention>,
}

type Done = Result<(), Error>;

/// Methods for the values that cannot hold an id.
macro_rules! leaves {
    ($($method:ident($($parameter:ty),*))*) => {
        $(fn $method(self, $(_: $parameter),*) -> Done { Ok(()) })*
    };
}

/// Methods that open a compound value, whose parts the same search goes on to visit.
macro_rules! compounds {
    ($($associated:ident: $method:ident($($parameter:ty),*))*) => {
        $(
            type $associated = Self;

            fn $method(self, $(_: $parameter),*) -> Result<Self, Error> { Ok(self) }
        )*
    };
}

/// The traits through which those parts arrive.
macro_rules! parts {
    ($($compound:ident { $($method:ident($($name:ty)?))* })*) => {
        $(impl ser::$compound for &mut Search {
            type Ok = ();
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $(_: $name,)? part: &T) -> Done {
                part.serialize(&mut **self)
            })*

            fn end(self) -> Done { Ok(()) }
        })*
    };
}

impl Serializer for &mut Search {
    type Ok = ();
    type Error = Error;

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, value: &T) -> Done {
        self.inside = match name {
            "ClassId" => Some(|id| Mention::Class(ClassId(id))),
            "MethodId" => Some(|id| Mention::Method(MethodId(id))),
            "ObjectId" => Some(|id| Mention::Object(ObjectId(id))),
            _ => None,
        };
        value.serialize(self)
    }

    fn serialize_u32(self, number: u32) -> Done {
        self.found.extend(self.inside.take().map(|mention| mention(number)));
        Ok(())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Done {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, _: &str, value: &T) -> Done {
        value.serialize(self)
    }

    leaves! {
        serialize_bool(bool) serialize_char(char) serialize_str(&str) serialize_bytes(&[u8])
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u8(u8) serialize_u16(u16) serialize_u64(u64) serialize_f32(f32) serialize_f64(f64)
        serialize_none() serialize_unit() serialize_unit_struct(&str) serialize_unit_variant(&str, u32, &str)
    }

    compounds! {
        SerializeSeq: serialize_seq(Option<usize>)
        SerializeMap: serialize_map(Option<usize>)
        SerializeTuple: serialize_tuple(usize)
        SerializeTupleStruct: serialize_tuple_struct(&str, usize)
        SerializeTupleVariant: serialize_tuple_variant(&str, u32, &str, usize)
        SerializeStruct: serialize_struct(&str, usize)
        SerializeStructVariant: serialize_struct_variant(&str, u32, &str, usize)
    }
}

parts! {
    SerializeSeq { serialize_element() }
    SerializeMap { serialize_key() serialize_value() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeStruct { serialize_field(&'static str) }
    SerializeStructVariant { serialize_field(&'static str) }
}
