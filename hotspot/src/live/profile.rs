//! Takes apart a copy of the VM's profile of one method.
//!
//! The agent copies it in one go, so each racy counter is read once. It is a run of records in the order of their
//! bcis, followed by spare ones for flags at other bcis. A record is a header of tag, flags and bci, and then 64-bit
//! cells, of which a counter uses the low half.

use seaway_vm::{Bci, ClassId, SiteProfile};

const CELL: usize = 8;

// The tags of records.
const FLAGS_ONLY: u8 = 1;
const COUNTER: u8 = 2;
const JUMP: u8 = 3;
const TYPE_CHECK: u8 = 4;
const VIRTUAL_CALL: u8 = 5;
const RET: u8 = 6;
const BRANCH: u8 = 7;
const SWITCH: u8 = 8;

const NULL_SEEN: u8 = 1;
/// A count and two rows of three cells.
const RET_CELLS: usize = 7;

/// What differs between the profiles of VMs.
#[derive(Clone, Copy)]
pub(super) struct ProfileLayout {
    /// How many classes a type profile has room for.
    pub(super) type_rows: usize,
    /// The cell at which those rows begin. At a cast, the one before it counts the classes that found no row.
    pub(super) first_row: usize,
    /// Its bit among a record's flags.
    pub(super) exception_seen: u8,
}

/// A profile whose classes are still only places in the VM's own copy.
pub(super) struct RawProfile {
    sites: Vec<RawSite>,
}

struct RawSite {
    bci: Bci,
    profile: SiteProfile,
    /// The byte offset of each class seen, with its count.
    rows: Vec<(u32, u64)>,
    /// How often a class found no row.
    overflow: u64,
}

impl RawProfile {
    /// `None` if nothing was ever counted, as under `-Xcomp`, or if options have added records of other kinds.
    pub(super) fn parse(bytes: &[u8], ordered_size: usize, layout: ProfileLayout) -> Option<RawProfile> {
        let cells = bytes.as_chunks::<CELL>().0;
        let (ordered, spare) = cells.split_at_checked(ordered_size / CELL)?;
        let mut sites = Vec::new();
        let mut next = 0;
        while next < ordered.len() {
            let (site, size) = parse_record(ordered, next, layout)?;
            sites.push(site);
            next += size;
        }
        for header in spare.iter().take_while(|header| header[0] == FLAGS_ONLY) {
            let site = RawSite::new(header, layout);
            if let Err(index) = sites.binary_search_by_key(&site.bci, |site| site.bci) {
                sites.insert(index, site);
            }
        }
        let has_run = |site: &RawSite| {
            let SiteProfile { count, null_seen, exception_seen, .. } = site.profile;
            count.is_some_and(|count| count > 0) || !site.rows.is_empty() || null_seen || exception_seen
        };
        sites.iter().any(has_run).then_some(RawProfile { sites })
    }

    pub(super) fn class_offsets(&self) -> impl Iterator<Item = u32> {
        self.sites.iter().flat_map(|site| site.rows.iter().map(|row| row.0))
    }

    /// `class_at` is asked for each of [`RawProfile::class_offsets`].
    pub(super) fn finish(self, class_at: impl Fn(u32) -> Option<ClassId>) -> Vec<(Bci, SiteProfile)> {
        let finish_site = |RawSite { bci, mut profile, rows, mut overflow }| {
            let total = (overflow + rows.iter().map(|row| row.1).sum::<u64>()).max(1) as f32;
            let mut counts: Vec<(ClassId, u64)> = Vec::new();
            for (offset, count) in rows {
                match class_at(offset) {
                    None => overflow += count,
                    // Racing threads can give one class two rows.
                    Some(class) => match counts.iter_mut().find(|known| known.0 == class) {
                        Some(known) => known.1 += count,
                        None => counts.push((class, count)),
                    },
                }
            }
            counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
            profile.classes =
                counts.into_iter().map(|(class, count)| (class, count as f32 / total)).collect();
            profile.other_classes = overflow as f32 / total;
            (bci, profile)
        };
        self.sites.into_iter().map(finish_site).collect()
    }
}

impl RawSite {
    fn new(&[_, flags, bci_low, bci_high, ..]: &[u8; CELL], layout: ProfileLayout) -> RawSite {
        let (null_seen, exception_seen) = (flags & NULL_SEEN != 0, flags & layout.exception_seen != 0);
        RawSite {
            bci: u16::from_le_bytes([bci_low, bci_high]).into(),
            profile: SiteProfile { null_seen, exception_seen, ..SiteProfile::default() },
            rows: Vec::new(),
            overflow: 0,
        }
    }

    fn set_count(&mut self, count: u64) {
        self.profile.count = Some(count.try_into().unwrap_or(u32::MAX));
    }

    /// Takes the counts of all the successors of a branch or switch.
    fn set_outcomes(&mut self, counts: &[u64]) {
        let total = counts.iter().sum();
        self.set_count(total);
        if total > 0 {
            self.profile.probabilities = counts.iter().map(|&count| count as f32 / total as f32).collect();
        }
    }
}

/// A record and its size in cells.
fn parse_record(cells: &[[u8; CELL]], start: usize, layout: ProfileLayout) -> Option<(RawSite, usize)> {
    let ProfileLayout { type_rows, first_row, .. } = layout;
    let tag = cells[start][0];
    let mut site = RawSite::new(&cells[start], layout);
    let cell = |index: usize| cells.get(start + 1 + index).map(|&cell| u64::from_le_bytes(cell));
    let counter = |index| cell(index).map(|cell| u64::from(cell as u32));
    let cell_count = match tag {
        FLAGS_ONLY => 0,
        COUNTER | JUMP | RET => {
            site.set_count(counter(0)?);
            if tag == RET { RET_CELLS } else { 1 + usize::from(tag == JUMP) }
        }
        BRANCH => {
            site.set_outcomes(&[counter(0)?, counter(2)?]);
            site.profile.probabilities.truncate(1);
            3
        }
        SWITCH => {
            // Each outcome has a count and a displacement, and the default comes first.
            let length = counter(0)? as usize;
            let order = (1..length / 2).chain([0]);
            site.set_outcomes(&order.map(|outcome| counter(1 + 2 * outcome)).collect::<Option<Vec<_>>>()?);
            1 + length
        }
        TYPE_CHECK | VIRTUAL_CALL => {
            for class in (0..type_rows).map(|row| first_row + 2 * row) {
                if cell(class)? != 0 {
                    site.rows.push((((start + 1 + class) * CELL) as u32, counter(class + 1)?.max(1)));
                }
            }
            let unrecorded = counter(if tag == TYPE_CHECK { first_row - 1 } else { 0 })?;
            // C1 also counts there the calls that it has bound itself, which tell of no further class.
            if site.rows.is_empty() || site.rows.len() == type_rows {
                site.overflow = unrecorded;
            }
            if tag == VIRTUAL_CALL {
                site.set_count(unrecorded + site.rows.iter().map(|row| row.1).sum::<u64>());
            }
            first_row + 2 * type_rows
        }
        _ => return None,
    };
    Some((site, 1 + cell_count))
}
