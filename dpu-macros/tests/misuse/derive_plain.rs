use dpu_rt::prelude::*;

#[derive(Clone, Copy, Plain)]
struct RustLayout(u32, u32);

#[derive(Clone, Copy, Plain)]
#[repr(C)]
struct Padded(u8, u32);

#[derive(Clone, Copy, Plain)]
#[repr(C, align(8))]
struct PaddedAtTheEnd(u32);

#[derive(Clone, Copy, Plain)]
#[repr(C)]
struct HasUsize {
    len: usize,
}

#[derive(Clone, Copy, Plain)]
#[repr(C)]
struct HasReference(&'static u64);

#[derive(Clone, Copy, Plain)]
#[repr(C)]
struct Generic<T>(T);

#[derive(Clone, Copy, Plain)]
#[repr(C)]
enum Enum {
    Only,
}

fn main() {}
