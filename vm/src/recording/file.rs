//! A recording as bytes.
//!
//! | Offset | Content |
//! |---|---|
//! | 0 | The eight bytes `\x89SEAWAY\n` |
//! | 8 | The format's version, as a little-endian `u32` |
//! | 12 | To the end: a zlib stream, whose checksum shows damage, of one MessagePack value |
//!
//! The value has its fields and variants by name. A reader skips the fields that it does not know.

use std::collections::BTreeSet;

use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};

use super::Recording;
use super::mentions::{Mention, mentions};
use crate::ClassId;

const MAGIC: &[u8; 8] = b"\x89SEAWAY\n";
const VERSION: u32 = 1;
/// The VM waits while a recording is written, and the repeated names shrink well even at the fastest level.
const COMPRESSION_LEVEL: u8 = 1;
const MAX_UNPACKED_SIZE: usize = 1 << 30;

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
}

impl Recording {
    pub fn to_bytes(&self) -> Vec<u8> {
        pack(self)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Recording, RecordingError> {
        let damaged = |cause: &str| RecordingError::Damaged(cause.to_owned());
        let rest = bytes.strip_prefix(MAGIC).ok_or(RecordingError::NotARecording)?;
        let (&version, packed) =
            rest.split_first_chunk().ok_or_else(|| damaged("it ends within its header"))?;
        if u32::from_le_bytes(version) != VERSION {
            return Err(RecordingError::Version(u32::from_le_bytes(version)));
        }
        let encoded = decompress_to_vec_zlib_with_limit(packed, MAX_UNPACKED_SIZE).map_err(|error| {
            damaged(match error.status {
                TINFLStatus::FailedCannotMakeProgress | TINFLStatus::NeedsMoreInput => "it ends too soon",
                TINFLStatus::HasMoreOutput => "it unpacks to over 1 GiB",
                TINFLStatus::Adler32Mismatch => "its checksum is wrong",
                _ => "it does not unpack",
            })
        })?;
        let recording: Recording =
            rmp_serde::from_slice(&encoded).map_err(|error| damaged(&error.to_string()))?;
        recording
            .check_closed()
            .and_then(|()| recording.check_hierarchy())
            .map_err(RecordingError::Damaged)?;
        Ok(recording)
    }

    fn check_closed(&self) -> Result<(), String> {
        let missing = mentions(self).into_iter().find_map(|mention| match mention {
            Mention::Class(id) => (!self.classes.contains_key(&id)).then_some(("class", id.0)),
            Mention::Method(id) => (!self.methods.contains_key(&id)).then_some(("method", id.0)),
            Mention::Object(id) => (!self.objects.contains_key(&id)).then_some(("object", id.0)),
        });
        missing.map_or(Ok(()), |(kind, id)| Err(format!("it mentions {kind} {id} but does not describe it")))
    }

    /// A compiler walks up from a class to its supertypes and component, and would never leave a cycle.
    fn check_hierarchy(&self) -> Result<(), String> {
        let (mut entered, mut finished) = (BTreeSet::new(), BTreeSet::new());
        let mut pending: Vec<(ClassId, Step)> = self.classes.keys().map(|&id| (id, Step::Enter)).collect();
        while let Some((id, step)) = pending.pop() {
            let class = &self.classes[&id];
            if step == Step::Finish {
                finished.insert(id);
            } else if entered.insert(id) {
                pending.push((id, Step::Finish));
                let component = class.component.and_then(|component| component.class);
                let above = class.interfaces.iter().copied().chain(class.superclass).chain(component);
                pending.extend(above.map(|id| (id, Step::Enter)));
            } else if !finished.contains(&id) {
                return Err(format!("class {} is its own supertype or component", class.name));
            }
        }
        Ok(())
    }
}

#[derive(PartialEq)]
enum Step {
    Enter,
    Finish,
}

pub(super) fn pack(value: &impl serde::Serialize) -> Vec<u8> {
    let encoded = rmp_serde::to_vec_named(value).expect("a derived `Serialize` cannot fail to fill a vector");
    [&MAGIC[..], &VERSION.to_le_bytes(), &compress_to_vec_zlib(&encoded, COMPRESSION_LEVEL)].concat()
}
