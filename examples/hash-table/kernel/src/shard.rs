//! A map from keys to counts, with open addressing and linear probing.

use dpu_rt::{
    heap::{Error, MramBox, MramBuddy},
    prelude::*,
};

const LEAST_SLOTS: usize = 16;

/// One word of MRAM, so that a probe is one DMA.
#[derive(Clone, Copy, Plain)]
#[repr(C, align(8))]
struct Slot {
    key: u32,
    /// 0 if the slot is empty.
    count: u32,
}

const EMPTY: Slot = Slot { key: 0, count: 0 };

pub struct Shard {
    heap: &'static MramBuddy<'static>,
    /// A power of two of them, at most half of which are taken. An empty shard has none.
    slots: Option<MramBox<'static, [Slot]>>,
    len: usize,
}

impl Shard {
    pub const fn new(heap: &'static MramBuddy<'static>) -> Self {
        Self { heap, slots: None, len: 0 }
    }

    pub fn get(&self, key: u32) -> u32 {
        self.slots.as_ref().map_or(0, |slots| find(slots.view(), key).1.count)
    }

    /// Counts `key` once more, and returns its count before that.
    pub fn add(&mut self, key: u32) -> Result<u32, Error> {
        let capacity = self.slots.as_ref().map_or(0, MramBox::len);
        let slots = match &self.slots {
            Some(slots) if 2 * self.len < capacity => slots.view(),
            _ => self.rehash(LEAST_SLOTS.max(2 * capacity))?,
        };
        let (index, Slot { count, .. }) = find(slots, key);
        slots.at(index).set(Slot { key, count: count.saturating_add(1) });
        self.len += usize::from(count == 0);
        Ok(count)
    }

    /// Forgets `key`, and returns its count.
    pub fn remove(&mut self, key: u32) -> u32 {
        let Some(slots) = self.slots.as_ref().map(MramBox::view) else { return 0 };
        let (index, Slot { count, .. }) = find(slots, key);
        if count > 0 {
            close_gap(slots, index);
            self.len -= 1;
        }
        if self.len == 0 {
            self.slots = None;
        }
        count
    }

    /// Moves the keys to `capacity` new slots, and frees the old ones.
    fn rehash(&mut self, capacity: usize) -> Result<Mram<'_, [Slot]>, Error> {
        let new = self.heap.alloc_slice(capacity, EMPTY)?;
        if let Some(old) = &self.slots {
            let mut cache = mram::Cache::<256>::new();
            for slot in mram::Reader::new(old.view(), &mut cache).filter(|slot| slot.count > 0) {
                new.at(find(new.view(), slot.key).0).set(slot);
            }
        }
        Ok(self.slots.insert(new).view())
    }
}

/// Shifts and sums, because a multiplication takes a DPU up to 32 steps.
pub fn hash(mut key: u32) -> u32 {
    for (left, right) in [(10, 6), (3, 11), (15, 16), (7, 13)] {
        key = key.wrapping_add(key << left);
        key ^= key >> right;
    }
    key
}

/// The slot that holds `key`, or else the empty one where it belongs.
fn find(slots: Mram<[Slot]>, key: u32) -> (usize, Slot) {
    let mut index = hash(key) as usize;
    loop {
        index &= slots.len() - 1;
        let slot = slots.at(index).get();
        if slot.count == 0 || slot.key == key {
            return (index, slot);
        }
        index += 1;
    }
}

/// Empties the slot `gap`, moving back the keys whose probes passed over it.
fn close_gap(slots: Mram<[Slot]>, mut gap: usize) {
    let mask = slots.len() - 1;
    let mut index = gap;
    loop {
        index = (index + 1) & mask;
        let slot = slots.at(index).get();
        if slot.count == 0 {
            return slots.at(gap).set(EMPTY);
        }
        let distance_from = |start: usize| index.wrapping_sub(start) & mask;
        if distance_from(hash(slot.key) as usize) >= distance_from(gap) {
            slots.at(gap).set(slot);
            gap = index;
        }
    }
}
