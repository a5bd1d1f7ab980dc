//! A dense matrix times a vector, in wrapping arithmetic.

use core::{
    iter::Sum,
    num::Wrapping,
    ops::{AddAssign, Mul},
};

use dpu_rt::{mram::Buffer, prelude::*};

const COLUMNS: usize = 256;
/// The rows that share each block of the vector.
const ROWS: usize = 2;

/// Sets each element of `product` to `finish` of its row times `vector`. The rows are padded to an
/// even length, so that each is aligned for DMA.
#[inline]
pub fn multiply<T>(
    me: &Tasklet,
    matrix: Mram<[T]>,
    vector: Mram<[T]>,
    product: Mram<[T]>,
    finish: impl Fn(T) -> T,
) where
    T: Plain + Default,
    Wrapping<T>: Mul<Output = Wrapping<T>> + Sum + AddAssign,
{
    let stride = vector.len().next_multiple_of(2);
    let mut row_buffer = Buffer::<T, COLUMNS>::new();
    let mut vector_buffer = Buffer::<T, COLUMNS>::new();
    for rows in product.blocks::<ROWS>(me) {
        let mut sums = [Wrapping(T::default()); ROWS];
        for columns in vector.all_blocks() {
            let xs = columns.load(&mut vector_buffer);
            for (sum, row) in sums.iter_mut().zip(rows.range()) {
                let row = matrix.slice(row * stride..).aligned();
                let pairs = columns.of(row).load(&mut row_buffer).iter().zip(&*xs);
                *sum += pairs.map(|(&a, &x)| Wrapping(a) * Wrapping(x)).sum();
            }
        }
        rows.store(&sums.map(|sum| finish(sum.0))[..rows.len()]);
    }
}
