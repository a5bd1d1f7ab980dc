//! Options and arguments mean what they do in `core::fmt`.

use proptest::prelude::*;

use crate::{config, texts};

macro_rules! integers {
    ($($name:ident: $ty:ty,)*) => {
        proptest! {
            #![proptest_config(config())]
            $(#[test]
            fn $name(x in prop_oneof![any::<$ty>(), Just(0), Just(<$ty>::MIN), Just(<$ty>::MAX)]) {
                same_as_std!("{x} {x:?} {x:x} {x:X} {x:#x} {x:o} {x:#b} {x:e} {x:.2E} {x:x?}");
                same_as_std!("{x:12}|{x:<12}|{x:é^13}|{x:012}|{x:+}|{x:+#012x}|{x:<08}|{x:#040b}");
            })*
        }
    };
}

integers! {
    u8_matches_std: u8, u16_matches_std: u16, u32_matches_std: u32, u64_matches_std: u64,
    i8_matches_std: i8, i16_matches_std: i16, i32_matches_std: i32, i64_matches_std: i64,
    u128_matches_std: u128, i128_matches_std: i128,
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn floats_match_std(x in prop::num::f32::ANY, y in prop::num::f64::ANY) {
        same_as_std!("{x} {x:?} {x:e} {x:.3} {x:+012.2} {x:>20?} {x:.1E} {x:.2?}");
        same_as_std!("{y} {y:?} {y:e} {y:.3} {y:+012.2} {y:>20?} {y:.1E} {y:.2?}");
    }

    #[test]
    fn text_matches_std(text: String, c: char, truth: bool) {
        let text = text.as_str();
        same_as_std!("{text}|{text:?}|{text:20}|{text:*>20.3}|{text:20?}|{text:$<9}");
        same_as_std!("{c}|{c:?}|{c:^4}|{c:5?}|{truth}|{truth:?}|{truth:>7}");
    }

    #[test]
    fn slices_match_std(numbers: Vec<i16>, rows: [[u64; 2]; 3]) {
        let numbers = numbers.as_slice();
        same_as_std!("{numbers:?} {numbers:04x?} {rows:?} {:?}", ["a", "b\n"]);
    }
}

#[test]
fn arguments_resolve_as_in_std() {
    let (a, b) = (1, 2);
    same_as_std!("{{{}}} {1} {} {a} {c} {0} }}", a + 10, b, c = a == b,);
    same_as_std!("{a} {a:x}", a = b * 100);
    same_as_std!("nul \0 and {}", &mut &5usize);
}

#[test]
fn notations_reach_the_elements_of_a_slice() {
    let lines = texts(|| defmt_lite::println!("{0} {0:#x} {1}", [10u8, 255], ["a"]));
    assert_eq!(lines, [r#"[10, 255] [0xa, 0xff] ["a"]"#]);
}

#[test]
fn the_types_of_defmt_are_accepted() {
    let lines =
        texts(|| defmt_lite::println!("{=u8:#x} {=str} {=[u8]} {=?}", 255, "a", [1, 2], ()));
    assert_eq!(lines, ["0xff a [1, 2] ()"]);
}
