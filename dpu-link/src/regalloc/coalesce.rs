//! Joins the two sides of copies into lanes, the most frequent copies first.

use std::ops::Index;

use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::{SmallVec, smallvec};

use super::graph::Graph;
use crate::cfg::Block;
use crate::convention::RegSet;
use crate::machine::{MachineFunction, VReg};

/// Virtual registers that will share a physical one. One of them names the lane.
#[derive(Clone, Default)]
pub struct Lane {
    pub members: Vec<VReg>,
    pub neighbors: Vec<VReg>,
    pub forbidden: RegSet,
    /// What spilling it would cost.
    pub cost: f64,
    /// It has a member that is not a temporary.
    pub spillable: bool,
    pub calls: Vec<(Block, usize)>,
    /// The lanes and physical registers that it is still copied to or from, and how often.
    pub related: Vec<(VReg, f64)>,
    /// The low and high lanes of the pair that it is a half of.
    pair: Option<[VReg; 2]>,
}

pub struct Lanes {
    pub all: Vec<VReg>,
    lanes: SecondaryMap<VReg, Lane>,
    joined_to: SecondaryMap<VReg, Option<VReg>>,
}

impl Index<VReg> for Lanes {
    type Output = Lane;

    fn index(&self, lane: VReg) -> &Lane {
        &self.lanes[lane]
    }
}

impl Lanes {
    pub fn new(function: &MachineFunction, mut graph: Graph, isolated: &EntitySet<VReg>) -> Self {
        let mut this =
            Self { all: Vec::new(), lanes: SecondaryMap::new(), joined_to: SecondaryMap::new() };
        for (reg, node) in
            graph.regs.iter_mut().filter(|(reg, node)| node.occurs && reg.physical().is_none())
        {
            let (node, spillable) = (std::mem::take(node), !function.regs[reg].temporary);
            this.all.push(reg);
            this.lanes[reg] = Lane {
                members: vec![reg],
                neighbors: node.neighbors,
                forbidden: node.forbidden,
                cost: if spillable { node.cost } else { 0.0 },
                spillable,
                calls: node.calls,
                ..Lane::default()
            };
        }
        graph
            .pairs
            .iter()
            .for_each(|&pair| pair.iter().for_each(|&half| this.lanes[half].pair = Some(pair)));

        graph.copies.sort_by(|a, b| b.2.total_cmp(&a.2));
        let may_join = |reg: VReg| reg.physical().is_none() && !isolated.contains(reg);
        for &(a, b, _) in graph.copies.iter().filter(|&&(a, b, _)| may_join(a) && may_join(b)) {
            this.try_join(this.find(a), this.find(b), isolated);
        }

        for (a, b, frequency) in graph.copies {
            let (lane_a, lane_b) = (this.find(a), this.find(b));
            if lane_a != lane_b {
                this.lanes[lane_a].related.push((lane_b, frequency));
                this.lanes[lane_b].related.push((lane_a, frequency));
            } else if !function.regs[a].temporary && !function.regs[b].temporary {
                // This copy would stay free in memory.
                this.lanes[lane_a].cost -= 2.0 * frequency;
            }
        }
        this.all.retain(|&reg| this.joined_to[reg].is_none());
        for &lane in &this.all {
            let mut neighbors: Vec<_> =
                this.lanes[lane].neighbors.iter().map(|&other| this.find(other)).collect();
            neighbors.sort_unstable();
            neighbors.dedup();
            this.lanes[lane].neighbors = neighbors;
        }
        this
    }

    fn find(&self, mut reg: VReg) -> VReg {
        while let Some(next) = self.joined_to[reg] {
            reg = next;
        }
        reg
    }

    /// The lanes that are coloured together: this one, or the low and high halves of its pair.
    pub fn node(&self, lane: VReg) -> SmallVec<[VReg; 2]> {
        self.lanes[lane]
            .pair
            .map_or(smallvec![lane], |pair| pair.into_iter().map(|half| self.find(half)).collect())
    }

    fn conflict(&self, a: VReg, b: VReg) -> bool {
        let (small, large) =
            if self[a].neighbors.len() < self[b].neighbors.len() { (a, b) } else { (b, a) };
        self[small].neighbors.iter().any(|&other| self.find(other) == large)
    }

    /// Two halves of pairs can be joined only if the other halves are joined too.
    fn try_join(&mut self, a: VReg, b: VReg, isolated: &EntitySet<VReg>) {
        let joins: SmallVec<[_; 2]> = match (&self.node(a)[..], &self.node(b)[..]) {
            (&[low_a, high_a], &[low_b, high_b]) if (a == low_a) == (b == low_b) => {
                smallvec![(low_a, low_b), (high_a, high_b)]
            }
            ([_, _], [_, _]) => return,
            _ => smallvec![(a, b)],
        };
        if joins.iter().all(|&(a, b)| {
            a != b && !isolated.contains(a) && !isolated.contains(b) && !self.conflict(a, b)
        }) {
            joins.into_iter().for_each(|(a, b)| self.join(a, b));
        }
    }

    fn join(&mut self, a: VReg, b: VReg) {
        let (kept, gone) =
            if self[a].members.len() >= self[b].members.len() { (a, b) } else { (b, a) };
        self.joined_to[gone] = Some(kept);
        let (other, lane) = (std::mem::take(&mut self.lanes[gone]), &mut self.lanes[kept]);
        lane.members.extend(other.members);
        lane.neighbors.extend(other.neighbors);
        lane.calls.extend(other.calls);
        lane.forbidden |= other.forbidden;
        lane.cost += other.cost;
        lane.spillable |= other.spillable;
        lane.pair = lane.pair.or(other.pair);
    }
}
