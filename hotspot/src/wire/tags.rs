//! Every number that means the same to the agent and to the compiler.
//!
//! They are defined here alone. The test below writes `agent/Wire.java` from them.

use seaway_vm::Kind;
use seaway_vm::code::{Resume, ValueKind};

/// A number on the wire that stands for one of a few things.
pub(crate) trait Tag: Copy + Into<u32> + 'static {
    const ALL: &[Self];

    fn from_word(word: u32) -> Option<Self> {
        Self::ALL.iter().copied().find(|&tag| tag.into() == word)
    }
}

macro_rules! tags {
    (
        $($(#[$doc:meta])* enum $name:ident { $($(#[$its_doc:meta])* $variant:ident $(= $value:literal)?,)* })*
        $(use $foreign:ident { $($foreign_variant:ident),* })*
    ) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub(crate) enum $name { $($(#[$its_doc])* $variant $(= $value)?,)* }

            impl From<$name> for u32 {
                fn from(tag: $name) -> u32 {
                    tag as u32
                }
            }

            impl Tag for $name {
                const ALL: &[$name] = &[$($name::$variant),*];
            }
        )*

        #[cfg_attr(not(test), expect(dead_code, reason = "only the test writes the agent's file"))]
        const GROUPS: &[(&str, &[(&str, u32)])] = &[
            $((stringify!($name), &[$((stringify!($variant), $name::$variant as u32)),*]),)*
            $((stringify!($foreign), &[$((stringify!($foreign_variant), $foreign::$foreign_variant as u32)),*]),)*
        ];
    };
}

tags! {
    /// What the agent sends.
    enum Sent { Greeting, Request, Answer, PassingError, Refusal, Error, }

    enum Question {
        Done,
        Setting,
        BootClass,
        MapFile,
        StartStress,
        Body,
        Resolve,
        IsInitialized,
        SelectMethod,
        OnlyImplementation,
        OnlySubtype,
        NoFinalizableSubclass,
        VtableOffset,
        InstallStub,
        InstallMethod,
        ValueAt,
        LinkedMethod,
        InstanceFields,
    }

    /// The table of the VM's in which a setting is looked up.
    enum Source {
        Offset,
        /// Of a static field.
        Value,
        Constant,
        Address,
        Switch,
        NumericFlag,
        TextFlag,
        /// The offset of the elements in an array of the class that is named.
        FirstElement,
    }

    enum Definition { Class, Method, Object, Forget, }

    /// Something to resolve. Each that an instruction names has that instruction's opcode.
    enum ItemKind {
        /// With its wide forms.
        Ldc = 18,
        GetStatic = 178,
        PutStatic,
        GetField,
        PutField,
        InvokeVirtual,
        InvokeSpecial,
        InvokeStatic,
        InvokeInterface,
        InvokeDynamic,
        /// Any class entry.
        Class,
        NewArray,
        NewReferenceArray,
        Parameter = 256,
        ProfileRow,
    }

    /// A constant, or where else deoptimisation finds a value.
    enum Datum { Int, Long, Float, Double, Null, Object, Dead, Register, Stack, Lock, Virtual, }

    enum Assumed { NoSubclass, OnlySubtype, OnlyImplementation, NoFinalizableSubclass, CallSiteTarget, }

    enum SiteTag { Mark, Object, Class, JavaCall, Handler, ForeignCall, Poll, NullCheck, EntryGuard, }

    use Kind { Boolean, Byte, Char, Short, Int, Long, Float, Double, Reference }
    use ValueKind { Int, Long, Float, Double, Oop, NarrowOop }
    use Resume { Reexecute, AfterCall, Rethrow }
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;
    use std::fs;

    fn upper_snake_case(name: &str) -> String {
        let words = name.chars().enumerate().flat_map(|(at, letter)| {
            (at > 0 && letter.is_uppercase()).then_some('_').into_iter().chain(letter.to_uppercase())
        });
        words.collect()
    }

    #[test]
    fn the_agent_has_the_same_tags() {
        let mut java = String::from("package seaway;\n\n");
        java += "/** Written by the test in {@code wire/tags.rs}, from the definitions there. Do not edit it. */\n";
        java += "final class Wire {\n    private Wire() {}\n";
        for (group, tags) in super::GROUPS {
            _ = writeln!(java, "\n    interface {group} {{");
            for (name, value) in *tags {
                _ = writeln!(java, "        int {} = {value};", upper_snake_case(name));
            }
            java += "    }\n";
        }
        java += "}\n";
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/agent/Wire.java");
        if fs::read_to_string(path).unwrap() != java {
            fs::write(path, java).unwrap();
            panic!("{path} was out of date, and has been written anew");
        }
    }
}
