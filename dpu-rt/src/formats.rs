//! How the log shows the runtime's guards and errors, so that `unwrap!` takes its results.

use crate::{
    Format, Formatter,
    sync::{MutexGuard, SendError, TryRecvError, TrySendError},
};

#[diagnostic::do_not_recommend]
impl<T: Format + ?Sized> Format for MutexGuard<'_, T> {
    #[inline]
    fn format(&self, f: Formatter<'_>) {
        T::format(self, f);
    }
}

#[diagnostic::do_not_recommend]
impl<T> Format for SendError<T> {
    fn format(&self, f: Formatter<'_>) {
        crate::write!(f, "SendError(..)");
    }
}

#[diagnostic::do_not_recommend]
impl<T> Format for TrySendError<T> {
    fn format(&self, f: Formatter<'_>) {
        match self {
            Self::Full(_) => crate::write!(f, "Full(..)"),
            Self::Closed(_) => crate::write!(f, "Closed(..)"),
        }
    }
}

#[diagnostic::do_not_recommend]
impl Format for TryRecvError {
    fn format(&self, f: Formatter<'_>) {
        match self {
            Self::Empty => crate::write!(f, "Empty"),
            Self::Closed => crate::write!(f, "Closed"),
        }
    }
}
