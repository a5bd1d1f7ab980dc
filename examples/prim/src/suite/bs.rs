//! BS: binary search for many queries in one sorted array.

use anyhow::Result;
use dpu_host::{DpuSet, Program};
use fastrand::Rng;

use crate::{Problem, Solution, Traffic, Values};

mod kernel {
    dpu_host::include_kernel!("bs");
}

/// Keys in strictly rising order, and the queries.
pub struct Bs {
    pub(crate) keys: Vec<i64>,
    pub(crate) queries: Vec<i64>,
}

impl Problem for Bs {
    const NAME: &str = "BS";
    const SIZE: &[(&str, usize)] = &[("keys", 2_048_576), ("queries", 4096)];
    const KERNEL: fn() -> Program = kernel::program;
    /// The position of a query among the keys.
    type Element = Option<usize>;

    fn generate(size: &[usize], values: Values, rng: &mut Rng) -> Result<Self> {
        let (keys, queries) = (size[0] as i64, size[1] as i64);
        if values == Values::Prim {
            return Ok(Self { keys: (1..=keys).collect(), queries: (1..=queries).collect() });
        }
        // Half of the queries are missing, and some lie beyond the first or the last key.
        let mut near = |index: i64| (index - keys / 2) * 0x1_0000_0003 + i64::from(rng.bool());
        let sorted = (0..keys).map(&mut near).collect();
        let spread = (0..queries).map(|query| near(query * 7919 % (keys + 2) - 1));
        Ok(Self { keys: sorted, queries: spread.collect() })
    }

    fn on_cpu(&self) -> Vec<Option<usize>> {
        self.queries.iter().map(|query| self.keys.binary_search(query).ok()).collect()
    }

    fn on_dpus(&self, dpus: &mut DpuSet) -> Result<Solution<Option<usize>>> {
        dpus.broadcast(kernel::KEYS, &self.keys)?;
        dpus.set(kernel::KEY_COUNT, self.keys.len() as u32)?;
        let split = dpus.split(kernel::QUERIES, kernel::QUERY_COUNT, &self.queries)?;
        let launches = vec![dpus.launch()?];
        let positions = dpus.join(kernel::POSITIONS, &split)?.into_iter();
        let answer = positions.map(|at| (at != u32::MAX).then_some(at as usize)).collect();
        Ok(Solution { answer, launches })
    }

    /// Each query needs at least one key.
    fn traffic(&self, positions: &[Option<usize>]) -> Traffic {
        let keys = self.keys.len().min(self.queries.len());
        let read = size_of_val(&*self.queries) + keys * size_of::<i64>();
        Traffic { read, written: positions.len() * size_of::<u32>() }
    }
}
