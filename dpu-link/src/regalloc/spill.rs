//! Takes lanes out of their registers: around calls only, or for good.

use std::collections::HashMap;

use cranelift_entity::SecondaryMap;
use itertools::Itertools;

use super::coalesce::Lanes;
use super::{Allocation, Location};
use crate::cfg::Block;
use crate::machine::{MachineInst, MachineOp, Src, VReg};

/// The registers to save, each with its place in memory, for the calls by block and index.
type Saves = HashMap<(Block, usize), Vec<(VReg, VReg)>>;

pub fn evict(allocation: &mut Allocation, lanes: &Lanes, evicted: &[VReg]) {
    let function = &mut allocation.function;
    // The members of a lane take one name, so that the copies among them stay free.
    let mut names = SecondaryMap::<VReg, Option<VReg>>::new();
    let merged: Vec<_> = evicted.iter().map(|_| function.new_reg()).collect();
    for (&lane, &name) in evicted.iter().zip(&merged) {
        lanes[lane]
            .members
            .iter()
            .filter(|&&reg| !function.regs[reg].temporary)
            .for_each(|&reg| names[reg] = Some(name));
    }
    let mut sources = SecondaryMap::<VReg, Vec<Option<Src>>>::new();
    for inst in function.blocks.values_mut().flat_map(|block| &mut block.insts) {
        let used = inst
            .uses
            .iter_mut()
            .filter_map(|src| if let Src::Reg(reg) = src { Some(reg) } else { None });
        inst.defs.iter_mut().chain(used).for_each(|reg| *reg = names[*reg].unwrap_or(*reg));
        let source = (inst.op == MachineOp::Copy).then(|| inst.uses[0]);
        inst.defs
            .iter()
            .filter(|&&def| source != Some(Src::Reg(def)))
            .for_each(|&def| sources[def].push(source));
    }

    let mut saves = Saves::new();
    for (&lane, &name) in evicted.iter().zip(&merged) {
        let calls: Vec<_> = lanes[lane].calls.iter().copied().sorted_unstable().dedup().collect();
        let cost_of_saves: f64 =
            calls.iter().map(|&(block, _)| 2.0 * function.blocks[block].frequency).sum();
        if !calls.is_empty() && cost_of_saves < lanes[lane].cost {
            let memory = function.new_reg();
            allocation.locations[memory] = Location::Slot(0);
            calls.into_iter().for_each(|call| saves.entry(call).or_default().push((name, memory)));
            continue;
        }
        allocation.locations[name] = match sources[name].iter().all_equal_value() {
            Ok(&Some(constant)) if constant.as_reg().is_none() => Location::Constant(constant),
            _ => Location::Slot(0),
        };
    }

    for block in allocation.function.order.clone() {
        let insts = std::mem::take(&mut allocation.function.blocks[block].insts);
        let insts = save_around_calls(block, insts, &saves);
        allocation.function.blocks[block].insts = reload(allocation, insts);
    }
}

fn added_copy(to: VReg, from: VReg, near: &MachineInst) -> MachineInst {
    MachineInst {
        added: true,
        ..MachineInst::new(MachineOp::Copy, &[to], &[Src::Reg(from)], near.source)
    }
}

/// Saves before the arguments are set up and restores after the results are taken.
fn save_around_calls(block: Block, mut insts: Vec<MachineInst>, saves: &Saves) -> Vec<MachineInst> {
    for index in (0..insts.len()).rev() {
        let Some(saves) = saves.get(&(block, index)) else { continue };
        let is_argument =
            |inst: &&MachineInst| inst.op == MachineOp::Copy && inst.defs[0].physical().is_some();
        let is_result =
            |inst: &&MachineInst| inst.as_copy().is_some_and(|(_, from)| from.physical().is_some());
        let start = index - insts[..index].iter().rev().take_while(is_argument).count();
        let end = index + 1 + insts[index + 1..].iter().take_while(is_result).count();
        let call = insts[index].clone();
        insts.splice(end..end, saves.iter().map(|&(reg, memory)| added_copy(reg, memory, &call)));
        insts.splice(
            start..start,
            saves.iter().map(|&(reg, memory)| added_copy(memory, reg, &call)),
        );
    }
    insts
}

/// Passes the operands that are no longer in registers through temporaries.
fn reload(allocation: &mut Allocation, mut insts: Vec<MachineInst>) -> Vec<MachineInst> {
    let Allocation { function, locations, .. } = allocation;
    let is_away = |reg: VReg| matches!(locations[reg], Location::Slot(_) | Location::Constant(_));
    let mut output = Vec::with_capacity(insts.len());
    for chain in insts.chunk_by_mut(|_, next| next.takes_carry()) {
        let (mut loaded, mut stores) = (Vec::<(VReg, VReg)>::new(), Vec::new());
        for inst in chain.iter_mut() {
            if inst.op == MachineOp::Copy {
                // A copy is itself a load, a store or nothing, unless it has to be both.
                let (to, from) = (inst.defs[0], inst.uses[0].as_reg());
                if !matches!(locations[to], Location::Slot(_))
                    || from.is_some_and(|from| from == to || !is_away(from))
                {
                    continue;
                }
            } else {
                for index in 0..inst.uses.len() {
                    let Some(reg) = inst.uses[index].as_reg().filter(|&reg| is_away(reg)) else {
                        continue;
                    };
                    let temporary = loaded
                        .iter()
                        .find(|(away, _)| *away == reg)
                        .map(|&(_, temporary)| temporary);
                    inst.uses[index] = Src::Reg(temporary.unwrap_or_else(|| {
                        let temporary = function.new_temporary();
                        loaded.push((reg, temporary));
                        output.push(added_copy(temporary, reg, inst));
                        temporary
                    }));
                }
            }
            for index in 0..inst.defs.len() {
                if is_away(inst.defs[index]) {
                    let temporary = function.new_temporary();
                    stores.push(added_copy(inst.defs[index], temporary, inst));
                    inst.defs[index] = temporary;
                }
            }
        }
        output.extend_from_slice(chain);
        output.append(&mut stores);
    }
    output
}
