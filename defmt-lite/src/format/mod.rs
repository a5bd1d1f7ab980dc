//! The types that can be logged.

/// Implements `Format` with bodies that each append exactly one value.
macro_rules! formats {
    ($($(#[$inline:meta])? [$($generics:tt)*] $ty:ty => |$value:pat_param, $f:pat_param| $body:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $crate::Format for $ty {
            $(#[$inline])?
            fn format(&self, $f: $crate::Formatter<'_>) {
                let $value = self;
                $body
            }

            #[inline(always)]
            fn format_as_one_value(&self, f: $crate::Formatter<'_>) {
                self.format(f);
            }
        }
    )*};
}

mod adapters;
mod collections;
mod core_types;
mod primitives;

pub use adapters::{Debug2Format, Display2Format};

use crate::{Formatter, wire::Tag};

/// A type that the log macros take, whether the placeholder is `{}` or `{:?}`.
///
/// `#[derive(Format)]` shows a struct or an enum as `#[derive(Debug)]` does. By hand:
///
/// ```
/// use defmt_lite::{Format, Formatter};
///
/// struct Millivolts(u32);
///
/// impl Format for Millivolts {
///     fn format(&self, f: Formatter<'_>) {
///         defmt_lite::write!(f, "{} mV", self.0);
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be logged",
    note = "add `#[derive(Format)]` to the type, or wrap the value in `Debug2Format`"
)]
pub trait Format {
    /// Shows the value, with any number of calls of [`write!`](crate::write).
    fn format(&self, f: Formatter<'_>);

    /// Not part of the API. An implementation whose `format` is one value needs no brackets.
    #[doc(hidden)]
    #[inline]
    fn format_as_one_value(&self, f: Formatter<'_>) {
        f.group(Tag::Sequence, || self.format(f));
    }
}
