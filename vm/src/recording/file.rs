//! A recording as bytes.
//!
//! | Offset | Content |
//! |---|---|
//! | 0 | The eight bytes `\x89SEAWAY\n` |
//! | 8 | The format's version, as a little-endian `u32` |
//! | 12 | To the end: a zlib stream, whose checksum shows damage, of one MessagePack value |
//!
//! The value has its fields and variants by name. A reader skips the fields that it does not know.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::Deserialize;

use super::Recording;

const MAGIC: &[u8; 8] = b"\x89SEAWAY\n";
const VERSION: u32 = 1;
/// The VM waits while a recording is written, and the repeated names shrink well even at the fastest level.
const COMPRESSION_LEVEL: u8 = 1;
/// Packed or not. The largest that javac gives rise to is under a megabyte.
const MAX_SIZE: usize = 64 << 20;
/// How deeply values may nest. Those that are written today stay within a dozen.
const MAX_DEPTH: usize = 64;

/// Why some bytes are not a recording that can be replayed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RecordingError {
    #[error("it is not a recording; `seaway java --record DIR` makes them")]
    NotARecording,
    #[error(
        "it has format version {0}, and this release reads version {VERSION}; use the release that wrote it"
    )]
    Version(u32),
    #[error("it is damaged ({0}); record it again")]
    Damaged(String),
    #[error("it is over {} MiB, packed or unpacked, which no recording is; record it again", MAX_SIZE >> 20)]
    TooLarge,
    #[error("{0}")]
    Unreadable(String),
}

impl Recording {
    pub fn to_bytes(&self) -> Vec<u8> {
        pack(self)
    }

    pub fn read(path: &Path) -> Result<Recording, RecordingError> {
        let unreadable = |cause: io::Error| RecordingError::Unreadable(cause.to_string());
        // Opening a pipe could wait for ever.
        if !path.metadata().map_err(unreadable)?.is_file() {
            return Err(RecordingError::NotARecording);
        }
        let mut bytes = Vec::new();
        let file = File::open(path).map_err(unreadable)?;
        file.take(MAX_SIZE as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        Recording::from_bytes(&bytes)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Recording, RecordingError> {
        let cut_short = || RecordingError::Damaged(format!("it ends too soon, at byte {}", bytes.len()));
        let rest = bytes.strip_prefix(MAGIC).ok_or(RecordingError::NotARecording)?;
        let (&version, packed) = rest.split_first_chunk().ok_or_else(cut_short)?;
        if u32::from_le_bytes(version) != VERSION {
            return Err(RecordingError::Version(u32::from_le_bytes(version)));
        }
        if bytes.len() > MAX_SIZE {
            return Err(RecordingError::TooLarge);
        }
        let encoded =
            decompress_to_vec_zlib_with_limit(packed, MAX_SIZE).map_err(|error| match error.status {
                TINFLStatus::FailedCannotMakeProgress | TINFLStatus::NeedsMoreInput => cut_short(),
                TINFLStatus::HasMoreOutput => RecordingError::TooLarge,
                TINFLStatus::Adler32Mismatch => RecordingError::Damaged("its checksum is wrong".to_owned()),
                _ => RecordingError::Damaged("its compressed content does not unpack".to_owned()),
            })?;
        let recording = decode(&encoded).map_err(RecordingError::Damaged)?;
        recording.check().map_err(RecordingError::Damaged)?;
        Ok(recording)
    }
}

fn decode(encoded: &[u8]) -> Result<Recording, String> {
    let mut decoder = rmp_serde::Deserializer::new(io::Cursor::new(encoded));
    decoder.set_max_depth(MAX_DEPTH);
    Recording::deserialize(&mut decoder)
        .map_err(|error| format!("at byte {} of its unpacked content, {error}", decoder.position()))
}

pub(super) fn pack(value: &impl serde::Serialize) -> Vec<u8> {
    let encoded = rmp_serde::to_vec_named(value).expect("a derived `Serialize` cannot fail to fill a vector");
    [&MAGIC[..], &VERSION.to_le_bytes(), &compress_to_vec_zlib(&encoded, COMPRESSION_LEVEL)].concat()
}
