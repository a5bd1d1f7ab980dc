//! How scalars travel through calls.

use super::{Int, Legalizer, word_count};
use crate::ir::{Op, Operand, Operands, Signature, UnaryOp};

pub fn signature(params: &[u32], results: &[u32]) -> Signature {
    let words = |widths: &[u32]| widths.iter().map(|&bits| word_count(bits)).sum();
    Signature { params: words(params), results: words(results) }
}

/// The scalar and the word of it at each position. Doublewords go first, high half first, so that
/// each lands in a register pair.
fn positions(widths: &[u32]) -> impl Iterator<Item = (usize, usize)> {
    let counts = || widths.iter().map(|&bits| word_count(bits)).enumerate();
    let pairs =
        counts().flat_map(|(scalar, count)| (0..count & !1).map(move |word| (scalar, word ^ 1)));
    pairs.chain(
        counts().filter(|(_, count)| count % 2 == 1).map(|(scalar, count)| (scalar, count - 1)),
    )
}

impl Legalizer<'_> {
    pub fn pack(&self, scalars: &[Int]) -> Operands {
        let widths: Vec<_> = scalars.iter().map(|scalar| scalar.bits).collect();
        positions(&widths).map(|(scalar, word)| scalars[scalar].words[word]).collect()
    }

    pub fn unpack(&mut self, widths: &[u32], words: &[Operand]) -> Vec<Int> {
        let mut scalars: Vec<_> = widths.iter().map(|&bits| Int::constant(bits, 0)).collect();
        for ((scalar, word), &operand) in positions(widths).zip(words) {
            let bits = (widths[scalar] - 32 * word as u32).min(32);
            scalars[scalar].words[word] = self.b.unary(UnaryOp::Narrow(bits as u8), operand);
        }
        scalars
    }

    pub fn call(&mut self, callee: Operand, args: &[Int], result_widths: &[u32]) -> Vec<Int> {
        let mut words = self.pack(args);
        let op = if let Operand::Func(function) = callee {
            Op::Call(function)
        } else {
            words.insert(0, callee);
            Op::CallIndirect
        };
        let results = self.b.append(op, &words, signature(&[], result_widths).results);
        self.unpack(result_widths, &results)
    }

    pub fn call_library(&mut self, symbol: &str, args: &[Int], result_widths: &[u32]) -> Vec<Int> {
        let widths: Vec<_> = args.iter().map(|arg| arg.bits).collect();
        let function = self.program.library_function(symbol, signature(&widths, result_widths));
        self.call(Operand::Func(function), args, result_widths)
    }
}
