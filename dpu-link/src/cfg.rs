//! Control-flow graphs: order, dominators and loops. The SSA form and machine code share them.

use cranelift_entity::{EntityRef, SecondaryMap, entity_impl};

/// A basic block. Block 0 is the entry, and no edge leads to it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "b");

impl Block {
    pub const ENTRY: Self = Self(0);
}

/// The blocks that the entry reaches, and how they relate.
#[derive(Clone)]
pub struct Cfg {
    /// Reverse postorder: a block comes after all that dominate it.
    pub order: Vec<Block>,
    /// One entry per edge, so a block may be listed twice.
    pub predecessors: SecondaryMap<Block, Vec<Block>>,
    position: SecondaryMap<Block, Option<usize>>,
    parent: SecondaryMap<Block, Option<Block>>,
}

impl Cfg {
    pub fn new<I>(block_count: usize, successors: impl Fn(Block) -> I) -> Self
    where
        I: DoubleEndedIterator<Item = Block>,
    {
        let mut order = Vec::new();
        let mut visited = vec![false; block_count];
        visited[0] = true;
        let mut stack = vec![(Block::ENTRY, successors(Block::ENTRY))];
        while let Some((block, rest)) = stack.last_mut() {
            match rest.next_back() {
                Some(next) if !std::mem::replace(&mut visited[next.index()], true) => {
                    stack.push((next, successors(next)));
                }
                Some(_) => {}
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();

        let mut predecessors = SecondaryMap::<_, Vec<_>>::new();
        let mut position = SecondaryMap::new();
        for (index, &block) in order.iter().enumerate() {
            position[block] = Some(index);
            successors(block).for_each(|next| predecessors[next].push(block));
        }
        let mut cfg = Self { order, predecessors, position, parent: SecondaryMap::new() };
        cfg.find_dominators();
        cfg
    }

    /// The iterative algorithm of Cooper, Harvey and Kennedy.
    fn find_dominators(&mut self) {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &self.order[1..] {
                let parent = self.predecessors[block]
                    .iter()
                    .copied()
                    .filter(|&from| from == Block::ENTRY || self.parent[from].is_some())
                    .reduce(|a, b| self.common_dominator(a, b));
                changed |= std::mem::replace(&mut self.parent[block], parent) != parent;
            }
        }
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.position[block].is_some()
    }

    /// Whether the edge goes against [`order`](Self::order), as one edge of every cycle does.
    pub fn is_backward(&self, from: Block, to: Block) -> bool {
        self.position[to] <= self.position[from]
    }

    pub fn immediate_dominator(&self, block: Block) -> Option<Block> {
        self.parent[block]
    }

    pub fn common_dominator(&self, mut a: Block, mut b: Block) -> Block {
        while a != b {
            let later = if self.position[a] > self.position[b] { &mut a } else { &mut b };
            *later = self.parent[*later].unwrap_or(Block::ENTRY);
        }
        a
    }

    pub fn dominates(&self, a: Block, b: Block) -> bool {
        self.common_dominator(a, b) == a
    }
}

/// The natural loops of a graph, each named by its header.
pub struct Loops {
    innermost: SecondaryMap<Block, Option<Block>>,
    enclosing: SecondaryMap<Block, Option<Block>>,
}

impl Loops {
    pub fn new(cfg: &Cfg) -> Self {
        let mut loops = Self { innermost: SecondaryMap::new(), enclosing: SecondaryMap::new() };
        // Outer headers come first, so inner loops overwrite them.
        for &header in &cfg.order {
            let is_latch =
                |&from: &Block| cfg.is_backward(from, header) && cfg.dominates(header, from);
            let mut pending: Vec<_> =
                cfg.predecessors[header].iter().copied().filter(is_latch).collect();
            if pending.is_empty() {
                continue;
            }
            loops.enclosing[header] = loops.innermost[header].replace(header);
            while let Some(block) = pending.pop() {
                if loops.innermost[block].replace(header) != Some(header) {
                    pending.extend(&cfg.predecessors[block]);
                }
            }
        }
        loops
    }

    pub fn innermost(&self, block: Block) -> Option<Block> {
        self.innermost[block]
    }

    /// Outer loops come first.
    pub fn headers(&self, cfg: &Cfg) -> Vec<Block> {
        cfg.order.iter().copied().filter(|&block| self.innermost[block] == Some(block)).collect()
    }

    /// The headers of the loops around `block`, from the inside out.
    pub fn around(&self, block: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(self.innermost[block], |&header| self.enclosing[header])
    }

    /// Whether the edge leaves the innermost loop of `from`.
    pub fn is_exit(&self, from: Block, to: Block) -> bool {
        self.innermost[from].is_some_and(|header| self.around(to).all(|other| other != header))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_loops_and_their_dominators() {
        let edges: [&[usize]; 7] = [&[1], &[2], &[2, 3], &[1, 4], &[], &[4], &[]];
        let cfg = Cfg::new(edges.len(), |b| edges[b.index()].iter().map(|&to| Block::new(to)));
        let loops = Loops::new(&cfg);
        let b = Block::new;
        assert!(!cfg.is_reachable(b(5)));
        assert_eq!(cfg.immediate_dominator(b(4)), Some(b(3)));
        assert_eq!(loops.around(b(2)).collect::<Vec<_>>(), [b(2), b(1)]);
        assert_eq!(loops.innermost(b(3)), Some(b(1)));
        assert!(loops.is_exit(b(3), b(4)) && !loops.is_exit(b(3), b(1)));
    }
}
