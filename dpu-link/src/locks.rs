//! Gives atomic bits to the locks that lie in statics.
//!
//! A bit belongs to an address, not to a value: whichever lock lies there uses it. So code that
//! names the address can have the bit as a constant, even where safe code could replace the lock.

use std::collections::HashMap;

use cranelift_entity::SecondaryMap;
use dpu_isa::Chip;

use crate::cfg::Loops;
use crate::ir::{Body, Data, DataId, Frequencies, Op, Operand, Program, Space};

/// What `__dpu_lock_bit` gives where the address is not a constant, or has no bit.
const NO_BIT: u32 = u32::MAX;
/// A lock's word has its own address in the low half, and its bit above that.
const BIT_SHIFT: u32 = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Lock {
    data: DataId,
    offset: u32,
}

impl Lock {
    fn at(address: Operand) -> Option<Self> {
        let Operand::Data { id, offset, .. } = address else { return None };
        Some(Self { data: id, offset })
    }
}

pub fn assign(program: &mut Program, chip: Chip) {
    let declared = program.data.values().filter(|data| data.space == Space::AtomicBits);
    let usable = chip.usable_atomic_bits();
    let spare = usable.len().saturating_sub(declared.map(|data| data.size as usize).sum());

    let (mut locks, uses) = (static_locks(program), uses_by_name(program));
    let weight = |lock: &Lock| uses.get(lock).copied().unwrap_or(0.0);
    locks.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    locks.truncate(spare);

    let bits: HashMap<_, _> = locks.iter().copied().zip(usable).collect();
    let words: Vec<_> = locks.iter().map(|lock| record(program, *lock, bits[lock])).collect();
    if let Some(table) = program.provided.static_locks {
        let table = &mut program.data[table];
        table.size = 4 * (words.len() as u32 + 1);
        table.pointers = (0..).step_by(4).zip(words).collect();
    }
    for body in program.functions.values_mut().filter_map(|function| function.body_mut()) {
        answer_questions(body, &bits);
    }
}

/// The words of writable statics that `RawLock::new` initialised.
fn static_locks(program: &Program) -> Vec<Lock> {
    let marker = program.provided.new_lock.map(|id| program.address_of(id));
    let mut locks = Vec::new();
    for (id, data) in program.data.iter().filter(|(_, data)| data.space == Space::Wram) {
        let marked = data.pointers.iter().filter(|&&(_, target)| Some(target) == marker);
        locks.extend(marked.map(|&(offset, _)| Lock { data: id, offset }));
    }
    locks
}

/// How often each lock is taken by name, per call of the functions that do so.
fn uses_by_name(program: &Program) -> HashMap<Lock, f64> {
    let mut uses = HashMap::new();
    let bodies = program.functions.values().filter_map(|function| function.body());
    for body in bodies.filter(|body| body.insts().any(|inst| inst.op == Op::LockBit)) {
        let cfg = body.cfg();
        let frequencies = Frequencies::estimate(body, &cfg, &Loops::new(&cfg));
        for &block in &cfg.order {
            let questions = body.blocks[block].insts.iter().filter(|inst| inst.op == Op::LockBit);
            for lock in questions.filter_map(|inst| Lock::at(inst.args[0])) {
                *uses.entry(lock).or_default() += frequencies.of(block);
            }
        }
    }
    uses
}

/// Reserves the bit, and writes it into the lock's word. Returns that word.
fn record(program: &mut Program, lock: Lock, bit: u32) -> Operand {
    let word = Operand::Data { id: lock.data, offset: lock.offset + (bit << BIT_SHIFT), align: 1 };
    let owner = &mut program.data[lock.data];
    let pointers = owner.pointers.iter_mut();
    pointers.filter(|(offset, _)| *offset == lock.offset).for_each(|pointer| pointer.1 = word);
    let name = match lock.offset {
        0 => format!("__atomic_bit_mutex_{}", owner.name),
        offset => format!("__atomic_bit_mutex_{}+{offset}", owner.name),
    };
    let id = program.data.push(Data::new(name, Space::LockBit, 1, 1));
    program.lock_bits.push(id);
    word
}

fn answer_questions(body: &mut Body, bits: &HashMap<Lock, u32>) {
    let mut answers = SecondaryMap::new();
    for block in body.blocks.values_mut() {
        for question in block.insts.extract_if(.., |inst| inst.op == Op::LockBit) {
            let bit = Lock::at(question.args[0]).and_then(|lock| bits.get(&lock));
            answers[question.results[0]] = Some(Operand::Const(bit.copied().unwrap_or(NO_BIT)));
        }
    }
    body.substitute(&answers);
}
