//! The macros. Each hands `log!` what it is, and then one or more format strings with their
//! arguments, which are joined.

/// Logs a line that has no level, and is never filtered out.
///
/// The format string is that of `core::fmt`, with literal widths and precisions. The arguments
/// implement [`Format`](trait@crate::Format).
#[macro_export]
macro_rules! println {
    ($($line:tt)*) => { $crate::__private::log!($crate line() [$($line)*]) };
}

/// Logs a line at the level `trace`, as [`println!`] does. It is left out unless `DEFMT_LOG`
/// asks for it when the kernel is built.
#[macro_export]
macro_rules! trace {
    ($($line:tt)+) => { $crate::__private::log!($crate line(Trace) [$($line)+]) };
}

/// Logs a line at the level `debug`, as [`println!`] does. It is left out unless `DEFMT_LOG`
/// asks for it when the kernel is built.
#[macro_export]
macro_rules! debug {
    ($($line:tt)+) => { $crate::__private::log!($crate line(Debug) [$($line)+]) };
}

/// Logs a line at the level `info`, as [`println!`] does. `DEFMT_LOG` can leave it out when the
/// kernel is built.
#[macro_export]
macro_rules! info {
    ($($line:tt)+) => { $crate::__private::log!($crate line(Info) [$($line)+]) };
}

/// Logs a line at the level `warn`, as [`println!`] does. `DEFMT_LOG` can leave it out when the
/// kernel is built.
#[macro_export]
macro_rules! warn {
    ($($line:tt)+) => { $crate::__private::log!($crate line(Warn) [$($line)+]) };
}

/// Logs a line at the level `error`, as [`println!`] does. `DEFMT_LOG` can leave it out when the
/// kernel is built.
#[macro_export]
macro_rules! error {
    ($($line:tt)+) => { $crate::__private::log!($crate line(Error) [$($line)+]) };
}

/// Shows a part of a value, in an implementation of [`Format`](trait@crate::Format).
///
/// A placeholder that is `{}` or `{:?}` takes the options with which the whole value is logged.
#[macro_export]
macro_rules! write {
    ($formatter:expr, $($line:tt)+) => {
        $crate::__private::log!($crate write($formatter) [$($line)+])
    };
}

/// Panics as `core::panic!` does, but the values of the message reach the failure report in every
/// profile, and the host formats them.
#[macro_export]
macro_rules! panic {
    () => { ::core::panic!() };
    ($($line:tt)+) => { $crate::__private::log!($crate fail() [$($line)+]) };
}

/// `core::unreachable!` with a message as in [`panic!`].
#[macro_export]
macro_rules! unreachable {
    () => { ::core::unreachable!() };
    ($($line:tt)+) => {
        $crate::__private::log!($crate fail() ["internal error: entered unreachable code: "] [$($line)+])
    };
}

/// `core::todo!` with a message as in [`panic!`].
#[macro_export]
macro_rules! todo {
    () => { ::core::todo!() };
    ($($line:tt)+) => {
        $crate::__private::log!($crate fail() ["not yet implemented: "] [$($line)+])
    };
}

/// `core::unimplemented!` with a message as in [`panic!`].
#[macro_export]
macro_rules! unimplemented {
    () => { ::core::unimplemented!() };
    ($($line:tt)+) => {
        $crate::__private::log!($crate fail() ["not implemented: "] [$($line)+])
    };
}

/// `core::assert!` with a message as in [`panic!`].
#[macro_export]
macro_rules! assert {
    ($condition:expr $(,)?) => { ::core::assert!($condition) };
    ($condition:expr, $($line:tt)+) => { if !$condition { $crate::panic!($($line)+) } };
}

/// Panics if two values differ. The failure report shows both, as with [`panic!`].
#[macro_export]
macro_rules! assert_eq {
    ($left:expr, $right:expr $(, $($($line:tt)+)?)?) => {
        match (&$left, &$right) {
            (left, right) => if !(*left == *right) {
                $crate::__private::log!($crate fail()
                    ["assertion `left == right` failed"] $($([": "] [$($line)+])?)?
                    ["\n  left: {:?}\n right: {:?}", *left, *right])
            },
        }
    };
}

/// Panics if two values are equal. The failure report shows both, as with [`panic!`].
#[macro_export]
macro_rules! assert_ne {
    ($left:expr, $right:expr $(, $($($line:tt)+)?)?) => {
        match (&$left, &$right) {
            (left, right) => if !(*left != *right) {
                $crate::__private::log!($crate fail()
                    ["assertion `left != right` failed"] $($([": "] [$($line)+])?)?
                    ["\n  left: {:?}\n right: {:?}", *left, *right])
            },
        }
    };
}

/// [`assert!`] in the `dev` profile, and nothing in `release`.
#[macro_export]
macro_rules! debug_assert {
    ($($check:tt)+) => { if ::core::cfg!(debug_assertions) { $crate::assert!($($check)+) } };
}

/// [`assert_eq!`] in the `dev` profile, and nothing in `release`.
#[macro_export]
macro_rules! debug_assert_eq {
    ($($check:tt)+) => { if ::core::cfg!(debug_assertions) { $crate::assert_eq!($($check)+) } };
}

/// [`assert_ne!`] in the `dev` profile, and nothing in `release`.
#[macro_export]
macro_rules! debug_assert_ne {
    ($($check:tt)+) => { if ::core::cfg!(debug_assertions) { $crate::assert_ne!($($check)+) } };
}

/// The value in a `Some` or an `Ok`. Otherwise it panics, and the failure report shows the error
/// after the optional message, as with [`panic!`].
#[macro_export]
macro_rules! unwrap {
    ($fallible:expr $(,)?) => { $crate::unwrap!($fallible, "unwrap failed") };
    ($fallible:expr, $($line:tt)+) => {
        match $crate::__private::IntoResult::into_result($fallible) {
            ::core::result::Result::Ok(value) => value,
            ::core::result::Result::Err(error) => {
                $crate::__private::log!($crate fail() [$($line)+] [": {:?}", error])
            }
        }
    };
}

/// [`unwrap!`] with a message.
#[macro_export]
macro_rules! expect {
    ($fallible:expr, $($line:tt)+) => { $crate::unwrap!($fallible, $($line)+) };
}
