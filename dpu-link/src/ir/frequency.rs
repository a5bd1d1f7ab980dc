//! Estimates how often each block runs, per call of its function.

use cranelift_entity::SecondaryMap;

use super::{Body, Edge, ExitKind};
use crate::cfg::{Block, Cfg, Loops};

const TRIPS_PER_LOOP: f64 = 8.0;
const UNLIKELY: f64 = 1.0 / 64.0;
const FATAL: f64 = 1e-6;

pub struct Frequencies {
    blocks: SecondaryMap<Block, f64>,
    edges: SecondaryMap<Block, Vec<f64>>,
}

impl Frequencies {
    pub fn estimate(body: &Body, cfg: &Cfg, loops: &Loops) -> Self {
        let mut fatal = SecondaryMap::<Block, bool>::new();
        for &block in cfg.order.iter().rev() {
            let exit = &body.blocks[block].exit;
            fatal[block] =
                exit.kind != ExitKind::Return && exit.edges.iter().all(|edge| fatal[edge.target]);
        }

        let mut this = Self { blocks: SecondaryMap::new(), edges: SecondaryMap::new() };
        this.blocks[Block::ENTRY] = 1.0;
        for &block in &cfg.order {
            if loops.innermost(block) == Some(block) {
                this.blocks[block] *= TRIPS_PER_LOOP;
            }
            // The floor keeps deep chains of branches from rounding to nothing.
            let frequency = this.blocks[block].clamp(1e-12, 1e12);
            this.blocks[block] = frequency;
            let edges = &body.blocks[block].exit.edges;
            let weight = |edge: &Edge| match edge {
                _ if fatal[edge.target] => FATAL,
                Edge { unlikely: true, .. } => UNLIKELY,
                _ if loops.is_exit(block, edge.target) => 1.0 / (TRIPS_PER_LOOP - 1.0),
                _ => 1.0,
            };
            let total: f64 = edges.iter().map(weight).sum();
            for edge in edges {
                let share = frequency * weight(edge) / total;
                this.edges[block].push(share);
                if !cfg.is_backward(block, edge.target) {
                    this.blocks[edge.target] += share;
                }
            }
        }
        this
    }

    pub fn of(&self, block: Block) -> f64 {
        self.blocks[block]
    }

    /// How often each edge out of `block` is taken.
    pub fn of_edges(&self, block: Block) -> &[f64] {
        &self.edges[block]
    }
}
