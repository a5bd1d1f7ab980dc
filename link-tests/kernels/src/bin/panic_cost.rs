//! Functions with one check each, and their twins without it.

#![no_std]
#![no_main]

use core::hint::black_box;

macro_rules! twins {
    ($($check:ident($($name:ident: $type:ty = $value:expr),*) $with:block $without:block)*) => {
        $(mod $check {
            #[inline(never)]
            pub fn checked($($name: $type),*) -> u32 $with

            #[inline(never)]
            pub unsafe fn unchecked($($name: $type),*) -> u32 {
                // SAFETY: the caller passes values for which the check holds.
                unsafe { $without }
            }
        })*

        #[dpu_rt::entry]
        fn main() {
            $(
                black_box($check::checked($(black_box($value)),*));
                // SAFETY: the checked twin took the same values.
                black_box(unsafe { $check::unchecked($(black_box($value)),*) });
            )*
        }
    };
}

twins! {
    index(values: &[u32] = &[1, 2], at: usize = 1)
        { values[at] }
        { *values.get_unchecked(at) }
    unwrap(value: Option<u32> = Some(1))
        { value.unwrap() + 1 }
        { value.unwrap_unchecked() + 1 }
    expect(value: Result<u32, u32> = Ok(1))
        { value.expect("a ripe banana") + 2 }
        { value.unwrap_unchecked() + 2 }
    assert(a: u32 = 1, b: u32 = 2)
        { assert!(a < b, "{a} gooseberries are more than {b}"); a ^ b }
        { core::hint::assert_unchecked(a < b); a ^ b }
    assert_eq(a: u32 = 1, b: u32 = 1)
        { assert_eq!(a, b); a + 3 }
        { core::hint::assert_unchecked(a == b); a + 3 }
    divide(a: u32 = 7, b: u32 = 2)
        { a / b + 1 }
        { a.checked_div(b).unwrap_unchecked() + 1 }
}
