//! Turns the bytes of a user's file into text whose lines end in `\n`.

use std::io::ErrorKind;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use crate::Error;

/// A byte order mark outranks the encoding. The flag says whether some bytes had to be replaced.
pub(crate) fn decode(bytes: &[u8], encoding: &'static Encoding) -> (String, bool) {
    let (text, _, is_lossy) = encoding.decode(bytes);
    (text.replace("\r\n", "\n").replace('\r', "\n"), is_lossy)
}

/// The error says where the text is wrong.
pub(crate) fn decode_strictly(bytes: &[u8], encoding: &'static Encoding) -> Result<String, String> {
    let (text, is_lossy) = decode(bytes, encoding);
    let is_wrong = |letter| letter == '\0' || letter == char::REPLACEMENT_CHARACTER;
    // Text in UTF-16 with no mark is valid UTF-8, with a zero beside each letter.
    match text.find(is_wrong).filter(|&at| is_lossy || at <= 1) {
        Some(at) => {
            Err(format!("line {}: the text is not {}", 1 + text[..at].matches('\n').count(), encoding.name()))
        }
        None => Ok(text),
    }
}

/// The text of a graph file or a snapshot. `path` is for the error.
pub fn text_of(bytes: &[u8], path: &Path) -> Result<String, Error> {
    decode_strictly(bytes, UTF_8).map_err(|problem| Error::Io {
        action: format!("read {}", path.display()),
        cause: std::io::Error::new(ErrorKind::InvalidData, format!("{problem}; save the file as UTF-8")),
    })
}
