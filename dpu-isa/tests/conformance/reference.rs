//! The reference tables, read without any help from the crate under test.

use std::{collections::HashMap, fs, io::Write, path::Path, sync::LazyLock};

/// The rows of a reference table, or `None`, with a notice, where the tables are absent.
pub fn rows(name: &str) -> Option<Vec<Vec<String>>> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/isa").join(name);
    if !path.exists() {
        #[expect(clippy::explicit_write, reason = "the harness hides what `eprintln!` prints")]
        writeln!(std::io::stderr(), "skipped: {} is absent", path.display()).unwrap();
        return None;
    }
    let text = fs::read_to_string(path).unwrap();
    Some(text.lines().skip(1).map(|line| line.split('\t').map(str::to_owned).collect()).collect())
}

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }
}

pub struct ConditionName {
    pub name: String,
    pub code: i64,
    printed: bool,
}

pub struct Operand {
    name: String,
    kind: String,
    positions: Vec<u32>,
}

impl Operand {
    fn parse(text: &str) -> Self {
        let [name, kind, runs] = text.split(':').collect::<Vec<_>>()[..] else { panic!("{text}") };
        let positions = runs.split(',').flat_map(|run| {
            let (first, last) = run.split_once('-').unwrap_or((run, run));
            let (first, last): (u32, u32) = (first.parse().unwrap(), last.parse().unwrap());
            (0..=first.abs_diff(last))
                .map(move |n| if first < last { first + n } else { first - n })
        });
        Self { name: name.to_owned(), kind: kind.to_owned(), positions: positions.collect() }
    }

    fn is_signed(&self) -> bool {
        self.kind.strip_prefix(['s', 'x']).is_some_and(|width| width.parse::<u8>().is_ok())
    }

    fn get(&self, word: u64) -> i64 {
        let value = self.positions.iter().rev().fold(0, |value, at| value << 1 | (word >> at & 1));
        let unused = if self.is_signed() { 64 - self.positions.len() } else { 0 };
        (value << unused).cast_signed() >> unused
    }

    fn put(&self, value: i64) -> u64 {
        let bits = self.positions.iter().enumerate();
        bits.map(|(bit, at)| (value.cast_unsigned() >> bit & 1) << at).sum()
    }

    /// Values near zero and at the ends of the range are as likely as all others together.
    fn random(&self, random: &mut Random) -> i64 {
        let half = 1 << (self.positions.len() - 1);
        match random.bits() % 8 {
            0 => 0,
            1 => -1,
            2 => half - (random.bits() % 2).cast_signed(),
            3 => random.bits().cast_signed() >> (40 + random.bits() % 24),
            _ => random.bits().cast_signed(),
        }
    }
}

type Relation = fn(&i64, &i64) -> bool;

pub struct Form {
    pub name: String,
    syntax: String,
    mask: u64,
    value: u64,
    operands: Vec<Operand>,
    /// Empty for a form without a condition.
    pub conditions: &'static [ConditionName],
    constraints: Vec<(usize, Relation, i64)>,
    alias_of: Option<String>,
}

impl Form {
    fn parse(row: &[String]) -> Self {
        let list = |column: usize| row[column].split(' ').filter(|item| *item != "-");
        let operands: Vec<_> = list(5).map(Operand::parse).collect();
        let constraints = list(7).map(|text| {
            let relations: [(&str, Relation); 3] =
                [("<", i64::lt), (">=", i64::ge), ("!=", i64::ne)];
            let (sign, holds) =
                relations.into_iter().find(|(sign, _)| text.contains(sign)).unwrap();
            let (name, bound) = text.split_once(sign).unwrap();
            let operand = operands.iter().position(|operand| operand.name == name).unwrap();
            (operand, holds, bound.parse().unwrap())
        });
        Self {
            name: format!("{}:{}", row[0], row[1]),
            syntax: row[2].clone(),
            mask: u64::from_str_radix(&row[3], 16).unwrap() | (0xffff << 48),
            value: u64::from_str_radix(&row[4], 16).unwrap(),
            constraints: constraints.collect(),
            operands,
            conditions: CLASSES.get(&row[6]).map_or(&[], Vec::as_slice),
            alias_of: list(8).next().map(str::to_owned),
        }
    }

    pub fn is_safe_access(&self) -> bool {
        self.syntax.contains("{endian}") && self.syntax.contains("{sa}")
    }

    fn condition(&self, word: u64) -> Option<&ConditionName> {
        let code = self.operands.iter().find(|operand| operand.kind == "cc")?.get(word);
        self.conditions.iter().find(|condition| condition.printed && condition.code == code)
    }

    fn matches(&self, word: u64) -> bool {
        word & self.mask == self.value
            && self
                .constraints
                .iter()
                .all(|(operand, holds, bound)| holds(&self.operands[*operand].get(word), bound))
            && (self.conditions.is_empty() || self.condition(word).is_some())
    }

    /// A word of this form, with random operands but for the condition.
    pub fn random(&self, condition: Option<&ConditionName>, random: &mut Random) -> u64 {
        loop {
            let word = self.operands.iter().fold(self.value, |word, operand| {
                let fixed = condition.filter(|_| operand.kind == "cc");
                word | operand.put(fixed.map_or_else(|| operand.random(random), |fixed| fixed.code))
            });
            if self.matches(word) {
                return word;
            }
        }
    }

    /// The word in this form's syntax, with its condition under the given name or the printed one.
    pub fn text(&self, word: u64, condition: Option<&ConditionName>) -> String {
        const CONSTANTS: [&str; 8] = ["zero", "one", "lneg", "mneg", "id", "id2", "id4", "id8"];
        self.operands.iter().fold(self.syntax.clone(), |text, operand| {
            let value = operand.get(word);
            let written = match operand.kind.as_str() {
                "src" | "nzsrc" | "cst" | "ssrc" if value >= 24 => {
                    CONSTANTS[value as usize - 24].to_owned()
                }
                "gpr" | "src" | "nzsrc" => format!("r{value}"),
                "sgpr" | "ssrc" => format!("s{value}"),
                "pair" => format!("d{}", 2 * value),
                "cc" => condition.or(self.condition(word)).unwrap().name.clone(),
                "endian" => ["!little", "!big"][value as usize].to_owned(),
                kind if kind.starts_with("pc") => format!("{:#x}", 0x8000_0000 + 8 * value),
                kind if kind.starts_with("rel") => format!("{value:#x}"),
                _ => value.to_string(),
            };
            text.replace(&format!("{{{}}}", operand.name), &written)
        })
    }
}

static CLASSES: LazyLock<HashMap<String, Vec<ConditionName>>> = LazyLock::new(|| {
    let mut classes = HashMap::<_, Vec<_>>::new();
    for row in rows("conditions.tsv").unwrap() {
        let (name, code, printed) = (row[1].clone(), row[2].parse().unwrap(), row[3] == "yes");
        classes.entry(row[0].clone()).or_default().push(ConditionName { name, code, printed });
    }
    classes
});

pub struct Table {
    pub forms: Vec<Form>,
    /// The base forms that a word can have, by its bits 47:40.
    candidates: Vec<Vec<usize>>,
}

impl Table {
    pub fn load() -> Option<Self> {
        let forms: Vec<_> = rows("encodings.tsv")?.iter().map(|row| Form::parse(row)).collect();
        let candidates = (0..256).map(|top: u64| {
            let fits = |form: &Form| (top ^ form.value >> 40) & (form.mask >> 40) == 0;
            (0..forms.len()).filter(|&n| forms[n].alias_of.is_none() && fits(&forms[n])).collect()
        });
        Some(Self { candidates: candidates.collect(), forms })
    }

    pub fn base_form(&self, word: u64) -> Option<&Form> {
        let candidates = &self.candidates[(word >> 40 & 0xff) as usize];
        candidates.iter().map(|&n| &self.forms[n]).find(|form| form.matches(word))
    }

    /// The word as the vendor prints it.
    pub fn text(&self, word: u64) -> Option<String> {
        let base = self.base_form(word)?;
        let mut aliases =
            self.forms.iter().filter(|form| form.alias_of.as_ref() == Some(&base.name));
        Some(aliases.find(|alias| alias.matches(word)).unwrap_or(base).text(word, None))
    }
}
