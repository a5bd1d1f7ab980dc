//! The reads that brought uninitialised values into a program.

use std::{collections::BTreeMap, num::NonZeroU16};

use dpu_isa::executable::Address;

use super::calls::{Calls, Place};
use crate::Site;

/// One instruction with its callers and tasklet. Of its reads, only the latest is remembered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Origin(NonZeroU16);

impl Origin {
    /// A register that was never set, or a read for which the table had no room.
    pub const UNKNOWN: Self = Self(NonZeroU16::MAX);
}

#[derive(Clone, Default)]
pub struct Origins {
    reads: Vec<(Address, Place)>,
    known: BTreeMap<Place, Origin>,
}

impl Origins {
    pub fn read(&mut self, address: Address, at: Place) -> Origin {
        let next = u16::try_from(self.reads.len() + 1).ok().and_then(NonZeroU16::new).map(Origin);
        let known = self.known.get(&at).copied();
        match (known, next.filter(|&next| next != Origin::UNKNOWN)) {
            (Some(origin), _) => {
                self.reads[usize::from(origin.0.get()) - 1] = (address, at);
                origin
            }
            (None, Some(origin)) => {
                self.reads.push((address, at));
                self.known.insert(at, origin);
                origin
            }
            (None, None) => Origin::UNKNOWN,
        }
    }

    pub fn get(&self, origin: Origin) -> Option<(Address, Place)> {
        self.reads.get(usize::from(origin.0.get()) - 1).copied()
    }

    pub fn describe(&self, origin: Origin, calls: &Calls) -> Option<(Address, Site)> {
        self.get(origin).map(|(address, place)| (address, calls.site(place)))
    }
}
