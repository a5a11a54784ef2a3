//! Seaway's on-stack replacement entry.
