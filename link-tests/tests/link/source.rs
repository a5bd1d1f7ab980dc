//! Finds lines in the kernels' sources, so that tests state no line numbers.

use std::{fs, path::Path};

pub const KERNELS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/kernels");

pub struct Source {
    path: String,
    text: String,
}

impl Source {
    pub fn of(kernel: &str) -> Self {
        let path = format!("src/bin/{kernel}.rs");
        Self { text: fs::read_to_string(Path::new(KERNELS).join(&path)).unwrap(), path }
    }

    /// The number and text of the only line that holds `snippet`.
    #[track_caller]
    pub fn line(&self, snippet: &str) -> (usize, &str) {
        let lines = (1..).zip(self.text.lines()).filter(|(_, line)| line.contains(snippet));
        match lines.collect::<Vec<_>>()[..] {
            [line] => line,
            ref lines => panic!("`{snippet}` is on {} lines of {}", lines.len(), self.path),
        }
    }

    /// `FILE:LINE` of the only line that holds `snippet`.
    #[track_caller]
    pub fn place(&self, snippet: &str) -> String {
        format!("{}:{}", self.path, self.line(snippet).0)
    }
}

/// Fails unless `text` holds all of `parts`, in this order.
#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        match rest.split_once(part) {
            Some((_, after)) => rest = after,
            None => panic!("`{part}` is missing or out of order in:\n{text}"),
        }
    }
}
