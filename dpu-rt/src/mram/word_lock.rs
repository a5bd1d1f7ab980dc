//! The locks under which a word of MRAM is read, changed and written back.
//!
//! They are held only across this crate's own few instructions, never across a caller's code, and
//! several are always taken in rising order. So they take no part in any deadlock.

#![expect(unsafe_code, reason = "atomic bits have no owner that could be checked")]

use dpu_sys::{AtomicBit, MramAddress};

use super::split::WORD;

/// Neighbouring words take turns among this many locks. DMA serves one transfer at a time, and a
/// few holders at once keep it busy, so more would only use up atomic bits.
const STRIPES: usize = 8;

#[cfg_attr(target_os = "dpurte", unsafe(link_section = ".atomic"))]
// SAFETY: these are a static in `.atomic`.
static WORD_LOCKS: [AtomicBit; STRIPES] = [const { unsafe { AtomicBit::new() } }; STRIPES];

/// Runs `access` under the lock of the word around `address`.
#[inline(always)]
pub fn with_word<R>(address: MramAddress, access: impl FnOnce() -> R) -> R {
    let lock = &WORD_LOCKS[stripe(address)];
    lock.acquire();
    let result = access();
    // SAFETY: it was acquired above.
    unsafe { lock.release() };
    result
}

/// Runs `access` under the locks of `words` words, from that around `address` on.
#[inline(always)]
pub fn with_words<R>(address: MramAddress, words: usize, access: impl FnOnce() -> R) -> R {
    stripes(address, words).for_each(|stripe| WORD_LOCKS[stripe].acquire());
    let result = access();
    // SAFETY: the same ones were acquired above.
    stripes(address, words).for_each(|stripe| unsafe { WORD_LOCKS[stripe].release() });
    result
}

#[inline(always)]
fn stripe(address: MramAddress) -> usize {
    address.offset() as usize / WORD % STRIPES
}

/// In rising order: first those that wrap around, then the others.
#[inline(always)]
fn stripes(address: MramAddress, words: usize) -> impl Iterator<Item = usize> {
    let (first, count) = (stripe(address), words.min(STRIPES));
    let wrapped = (first + count).saturating_sub(STRIPES);
    (0..count).map(move |nth| if nth < wrapped { nth } else { first + nth - wrapped } % STRIPES)
}

#[cfg(test)]
mod tests {
    use std::{collections::BTreeSet, vec::Vec};

    use super::*;

    #[test]
    fn each_covered_stripe_is_taken_once_in_rising_order() {
        for start in (0..200).map(MramAddress::new) {
            for words in 0..20 {
                let covered: BTreeSet<_> =
                    (0..words).map(|word| stripe(start.byte_add(word * WORD))).collect();
                assert_eq!(Vec::from_iter(stripes(start, words)), Vec::from_iter(covered));
            }
        }
    }
}
