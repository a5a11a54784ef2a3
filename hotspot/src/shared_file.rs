//! The memory that compiled code writes and we read: the trap log, and then the entry counters.
//!
//! It is a file with no name, which the JVM inherits and maps. We read it through the page cache, also once the JVM
//! is gone.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;

use seaway_vm::runtime::TrapLog;

const WORD: u64 = 8;
const TRAP_CAPACITY: u64 = 1 << 16;
const COUNTERS_START: u64 = TrapLog::ENTRIES as u64 + TRAP_CAPACITY * WORD;
const COUNTER_CAPACITY: u64 = 1 << 20;
/// The file is sparse, so unused counters cost nothing.
pub(crate) const SIZE: u64 = COUNTERS_START + COUNTER_CAPACITY * WORD;

pub(crate) struct SharedFile {
    file: File,
    /// How many traps have been looked for.
    seen: u64,
    /// The numbers of traps that had taken an entry and not yet written it.
    unwritten: Vec<u64>,
    /// How many entries were overwritten before they were read.
    pub(crate) lost: u64,
}

impl SharedFile {
    pub(crate) fn create() -> io::Result<SharedFile> {
        let file = tempfile::tempfile()?;
        file.set_len(SIZE)?;
        Ok(SharedFile { file, seen: 0, unwritten: Vec::new(), lost: 0 })
    }

    pub(crate) fn descriptor(&self) -> io::Result<OwnedFd> {
        Ok(self.file.try_clone()?.into())
    }

    /// The log, given where the JVM has mapped the file.
    pub(crate) fn trap_log(address: u64) -> TrapLog {
        TrapLog { address, capacity: TRAP_CAPACITY as u32 }
    }

    /// Where in the file a compilation's entry counter is, if there are enough.
    pub(crate) fn counter_offset(compilation: usize) -> Option<u64> {
        Some(compilation as u64)
            .filter(|&index| index < COUNTER_CAPACITY)
            .map(|index| COUNTERS_START + index * WORD)
    }

    pub(crate) fn read(&self, offset: u64) -> io::Result<u64> {
        let mut word = [0; WORD as usize];
        self.file.read_exact_at(&mut word, offset)?;
        Ok(u64::from_le_bytes(word))
    }

    /// The return addresses logged since the last call. Each entry is cleared once read, so zero means unwritten.
    pub(crate) fn drain(&mut self) -> io::Result<Vec<u64>> {
        let count = self.read(0)?.max(self.seen);
        let oldest = count.saturating_sub(TRAP_CAPACITY);
        let late = std::mem::take(&mut self.unwritten);
        self.lost +=
            oldest.saturating_sub(self.seen) + late.iter().filter(|&&number| number < oldest).count() as u64;
        let mut addresses = Vec::new();
        for number in late.into_iter().filter(|&number| number >= oldest).chain(self.seen.max(oldest)..count)
        {
            let offset = u64::from(TrapLog::ENTRIES) + number % TRAP_CAPACITY * WORD;
            match self.read(offset)? {
                0 => self.unwritten.push(number),
                address => {
                    self.file.write_all_at(&[0; WORD as usize], offset)?;
                    addresses.push(address);
                }
            }
        }
        self.seen = count;
        Ok(addresses)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(shared: &SharedFile, offset: u64, word: u64) {
        shared.file.write_all_at(&word.to_le_bytes(), offset).unwrap();
    }

    #[test]
    fn a_late_entry_is_read_once_and_an_overrun_is_counted() {
        let mut shared = SharedFile::create().unwrap();
        let entry = |number: u64| u64::from(TrapLog::ENTRIES) + number * WORD;
        write(&shared, 0, 2);
        write(&shared, entry(1), 0xb0);
        assert_eq!(shared.drain().unwrap(), [0xb0]);
        write(&shared, entry(0), 0xa0);
        assert_eq!(shared.drain().unwrap(), [0xa0]);
        assert!(shared.drain().unwrap().is_empty());

        write(&shared, 0, 2 + TRAP_CAPACITY + 3);
        write(&shared, entry(2), 0xc0);
        assert_eq!((shared.drain().unwrap(), shared.lost), (vec![0xc0], 3));
    }
}
