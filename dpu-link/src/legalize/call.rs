//! How scalars travel through calls.

use super::{Int, Legalizer, word_count};
use crate::ir::{Op, Operand, Operands, Signature, UnaryOp};

/// Marks a library routine whose 128-bit numbers travel in registers, where C wants memory.
pub const BY_VALUE_SUFFIX: &str = ".by_value";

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

/// LLVM assembly for `routine` with [`BY_VALUE_SUFFIX`]. Inlining then removes the memory traffic.
pub fn by_value_adapter(routine: &str) -> String {
    let float = if routine.contains("sf") { "float" } else { "double" };
    let (result, params, declaration, call) = if routine.starts_with("__float") {
        let call = format!("store i128 %0, ptr %a\n%result = call {float} @{routine}(ptr %a)");
        (float, "i128", format!("{float} @{routine}(ptr)"), call)
    } else if routine.starts_with("__fix") {
        let call =
            format!("call void @{routine}(ptr %out, {float} %0)\n%result = load i128, ptr %out");
        ("i128", float, format!("void @{routine}(ptr, {float})"), call)
    } else if routine.ends_with("_mulo") {
        let call = format!(
            "store i128 %0, ptr %a\nstore i128 %1, ptr %b\nstore i32 0, ptr %flag
            call void @{routine}(ptr %out, ptr %a, ptr %b, ptr %flag)
            %product = load i128, ptr %out\n%wrapped = load i32, ptr %flag
            %half = insertvalue {{i128, i32}} poison, i128 %product, 0
            %result = insertvalue {{i128, i32}} %half, i32 %wrapped, 1"
        );
        ("{i128, i32}", "i128, i128", format!("void @{routine}(ptr, ptr, ptr, ptr)"), call)
    } else {
        let call = format!(
            "store i128 %0, ptr %a\nstore i128 %1, ptr %b
            call void @{routine}(ptr %out, ptr %a, ptr %b)\n%result = load i128, ptr %out"
        );
        ("i128", "i128, i128", format!("void @{routine}(ptr, ptr, ptr)"), call)
    };
    format!(
        "declare {declaration}\ndefine {result} @{routine}{BY_VALUE_SUFFIX}({params}) {{\nentry:
        %a = alloca i128\n%b = alloca i128\n%out = alloca i128\n%flag = alloca i32\n{call}\nret {result} %result\n}}\n"
    )
}
