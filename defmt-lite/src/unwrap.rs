//! What `unwrap!` takes.

use core::convert::Infallible;

/// An `Option` or a `Result`.
#[diagnostic::on_unimplemented(message = "`unwrap!` takes an `Option` or a `Result`, not `{Self}`")]
pub trait IntoResult {
    /// What it holds on success.
    type Value;
    /// What the failure report shows otherwise.
    type Error;

    /// One or the other.
    fn into_result(self) -> Result<Self::Value, Self::Error>;
}

impl<T> IntoResult for Option<T> {
    type Value = T;
    type Error = Option<Infallible>;

    #[inline(always)]
    fn into_result(self) -> Result<T, Self::Error> {
        self.ok_or(None)
    }
}

impl<T, E> IntoResult for Result<T, E> {
    type Value = T;
    type Error = E;

    #[inline(always)]
    fn into_result(self) -> Self {
        self
    }
}
