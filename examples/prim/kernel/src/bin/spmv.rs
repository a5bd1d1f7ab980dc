//! SpMV: multiplies some compressed rows of a sparse matrix by a vector.

#![no_std]
#![no_main]

use dpu_rt::{
    mram::{self, Cache, Reader, Writer},
    prelude::*,
};
use prim_kernels::TASKLETS;

#[derive(Clone, Copy, Plain)]
#[repr(C)]
struct Nonzero {
    column: u32,
    value: f32,
}

/// Where each row starts among the whole matrix's nonzeros, and where the last ends.
#[mram]
static OFFSETS: [u32; 1 << 20];
#[mram]
static NONZEROS: [Nonzero; 5 << 20];
#[mram]
static VECTOR: [f32; 1 << 22];
#[mram]
static PRODUCT: [f32; 1 << 19];
#[host]
static ROWS: u32;

#[entry(tasklets = TASKLETS)]
fn main(me: Tasklet) {
    let rows = mram::share(&me, ROWS.get() as usize);
    let mut start = OFFSETS.at(rows.start).get();
    let skipped = (start - OFFSETS.at(0).get()) as usize;

    let mut caches = (Cache::<256>::new(), Cache::<1024>::new(), Cache::<256>::new());
    let ends = Reader::new(OFFSETS.slice(rows.start + 1..=rows.end), &mut caches.0);
    let mut nonzeros = Reader::new(NONZEROS.slice(skipped..), &mut caches.1);
    let mut product = Writer::new(PRODUCT.slice(rows), &mut caches.2);
    // Nonzeros tend to lie side by side, so that one short transfer serves several.
    let mut nearby = Cache::<32>::new();
    let mut vector = Reader::new(VECTOR, &mut nearby);
    for end in ends {
        let mut sum = 0.0;
        for Nonzero { column, value } in nonzeros.by_ref().take((end - start) as usize) {
            vector.seek(column as usize);
            sum += value * vector.peek().expect("the vector has an element for each column");
        }
        product.push(sum).expect("there is a product for each row");
        start = end;
    }
}
