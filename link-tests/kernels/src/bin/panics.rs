//! Tasklet 2 panics in the way that the host asks for.

#![no_std]
#![no_main]

use core::{cell::RefCell, hint::black_box};

use dpu_rt::prelude::*;

#[host]
static CASE: u32;
#[host]
static NUMBER: u32;

#[entry(tasklets = 4)]
fn main(me: Tasklet) {
    if me.id() == 2 {
        NUMBER.set(fail(CASE.get(), NUMBER.get()));
    }
}

#[inline(never)]
fn fail(case: u32, number: u32) -> u32 {
    let (mut storage, n) = ([0u32; 8], number as usize);
    let values = black_box(&mut storage[..5]);
    let cell = RefCell::new(number);
    match case {
        0 => return values[n],
        1 => return values[n + 1] + values[n + 2],
        2 => _ = black_box(&values[n..]),
        3 => _ = black_box(&values[3..n]),
        4 => values.copy_from_slice(&[1; 8][..n]),
        5 => _ = black_box(values.split_at(n)),
        6 => _ = black_box(values.chunks(n)),
        7 => values.swap(0, n),
        8 => _ = black_box(&black_box("héllo")[n..]),
        9 => return 100 / number,
        10 => return 100 % number,
        11 => return (i32::MIN / number.cast_signed()).cast_unsigned(),
        12 => return (black_box(1u64 << 40) / u64::from(number)) as u32,
        13 => return number.ilog2(),
        14 => return number.checked_sub(1).unwrap(),
        15 => return number.checked_sub(2).expect("at least two apples"),
        16 => return u8::try_from(number).unwrap().into(),
        17 => return i8::try_from(number).expect("a small pear") as u32,
        18 => assert!(number > 7),
        19 => assert!(number > 8, "too few plums"),
        20 => assert_eq!(number, 9),
        21 => assert_ne!(number, 10, "ten of {}", case),
        22 => panic!("{number} cherries in {:#x} bowls", case),
        23 => panic!("{}", number),
        24 => unreachable!(),
        25 => todo!("peel the quince"),
        26 => drop((black_box(&cell).borrow(), black_box(&cell).borrow_mut())),
        27 => return tracked_inline(number),
        28 => return tracked_inline(number + 1),
        29 => return tracked_call(values, n),
        30 => return tracked_call(values, n + 1),
        31 => return tracked_twice(values, n),
        32 => return outer(values, n),
        33 => return descend(values, n),
        34 => return black_box::<&dyn Fn(usize) -> u32>(&|n| outer(values, n) + 1)(n) + 1,
        35 => return number.checked_sub(3).expect(["no figs", "no dates"][n % 2]),
        36 => _ = black_box((0..9).step_by(n)),
        37 => return black_box(char::from_digit(1, number)).map_or(0, u32::from),
        38 => return number.pow(40) + 1,
        _ => {}
    }
    0
}

#[track_caller]
#[inline(always)]
fn tracked_inline(number: u32) -> u32 {
    assert!(number > 100, "the inlined helper objects");
    number
}

#[track_caller]
#[inline(never)]
fn tracked_call(values: &[u32], index: usize) -> u32 {
    *values.get(index).expect("the called helper objects")
}

#[track_caller]
#[inline(never)]
fn tracked_twice(values: &[u32], index: usize) -> u32 {
    tracked_call(values, index) ^ 1
}

#[inline(never)]
fn outer(values: &[u32], index: usize) -> u32 {
    middle(values, index) ^ 2
}

#[inline(always)]
fn middle(values: &[u32], index: usize) -> u32 {
    inner(values, index) ^ 4
}

#[inline(never)]
fn inner(values: &[u32], index: usize) -> u32 {
    innermost(values, index) ^ 8
}

#[inline(always)]
fn innermost(values: &[u32], index: usize) -> u32 {
    values[index]
}

#[inline(never)]
fn descend(values: &[u32], depth: usize) -> u32 {
    if depth == 0 {
        return outer(values, 99) ^ 16;
    }
    black_box(descend(values, depth - 1)) + 1
}
