//! The messages between the agent and the compiler.
//!
//! Everything is a little-endian 32-bit word, which the agent can move in bulk and read by indexing an array. Bytes
//! and UTF-16 strings are a byte count and then padded words. The two sides take turns: the agent opens with a
//! greeting or a request, we ask questions, and [`Question::Done`] ends the conversation. An error that
//! no question caused is sent alone, between conversations, and gets no reply.
//!
//! | Sender | Words |
//! |---|---|
//! | Agent | [`Sent`], the two lengths, definitions of the ids that are new on this channel, the answer |
//! | We | The length, [`Question`], its arguments |

mod tags;

use std::io::{self, BufReader, Read, Write};
use std::os::unix::net::UnixStream;

pub(crate) use tags::{Assumed, Datum, Definition, ItemKind, Question, Sent, SiteTag, Source, Tag};

/// Stands for an absent id or index.
pub(crate) const NONE: u32 = u32::MAX;

#[derive(Default)]
pub(crate) struct Writer(Vec<u8>);

impl Writer {
    pub(crate) fn word(&mut self, word: impl Into<u32>) -> &mut Writer {
        self.0.extend(word.into().to_le_bytes());
        self
    }

    pub(crate) fn words(&mut self, words: &[u32]) -> &mut Writer {
        self.0.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        self
    }

    pub(crate) fn count(&mut self, count: usize) -> &mut Writer {
        self.word(count as u32)
    }

    pub(crate) fn long(&mut self, long: u64) -> &mut Writer {
        self.0.extend(long.to_le_bytes());
        self
    }

    pub(crate) fn bytes(&mut self, bytes: &[u8]) -> &mut Writer {
        self.count(bytes.len());
        self.0.extend(bytes);
        self.0.resize(self.0.len().next_multiple_of(4), 0);
        self
    }

    pub(crate) fn string(&mut self, text: &str) -> &mut Writer {
        self.bytes(&text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>())
    }

    pub(crate) fn append(&mut self, other: &Writer) -> &mut Writer {
        self.0.extend(&other.0);
        self
    }
}

/// Reading past the end panics: the agent is built from this crate's own sources, so that would be our bug.
#[derive(Clone)]
pub(crate) struct Reader {
    bytes: Vec<u8>,
    next: usize,
}

impl Reader {
    pub(crate) fn is_finished(&self) -> bool {
        self.next == self.bytes.len()
    }

    pub(crate) fn word(&mut self) -> u32 {
        self.next += 4;
        u32::from_le_bytes(std::array::from_fn(|index| self.bytes[self.next - 4 + index]))
    }

    pub(crate) fn optional(&mut self) -> Option<u32> {
        Some(self.word()).filter(|&word| word != NONE)
    }

    pub(crate) fn tag<T: Tag>(&mut self) -> T {
        T::from_word(self.word()).expect("the agent has the same tags")
    }

    pub(crate) fn flag(&mut self) -> bool {
        self.word() != 0
    }

    pub(crate) fn long(&mut self) -> u64 {
        u64::from(self.word()) | u64::from(self.word()) << 32
    }

    pub(crate) fn bytes(&mut self) -> &[u8] {
        let length = self.word() as usize;
        let start = self.next;
        self.next += length.next_multiple_of(4);
        &self.bytes[start..start + length]
    }

    pub(crate) fn string(&mut self) -> String {
        let units = self.bytes().as_chunks().0.iter().map(|&unit| u16::from_le_bytes(unit));
        char::decode_utf16(units).map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    }

    /// A count and then that many items.
    pub(crate) fn list<T>(&mut self, mut item: impl FnMut(&mut Reader) -> T) -> Vec<T> {
        (0..self.word()).map(|_| item(self)).collect()
    }
}

/// A message from the agent.
pub(crate) struct Message {
    pub(crate) kind: Sent,
    pub(crate) definitions: Reader,
    pub(crate) answer: Reader,
}

pub(crate) struct Channel(BufReader<UnixStream>);

impl Channel {
    pub(crate) fn new(socket: UnixStream) -> Channel {
        Channel(BufReader::with_capacity(1 << 16, socket))
    }

    pub(crate) fn send(&mut self, question: Question, arguments: &Writer) -> io::Result<()> {
        let mut message = Writer::default();
        message.count(1 + arguments.0.len() / 4).word(question).append(arguments);
        self.0.get_mut().write_all(&message.0)
    }

    pub(crate) fn receive(&mut self) -> io::Result<Message> {
        let mut header = self.read(3)?;
        let kind = Sent::from_word(header.word()).ok_or(io::ErrorKind::InvalidData)?;
        Ok(Message { kind, definitions: self.read(header.word())?, answer: self.read(header.word())? })
    }

    fn read(&mut self, words: u32) -> io::Result<Reader> {
        let mut bytes = vec![0; 4 * words as usize];
        self.0.read_exact(&mut bytes)?;
        Ok(Reader { bytes, next: 0 })
    }
}
