//! Allocated ranks: loading, copying and launching.

use std::{ffi::CString, ops::Range, ptr, sync::Mutex};

use dpu_isa::executable::abi::MRAM_BASE;

use super::{
    Library,
    abi::{self, Cursor, Set, Symbol},
};
use crate::{Error, Memory, backend::Amount, lock::lock};

/// The code of a fault differs between versions, but its text does not.
const FAULT_TEXT: &str = "dpu is in fault";

/// The only sets that the library knows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    All,
    Rank(usize),
    Dpu(usize),
}

/// What one allocation call gave. It is freed when dropped.
pub struct Allocation {
    pub(super) library: Library,
    all: Set,
    rank_sets: Vec<Set>,
    pub(super) dpus: Vec<Set>,
    ranks: Vec<Range<usize>>,
    /// Held from preparing a transfer to pushing it, while the library has pointers to the buffers.
    prepared: Mutex<()>,
}

// SAFETY: the pointers are only handed back to the library, which locks each rank as it uses it.
unsafe impl Send for Allocation {}
// SAFETY: likewise; the prepared buffers, which it does not lock, are behind `prepared`.
unsafe impl Sync for Allocation {}

impl Allocation {
    pub fn new(library: &Library, amount: Amount, profile: &str) -> Result<Self, Error> {
        let c_profile = CString::new(profile)
            .map_err(|_| Error::Hardware("the profile for libdpu holds a NUL byte".into()))?;
        let (allocate, call, count, what) = match amount {
            Amount::Dpus(n) => (library.dpu_alloc()?, "dpu_alloc", n as u32, format!("{n} DPUs")),
            Amount::All => (library.dpu_alloc()?, "dpu_alloc", abi::ALLOCATE_ALL, "any DPU".into()),
            Amount::Ranks(n) => {
                (library.dpu_alloc_ranks()?, "dpu_alloc_ranks", n as u32, format!("{n} ranks"))
            }
        };
        let mut all = Set::default();
        // SAFETY: the profile is a C string, and `all` has room for the result.
        let code = unsafe { allocate(count, c_profile.as_ptr(), &raw mut all) };
        let action = format!(
            "allocate {what}, which needs UPMEM's driver, enough free ranks \
             and a valid profile (`{profile}` and UPMEM_PROFILE)"
        );
        library.check(code, call, action)?;
        let (rank_sets, dpus, ranks, prepared) = Default::default();
        let mut this = Self { library: library.clone(), all, rank_sets, dpus, ranks, prepared };
        this.list_members()?;
        Ok(this)
    }

    fn list_members(&mut self) -> Result<(), Error> {
        let library = &self.library;
        let ranks = (library.dpu_set_rank_iterator_from()?, library.dpu_set_rank_iterator_next()?);
        let dpus = (library.dpu_set_dpu_iterator_from()?, library.dpu_set_dpu_iterator_next()?);
        // SAFETY: the set is allocated, and the functions are one pair.
        for rank in unsafe { members(self.all, ranks.0, ranks.1) } {
            let first = self.dpus.len();
            // SAFETY: likewise.
            self.dpus.extend(unsafe { members(rank, dpus.0, dpus.1) });
            if self.dpus.len() > first {
                self.rank_sets.push(rank);
                self.ranks.push(first..self.dpus.len());
            }
        }
        if self.dpus.is_empty() {
            return Err(Error::Hardware("libdpu allocated ranks without any enabled DPU".into()));
        }
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.dpus.len()
    }

    pub fn ranks(&self) -> &[Range<usize>] {
        &self.ranks
    }

    pub fn rank_of(&self, dpu: usize) -> usize {
        self.ranks.partition_point(|rank| rank.end <= dpu)
    }

    pub fn dpus_of(&self, target: Target) -> Range<usize> {
        match target {
            Target::All => 0..self.len(),
            Target::Rank(rank) => self.ranks[rank].clone(),
            Target::Dpu(dpu) => dpu..dpu + 1,
        }
    }

    fn set(&self, target: Target) -> Set {
        match target {
            Target::All => self.all,
            Target::Rank(rank) => self.rank_sets[rank],
            Target::Dpu(dpu) => self.dpus[dpu],
        }
    }

    pub fn load(&self, target: Target, elf: &[u8], action: &str) -> Result<(), Error> {
        let load = self.library.dpu_load_from_memory()?;
        // The library takes it as mutable.
        let mut elf = elf.to_vec();
        // SAFETY: the buffer has this length and is not kept. The library trusts the file's
        // segments, which `Executable` has checked.
        let code = unsafe { load(self.set(target), elf.as_mut_ptr(), elf.len(), ptr::null_mut()) };
        self.library.check(code, "dpu_load_from_memory", action)
    }

    /// Launches and waits. `false` means a fault, and that other DPUs may still run.
    ///
    /// An asynchronous launch will not do: after its fault, the rank refuses every later call.
    pub fn launch(&self, target: Target) -> Result<bool, Error> {
        // SAFETY: the set is allocated.
        let code = unsafe { self.library.dpu_launch()?(self.set(target), abi::SYNCHRONOUS) };
        match self.library.check(code, "dpu_launch", "launch") {
            Err(Error::Libdpu { text, .. }) if text == FAULT_TEXT => Ok(false),
            result => result.map(|()| true),
        }
    }

    /// Writes parts of one length to the DPUs that they name, in rising order. The address and the
    /// length are multiples of 8.
    pub fn write(&self, to: (Memory, u32), parts: &[(usize, &[u8])]) -> Result<(), Error> {
        let copies: Vec<Vec<u64>> = match to.0 {
            // Old versions want buffers for WRAM aligned.
            Memory::Wram => parts
                .iter()
                .map(|part| part.1.as_chunks().0.iter().copied().map(u64::from_ne_bytes).collect())
                .collect(),
            _ => Vec::new(),
        };
        let buffers = parts.iter().enumerate().map(|(index, &(dpu, part))| {
            let part = copies.get(index).map_or(part, |copy| bytemuck::cast_slice(copy));
            (dpu, ptr::from_ref(part).cast_mut())
        });
        // SAFETY: the buffers outlive the call, which only reads them.
        unsafe { self.push(abi::TO_DPU, to, &buffers.collect::<Vec<_>>()) }
    }

    /// The twin of [`write`](Self::write).
    pub fn read(&self, from: (Memory, u32), parts: &mut [(usize, &mut [u8])]) -> Result<(), Error> {
        let mut copies: Vec<Vec<u64>> = match from.0 {
            Memory::Wram => parts.iter().map(|part| vec![0; part.1.len() / 8]).collect(),
            _ => Vec::new(),
        };
        let mut aligned = copies.iter_mut().map(|copy| bytemuck::cast_slice_mut(copy));
        let buffers = parts.iter_mut();
        let buffers =
            buffers.map(|(dpu, part)| (*dpu, ptr::from_mut(aligned.next().unwrap_or(part))));
        // SAFETY: the buffers outlive the call, and nothing else uses them meanwhile.
        unsafe { self.push(abi::FROM_DPU, from, &buffers.collect::<Vec<_>>()) }?;
        for ((_, part), copy) in parts.iter_mut().zip(&copies) {
            part.copy_from_slice(bytemuck::cast_slice(copy));
        }
        Ok(())
    }

    /// # Safety
    ///
    /// The buffers are valid for reads, and for writes if they are to be filled.
    unsafe fn push(
        &self,
        direction: u32,
        (memory, offset): (Memory, u32),
        buffers: &[(usize, *mut [u8])],
    ) -> Result<(), Error> {
        let library = &self.library;
        let (prepare, push) = (library.dpu_prepare_xfer()?, library.dpu_push_xfer_symbol()?);
        let length = buffers.first().map_or(0, |(_, buffer)| buffer.len());
        assert!(buffers.iter().all(|(_, buffer)| buffer.len() == length));
        let base = if memory == Memory::Mram { MRAM_BASE } else { 0 };
        let symbol = Symbol { address: base + offset, size: length as u32 };
        let action = format_args!("copy {length} bytes at {offset:#x} of {memory}");

        let _prepared = lock(&self.prepared);
        let prepared = buffers.iter().try_for_each(|&(dpu, buffer)| {
            // SAFETY: the library keeps the pointer until the push, or until it is cleared below.
            let code = unsafe { prepare(self.dpus[dpu], buffer.cast()) };
            library.check(code, "dpu_prepare_xfer", action)
        });
        let pushed = prepared.and_then(|()| {
            self.targets_of(buffers).into_iter().try_for_each(|target| {
                let set = self.set(target);
                // SAFETY: every prepared buffer has `length` bytes, and the call is synchronous.
                let code = unsafe { push(set, direction, symbol, 0, length, abi::DEFAULT_FLAGS) };
                library.check(code, "dpu_push_xfer_symbol", action)
            })
        });
        if pushed.is_err() {
            // SAFETY: a null buffer clears what was prepared.
            unsafe { prepare(self.all, ptr::null_mut()) };
        }
        pushed
    }

    /// One call for all ranks serves them in parallel, but would wait for an uninvolved one that runs.
    fn targets_of<B>(&self, buffers: &[(usize, B)]) -> Vec<Target> {
        let mut ranks: Vec<_> = buffers.iter().map(|b| Target::Rank(self.rank_of(b.0))).collect();
        ranks.dedup();
        match buffers {
            [(dpu, _)] => vec![Target::Dpu(*dpu)],
            _ if ranks.len() == self.ranks.len() => vec![Target::All],
            _ => ranks,
        }
    }

    /// Writes WRAM past the rank's queue, and so while the DPU runs.
    pub fn write_words(&self, dpu: usize, first: u32, words: &[u32]) -> Result<(), Error> {
        let copy = self.library.dpu_copy_to_wram_for_dpu()?;
        // SAFETY: the DPU is allocated, and the buffer has this many words.
        let code = unsafe { copy(self.dpus[dpu].dpu, first, words.as_ptr(), words.len() as u32) };
        self.library.check(code, "dpu_copy_to_wram_for_dpu", "write to a running DPU")
    }

    /// The twin of [`write_words`](Self::write_words).
    pub fn read_words(&self, dpu: usize, first: u32, words: &mut [u32]) -> Result<(), Error> {
        let (copy, count) = (self.library.dpu_copy_from_wram_for_dpu()?, words.len() as u32);
        // SAFETY: the DPU is allocated, and the buffer has this many words.
        let code = unsafe { copy(self.dpus[dpu].dpu, words.as_mut_ptr(), first, count) };
        self.library.check(code, "dpu_copy_from_wram_for_dpu", "read from a running DPU")
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if let Ok(free) = self.library.dpu_free() {
            // SAFETY: it is the set that was allocated, and no call on it is under way.
            unsafe { free(self.all) };
        }
    }
}

/// # Safety
///
/// `set` is allocated, and the functions are those of one of the library's iterators.
unsafe fn members<Outer>(
    mut set: Set,
    start: unsafe extern "C" fn(*mut Set) -> Cursor<Outer>,
    advance: unsafe extern "C" fn(*mut Cursor<Outer>),
) -> Vec<Set> {
    let mut members = Vec::new();
    // SAFETY: the cursor points at `set`, which outlives it, and has a member while it says so.
    unsafe {
        let mut cursor = start(&raw mut set);
        while cursor.has_next {
            members.push(cursor.next.assume_init());
            advance(&raw mut cursor);
        }
    }
    members
}
