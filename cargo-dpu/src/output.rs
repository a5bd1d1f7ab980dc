//! Standard output and standard error, whose readers may leave early.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Stdout, Write};

pub type Output = BufWriter<Unread<Stdout>>;

pub fn standard() -> Output {
    BufWriter::new(Unread(io::stdout()))
}

/// Drops what a closed pipe refuses, so that `| head` changes no exit status.
pub struct Unread<W>(W);

impl<W: Write> Write for Unread<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush(), ())
    }
}

fn unless_closed<T>(result: io::Result<T>, instead: T) -> io::Result<T> {
    match result {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(instead),
        result => result,
    }
}

/// Writes to standard error. If that fails there is nowhere left to say so.
pub fn diagnose(level: &str, message: impl Display) {
    let _ = writeln!(io::stderr(), "{level}: {message}");
}

/// Text from a file, made safe for a terminal and for one line.
pub fn printable(text: &str) -> String {
    text.replace('\t', " ").replace(char::is_control, "\u{fffd}")
}

/// `1 tasklet`, `2 tasklets`.
pub fn count(number: impl Into<u64>, one: &str, several: &str) -> String {
    let number = number.into();
    format!("{number} {}", if number == 1 { one } else { several })
}

/// `v1A, 16 tasklets`.
pub fn machine(program: &dpu_host::Program) -> String {
    format!("{}, {}", program.chip(), count(program.tasklets(), "tasklet", "tasklets"))
}
