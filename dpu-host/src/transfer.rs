//! Copying to and from a set's variables.

use std::slice;

use dpu_sys::data::{bytes_of, bytes_of_mut, zeroed};

use crate::{
    Array, DpuSet, Error, Failure, Memory, Plain, Variable, lock::lock, traffic::Direction,
};

/// Transfers take any length from any offset, and touch no other byte. One that does not fit in its
/// variable, or has another type than the program records, is refused as a whole.
impl DpuSet {
    /// Writes one value to every DPU.
    pub fn set<T: Plain>(&mut self, to: impl Variable<T>, value: T) -> Result<(), Error> {
        let to = to.place().of_value::<T>(self.program())?;
        self.write(self.dpus().start, to, &vec![bytes_of(slice::from_ref(&value)); self.len()])
    }

    /// Writes the first value to the first DPU, and so on. If they run out, the remaining DPUs get
    /// nothing.
    pub fn set_each<T: Plain>(
        &mut self,
        to: impl Variable<T>,
        values: impl IntoIterator<Item = T>,
    ) -> Result<(), Error> {
        let to = to.place().of_value::<T>(self.program())?;
        let values = self.one_each(values)?;
        self.write(self.dpus().start, to, &values.chunks(1).map(bytes_of).collect::<Vec<_>>())
    }

    /// Writes the same values to every DPU.
    pub fn broadcast<T: Plain>(&mut self, to: impl Array<T>, values: &[T]) -> Result<(), Error> {
        let to = to.place().of_elements::<T>(self.program(), values.len())?;
        self.write(self.dpus().start, to, &vec![bytes_of(values); self.len()])
    }

    /// Writes the first part to the first DPU, and so on. Parts may differ in length. If they run
    /// out, the remaining DPUs get nothing.
    pub fn scatter<T: Plain>(
        &mut self,
        to: impl Array<T>,
        parts: impl IntoIterator<Item: AsRef<[T]>>,
    ) -> Result<(), Error> {
        let parts = self.one_each(parts)?;
        let longest = parts.iter().map(|part| part.as_ref().len()).max().unwrap_or(0);
        let to = to.place().of_elements::<T>(self.program(), longest)?;
        let parts: Vec<&[u8]> = parts.iter().map(|part| bytes_of(part.as_ref())).collect();
        self.write(self.dpus().start, to, &parts)
    }

    /// Writes values to one DPU.
    pub fn copy_to<T: Plain>(
        &mut self,
        dpu: usize,
        to: impl Array<T>,
        values: &[T],
    ) -> Result<(), Error> {
        let to = to.place().of_elements::<T>(self.program(), values.len())?;
        self.write(dpu, to, &[bytes_of(values)])
    }

    /// Reads one value from one DPU.
    pub fn get<T: Plain>(&self, dpu: usize, from: impl Variable<T>) -> Result<T, Error> {
        let from = from.place().of_value::<T>(self.program())?;
        let mut value = zeroed();
        self.read(dpu, from, &mut [bytes_of_mut(slice::from_mut(&mut value))])?;
        Ok(value)
    }

    /// Reads one value from every DPU.
    pub fn get_all<T: Plain>(&self, from: impl Variable<T>) -> Result<Vec<T>, Error> {
        let from = from.place().of_value::<T>(self.program())?;
        let mut values = vec![zeroed(); self.len()];
        let mut parts: Vec<&mut [u8]> = values.chunks_mut(1).map(bytes_of_mut).collect();
        self.read(self.dpus().start, from, &mut parts)?;
        Ok(values)
    }

    /// Fills `values` from one DPU.
    pub fn copy_from<T: Plain>(
        &self,
        dpu: usize,
        from: impl Array<T>,
        values: &mut [T],
    ) -> Result<(), Error> {
        let from = from.place().of_elements::<T>(self.program(), values.len())?;
        self.read(dpu, from, &mut [bytes_of_mut(values)])
    }

    /// Fills the first part from the first DPU, and so on. Parts may differ in length, and be fewer
    /// than the DPUs.
    pub fn gather<'a, T: Plain>(
        &self,
        from: impl Array<T>,
        parts: impl IntoIterator<Item = &'a mut (impl AsMut<[T]> + ?Sized + 'a)>,
    ) -> Result<(), Error> {
        let parts: Vec<&mut [T]> = self.one_each(parts.into_iter().map(AsMut::as_mut))?;
        let longest = parts.iter().map(|part| part.len()).max().unwrap_or(0);
        let from = from.place().of_elements::<T>(self.program(), longest)?;
        let mut parts: Vec<&mut [u8]> = parts.into_iter().map(bytes_of_mut).collect();
        self.read(self.dpus().start, from, &mut parts)
    }

    fn one_each<P>(&self, parts: impl IntoIterator<Item = P>) -> Result<Vec<P>, Error> {
        let count = self.len();
        let parts: Vec<P> = parts.into_iter().take(count + 1).collect();
        if parts.len() > count { Err(Error::TooManyParts { count }) } else { Ok(parts) }
    }

    pub(crate) fn write(
        &self,
        first: usize,
        to: (Memory, u32),
        parts: &[&[u8]],
    ) -> Result<(), Error> {
        if self.must_go_live(first, parts.len(), to.0)? {
            (first..).zip(parts).try_for_each(|(dpu, part)| self.backend.poke(dpu, to.1, part))?;
        } else {
            self.backend.write(first, to, parts)?;
        }
        lock(&self.ledger).add(Direction::ToDpus, parts.iter().map(|part| part.len()));
        Ok(())
    }

    pub(crate) fn read(
        &self,
        first: usize,
        from: (Memory, u32),
        parts: &mut [&mut [u8]],
    ) -> Result<(), Error> {
        if self.must_go_live(first, parts.len(), from.0)? {
            let mut each = (first..).zip(&mut *parts);
            each.try_for_each(|(dpu, part)| self.backend.peek(dpu, from.1, part))?;
        } else {
            self.backend.read(first, from, parts)?;
        }
        lock(&self.ledger).add(Direction::FromDpus, parts.iter().map(|part| part.len()));
        for (dpu, part) in (first..).zip(parts) {
            if let Some(found) = self.backend.check_result(dpu, from, part.len()) {
                let failure = Failure::of_findings(self.program(), dpu, &[found]);
                return Err(Error::Finding(Box::new(failure)));
            }
        }
        Ok(())
    }

    /// Checks that a transfer may reach `count` DPUs from `first` on, and tells if any of them runs.
    fn must_go_live(&self, first: usize, count: usize, memory: Memory) -> Result<bool, Error> {
        self.check_index(first)?;
        match self.occupancy.first_busy(first..first + count, self.program())? {
            None => Ok(false),
            Some(_) if self.is_live && memory == Memory::Wram => Ok(true),
            Some(dpu) => Err(Error::Running { dpu }),
        }
    }
}
