//! GEMV: multiplies some rows of a matrix by a vector.

#![no_std]
#![no_main]

use dpu_rt::prelude::*;
use prim_kernels::{TASKLETS, matrix};

#[mram]
static MATRIX: [u32; 13 << 20];
#[mram]
static VECTOR: [u32; 1 << 20];
#[mram]
static PRODUCT: [u32; 1 << 20];
#[host]
static ROWS: u32;
#[host]
static COLUMNS: u32;

#[entry(tasklets = TASKLETS)]
fn main(me: Tasklet) {
    let vector = VECTOR.slice(..COLUMNS.get() as usize);
    let product = PRODUCT.slice(..ROWS.get() as usize);
    matrix::multiply(&me, MATRIX.as_slice(), vector, product, |sum| sum);
}
