//! Dividing an input among the DPUs, and collecting the output.

use std::ops::Range;

use anyhow::Result;
use dpu_host::{Array, DpuSet, Plain, zeroed};

/// Divides `0..len` into `count` consecutive parts, whose lengths differ by one at most.
pub fn split(len: usize, count: usize) -> Vec<Range<usize>> {
    let start = |part: usize| len / count * part + part.min(len % count);
    (0..count).map(|part| start(part)..start(part + 1)).collect()
}

/// Divides `values` as [`split`] does.
pub fn parts<T>(values: &[T], count: usize) -> Vec<&[T]> {
    split(values.len(), count).into_iter().map(|part| &values[part]).collect()
}

/// Some rows of a matrix, each padded to an even length. A row of 32-bit elements then starts at a
/// multiple of 8 bytes, as DMA needs.
pub fn padded<T: Copy + Default>(matrix: &[T], columns: usize, rows: &Range<usize>) -> Vec<T> {
    let mut padded = Vec::new();
    for row in rows.clone() {
        padded.extend_from_slice(&matrix[row * columns..][..columns]);
        padded.resize(padded.len().next_multiple_of(2), T::default());
    }
    padded
}

/// Reads from each DPU as many elements as `lens` says.
pub fn collect<T: Plain>(
    dpus: &DpuSet,
    from: impl Array<T>,
    lens: impl IntoIterator<Item = usize>,
) -> Result<Vec<Vec<T>>> {
    let mut parts: Vec<Vec<T>> = lens.into_iter().map(|len| vec![zeroed(); len]).collect();
    dpus.gather(from, &mut parts)?;
    Ok(parts)
}
