//! Copying to and from a set's variables.

use bytemuck::{cast_slice, cast_slice_mut};

use crate::{DpuSet, Error, Place, Pod, Variable};

/// Transfers take any length from any offset, and touch no other byte. One that does not fit in its
/// variable is refused as a whole.
impl DpuSet {
    /// Writes one value to every DPU.
    pub fn set<T: Pod>(&mut self, to: impl Variable<T>, value: T) -> Result<(), Error> {
        self.broadcast(to, &[value])
    }

    /// Writes the same values to every DPU.
    pub fn broadcast<T: Pod>(&mut self, to: impl Variable<T>, values: &[T]) -> Result<(), Error> {
        self.write(0, to.place(), &vec![cast_slice(values); self.len()])
    }

    /// Writes the first part to DPU 0, the second to DPU 1, and so on. Parts may differ in length.
    /// If they run out, the remaining DPUs get nothing.
    pub fn scatter<T: Pod>(
        &mut self,
        to: impl Variable<T>,
        parts: impl IntoIterator<Item: AsRef<[T]>>,
    ) -> Result<(), Error> {
        let parts = self.one_each(parts)?;
        let parts: Vec<&[u8]> = parts.iter().map(|part| cast_slice(part.as_ref())).collect();
        self.write(0, to.place(), &parts)
    }

    /// Writes values to one DPU.
    pub fn copy_to<T: Pod>(
        &mut self,
        dpu: usize,
        to: impl Variable<T>,
        values: &[T],
    ) -> Result<(), Error> {
        self.write(dpu, to.place(), &[cast_slice(values)])
    }

    /// Reads one value from one DPU.
    pub fn get<T: Pod>(&self, dpu: usize, from: impl Variable<T>) -> Result<T, Error> {
        let mut value = T::zeroed();
        self.copy_from(dpu, from, std::slice::from_mut(&mut value))?;
        Ok(value)
    }

    /// Fills `values` from one DPU.
    pub fn copy_from<T: Pod>(
        &self,
        dpu: usize,
        from: impl Variable<T>,
        values: &mut [T],
    ) -> Result<(), Error> {
        self.read(dpu, from.place(), &mut [cast_slice_mut(values)])
    }

    /// Fills the first part from DPU 0, the second from DPU 1, and so on. Parts may differ in length,
    /// and be fewer than the DPUs.
    pub fn gather<'a, T: Pod>(
        &self,
        from: impl Variable<T>,
        parts: impl IntoIterator<Item = &'a mut (impl AsMut<[T]> + ?Sized + 'a)>,
    ) -> Result<(), Error> {
        let mut parts = self.one_each(parts)?;
        let mut parts: Vec<&mut [u8]> =
            parts.iter_mut().map(|part| cast_slice_mut(part.as_mut())).collect();
        self.read(0, from.place(), &mut parts)
    }

    fn one_each<P>(&self, parts: impl IntoIterator<Item = P>) -> Result<Vec<P>, Error> {
        let count = self.len();
        let parts: Vec<P> = parts.into_iter().take(count + 1).collect();
        if parts.len() > count { Err(Error::TooManyParts { count }) } else { Ok(parts) }
    }

    fn write(&mut self, first: usize, to: Place<'_>, parts: &[&[u8]]) -> Result<(), Error> {
        self.check_index(first)?;
        let longest = parts.iter().map(|part| part.len()).max().unwrap_or(0);
        let to = to.resolve(self.program(), longest)?;
        self.backend.write(first, to, parts)
    }

    fn read(&self, first: usize, from: Place<'_>, parts: &mut [&mut [u8]]) -> Result<(), Error> {
        self.check_index(first)?;
        let longest = parts.iter().map(|part| part.len()).max().unwrap_or(0);
        self.backend.read(first, from.resolve(self.program(), longest)?, parts)
    }
}
