//! Calls the float methods of the prelude.

#![no_std]
#![no_main]

use dpu_rt::prelude::*;

#[host]
static X: f32;
#[host]
static SINGLES: [f32; 5];
#[host]
static DOUBLE: f64;

#[entry]
fn main() {
    let x = X.get();
    SINGLES.set([x.sqrt(), x.exp(), x.ln(), x.floor(), x.powi(-3)]);
    DOUBLE.set(f64::from(x).sqrt());
}
