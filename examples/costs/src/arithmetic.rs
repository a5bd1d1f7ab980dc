//! Instructions per element, for each operation of the kernels.

use anyhow::{Context, ensure};
use dpu_host::{DpuSet, Place};

use crate::element::{Element, Random};
use crate::operations::{self, BLOCK, BLOCKS, Operands, Visitor};
use crate::page::Table;
use crate::{kernel, simulate};

/// What one operation costs.
pub struct Cost {
    /// The type of the elements.
    pub element: &'static str,
    /// The operation, in Rust.
    pub operation: String,
    /// How the operands were drawn.
    pub operands: String,
    /// Per element, with its load and store and its share of the loop.
    pub instructions: f64,
    /// The bits of each `x`, its `k` and the result.
    pub(crate) cases: Vec<[u64; 3]>,
}

struct Measurer {
    dpu: DpuSet,
    costs: Vec<anyhow::Result<Cost>>,
}

/// The instructions that a launch takes more when it computes.
fn computing(dpu: &mut DpuSet) -> anyhow::Result<f64> {
    let mut launch = |compute: u32| {
        dpu.set("COMPUTE", compute)?;
        anyhow::Ok(dpu.launch()?.instructions() as f64)
    };
    let idle = launch(0)?;
    Ok(launch(1)? - idle)
}

impl Measurer {
    fn measure<T: Element>(
        &mut self,
        name: &str,
        operands: Operands,
        operation: impl Fn(T, T) -> T,
    ) -> anyhow::Result<Cost> {
        let mut random = Random::default();
        let draw = |index| T::random(&mut random, operands, index < BLOCKS);
        let before: Vec<T> = (0..BLOCKS + BLOCKS * BLOCK).map(draw).collect();
        self.dpu.set("OPERATION", self.costs.len() as u32)?;
        self.dpu.copy_to(0, Place::mram_heap(), &before)?;
        let instructions = computing(&mut self.dpu)? / (BLOCKS * BLOCK) as f64;

        let mut after = before.clone();
        self.dpu.copy_from(0, Place::mram_heap(), &mut after)?;
        let mut cases = Vec::new();
        for (index, (&x, &found)) in before.iter().zip(&after).skip(BLOCKS).enumerate() {
            let k = before[index / BLOCK];
            ensure!(found == operation(x, k), "x = {x:?} and k = {k:?} gave {found:?}");
            cases.push([x, k, found].map(T::to_word));
        }
        let (operation, operands) = (name.into(), operands.to_string());
        Ok(Cost { element: T::NAME, operation, operands, instructions, cases })
    }
}

impl Visitor for Measurer {
    fn map<T: Element>(&mut self, name: &str, operands: Operands, operation: impl Fn(T, T) -> T) {
        let cost = self.measure(name, operands, operation);
        self.costs.push(cost.with_context(|| format!("`{name}` on `{}`", T::NAME)));
    }
}

fn measure_kernel(elf: &[u8], visit: fn(&mut Measurer)) -> anyhow::Result<Vec<Cost>> {
    let mut measurer = Measurer { dpu: simulate(elf)?, costs: Vec::new() };
    visit(&mut measurer);
    measurer.costs.into_iter().collect()
}

fn dot_product() -> anyhow::Result<Cost> {
    let (mut dpu, mut random) = (simulate(kernel!("dot"))?, Random::default());
    let len = dpu.program().symbol("A")?.size;
    let [a, b]: [Vec<i8>; 2] = [(); 2]
        .map(|()| (0..len).map(|_| i8::random(&mut random, Operands::Full, false)).collect());
    dpu.copy_to(0, "A", &a)?;
    dpu.copy_to(0, "B", &b)?;
    let instructions = computing(&mut dpu)? / len as f64;
    let wanted: i32 = a.iter().zip(&b).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum();
    ensure!(dpu.get::<i32>(0, "DOT")? == wanted, "the dot product is wrong");
    let (operation, operands) = ("sum += a as i32 * b as i32".into(), Operands::Full.to_string());
    Ok(Cost { element: i8::NAME, operation, operands, instructions, cases: Vec::new() })
}

/// Measures every operation, and checks its results against this machine's.
pub fn measure() -> anyhow::Result<Vec<Cost>> {
    let mut costs = measure_kernel(kernel!("words"), operations::words)?;
    costs.push(dot_product()?);
    costs.extend(measure_kernel(kernel!("doublewords"), operations::doublewords)?);
    costs.extend(measure_kernel(kernel!("floats"), operations::floats)?);
    Ok(costs)
}

impl Cost {
    /// The cells that say what was measured, and the figure.
    pub(crate) fn cells(&self) -> Vec<String> {
        let Self { element, operation, operands, instructions, .. } = self;
        let code = |text: &str| format!("`{text}`");
        vec![code(element), code(operation), operands.clone(), format!("{instructions:.1}")]
    }

    fn table(&self) -> &'static str {
        match self.element {
            "f32" | "f64" => "floats",
            "u64" => "doublewords",
            _ if self.operation.contains(['/', '%']) => "division",
            _ => "multiplication",
        }
    }
}

/// The costs, by topic.
pub fn tables(costs: &[Cost]) -> [Table; 4] {
    ["multiplication", "division", "doublewords", "floats"].map(|name| Table {
        name,
        columns: vec!["Type", "Operation", "Operands", "Instructions"],
        rows: costs.iter().filter(|cost| cost.table() == name).map(Cost::cells).collect(),
    })
}
