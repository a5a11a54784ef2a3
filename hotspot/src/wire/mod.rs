//! The messages between the agent and the compiler.
//!
//! Each is declared once, in `messages.rs`. The macros in `codec.rs` give it its encoding here, and the test in
//! `java.rs` writes the same into `agent/Wire.java`.
//!
//! The two sides take turns: the agent opens with a greeting or a request, we ask questions, and [`DONE`] ends the
//! conversation. An error that no question caused is sent alone, between conversations, and gets no reply.
//!
//! | Sender | Words |
//! |---|---|
//! | Agent | [`Sent`], the two lengths, a [`Definition`] of each id that is new on this channel, the answer |
//! | We | The length, the [`Question`]'s number, its arguments |

mod codec;
#[cfg(test)]
mod java;
mod messages;

use std::io::{self, BufReader, Read, Write};
use std::os::unix::net::UnixStream;

pub(crate) use codec::{Question, Tag};
use codec::{Reader, Wire};
pub(crate) use messages::*;

/// Stands in place of a question's number. After a request, a [`Verdict`] follows it.
const DONE: u32 = 0;

/// A message from us, ready to be sent.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Outgoing(Vec<u8>);

impl Outgoing {
    pub(crate) fn question<Q: Question>(question: &Q) -> Outgoing {
        Outgoing::new(Q::NUMBER, question)
    }

    pub(crate) fn done(verdict: Option<Verdict>) -> Outgoing {
        Outgoing::new(DONE, &verdict)
    }

    fn new(number: u32, arguments: &impl Wire) -> Outgoing {
        let mut bytes = vec![0; 4];
        number.write(&mut bytes);
        arguments.write(&mut bytes);
        let words = bytes.len() as u32 / 4 - 1;
        bytes[..4].copy_from_slice(&words.to_le_bytes());
        Outgoing(bytes)
    }
}

/// A message from the agent.
pub(crate) struct Incoming {
    pub(crate) kind: Sent,
    pub(crate) definitions: Vec<Definition>,
    pub(crate) content: Content,
}

/// What an [`Incoming`] says, still encoded: only its kind and the question tell which type it has.
pub(crate) struct Content(Vec<u8>);

impl Content {
    pub(crate) fn decode<T: Wire>(&self) -> T {
        T::read(&mut Reader(&self.0))
    }

    /// `None` if the agent had no memory for it.
    pub(crate) fn error_text(&self) -> Option<String> {
        (!self.0.is_empty()).then(|| self.decode())
    }
}

pub(crate) struct Channel(BufReader<UnixStream>);

impl Channel {
    pub(crate) fn new(socket: UnixStream) -> Channel {
        Channel(BufReader::with_capacity(1 << 16, socket))
    }

    pub(crate) fn send(&mut self, message: &Outgoing) -> io::Result<()> {
        self.0.get_mut().write_all(&message.0)
    }

    pub(crate) fn receive(&mut self) -> io::Result<Incoming> {
        let header = self.read(3)?;
        let mut header = Reader(&header);
        let kind = Sent::from_word(u32::read(&mut header)).ok_or(io::ErrorKind::InvalidData)?;
        let definitions = self.read(u32::read(&mut header))?;
        let content = Content(self.read(u32::read(&mut header))?);
        Ok(Incoming { kind, definitions: Reader(&definitions).read_to_end(), content })
    }

    fn read(&mut self, words: u32) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; 4 * words as usize];
        self.0.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}
