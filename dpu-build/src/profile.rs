//! Cargo profiles, as far as they apply to kernels.

use std::{convert::Infallible, fmt, str::FromStr};

/// A cargo profile. Kernels are always optimised, so it decides only which checks they carry.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Profile {
    /// No overflow checks or debug assertions, unless the manifest turns them on.
    #[default]
    Release,
    /// Overflow checks and debug assertions, unless the manifest turns them off.
    Dev,
    /// A profile that the kernel's manifest defines.
    Custom(String),
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Release => "release",
            Self::Dev => "dev",
            Self::Custom(name) => name,
        })
    }
}

impl FromStr for Profile {
    type Err = Infallible;

    fn from_str(name: &str) -> Result<Self, Infallible> {
        Ok(match name {
            "release" => Self::Release,
            "dev" => Self::Dev,
            _ => Self::Custom(name.to_owned()),
        })
    }
}
