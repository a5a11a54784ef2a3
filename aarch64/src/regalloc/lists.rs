//! Many short lists in one allocation.

use std::ops::Range;

/// Adds `items` to a pool that many lists share, and returns where they are.
pub(super) fn append<T: Copy>(pool: &mut Vec<T>, items: &[T]) -> Range<u32> {
    let start = pool.len() as u32;
    pool.extend_from_slice(items);
    start..pool.len() as u32
}

pub(super) fn slice<'a, T>(pool: &'a [T], range: &Range<u32>) -> &'a [T] {
    &pool[range.start as usize..range.end as usize]
}

/// A list for each key in a dense range.
pub(super) struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Lists<T> {
    /// Sorts items under their keys, keeping their order.
    pub(super) fn group(key_count: usize, pairs: &[(u32, T)]) -> Lists<T> {
        let mut starts = vec![0; key_count + 1];
        for &(key, _) in pairs {
            starts[key as usize] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut items: Vec<T> = pairs.iter().map(|&(_, item)| item).collect();
        for &(key, item) in pairs.iter().rev() {
            starts[key as usize] -= 1;
            items[starts[key as usize] as usize] = item;
        }
        Lists { starts, items }
    }

    pub(super) fn get(&self, key: usize) -> &[T] {
        slice(&self.items, &(self.starts[key]..self.starts[key + 1]))
    }
}
