//! Seaway's AArch64 back end.

mod regalloc;
