//! TRNS: matrix transposition in three steps. The host deals out strips of columns; a DPU
//! transposes each tile of its strip, and then puts the tiles' rows in order, both in place.

use anyhow::{Result, ensure};
use dpu_host::{DpuSet, Program};
use fastrand::Rng;

use crate::{Problem, Solution, Traffic, Values, elements};

mod kernel {
    dpu_host::include_kernel!("trns");
}

// As in the kernel.
const LARGEST_TILE: usize = 128;
const MOST_PIECES: usize = 192 << 10;

/// A matrix, row after row, and the shape of the tiles. A strip is one tile wide.
pub struct Trns {
    matrix: Vec<i64>,
    rows: usize,
    columns: usize,
    pub(crate) tile_rows: usize,
    pub(crate) tile_columns: usize,
}

impl Problem for Trns {
    const NAME: &str = "TRNS";
    const SIZE: &[(&str, usize)] =
        &[("rows", 24576), ("columns", 8), ("rows of a tile", 16), ("columns of a tile", 8)];
    const KERNEL: fn() -> Program = kernel::program;
    type Element = i64;

    fn generate(size: &[usize], values: Values, rng: &mut Rng) -> Result<Self> {
        let (rows, columns, tile_rows, tile_columns) = (size[0], size[1], size[2], size[3]);
        let tile = elements(&size[2..])?;
        ensure!((1..=LARGEST_TILE).contains(&tile), "a tile has 1 to {LARGEST_TILE} elements");
        let range = if values == Values::Prim { 0..=i32::MAX.into() } else { i64::MIN..=i64::MAX };
        let matrix = (0..elements(&size[..2])?).map(|_| rng.i64(range.clone())).collect();
        Ok(Self { matrix, rows, columns, tile_rows, tile_columns })
    }

    fn on_cpu(&self) -> Vec<i64> {
        let column = |column| self.matrix.iter().skip(column).step_by(self.columns).copied();
        (0..self.columns).flat_map(column).collect()
    }

    fn on_dpus(&self, dpus: &mut DpuSet) -> Result<Solution<i64>> {
        let (tiles, tile_rows, tile_columns) = (self.tiles(), self.tile_rows, self.tile_columns);
        ensure!(
            tiles * tile_columns <= MOST_PIECES,
            "the tiles of a strip have at most {MOST_PIECES} columns in all"
        );
        let shape = |tiles: usize| kernel::Shape {
            tiles: tiles as u32,
            tile_rows: tile_rows as u32,
            tile_columns: tile_columns as u32,
        };
        let mut launches = Vec::new();
        let answer = self.by_strips(dpus.len(), |strips| {
            // A DPU that gets no strip has no tiles.
            dpus.set(kernel::SHAPE, shape(0))?;
            dpus.set_each(kernel::SHAPE, vec![shape(tiles); strips.len()])?;
            dpus.scatter(kernel::STRIP, &*strips)?;
            for step in 0..2 {
                dpus.set(kernel::STEP, step)?;
                launches.push(dpus.launch()?);
            }
            Ok(dpus.gather(kernel::STRIP, strips)?)
        })?;
        Ok(Solution { answer, launches })
    }

    fn traffic(&self, matrix: &[i64]) -> Traffic {
        Traffic { read: 2 * size_of_val(matrix), written: 2 * size_of_val(matrix) }
    }
}

impl Trns {
    /// The tiles in a strip.
    pub(crate) fn tiles(&self) -> usize {
        self.rows.div_ceil(self.tile_rows)
    }

    /// Transposes the matrix, padded to whole tiles. `transpose` does so for up to `dpus` strips.
    pub(crate) fn by_strips(
        &self,
        dpus: usize,
        mut transpose: impl FnMut(&mut [Vec<i64>]) -> Result<()>,
    ) -> Result<Vec<i64>> {
        if self.matrix.is_empty() {
            return Ok(Vec::new());
        }
        let height = self.tiles() * self.tile_rows;
        let strip = |first: usize| {
            let width = self.tile_columns.min(self.columns - first);
            let mut strip = vec![0; height * self.tile_columns];
            for (to, row) in
                strip.chunks_mut(self.tile_columns).zip(self.matrix.chunks(self.columns))
            {
                to[..width].copy_from_slice(&row[first..][..width]);
            }
            strip
        };
        let mut strips: Vec<_> = (0..self.columns).step_by(self.tile_columns).map(strip).collect();
        strips.chunks_mut(dpus).try_for_each(&mut transpose)?;
        let columns = strips.iter().flat_map(|strip| strip.chunks(height)).take(self.columns);
        Ok(columns.flat_map(|column| &column[..self.rows]).copied().collect())
    }
}
