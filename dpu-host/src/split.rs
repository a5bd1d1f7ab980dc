//! Spreading one slice over the DPUs, and putting it together again.

use std::ops::Range;

use dpu_sys::data::zeroed;

use crate::{Array, DpuSet, Error, Plain, Variable};

/// Which elements of a slice go to which DPU. The parts are in order, and their lengths differ by
/// at most 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    len: usize,
    parts: usize,
}

impl Split {
    /// The elements of each DPU.
    pub fn ranges(&self) -> impl ExactSizeIterator<Item = Range<usize>> + use<> {
        let (least, longer) = (self.len / self.parts, self.len % self.parts);
        let start = move |part: usize| part * least + part.min(longer);
        (0..self.parts).map(move |part| start(part)..start(part + 1))
    }

    /// Cuts another slice in the same places, for [`DpuSet::scatter`].
    ///
    /// # Panics
    ///
    /// If it has another length.
    #[track_caller]
    pub fn parts<'a, T>(&self, values: &'a [T]) -> impl Iterator<Item = &'a [T]> + use<'a, T> {
        assert_eq!(values.len(), self.len, "the slice is not as long as the one that was split");
        self.ranges().map(|range| &values[range])
    }
}

impl DpuSet {
    /// Spreads `values` evenly over the DPUs, and tells each in the variable `len` how many it got.
    /// Any number will do, fewer than the DPUs too.
    ///
    /// ```no_run
    /// # let mut dpus = dpu_host::DpuSet::new(&dpu_host::Program::from_file("k.elf")?, 7)?;
    /// let split = dpus.split("INPUT", "LEN", &[1_u8; 1001])?;
    /// dpus.launch()?;
    /// let output: Vec<u8> = dpus.join("OUTPUT", &split)?;
    /// assert_eq!(output.len(), 1001);
    /// # Ok::<(), dpu_host::Error>(())
    /// ```
    pub fn split<T: Plain>(
        &mut self,
        to: impl Array<T>,
        len: impl Variable<u32>,
        values: &[T],
    ) -> Result<Split, Error> {
        let split = Split { len: values.len(), parts: self.len() };
        // The scatter must not happen if the lengths cannot follow.
        len.place().of_value::<u32>(self.program())?;
        self.scatter(to, split.parts(values))?;
        self.set_each(len, split.ranges().map(|range| range.len() as u32))?;
        Ok(split)
    }

    /// Reads as many elements from each DPU as `split` gave it, into one vector.
    pub fn join<T: Plain>(&self, from: impl Array<T>, split: &Split) -> Result<Vec<T>, Error> {
        // Refuse before allocating.
        from.place().of_elements::<T>(self.program(), split.len.div_ceil(split.parts))?;
        let mut values = vec![zeroed(); split.len];
        let mut rest = &mut values[..];
        self.gather(from, split.ranges().map_while(|range| rest.split_off_mut(..range.len())))?;
        Ok(values)
    }
}
