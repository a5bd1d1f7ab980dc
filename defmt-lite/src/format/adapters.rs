//! Logs the types of other crates through `core::fmt`.

use core::fmt::{self, Write};

use crate::{Format, Formatter};

/// Logs a value through its `Debug`. That formats on the DPU, at the cost of hundreds of
/// instructions, and ignores the placeholder's options.
#[derive(Debug)]
pub struct Debug2Format<'a, T: ?Sized>(pub &'a T);

/// Logs a value through its `Display`, as [`Debug2Format`] does through `Debug`.
#[derive(Debug)]
pub struct Display2Format<'a, T: ?Sized>(pub &'a T);

#[diagnostic::do_not_recommend]
impl<T: fmt::Debug + ?Sized> Format for Debug2Format<'_, T> {
    fn format(&self, f: Formatter<'_>) {
        Text(f).show(format_args!("{:?}", self.0));
    }
}

#[diagnostic::do_not_recommend]
impl<T: fmt::Display + ?Sized> Format for Display2Format<'_, T> {
    fn format(&self, f: Formatter<'_>) {
        Text(f).show(format_args!("{}", self.0));
    }
}

struct Text<'a>(Formatter<'a>);

impl Text<'_> {
    #[inline]
    fn show(mut self, arguments: fmt::Arguments<'_>) {
        if self.write_fmt(arguments).is_err() {
            crate::write!(self.0, "<error>");
        }
    }
}

impl Write for Text<'_> {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // A placeholder with an option of its own inherits none.
        crate::write!(self.0, "{text:<}");
        Ok(())
    }
}
