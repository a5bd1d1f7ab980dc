//! Long argument lists, closures, function pointers and trait objects.

use core::hint::black_box;

#[rustfmt::skip]
#[inline(never)]
fn twenty(
    a: u8, b: u64, c: i16, d: u128, e: u32, f: i8, g: i64, h: bool, i: f32, j: u16,
    k: u64, l: &u32, m: i32, n: (u8, u32), o: f64, p: i128, q: [u8; 3], r: &[u8], s: i8, t: u64,
) -> u32 {
    let narrow = [a as u32, c as u32, e, f as u32, h as u32, i.to_bits(), j as u32, *l, m as u32, n.0 as u32, n.1, s as u32];
    let wide = [b, d as u64, (d >> 64) as u64, g as u64, k, o.to_bits(), p as u64, (p >> 64) as u64, t];
    wide.into_iter().fold(narrow.into_iter().fold(digest(&q) ^ digest(r), mix), mix64)
}

#[rustfmt::skip]
macro_rules! call_with_twenty {
    ($function:expr, $x:ident, $y:ident) => {{
        let (x, y, bytes) = ($x, $y, $x.to_le_bytes());
        $function(
            x as u8, x, y as i16, y, (x >> 7) as u32, (x >> 9) as i8, !x as i64, x > 99,
            f32::from_bits(x as u32 >> 2), (y >> 70) as u16, x.rotate_left(9), &(y as u32), (y >> 33) as i32,
            ((x >> 3) as u8, (y >> 90) as u32), f64::from_bits(x >> 2), !y as i128,
            [bytes[1], bytes[5], bytes[2]], &bytes[x as usize % 8..], (y >> 11) as i8, x ^ y as u64,
        )
    }};
}

pub fn twenty_arguments(x: u64, y: u128) -> u32 {
    call_with_twenty!(twenty, x, y)
}

pub fn twenty_arguments_through_a_pointer(x: u64, y: u128) -> u32 {
    #[rustfmt::skip]
    type Twenty = fn(
        u8, u64, i16, u128, u32, i8, i64, bool, f32, u16,
        u64, &u32, i32, (u8, u32), f64, i128, [u8; 3], &[u8], i8, u64,
    ) -> u32;
    call_with_twenty!(black_box(twenty as Twenty), x, y)
}

pub fn c_calling_convention(a: u64, b: u32) -> (i64, i8) {
    #[repr(C)]
    struct Pair(i64, i8);
    #[inline(never)]
    extern "C" fn combine(small: i8, pair: Pair, half: u16, long: u64) -> Pair {
        Pair(pair.0 ^ long as i64 ^ half as i64, pair.1.wrapping_add(small) >> 1)
    }
    let combine = black_box(combine as extern "C" fn(i8, Pair, u16, u64) -> Pair);
    let pair = combine(b as i8, Pair(a as i64, a as i8), b as u16, a >> 3);
    (pair.0, pair.1)
}

pub fn permuted_arguments(a: u64, b: u32, c: u32) -> u32 {
    #[inline(never)]
    fn inner(a: u32, b: u64, c: u32, d: u64, e: u32) -> u32 {
        mix64(mix64(mix(mix(a, c), e), b), d)
    }
    #[inline(never)]
    fn outer(a: u32, b: u64, c: u32, d: u64, e: u32) -> u32 {
        inner(c, d.rotate_left(32), e, b, a) ^ inner(e, b, a, b, a)
    }
    outer(b, a, c, !a, b ^ c)
}

pub fn values_that_live_across_calls(seed: u32) -> u32 {
    let mut noise = Noise(seed);
    macro_rules! keep {
        ($($name:ident)*) => {{
            $(let $name = (noise.next() as u64) << 32 | noise.next() as u64;)*
            let mut hash = noise.next();
            $(hash = mix64(hash, $name);)*
            hash
        }};
    }
    keep!(a b c d e f g h i j k l m n o p)
}

pub fn function_pointers(a: u32, b: u32, choice: u8) -> u32 {
    let functions: [fn(u32, u32) -> u32; 5] =
        [u32::wrapping_add, u32::rotate_left, u32::min, mix, |a, b| a & !b];
    let chosen = black_box(&functions).get(choice as usize % 6).copied();
    chosen.map_or(7, |function| function(function(a, b), b))
}

pub fn closures(a: u32, b: u64) -> (u32, u64) {
    #[inline(never)]
    fn repeat(times: u32, action: &mut dyn FnMut(u32)) {
        (0..times).for_each(action);
    }
    let (mut hash, mut long) = (0, b);
    repeat(a % 5, &mut |index| hash = mix64(hash, b ^ index as u64));
    repeat(a % 3, &mut |index| long = long.rotate_left(index + 1));
    (hash, long)
}

trait Named {
    fn name(&self) -> &'static str;
}

trait Accumulator: Named {
    fn add(&mut self, value: u64);

    fn total(&self) -> u64 {
        digest(self.name().as_bytes()) as u64
    }
}

struct Sum(u64);
struct Parity(u8);
struct Ignore;

macro_rules! named {
    ($($type:ident)*) => {$(
        impl Named for $type {
            fn name(&self) -> &'static str {
                stringify!($type)
            }
        }
    )*};
}
named!(Sum Parity Ignore);

impl Accumulator for Sum {
    fn add(&mut self, value: u64) {
        self.0 = self.0.wrapping_add(value);
    }

    fn total(&self) -> u64 {
        self.0
    }
}

impl Accumulator for Parity {
    fn add(&mut self, value: u64) {
        self.0 ^= value.count_ones() as u8;
    }

    fn total(&self) -> u64 {
        self.0 as u64
    }
}

impl Accumulator for Ignore {
    fn add(&mut self, _: u64) {}
}

pub fn trait_objects(a: u64, choice: u8) -> (u64, u32, u32) {
    let mut all: [&mut dyn Accumulator; 3] = [&mut Sum(a), &mut Parity(choice), &mut Ignore];
    let chosen = &mut *black_box(&mut all)[choice as usize % 3];
    chosen.add(a >> 1);
    let upcast: &dyn Named = chosen;
    (chosen.total(), size_of_val(chosen) as u32, digest(upcast.name().as_bytes()))
}

pub fn downcast(a: u32) -> Option<u32> {
    let values: [&dyn core::any::Any; 2] = [&a, &(a as i32)];
    black_box(values)[a as usize % 2].downcast_ref::<u32>().copied()
}

pub fn black_boxes(a: u8, b: u64, c: u128) -> (u8, u64, u128) {
    black_box(());
    (black_box(a), *black_box(&b), black_box([c, !c])[a as usize % 2])
}
