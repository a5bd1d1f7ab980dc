//! Bounds the decoder's time and memory. A placeholder can repeat a value, so a short log can
//! stand for any amount of text.

use super::Error;

/// What each step counts as, beyond the text that it reads or makes.
const STEP_BYTES: usize = 32;

pub struct Budget(usize);

impl Budget {
    pub fn new(bytes: usize) -> Self {
        Self(bytes)
    }

    pub fn spend(&mut self, bytes: usize) -> Result<(), Error> {
        self.0 = self.0.checked_sub(STEP_BYTES + bytes).ok_or(Error::TooLong)?;
        Ok(())
    }
}
