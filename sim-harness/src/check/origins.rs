//! The reads that brought uninitialised values into a program.

use std::{collections::BTreeMap, num::NonZeroU16, ops::Range};

use dpu_isa::executable::Address;

use super::calls::{Calls, Place};
use crate::Site;

/// One instruction with its callers and tasklet. Of its reads, only the latest is remembered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Origin(NonZeroU16);

impl Origin {
    /// A register that was never set, or a read for which the table had no room.
    pub const UNKNOWN: Self = Self(NonZeroU16::MAX);

    fn index(self) -> usize {
        usize::from(self.0.get()) - 1
    }
}

#[derive(Clone)]
struct Read {
    address: Address,
    at: Place,
    /// The MRAM that a transfer brought, until a load shows which byte of it the program wants.
    fetched: Range<u32>,
}

#[derive(Clone, Default)]
pub struct Origins {
    reads: Vec<Read>,
    known: BTreeMap<Place, Origin>,
}

impl Origins {
    pub fn read(&mut self, address: Address, at: Place) -> Origin {
        self.add(Read { address, at, fetched: 0..0 })
    }

    /// A transfer of `fetched`, whose first uninitialised byte is `first`.
    pub fn fetch(&mut self, fetched: Range<u32>, first: u32, at: Place) -> Origin {
        self.add(Read { address: Address::Mram(first), at, fetched })
    }

    /// The copy of an MRAM byte is loaded. The first such byte of a transfer is the one to name.
    pub fn narrow(&mut self, origin: Origin, byte: u32) {
        let read = self.reads.get_mut(origin.index());
        if let Some(read) = read.filter(|read| read.fetched.contains(&byte)) {
            (read.address, read.fetched) = (Address::Mram(byte), 0..0);
        }
    }

    fn add(&mut self, read: Read) -> Origin {
        let at = read.at;
        let next = u16::try_from(self.reads.len() + 1).ok().and_then(NonZeroU16::new).map(Origin);
        let known = self.known.get(&at).copied();
        match (known, next.filter(|&next| next != Origin::UNKNOWN)) {
            (Some(origin), _) => {
                self.reads[origin.index()] = read;
                origin
            }
            (None, Some(origin)) => {
                self.reads.push(read);
                self.known.insert(at, origin);
                origin
            }
            (None, None) => Origin::UNKNOWN,
        }
    }

    pub fn get(&self, origin: Origin) -> Option<(Address, Place)> {
        self.reads.get(origin.index()).map(|read| (read.address, read.at))
    }

    pub fn describe(&self, origin: Origin, calls: &Calls) -> Option<(Address, Site)> {
        self.get(origin).map(|(address, place)| (address, calls.site(place)))
    }
}
