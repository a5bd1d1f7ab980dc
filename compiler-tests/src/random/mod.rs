//! Random Rust programs that end, never panic, and mean the same on every target.
//!
//! A statement is one line or one block, so that [`crate::reduce`] can delete it.

mod expression;
mod statement;
mod sweep;

use fastrand::Rng;

use crate::Case;

/// The length of every array; a power of two, so that an index is a mask.
const LENGTH: usize = 8;

/// The program of a seed.
pub fn program(seed: u64) -> Case {
    case(format!("random/{seed}"), &Generator::new(seed).program(), 450)
}

/// The seed's program of loops over arrays. Its size leaves IRAM room to unroll them.
pub fn loops(seed: u64) -> Case {
    case(format!("loops/{seed}"), &sweep::program(seed), 560)
}

fn case(name: String, source: &str, size: usize) -> Case {
    Case { inputs: 24, size, ..Case::only_in(name, source).expect("it has a `pub fn`") }
}

/// The name of an integer type.
type Type = &'static str;

fn bits(integer: Type) -> u32 {
    integer[1..].parse().expect("a type is named after its width")
}

#[derive(Clone)]
struct Place {
    path: String,
    /// Of the place, or of its elements.
    integer: Type,
}

struct Function {
    name: String,
    parameters: Vec<Type>,
    results: [Type; 2],
}

/// What the statement in hand may use.
#[derive(Clone, Default)]
struct Scope {
    scalars: Vec<Place>,
    arrays: Vec<Place>,
    /// The labels of the enclosing loops.
    loops: Vec<String>,
    results: Option<[Type; 2]>,
}

struct Generator {
    rng: Rng,
    /// Each program favours a few types and features: a uniform mix hides bugs that need many of
    /// one kind.
    types: Vec<Type>,
    uses_division: bool,
    uses_floats: bool,
    functions: Vec<Function>,
    /// The parts of `Memory`, which every function can reach.
    memory: Scope,
    scope: Scope,
    /// How many statements the function in hand may still have.
    budget: usize,
    names: usize,
    text: String,
    depth: usize,
}

impl Generator {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let common = ["u8", "i8", "u16", "i16", "u32", "i32", "u32", "i32", "u64", "i64"];
        let mut types: Vec<_> = (0..rng.usize(2..7)).filter_map(|_| rng.choice(common)).collect();
        if rng.u8(..10) == 0 {
            types.extend(rng.choice(["u128", "i128"]));
        }
        Self {
            types,
            uses_division: rng.u8(..3) == 0,
            uses_floats: rng.u8(..16) == 0,
            rng,
            functions: Vec::new(),
            memory: Scope::default(),
            scope: Scope::default(),
            budget: 0,
            names: 0,
            text: String::new(),
            depth: 0,
        }
    }

    fn program(mut self) -> String {
        let fields = self.memory_type();
        for _ in 0..self.rng.usize(..3) {
            self.function();
        }

        self.open("pub fn case(a: u64, b: u64, c: u32, d: u32) -> u32");
        self.scope = Scope::default();
        for (name, integer) in [("a", "u64"), ("b", "u64"), ("c", "u32"), ("d", "u32")] {
            self.line(&format!("let mut {name} = {name};"));
            self.scope.scalars.push(Place { path: name.to_owned(), integer });
        }
        let fields: Vec<_> = fields.iter().map(|field| self.initialiser(field)).collect();
        self.line(&format!("let m = &mut Memory {{ {} }};", fields.join(", ")));
        self.scope.scalars.extend(self.memory.scalars.clone());
        self.scope.arrays = self.memory.arrays.clone();
        // Up to more live values than the DPU has registers.
        let variables = if self.one_in(4) { self.rng.usize(14..26) } else { self.rng.usize(1..7) };
        self.body(variables, 12);

        self.line("let mut hash = 0;");
        for Place { path, integer } in self.scope.scalars.clone() {
            self.line(&hash_of(&path, integer));
        }
        for Place { path, integer } in self.scope.arrays.clone() {
            self.line(&format!("for &x in &{path} {{ {} }}", hash_of("x", integer)));
        }
        self.line("hash");
        self.close();
        self.text
    }

    /// Declares `Memory` and a constant table, and returns the fields with their lengths.
    fn memory_type(&mut self) -> Vec<(Place, Option<usize>)> {
        let integer = self.integer();
        let values: Vec<_> = (0..LENGTH).map(|_| self.literal(integer)).collect();
        self.line(&format!("static TABLE: [{integer}; {LENGTH}] = [{}];", values.join(", ")));

        let is_packed = self.one_in(6);
        self.line(if is_packed { "#[repr(C, packed)]" } else { "#[repr(C)]" });
        self.open("struct Memory");
        let mut fields = Vec::new();
        for _ in 0..self.rng.usize(1..4) {
            let (name, integer) = (self.name("field"), self.integer());
            let place = Place { path: format!("m.{name}"), integer };
            // Arrays are lent as slices, which a packed struct cannot do.
            let length = (!is_packed && self.rng.bool()).then_some(LENGTH);
            if length.is_some() {
                self.line(&format!("{name}: [{integer}; {LENGTH}],"));
                self.memory.arrays.push(place);
            } else {
                self.line(&format!("{name}: {integer},"));
                self.memory.scalars.push(place);
            }
            fields.push((Place { path: name, integer }, length));
        }
        self.close();
        fields
    }

    fn initialiser(&mut self, (field, length): &(Place, Option<usize>)) -> String {
        let value = self.expression(field.integer, 0);
        match length {
            Some(length) => format!("{}: [{value}; {length}]", field.path),
            None => format!("{}: {value}", field.path),
        }
    }

    fn function(&mut self) {
        let name = self.name("function");
        let count = if self.one_in(4) { self.rng.usize(7..14) } else { self.rng.usize(1..5) };
        let parameters: Vec<_> = (0..count).map(|_| self.integer()).collect();
        let results = [self.integer(), self.integer()];

        self.scope = Scope { results: Some(results), ..self.memory.clone() };
        let mut signature = format!("fn {name}(m: &mut Memory");
        for &integer in &parameters {
            let path = self.name("p");
            signature += &format!(", mut {path}: {integer}");
            self.scope.scalars.push(Place { path, integer });
        }
        let attribute = if self.one_in(4) { "" } else { "#[inline(never)] " };
        self.open(&format!("{attribute}{signature}) -> ({}, {})", results[0], results[1]));
        let variables = self.rng.usize(..3);
        self.body(variables, 4);
        // Parameters that no result depends on would be removed, and with them the stack arguments.
        self.line("let mut hash = 0;");
        for Place { path, integer } in self.scope.scalars.split_off(self.memory.scalars.len()) {
            self.line(&format!("hash = mix(hash, {path} as u32);"));
            self.scope.scalars.push(Place { path, integer });
        }
        let [first, second] = results.map(|integer| self.expression(integer, 1));
        self.line(&format!("({first} ^ hash as {}, {second})", results[0]));
        self.close();
        self.functions.push(Function { name, parameters, results });
    }

    fn body(&mut self, variables: usize, statements: usize) {
        for _ in 0..variables {
            self.declare_scalar();
        }
        if self.one_in(3) {
            self.declare_array();
        }
        self.budget = self.rng.usize(statements / 2..=statements);
        while self.budget > 0 {
            self.statement();
        }
    }

    fn one_in(&mut self, chances: u32) -> bool {
        self.rng.u32(..chances) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn integer(&mut self) -> Type {
        self.types[self.rng.usize(..self.types.len())]
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn line(&mut self, line: &str) {
        self.text += &format!("{}{line}\n", "    ".repeat(self.depth));
    }

    fn open(&mut self, header: &str) {
        self.line(&format!("{header} {{"));
        self.depth += 1;
    }

    fn close(&mut self) {
        self.depth -= 1;
        self.line("}");
    }
}

fn hash_of(value: &str, integer: Type) -> String {
    match bits(integer) {
        128 => format!("hash = mix64(mix64(hash, {value} as u64), ({value} >> 64) as u64);"),
        64 => format!("hash = mix64(hash, {value} as u64);"),
        _ => format!("hash = mix(hash, {value} as u32);"),
    }
}

#[cfg(test)]
mod tests {
    use super::program;

    #[test]
    fn the_seed_decides_the_program() {
        assert_eq!(program(7).source, program(7).source);
        assert_ne!(program(7).source, program(8).source);
    }
}
