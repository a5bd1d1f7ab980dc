//! Where cells go.

pub use target::*;

#[cfg(target_os = "dpurte")]
#[expect(unsafe_code, reason = "the transport is found by the linker")]
mod target {
    use crate::wire::Tag;

    /// The ELF address of the section `.dpu.log`.
    const TABLE_BASE: usize = 0x0200_0000;

    unsafe extern "Rust" {
        /// Defined by `dpu-rt`.
        #[link_name = "__dpu_log_cell"]
        pub safe fn cell(tag: Tag, word: u32);
    }

    #[inline(always)]
    pub fn table_offset(entry: &'static [u8]) -> u32 {
        entry.as_ptr().addr().wrapping_sub(TABLE_BASE) as u32
    }
}

#[cfg(all(not(target_os = "dpurte"), not(feature = "decoder")))]
mod target {
    pub fn cell(_: crate::wire::Tag, _: u32) {}

    pub fn table_offset(_: &'static [u8]) -> u32 {
        0
    }
}

#[cfg(all(not(target_os = "dpurte"), feature = "decoder"))]
mod target {
    use std::{cell::RefCell, vec::Vec};

    use crate::wire::{Tag, head};

    /// What a kernel would have stored.
    #[derive(Clone, Debug, Default)]
    pub struct Recording {
        /// The entries of the calls that ran.
        pub table: Vec<u8>,
        /// Their cells, as from tasklet 0.
        pub buffer: Vec<u8>,
    }

    std::thread_local!(static RECORDING: RefCell<Option<Recording>> = const { RefCell::new(None) });

    /// Keeps what `code` logs on this thread, so that the decoder can be tested without a DPU.
    pub fn record(code: impl FnOnce()) -> Recording {
        let outer = RECORDING.replace(Some(Recording::default()));
        code();
        RECORDING.replace(outer).unwrap_or_default()
    }

    pub fn cell(tag: Tag, word: u32) {
        RECORDING.with_borrow_mut(|recording| {
            if let Some(Recording { buffer, .. }) = recording {
                buffer.extend([head(tag, 0), word].into_iter().flat_map(u32::to_le_bytes));
            }
        });
    }

    pub fn table_offset(entry: &'static [u8]) -> u32 {
        RECORDING.with_borrow_mut(|recording| {
            let Some(Recording { table, .. }) = recording else { return 0 };
            table.extend(entry);
            (table.len() - entry.len()) as u32
        })
    }
}

/// Puts a static in the table.
#[cfg(target_os = "dpurte")]
#[doc(hidden)]
#[macro_export]
macro_rules! __in_table {
    ($entry:item) => {
        #[unsafe(link_section = ".dpu.log")]
        $entry
    };
}

/// Other targets have no table, and not all of them allow its name.
#[cfg(not(target_os = "dpurte"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __in_table {
    ($entry:item) => {
        $entry
    };
}
