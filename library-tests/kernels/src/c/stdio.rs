//! `stdio.h`, and `snprintf`.

use dpu_rt::println;
use heapless::{String, format};

pub fn printf(x: i32, y: i32) {
    println!("{x:5} {y:#x}")
}

pub fn printf_float(x: f64) {
    println!("{x:.3}")
}

pub fn puts(text: &str) {
    println!("{text}")
}

pub fn putchar(c: u8) {
    println!("{}", char::from(c))
}

pub fn snprintf(x: i32, y: i32) -> Option<String<16>> {
    format!(16; "{x:5} {y:#x}").ok()
}

pub fn snprintf_text(text: &str) -> Option<String<16>> {
    format!(16; "<{text}>").ok()
}

pub fn snprintf_float(x: f64) -> Option<String<16>> {
    format!(16; "{x:.3}").ok()
}
