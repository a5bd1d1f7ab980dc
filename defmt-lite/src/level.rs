//! How much a line matters.

use core::fmt;

/// How much a line matters, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// From `trace!`.
    Trace = 1,
    /// From `debug!`.
    Debug,
    /// From `info!`.
    Info,
    /// From `warn!`.
    Warn,
    /// From `error!`.
    Error,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Trace => "TRACE",
            Self::Debug => "DEBUG",
            Self::Info => "INFO",
            Self::Warn => "WARN",
            Self::Error => "ERROR",
        })
    }
}

/// The least level that is kept where the filter says nothing.
const DEFAULT: Level = Level::Info;

/// Whether a call in `module` is kept. Each of `rules` is a module's path, empty for all modules,
/// and its least level, `None` for off. The longest path wins, and of equal ones the last.
pub const fn is_enabled(level: Level, module: &str, mut rules: &[(&str, Option<Level>)]) -> bool {
    let (mut longest, mut least) = (0, Some(DEFAULT));
    while let [(path, rule), rest @ ..] = rules {
        if path.len() >= longest && is_inside(module.as_bytes(), path.as_bytes()) {
            (longest, least) = (path.len(), *rule);
        }
        rules = rest;
    }
    matches!(least, Some(least) if level as u8 >= least as u8)
}

const fn is_inside(module: &[u8], path: &[u8]) -> bool {
    let mut same = 0;
    while same < path.len() && same < module.len() && path[same] == module[same] {
        same += 1;
    }
    path.is_empty() || same == path.len() && (same == module.len() || module[same] == b':')
}
