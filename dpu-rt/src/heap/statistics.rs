//! How full an allocator is.

/// How full an allocator was at one moment. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, defmt_lite::Format)]
#[non_exhaustive]
pub struct Statistics {
    /// All that it manages.
    pub capacity: usize,
    /// What is taken, rounding and padding included.
    pub used: usize,
    /// The most that has been taken since the program was loaded.
    pub peak: usize,
    /// How many blocks are taken.
    pub allocations: usize,
    /// The largest request that would succeed, if it needs no padding.
    pub largest_free: usize,
}

impl Statistics {
    /// What is not taken.
    #[inline]
    pub const fn free(&self) -> usize {
        self.capacity - self.used
    }
}

/// The counts that every allocator keeps.
pub(super) struct Usage {
    pub used: usize,
    peak: usize,
    pub allocations: usize,
}

impl Usage {
    pub const NONE: Self = Self { used: 0, peak: 0, allocations: 0 };

    #[inline]
    pub fn add_block(&mut self, bytes: usize) {
        self.allocations += 1;
        self.set_used(self.used + bytes);
    }

    #[inline]
    pub fn remove_block(&mut self, bytes: usize) {
        self.allocations -= 1;
        self.used -= bytes;
    }

    #[inline]
    pub fn set_used(&mut self, bytes: usize) {
        self.used = bytes;
        self.peak = self.peak.max(bytes);
    }

    #[inline]
    pub fn statistics(&self, capacity: usize, largest_free: usize) -> Statistics {
        let Self { used, peak, allocations } = *self;
        Statistics { capacity, used, peak, allocations, largest_free }
    }
}
