//! Liveness, and from it which registers may not share a place.

use cranelift_entity::{EntityRef, SecondaryMap};
use fixedbitset::FixedBitSet;

use crate::cfg::Block;
use crate::convention::RegSet;
use crate::machine::{MachineFunction, MachineInst, MachineOp, VReg};

#[derive(Clone, Default)]
pub struct RegNode {
    pub occurs: bool,
    pub neighbors: Vec<VReg>,
    /// Physical registers that are in use, or overwritten, while it is alive.
    pub forbidden: RegSet,
    /// How often it is read or written.
    pub cost: f64,
    /// The calls that it lives across, by block and index.
    pub calls: Vec<(Block, usize)>,
}

pub struct Graph {
    pub regs: SecondaryMap<VReg, RegNode>,
    /// Each with how often it runs.
    pub copies: Vec<(VReg, VReg, f64)>,
    /// Low and high halves.
    pub pairs: Vec<[VReg; 2]>,
}

impl Graph {
    /// The graph of the registers for which `counts` holds.
    pub fn new(function: &MachineFunction, counts: impl Fn(VReg) -> bool) -> Self {
        let mut graph = Self { regs: SecondaryMap::new(), copies: Vec::new(), pairs: Vec::new() };
        let live_in = live_in(function, &counts);
        for &block in &function.order {
            let data = &function.blocks[block];
            let mut live: Vec<_> =
                live_out(function, &live_in, block).ones().map(VReg::new).collect();
            for (index, inst) in data.insts.iter().enumerate().rev() {
                let defs: Vec<_> = inst.defs.iter().copied().filter(|&reg| counts(reg)).collect();
                let uses: Vec<_> = inst.used().filter(|&reg| counts(reg)).collect();
                live.retain(|reg| !defs.contains(reg));
                graph.add_conflicts(inst, &defs, &uses, &live);
                if matches!(inst.op, MachineOp::Call { .. }) {
                    live.iter().for_each(|&reg| graph.regs[reg].calls.push((block, index)));
                }
                for &reg in defs.iter().chain(&uses) {
                    graph.regs[reg].occurs = true;
                    graph.regs[reg].cost += data.frequency;
                }
                graph.pairs.extend(inst.pair());
                if let Some((to, from)) =
                    inst.as_copy().filter(|&(to, from)| counts(to) && counts(from))
                {
                    graph.copies.push((to, from, data.frequency));
                }
                for reg in uses {
                    if !live.contains(&reg) {
                        live.push(reg);
                    }
                }
            }
        }
        graph
    }

    /// `across` has the registers that are alive both before and after the instruction.
    fn add_conflicts(&mut self, inst: &MachineInst, defs: &[VReg], uses: &[VReg], across: &[VReg]) {
        // The two sides of a copy hold one value, so they may share.
        let copied = inst.as_copy().map(|(_, from)| from);
        for &def in defs {
            across
                .iter()
                .chain(defs)
                .filter(|&&other| Some(other) != copied)
                .for_each(|&other| self.separate(def, other));
        }
        for def in inst.early_defs().filter(|def| defs.contains(def)) {
            uses.iter().for_each(|&other| self.separate(def, other));
        }
        let clobbers = inst.clobbers();
        if !clobbers.is_empty() {
            let operands = defs.iter().chain(uses).filter(|_| matches!(inst.op, MachineOp::Asm(_)));
            across.iter().chain(operands).for_each(|&reg| self.regs[reg].forbidden |= clobbers);
        }
    }

    fn separate(&mut self, a: VReg, b: VReg) {
        for (reg, other) in [(a, b), (b, a)] {
            match (reg.physical(), other.physical()) {
                (None, Some(physical)) => self.regs[reg].forbidden |= physical,
                (None, None) if reg != other => self.regs[reg].neighbors.push(other),
                _ => {}
            }
        }
    }
}

fn live_out(
    function: &MachineFunction,
    live_in: &SecondaryMap<Block, FixedBitSet>,
    block: Block,
) -> FixedBitSet {
    let mut live = FixedBitSet::with_capacity(function.regs.len());
    function.blocks[block].successors.iter().for_each(|&(next, _)| live.union_with(&live_in[next]));
    live
}

fn live_in(
    function: &MachineFunction,
    counts: impl Fn(VReg) -> bool,
) -> SecondaryMap<Block, FixedBitSet> {
    let mut live_in = SecondaryMap::<Block, FixedBitSet>::new();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in function.order.iter().rev() {
            let mut live = live_out(function, &live_in, block);
            for inst in function.blocks[block].insts.iter().rev() {
                inst.defs.iter().for_each(|def| live.remove(def.index()));
                inst.used().filter(|&reg| counts(reg)).for_each(|reg| live.insert(reg.index()));
            }
            changed |= live != live_in[block];
            live_in[block] = live;
        }
    }
    live_in
}
