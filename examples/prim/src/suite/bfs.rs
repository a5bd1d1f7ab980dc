//! BFS: breadth-first search, top down, with a launch for each level.

use std::{collections::VecDeque, ops::Range};

use anyhow::{Result, ensure};
use dpu_host::{DpuSet, Program};
use fastrand::Rng;

use crate::{Problem, Solution, Traffic, Values, collect, elements, split};

mod kernel {
    dpu_host::include_kernel!("bfs");
}

/// The nodes in a word of a bitmap.
const BITS: usize = u32::BITS as usize;
const MOST_NODES: usize = kernel::VISITED.len() * BITS;

/// A directed graph in compressed rows, and the nodes from which the search starts.
pub struct Bfs {
    /// Where each node's neighbours start, and where those of the last end.
    pub(crate) offsets: Vec<u32>,
    pub(crate) neighbours: Vec<u32>,
    pub(crate) sources: Vec<usize>,
}

/// Nodes whose numbers differ only in this bit are twins. PrIM's kernel cannot tell them apart.
pub(crate) const TWIN: usize = 32;

/// The neighbours of each node. With `twinned`, each edge has a copy between the twins of its ends.
fn graph(
    nodes: usize,
    edges: usize,
    twinned: bool,
    values: Values,
    rng: &mut Rng,
) -> Vec<Vec<u32>> {
    let mut lists = vec![Vec::new(); nodes];
    let mut count = 0;
    let mut link = |from: usize, to: usize| {
        lists[from].push(to as u32);
        if twinned {
            lists[from ^ TWIN].push((to ^ TWIN) as u32);
        }
        1 + usize::from(twinned)
    };
    while count < edges {
        let any = rng.usize(..nodes);
        count += match values {
            // In a social network a few nodes are hubs, and every edge also runs back.
            Values::Prim => {
                let popular = (rng.f64() * rng.f64() * rng.f64() * nodes as f64) as usize;
                link(popular, any) + link(any, popular)
            }
            Values::Random => link(any, rng.usize(..nodes)),
        };
    }
    lists
}

impl Problem for Bfs {
    const NAME: &str = "BFS";
    const SIZE: &[(&str, usize)] = &[("nodes", 16384), ("edges a node", 10)];
    const KERNEL: fn() -> Program = kernel::program;
    /// A node's level: 1 for a source, and 0 if it cannot be reached.
    type Element = u32;

    fn generate(size: &[usize], values: Values, rng: &mut Rng) -> Result<Self> {
        let (nodes, edges) = (size[0], elements(size)?);
        ensure!(nodes <= MOST_NODES, "a graph has at most {MOST_NODES} nodes");
        // Where every node has a twin, give twins equal levels, so that PrIM's kernel is right too.
        let twinned = nodes.is_multiple_of(2 * TWIN);
        let mut sources = if twinned { vec![0, TWIN] } else { vec![nodes / 2] };
        sources.retain(|&source| source < nodes);
        let mut offsets = vec![0];
        let mut neighbours = Vec::new();
        for list in graph(nodes, edges, twinned, values, rng) {
            neighbours.extend(list);
            offsets.push(neighbours.len() as u32);
        }
        Ok(Self { offsets, neighbours, sources })
    }

    fn on_cpu(&self) -> Vec<u32> {
        let mut levels = vec![0; self.nodes()];
        let mut queue: VecDeque<_> = self.sources.iter().map(|&source| (source, 1)).collect();
        while let Some((node, level)) = queue.pop_front() {
            if levels[node] == 0 {
                levels[node] = level;
                queue.extend(self.neighbours_of(node).iter().map(|&to| (to as usize, level + 1)));
            }
        }
        levels
    }

    fn on_dpus(&self, dpus: &mut DpuSet) -> Result<Solution<u32>> {
        let mut frontier = vec![0_u32; self.nodes().div_ceil(BITS)];
        let shares = split(frontier.len(), dpus.len());
        self.send_graph(dpus, &shares)?;
        dpus.set(kernel::WORDS, frontier.len() as u32)?;
        dpus.broadcast(kernel::VISITED, &frontier)?;
        for source in &self.sources {
            frontier[source / BITS] |= 1 << (source % BITS);
        }

        let mut launches = Vec::new();
        while frontier.iter().any(|&word| word != 0) {
            dpus.broadcast(kernel::FRONTIER, &frontier)?;
            dpus.set(kernel::LEVEL, launches.len() as u32 + 1)?;
            launches.push(dpus.launch()?);
            frontier.fill(0);
            for found in collect(dpus, kernel::FOUND, vec![frontier.len(); dpus.len()])? {
                frontier.iter_mut().zip(found).for_each(|(all, found)| *all |= found);
            }
        }
        let nodes = shares.iter().map(|words| words.len() * BITS);
        let mut answer = collect(dpus, kernel::LEVELS, nodes)?.concat();
        answer.truncate(self.nodes());
        Ok(Solution { answer, launches })
    }

    /// Each reached node's offset, neighbours and level, and two frontiers in each launch.
    fn traffic(&self, levels: &[u32]) -> Traffic {
        let reached = || (0..self.nodes()).filter(|&node| levels[node] > 0);
        let edges: usize = reached().map(|node| size_of_val(self.neighbours_of(node))).sum();
        let launches = levels.iter().max().map_or(0, |&level| level as usize);
        let both_ways = reached().count() * size_of::<u32>() + launches * self.nodes().div_ceil(8);
        Traffic { read: both_ways + edges, written: both_ways }
    }
}

impl Bfs {
    pub(crate) fn nodes(&self) -> usize {
        self.offsets.len() - 1
    }

    fn neighbours_of(&self, node: usize) -> &[u32] {
        &self.neighbours[self.offsets[node] as usize..self.offsets[node + 1] as usize]
    }

    /// Gives each DPU the nodes in its words. Nodes without edges fill the last word.
    fn send_graph(&self, dpus: &mut DpuSet, shares: &[Range<usize>]) -> Result<()> {
        for (dpu, words) in shares.iter().enumerate() {
            let nodes = words.start * BITS..=words.end * BITS;
            let offsets: Vec<u32> =
                nodes.map(|node| self.offsets[node.min(self.nodes())]).collect();
            let edges = offsets[0] as usize..offsets[offsets.len() - 1] as usize;
            dpus.copy_to(dpu, kernel::OFFSETS, &offsets)?;
            dpus.copy_to(dpu, kernel::NEIGHBOURS, &self.neighbours[edges])?;
            dpus.copy_to(dpu, kernel::LEVELS, &vec![0; words.len() * BITS])?;
        }
        dpus.set_each(kernel::FIRST_OWN_WORD, shares.iter().map(|words| words.start as u32))?;
        Ok(dpus.set_each(kernel::OWN_WORDS, shares.iter().map(|words| words.len() as u32))?)
    }
}
