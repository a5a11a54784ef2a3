//! Runs Java programs in HotSpot with Seaway as the top tier, and compares them with the interpreter.
//!
//! A launch is slow under emulation, so each test runs whole suites of cases: `java/Cases.java` says how to write
//! one. A test fails unless the entry counters show that Seaway's code ran.
//!
//! `SEAWAY_TEST_JDK` chooses the release for the tests that name none. The default is 17.

mod agent;
mod assertions;
mod barriers;
mod changes;
mod controls;
mod debugger;
mod decisions;
mod faults;
mod intrinsics;
mod javac;
mod jdb;
mod launches;
mod mounting;
mod osr;
mod profilers;
mod programs;
mod releases;
mod suites;
mod survey;
mod traps;
mod vectors;
