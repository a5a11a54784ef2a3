//! A sea-of-nodes compiler for JVM bytecode that emits AArch64.
