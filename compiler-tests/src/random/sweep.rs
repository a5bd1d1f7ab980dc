//! Random loops over arrays, of the shapes that the linker unrolls and widens: any direction and
//! step, neighbouring and overlapping accesses, early exits, and values that outlive the loop.

use fastrand::Rng;

use super::{Type, bits};

/// The elements of each array.
const LENGTH: usize = 72;
const ARRAYS: [&str; 3] = ["x", "y", "z"];

struct Sweep {
    rng: Rng,
    element: Type,
}

pub(super) fn program(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let types = ["u8", "i8", "i8", "u16", "i16", "u32", "u32", "i32", "i32", "u64"];
    Sweep { element: types[rng.usize(..types.len())], rng }.program()
}

impl Sweep {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn program(&mut self) -> String {
        let element = self.element;
        let inline = self.pick(&["always", "never"]);
        let (loops, count) = (self.rng.usize(1..3), self.count());
        let loops: String = (0..loops).map(|_| self.repeat()).collect();
        // Cells let `y` and `z` be the same memory as `x`.
        let views = ARRAYS.map(|_| {
            let (array, start) =
                (self.rng.usize(..3), self.pick(&["0", "0", "1", "2", "d as usize % 3"]));
            format!("&cells[{array}][{start}..]")
        });
        let (slice, arguments) = match self.rng.u8(..4) {
            0 => (format!("&[Cell<{element}>]"), views.join(", ")),
            1 => (
                format!("&mut [{element}]"),
                ARRAYS
                    .map(|array| format!("black_box(&mut {array}.0[d as usize % 3..])"))
                    .join(", "),
            ),
            _ => (
                format!("&mut [{element}]"),
                "&mut x.0, &mut y.0[d as usize % 2 * SKEW..], &mut z.0".into(),
            ),
        };
        let (prepare, unpack) = match slice.starts_with("&mut") {
            true => {
                ("", "let [x, y, z] = [x, y, z].map(|a| Cell::from_mut(a).as_slice_of_cells());")
            }
            false => (
                "let cells = [&mut x, &mut y, &mut z].map(|a| Cell::from_mut(&mut a.0[..]).as_slice_of_cells());",
                "",
            ),
        };
        let skew = self.rng.usize(..3);
        format!(
            "use core::{{cell::Cell, hint::black_box}};
const SKEW: usize = {skew};
#[repr(align(8))]
struct Aligned([{element}; {LENGTH}]);
#[inline(never)]
fn filled(seed: u32) -> Aligned {{
    let mut noise = Noise(seed);
    Aligned(core::array::from_fn(|_| (noise.next() as u64 * 0x1_0001_0001) as {element}))
}}
#[inline(never)]
fn hashed(array: &Aligned) -> u32 {{
    array.0.iter().fold(0, |hash, &value| mix64(hash, value as u64))
}}
#[inline({inline})]
fn sweep(x: {slice}, y: {slice}, z: {slice}, n: usize, k: {element}) -> (u32, u32) {{
    {unpack}
    let (mut s, mut t, mut last) = (0 as {element}, 0i32, 0u32);
{loops}    (mix64(t as u32, s as u64), last)
}}
pub fn case(a: u64, b: u64, c: u32, d: u32) -> (u32, u32, u32) {{
    let (mut x, mut y, mut z) = (filled(a as u32), filled(b as u32), filled(d));
    {prepare}
    let (hash, last) = sweep({arguments}, {count}, b as {element});
    (hash, last, mix(mix(hashed(&x), hashed(&y)), hashed(&z)))
}}
"
        )
    }

    /// At most a few more than an array has.
    fn count(&mut self) -> String {
        match self.rng.u8(..5) {
            0 => self.pick(&[16, 24, 32, 48, 61, 64]).to_string(),
            1 => format!("(c as usize % 5) * {}", self.pick(&[4, 8, 16])),
            _ => format!("c as usize % {}", LENGTH + 5),
        }
    }

    fn repeat(&mut self) -> String {
        let (step, first) = (self.pick(&[1, 1, 2, 3, 4]), self.pick(&[0, 0, 0, 1, 2]));
        let (header, end) = match self.rng.u8(..9) {
            0 | 1 => (format!("for i in {first}..n {{"), String::new()),
            2 => (format!("for i in ({first}..n).rev() {{"), String::new()),
            3 => (format!("for i in ({first}..n).step_by({step}) {{"), String::new()),
            4 => (format!("let mut i = {first}; while i < n {{"), format!("i += {step};")),
            5 => (format!("let mut i = {first}; while i <= n {{"), format!("i += {step};")),
            6 => ("let mut j = n as i32 - 4; while j > -3 { let i = (j + 2) as usize;".into(), format!("j -= {step};")),
            7 => ("let mut j = -5; while j < n as i32 - 5 { let i = (j + 5) as usize;".into(), format!("j += {step};")),
            _ => ("for (i, (p, q)) in x.iter().zip(y).take(n).enumerate() { p.set(p.get().wrapping_add(q.get()));".into(), String::new()),
        };
        let body: String =
            (0..self.rng.usize(1..4)).map(|_| format!("        {}\n", self.statement())).collect();
        format!("    {header}\n{body}        {end}\n    }}\n")
    }

    /// An element, or an early end of the loop where there is none.
    fn cell(&mut self) -> String {
        let (array, offset) = (self.pick(&ARRAYS), self.pick(&[0, 0, 0, 1, 2]));
        let index = match self.rng.u8(..10) {
            0 => format!("2 * i + {offset}"),
            1 => format!("63usize.wrapping_sub(i + {offset})"),
            _ => format!("i + {offset}"),
        };
        format!(
            "(match {array}.get({index}) {{ Some(cell) => cell, None => {{ last ^= i as u32; break }} }})"
        )
    }

    fn statement(&mut self) -> String {
        let (a, b) = (self.cell(), self.cell());
        match self.rng.u8(..11) {
            0 | 1 => format!("{{ let cell = {a}; cell.set(cell.get().wrapping_add(k)); }}"),
            2 | 3 => format!("{a}.set({b}.get() ^ k);"),
            4 => format!("s = s.wrapping_add({a}.get()); {b}.set(s);"),
            5 | 6 if bits(self.element) <= 16 => {
                format!("t = t.wrapping_add(({a}.get() as i32).wrapping_mul({b}.get() as i32));")
            }
            5 | 6 => format!("s = s.rotate_left(1) ^ {a}.get();"),
            7 => format!("if {a}.get() & 3 == 0 {{ {b}.set(s); t += 1; }}"),
            8 => format!("if {a}.get() & 31 == k & 31 {{ last = i as u32; break; }}"),
            9 => format!("if {a}.get() > s {{ s = {b}.get(); last = i as u32; }}"),
            _ => format!("{a}.set({});", self.pick(&["0", "!0", "7", "i as _"])),
        }
    }
}
