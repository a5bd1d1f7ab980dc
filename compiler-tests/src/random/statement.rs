//! Random statements: assignments, control flow, calls and operations on memory.

use super::{Generator, LENGTH, Place, bits};

const MAX_NESTING: usize = 4;
const MAX_NESTED_LOOPS: usize = 2;

impl Generator {
    pub(super) fn statement(&mut self) {
        self.budget = self.budget.saturating_sub(1);
        let may_nest = self.depth <= MAX_NESTING && self.budget > 0;
        match self.rng.u8(..24) {
            0..3 if may_nest => self.conditional(),
            3..7 if may_nest && self.scope.loops.len() < MAX_NESTED_LOOPS => self.repeat(),
            7 if may_nest => self.select(),
            8..11 if !self.functions.is_empty() => self.call(),
            11..13 => self.jump(),
            13 => self.rotate_variables(),
            14..16 => self.slice_operation(),
            16 => self.declare_scalar(),
            _ => self.assign(),
        }
    }

    pub(super) fn declare_scalar(&mut self) {
        let (path, integer) = (self.name("v"), self.integer());
        let value = self.expression(integer, 1);
        self.line(&format!("let mut {path}: {integer} = {value};"));
        self.scope.scalars.push(Place { path, integer });
    }

    pub(super) fn declare_array(&mut self) {
        let (path, integer) = (self.name("array"), self.integer());
        let value = self.expression(integer, 0);
        self.line(&format!("let mut {path} = [{value}; {LENGTH}];"));
        self.scope.arrays.push(Place { path, integer });
    }

    fn assign(&mut self) {
        let Place { path, integer } = self.place();
        let value = self.expression(integer, 2);
        // Mostly keeping the old value, so that an earlier error is not overwritten.
        let statement = match self.rng.u8(..4) {
            0 => format!("{path} = {value};"),
            1 => format!("{path} ^= {value};"),
            _ => format!("{path} = {path}.wrapping_add({value});"),
        };
        self.line(&statement);
    }

    /// In a loop, this makes a cycle of copies.
    fn rotate_variables(&mut self) {
        let places: Vec<_> = (0..self.rng.usize(2..5)).map(|_| self.scalar()).collect();
        let targets: Vec<_> = places.iter().map(|place| place.path.as_str()).collect();
        let next = places.iter().cycle().skip(1);
        let values =
            places.iter().zip(next).map(|(to, from)| format!("{} as {}", from.path, to.integer));
        let values: Vec<_> = values.collect();
        self.line(&format!("({}) = ({});", targets.join(", "), values.join(", ")));
    }

    /// The statements of a block, with any variable that its header binds.
    fn block(&mut self, header: &str, bound: Option<Place>) {
        let outer = self.scope.clone();
        self.open(header);
        self.scope.scalars.extend(bound);
        for _ in 0..self.rng.usize(1..4).min(self.budget.max(1)) {
            self.statement();
        }
        self.close();
        self.scope = outer;
    }

    fn conditional(&mut self) {
        let condition = self.condition(1);
        self.block(&format!("if {condition}"), None);
        if self.rng.bool() {
            self.block("else", None);
        }
    }

    fn select(&mut self) {
        let value = self.expression("u8", 1);
        let mask = self.pick(&[3, 7, 15, 255]);
        self.open(&format!("match {value} & {mask}"));
        for _ in 0..self.rng.usize(2..6) {
            let first = self.rng.u8(..=mask);
            let pattern = match self.rng.u8(..4) {
                0 => format!("{first}..={}", self.rng.u8(first..=mask)),
                1 => format!("{first} | {}", self.rng.u8(..=mask)),
                _ => first.to_string(),
            };
            self.block(&format!("{pattern} =>"), None);
        }
        self.line("_ => {}");
        self.close();
    }

    fn repeat(&mut self) {
        let (label, counter) = (self.name("'l"), self.name("i"));
        let integer = self.integer();
        let limit = match self.rng.u8(..3) {
            0 => format!("{}_{integer}", self.rng.u8(1..12)),
            _ => format!("({} & 7)", self.expression(integer, 0)),
        };
        let range = match self.rng.u8(..6) {
            0 => Some(format!("(0..{limit}).rev()")),
            1 => Some(format!("1..={limit}")),
            2 if bits(integer) <= 32 => {
                Some(format!("(0..{limit}).step_by({})", self.rng.u8(1..4)))
            }
            3 => None,
            _ => Some(format!("0..{limit}")),
        };
        self.scope.loops.push(label.clone());
        if let Some(range) = range {
            let header = format!("{label}: for mut {counter} in {range}");
            self.block(&header, Some(Place { path: counter, integer }));
        } else {
            let condition = self.condition(1);
            self.line(&format!("let mut {counter} = 0;"));
            let has_fuel = format!("{{ {counter} += 1; {counter} < 7 }}");
            self.block(&format!("{label}: while {has_fuel} && {condition}"), None);
        }
        self.scope.loops.pop();
    }

    fn jump(&mut self) {
        let jump = match (self.rng.choice(&self.scope.loops).cloned(), self.scope.results) {
            (Some(label), _) => format!("{} {label}", self.pick(&["break", "continue"])),
            (None, Some(results)) => {
                let [first, second] = results.map(|integer| self.expression(integer, 1));
                format!("return ({first}, {second})")
            }
            (None, None) => return self.assign(),
        };
        let condition = self.condition(1);
        self.line(&format!("if {condition} {{ {jump}; }}"));
    }

    fn call(&mut self) {
        let callee = &self.functions[self.rng.usize(..self.functions.len())];
        let (name, parameters, results) =
            (callee.name.clone(), callee.parameters.clone(), callee.results);
        let callee = match self.rng.u8(..6) {
            0 => {
                let (types, [first, second]) = (parameters.join(", "), results);
                let pointer = format!("fn(&mut Memory, {types}) -> ({first}, {second})");
                format!("core::hint::black_box({name} as {pointer})")
            }
            _ => name,
        };
        let arguments: Vec<_> = parameters.iter().map(|&p| self.expression(p, 0)).collect();
        let uses: String = (0..2)
            .map(|index| {
                let Place { path, integer } = self.place();
                format!(" {path} ^= r.{index} as {integer};")
            })
            .collect();
        let (names, arguments) = (argument_names(arguments.len()), arguments.join(", "));
        self.line(&format!(
            "{{ let ({names},) = ({arguments},); let r = {callee}(m, {names});{uses} }}"
        ));
    }

    fn slice_operation(&mut self) {
        let Some(Place { path, integer }) = self.array() else { return self.assign() };
        let value = self.expression(integer, 1);
        let (i, j) = (self.index(), self.index());
        let operation = match self.rng.u8(..7) {
            0 => format!("{path}[i..].fill(v);"),
            1 => format!("{path}.copy_within(i..{LENGTH} - j.saturating_sub(i), j);"),
            2 => format!("{path}.swap(i, j); {path}[i] ^= v;"),
            3 => format!("{path}[j] = v; {path}[..i].reverse();"),
            4 => format!("for x in &mut {path}[i..] {{ *x = x.wrapping_add(v) ^ (*x >> 1); }}"),
            5 => format!("{path}[j] = {path}[..i].iter().fold(v, |s, x| s.rotate_left(1) ^ x);"),
            _ => format!("for k in 1..{LENGTH} {{ {path}[k] ^= {path}[k - 1].wrapping_sub(v); }}"),
        };
        self.line(&format!(
            "{{ let (i, j, v): (usize, usize, _) = ({i}, {j}, {value}); {operation} }}"
        ));
    }
}

/// Arguments are named first, because they may read the memory that the call borrows.
fn argument_names(count: usize) -> String {
    (0..count).map(|index| format!("x{index}")).collect::<Vec<_>>().join(", ")
}
