//! `stdlib.h` and `assert.h`.

pub fn abs(x: i32) -> i32 {
    x.abs()
}

pub fn labs(x: i64) -> i64 {
    x.abs()
}

pub fn div(x: i32, y: i32) -> (i32, i32) {
    (x / y, x % y)
}

pub fn ldiv(x: i64, y: i64) -> (i64, i64) {
    (x / y, x % y)
}

pub fn atoi(text: &str) -> Option<i32> {
    text.parse::<i32>().ok()
}

pub fn atol(text: &str) -> Option<i64> {
    text.parse::<i64>().ok()
}

pub fn strtol(text: &str, radix: u32) -> Option<i64> {
    i64::from_str_radix(text, radix).ok()
}

pub fn qsort(v: &mut [u32]) {
    v.sort_unstable()
}

pub fn qsort_by(v: &mut [u32]) {
    v.sort_unstable_by(|a, b| b.cmp(a))
}

pub fn qsort_short(v: &mut [u32]) {
    for i in 1..v.len() {
        let at = v[..i].partition_point(|&x| x <= v[i]);
        for j in at..i {
            v.swap(j, i)
        }
    }
}

pub fn abort(x: i32) {
    if x < 0 {
        panic!("negative")
    }
}

pub fn assert(x: i32, y: i32) {
    assert!(x < y)
}

pub fn assert_eq(x: i32, y: i32) {
    assert_eq!(x, y)
}

pub fn debug_assert(x: i32, y: i32) {
    debug_assert!(x < y)
}

pub fn static_assert(_: i32) {
    const { assert!(size_of::<i32>() == 4) }
}
