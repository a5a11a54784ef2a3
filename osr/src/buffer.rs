//! The layout of the buffer in which HotSpot's interpreter hands over a frame.

use seaway_vm::Kind;

const WORD: u32 = 8;

/// The locals lie in reverse order, one word each. The monitors follow, innermost first, two words each.
#[derive(Clone, Copy)]
pub(crate) struct Buffer {
    pub locals: u16,
    pub locks: u16,
}

impl Buffer {
    /// A long or double lies in the word of its second slot.
    pub(crate) fn local(self, local: usize, kind: Kind) -> u32 {
        (u32::from(self.locals) - (local + kind.slots()) as u32) * WORD
    }

    /// Locks are numbered from the outermost.
    pub(crate) fn displaced_header(self, lock: u16) -> u32 {
        (u32::from(self.locals) + 2 * u32::from(self.locks - 1 - lock)) * WORD
    }

    pub(crate) fn owner(self, lock: u16) -> u32 {
        self.displaced_header(lock) + WORD
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUFFER: Buffer = Buffer { locals: 7, locks: 2 };

    #[test]
    fn locals_lie_in_reverse_order() {
        assert_eq!(BUFFER.local(0, Kind::Reference), 48);
        assert_eq!(BUFFER.local(6, Kind::Int), 0);
    }

    #[test]
    fn a_long_lies_in_its_second_slot() {
        assert_eq!(BUFFER.local(2, Kind::Long), BUFFER.local(3, Kind::Int));
    }

    #[test]
    fn the_innermost_monitor_comes_first() {
        assert_eq!((BUFFER.displaced_header(1), BUFFER.owner(1)), (56, 64));
        assert_eq!((BUFFER.displaced_header(0), BUFFER.owner(0)), (72, 80));
    }
}
