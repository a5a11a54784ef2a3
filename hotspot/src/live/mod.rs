//! The live VM's answers to a compilation's questions.

mod body;
mod connection;
mod controls;
mod links;
mod profile;
mod queries;
mod settings;

pub(crate) use connection::{Connection, Trouble};
pub(crate) use links::Links;
pub(crate) use queries::LiveVm;
pub(crate) use settings::{Facts, check_flags};
