//! Small functions whose best code is known.

#![no_std]
#![no_main]

use core::hint::black_box;

use dpu_rt::prelude::*;

#[host]
static TABLE: [u32; 16];
#[mram]
static LARGE: [u64; 1 << 16];

#[mram]
static WORDS: [u32; 1 << 18];

static TOTAL: Mutex<u32> = Mutex::new(0);

#[entry]
fn main() {
    let (mut words, mut pairs) = ([1; 8], [2; 2]);
    black_box(field(black_box(&words)));
    black_box(table(black_box(3)));
    black_box(immediates(black_box(4)));
    black_box(shift_add(black_box(5), black_box(6)));
    black_box(bytes(black_box(7), black_box(8)));
    black_box(by_ten(black_box(9)));
    black_box(sum(black_box(&words)));
    scale(black_box(&mut words), black_box(10));
    count_down(black_box(11));
    add_wide(black_box(&mut pairs));
    fetch(black_box(&mut DmaBuf::zeroed()), black_box(12));
    locked(black_box(13));
    black_box(running_sums(black_box(14)));
    black_box(dot(black_box(&DmaBuf::zeroed()), black_box(&DmaBuf::zeroed())));
    locked_by_reference(black_box(&TOTAL));
}

#[inline(never)]
fn locked(value: u32) {
    *TOTAL.lock() = value;
}

#[inline(never)]
fn locked_by_reference(mutex: &Mutex<u32>) {
    *mutex.lock() += 1;
    *mutex.try_lock().unwrap() += 1;
}

#[inline(never)]
fn field(words: &[u32; 8]) -> u32 {
    words[3] ^ words[4] ^ words[6] ^ words[0]
}

#[inline(never)]
fn table(index: usize) -> u32 {
    TABLE.at(index % 16).get()
}

#[inline(never)]
fn immediates(value: u32) -> u32 {
    value.wrapping_add(0x1234_5678) ^ 0x7654_3210
}

#[inline(never)]
fn shift_add(a: u32, b: u32) -> u32 {
    a.wrapping_add(b << 5)
}

#[inline(never)]
fn bytes(a: u8, b: u8) -> u32 {
    u32::from(a) * u32::from(b)
}

#[inline(never)]
fn by_ten(value: u32) -> u32 {
    value.wrapping_mul(10)
}

#[inline(never)]
fn sum(words: &[u32]) -> u32 {
    words.iter().fold(0, |sum, word| sum.wrapping_add(*word))
}

#[inline(never)]
fn scale(words: &mut [u32], offset: u32) {
    for word in words {
        *word = (*word << 2).wrapping_add(offset);
    }
}

#[inline(never)]
fn count_down(count: u32) {
    (0..count).for_each(|_| dpu_rt::sys::nop());
}

#[inline(never)]
fn add_wide(pair: &mut [u64; 2]) {
    pair[0] = pair[0].wrapping_add(pair[1]);
}

#[inline(never)]
fn fetch(buffer: &mut DmaBuf<u64, 32>, block: usize) {
    LARGE.read(block % 1024 * 32, buffer);
}

#[inline(never)]
fn running_sums(len: usize) -> u32 {
    let (mut input, mut output) = (DmaBuf::<u32, 256>::zeroed(), DmaBuf::<u32, 256>::zeroed());
    WORDS.read(0, &mut input);
    let mut sum = 0u32;
    for index in 0..len {
        sum = sum.wrapping_add(input[index]);
        output[index] = sum;
    }
    WORDS.write(0, &output);
    sum
}

#[inline(never)]
fn dot(a: &DmaBuf<i8, 64>, b: &DmaBuf<i8, 64>) -> i32 {
    a.iter().zip(b).fold(0, |sum, (&a, &b)| sum.wrapping_add(i32::from(a) * i32::from(b)))
}
