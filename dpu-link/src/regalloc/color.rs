//! Chooses a register for each lane.

use cranelift_entity::{EntitySet, SecondaryMap};
use dpu_isa::Reg;
use itertools::Itertools;
use smallvec::SmallVec;

use super::coalesce::Lanes;
use crate::convention::RegSet;
use crate::machine::VReg;

type Colors = SecondaryMap<VReg, Option<Reg>>;

/// What the first use of a callee-saved pair costs: a store and a load per call of the function.
const SAVE_COST: f64 = 2.0;
/// How much a wish counts that may not come true anyway.
const SECOND_HAND: f64 = 0.5;

/// The colours, and the nodes that got none, each named by its first lane.
pub fn color(lanes: &Lanes) -> (Colors, Vec<VReg>) {
    let (mut colors, mut failed, mut saved) = (Colors::new(), Vec::new(), RegSet::EMPTY);
    for node in elimination_order(lanes).into_iter().rev() {
        let halves = lanes.node(node);
        let free = |&lane: &VReg| {
            let taken: RegSet =
                lanes[lane].neighbors.iter().filter_map(|&other| colors[other]).collect();
            RegSet::ALLOCATABLE - lanes[lane].forbidden - taken
        };
        let free: SmallVec<[RegSet; 2]> = halves.iter().map(free).collect();
        let choices = free[0].iter().filter_map(|reg| match free[..] {
            [_, high] => (reg == reg.pair().low() && high.contains(reg.pair().high()))
                .then(|| [reg, reg.pair().high()]),
            _ => Some([reg; 2]),
        });
        let gains: SmallVec<[_; 2]> =
            halves.iter().map(|&lane| gains(lanes, &colors, lane)).collect();
        let cost = |regs: &[Reg; 2]| {
            let is_newly_saved = (RegSet::CALLEE_SAVED - saved).contains(regs[0]);
            let gain: f64 =
                gains.iter().zip(regs).map(|(gains, reg)| gains[usize::from(reg.number())]).sum();
            if is_newly_saved { SAVE_COST - gain } else { -gain }
        };
        match choices.min_by(|a, b| cost(a).partial_cmp(&cost(b)).expect("frequencies are finite"))
        {
            Some(regs) => {
                halves.iter().zip(regs).for_each(|(&lane, reg)| colors[lane] = Some(reg));
                saved = saved | regs[0].pair().low() | regs[0].pair().high();
            }
            None => failed.push(node),
        }
    }
    (colors, failed)
}

/// For each register, how many copies go away if the lane takes it.
fn gains(lanes: &Lanes, colors: &Colors, lane: VReg) -> [f64; Reg::COUNT as usize] {
    let mut gains = [0.0; Reg::COUNT as usize];
    let mut add_wishes_of = |wisher: VReg, weight: f64| {
        for &(other, frequency) in &lanes[wisher].related {
            if let Some(reg) = other
                .physical()
                .or(colors[other])
                .filter(|&reg| !lanes[wisher].forbidden.contains(reg))
            {
                gains[usize::from(reg.number())] += weight * frequency;
            }
        }
    };
    add_wishes_of(lane, 1.0);
    for &neighbor in lanes[lane].neighbors.iter().filter(|&&neighbor| colors[neighbor].is_none()) {
        add_wishes_of(neighbor, -SECOND_HAND);
    }
    gains
}

/// Takes nodes out of the graph: those that are sure of a place, and when there are none, the
/// cheapest to lose. They are coloured in the opposite order.
fn elimination_order(lanes: &Lanes) -> Vec<VReg> {
    let nodes: Vec<_> =
        lanes.all.iter().copied().filter(|&lane| lanes.node(lane)[0] == lane).collect();
    // How many of a node's choices each neighbour can take away, and how many are left after all.
    let mut takes_from = SecondaryMap::<VReg, Vec<VReg>>::new();
    let mut slack = SecondaryMap::<VReg, i64>::new();
    let mut worth = SecondaryMap::<VReg, f64>::new();
    for &node in &nodes {
        let halves = lanes.node(node);
        let mut rivals: Vec<_> = halves
            .iter()
            .flat_map(|&half| &lanes[half].neighbors)
            .map(|&other| lanes.node(other)[0])
            .collect();
        let forbidden = halves.iter().fold(RegSet::EMPTY, |set, &half| set | lanes[half].forbidden)
            & RegSet::ALLOCATABLE;
        let choices = if halves.len() == 2 {
            rivals = rivals
                .into_iter()
                .filter(|&rival| rival != node)
                .sorted_unstable()
                .dedup()
                .collect();
            RegSet::ALLOCATABLE.len() / 2 - forbidden.iter().map(Reg::pair).dedup().count()
        } else {
            RegSet::ALLOCATABLE.len() - forbidden.len()
        };
        slack[node] = choices as i64 - rivals.len() as i64;
        let cost: f64 = halves.iter().map(|&half| lanes[half].cost).sum();
        worth[node] = if halves.iter().any(|&half| lanes[half].spillable) {
            cost / (1 + rivals.len()) as f64
        } else {
            f64::INFINITY
        };
        rivals.into_iter().for_each(|rival| takes_from[rival].push(node));
    }

    let mut sure: Vec<_> = nodes.iter().copied().filter(|&node| slack[node] > 0).collect();
    let mut cheapest = nodes.iter().copied().sorted_by(|&a, &b| worth[a].total_cmp(&worth[b]));
    let (mut order, mut removed) = (Vec::new(), EntitySet::new());
    while let Some(node) = sure.pop().or_else(|| cheapest.next()) {
        if removed.insert(node) {
            order.push(node);
            for &other in &takes_from[node] {
                slack[other] += 1;
                if slack[other] == 1 {
                    sure.push(other);
                }
            }
        }
    }
    order
}
