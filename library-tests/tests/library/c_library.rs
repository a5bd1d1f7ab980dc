//! What each counterpart of a C function must do.

use std::cmp::Ordering::{Equal, Greater, Less};

use crate::{
    device::{Device, args},
    inputs::Random,
    suite::Suite,
};

const NONE: Option<()> = None;

/// Declares examples by a list of `name: check(arguments => expected), ..;`.
macro_rules! examples {
    ($suite:ident, $module:literal: $($name:ident: $($check:ident($($argument:expr),* => $expected:expr)),*;)*) => {
        $($suite.example($module, stringify!($name), |device| {
            $(device.$check(args![$($argument),*], $expected);)*
        });)*
    };
}

pub fn string(suite: &mut Suite) {
    examples! { suite, "string":
        memcpy: leaves("...................", "nineteen characters" => "nineteen characters"),
            panics("..", "abc" => "");
        memmove: leaves("0123456789abcdef", 0, 1, 14 => "00123456789abcdf"),
            leaves("0123456789abcdef", 4, 0, 11 => "456789abcdebcdef"), panics("ab", 0, 1, 2 => "");
        memset: leaves("nineteen characters", b'*' => [b'*'; 19]), leaves("", b'*' => "");
        memcmp: returns("abc", "abd" => Less), returns("abc", "abc" => Equal),
            returns("abc", "ab" => Greater), returns(b"\x80", "a" => Greater);
        strncmp: returns("abc", "abd", 2 => Equal), returns("abc", "abd", 3 => Less),
            returns("abc", "ab", 9 => Greater);
        memchr: returns("hello", b'l' => Some(2)), returns("hello", b'x' => NONE);
        strrchr: returns("hello", b'l' => Some(3)), returns("hello", b'x' => NONE);
        strlen: returns("longer than two words\0a\0" => Some(21)), returns("\0" => Some(0)),
            returns("abc" => NONE);
        strnlen: returns("abc\0e", 9 => 3), returns("abc\0e", 2 => 2), returns("abc", 9 => 3);
        strcpy: leaves(".....", "abc" => "abc.."), panics("..", "abc" => "");
        strncpy: leaves(".....", "abc" => "abc\0\0"), leaves("..", "abc" => "ab");
        strdup: returns("abc" => Some("abc")), returns([b'a'; 17] => NONE);
        strcat: returns("abc", "de" => Some("abcde")), returns([b'a'; 16], "b" => NONE);
        strncat: returns("abc", "de", 1 => Some("abcd")), returns("abc", "de", 9 => Some("abcde")),
            returns([b'a'; 16], "b", 1 => NONE);
        strspn: returns("aabxa", "ab" => 3), returns("ab", "" => 0),
            returns("za!", "abcdefghijklmnopqrstuvwxyz" => 2);
        strcspn: returns("key=value", ":=" => 3), returns("key", ":=" => 3);
        strpbrk: returns("key=value", ":=" => Some(3)), returns("key", ":=" => NONE);
        strstr: returns("abababc", "abc" => Some(4)), returns("ab", "abc" => NONE),
            returns("ab", "" => Some(0));
        strstr_text: returns("abababc", "abc" => Some(4)), returns("ababab", "bb" => NONE),
            returns("aaaabaaab", "aaab" => Some(1)), returns("ab", "" => Some(0));
        strtok_r: returns(",a, ,bc", ", ", 1 => Some("bc")), returns(",a,", ", ", 1 => NONE);
        strsep: returns("a,,bc", ",", 1 => Some("")), returns("a,,bc", ",", 2 => Some("bc")),
            returns("a", ",", 1 => NONE);
        strlwr: leaves("@AZ[`az{É" => "@az[`az{É");
        strupr: leaves("@AZ[`az{é" => "@AZ[`AZ{é");
        strrev: leaves("abcde" => "edcba"), leaves("ab" => "ba"), leaves("" => "");
        strerror: returns(2 => Some("not found")), returns(3 => NONE);
    }
}

pub fn ctype(suite: &mut Suite) {
    const UPPER: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const LOWER: &str = "abcdefghijklmnopqrstuvwxyz";
    const DIGITS: &str = "0123456789";
    const PUNCTUATION: &str = r##"!"#$%&'()*+,-./:;<=>?@[\]^_`{|}~"##;
    let controls: String = ('\0'..' ').collect();
    let classes: [(_, &[&str]); _] = [
        ("isalnum", &[UPPER, LOWER, DIGITS]),
        ("isalpha", &[UPPER, LOWER]),
        ("isblank", &[" \t"]),
        ("iscntrl", &[&controls, "\x7f"]),
        ("isdigit", &[DIGITS]),
        ("isgraph", &[UPPER, LOWER, DIGITS, PUNCTUATION]),
        ("islower", &[LOWER]),
        ("isprint", &[UPPER, LOWER, DIGITS, PUNCTUATION, " "]),
        ("ispunct", &[PUNCTUATION]),
        ("isspace", &[" \t\n\x0b\x0c\r"]),
        ("isupper", &[UPPER]),
        ("isxdigit", &[DIGITS, "abcdefABCDEF"]),
    ];
    for (name, parts) in classes {
        let members = parts.concat().into_bytes();
        suite.example("ctype", name, |device| {
            (0..=u8::MAX).for_each(|c| device.returns(args![c], members.contains(&c)));
        });
    }
    for (name, from, to) in [("tolower", UPPER, LOWER), ("toupper", LOWER, UPPER)] {
        let convert = |c| from.bytes().position(|b| b == c).map_or(c, |at| to.as_bytes()[at]);
        suite.example("ctype", name, |device| {
            (0..=u8::MAX).for_each(|c| device.returns(args![c], convert(c)));
        });
    }
}

pub fn stdlib(suite: &mut Suite) {
    examples! { suite, "stdlib":
        abs: returns(-7 => 7), returns(i32::MAX => i32::MAX);
        labs: returns(-1_i64 << 40 => 1_i64 << 40), returns(7 => 7);
        div: returns(-7, 2 => (-3, -1)), returns(i32::MAX, -10 => (-214_748_364, 7)),
            panics(1, 0 => "divide by zero"), panics(i32::MIN, -1 => "overflow");
        ldiv: returns(-70_000_000_001_i64, 10 => (-7_000_000_000_i64, -1)),
            returns(i64::MAX, 1_i64 << 40 => ((1 << 23) - 1, (1_i64 << 40) - 1)),
            panics(1, 0 => "divide by zero");
        atoi: returns("-2147483648" => Some(i32::MIN)), returns("+42" => Some(42)),
            returns("2147483648" => NONE), returns(" 1" => NONE), returns("1x" => NONE);
        atol: returns("9223372036854775807" => Some(i64::MAX)), returns("-42" => Some(-42)),
            returns("9223372036854775808" => NONE);
        strtol: returns("-fF", 16 => Some(-255)), returns("0x1", 16 => NONE),
            returns("1y2p0ij32e8e7", 36 => Some(i64::MAX)), returns("2", 2 => NONE);
        abort: returns(0 => ()), panics(-1 => "negative");
    }
    suite.example("stdlib", "qsort", |device| sorts(device, <[u32]>::sort));
    suite.example("stdlib", "qsort_by", |device| sorts(device, |v| v.sort_by_key(|x| !x)));
    suite.example("stdlib", "qsort_short", |device| sorts(device, <[u32]>::sort));
}

fn sorts(device: &mut Device, sort: fn(&mut [u32])) {
    let as_bytes = |numbers: &[u32]| numbers.iter().flat_map(|x| x.to_le_bytes()).collect();
    let mut random = Random::new();
    for len in [0, 1, 2, 7, 20, 21, 33, 100, 512] {
        for distinct in [3, u32::MAX] {
            let mut numbers: Vec<_> = (0..len).map(|_| random.bits() as u32 % distinct).collect();
            let reply = device.call(&[as_bytes(&numbers)]);
            sort(&mut numbers);
            assert_eq!(reply.arguments, [as_bytes(&numbers)]);
        }
    }
}

pub fn assert(suite: &mut Suite) {
    examples! { suite, "stdlib":
        assert: returns(1, 2 => ()), panics(2, 2 => "x < y");
        assert_eq: returns(2, 2 => ()), panics(1, 2 => "left == right");
        static_assert: returns(5 => ());
    }
    suite.example("stdlib", "debug_assert", |device| {
        device.returns(args![1, 2], ());
        if device.has_debug_assertions {
            device.panics(args![2, 2], "x < y");
        } else {
            device.returns(args![2, 2], ());
        }
    });
}

pub fn stdio(suite: &mut Suite) {
    examples! { suite, "stdio":
        printf: prints(-42, 255 => "  -42 0xff");
        printf_float: prints(1.23456 => "1.235");
        puts: prints("more than eight bytes" => "more than eight bytes");
        putchar: prints(b'x' => "x");
        snprintf: returns(-42, 255 => Some("  -42 0xff")), returns(i32::MIN, -1 => NONE);
        snprintf_text: returns("abc" => Some("<abc>")), returns([b'a'; 15] => NONE);
        snprintf_float: returns(1.23456 => Some("1.235")), returns(1e30 => NONE);
    }
}
