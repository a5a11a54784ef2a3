//! The numbers of values, blocks, instructions and states.

use std::fmt;

/// Defines a dense index that prints as `prefix` and its number.
macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(pub(crate) u32);

        impl $name {
            pub(crate) fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                write!(f, concat!($prefix, "{}"), self.0)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    };
}
pub(super) use index_type;

index_type! {
    /// A virtual register. They are numbered from 0 as they are made, constants and temps included.
    VReg, "%"
}
index_type! {
    /// The nth block that was started.
    Block, "b"
}
index_type! {
    /// The nth instruction that was pushed, jumps included.
    Inst, "i"
}
index_type! {
    /// The nth list of deoptimisation values that was registered.
    StateId, "state"
}
