//! The operations on which we compare ourselves with the vendor's C, and what they may cost.

use anyhow::Context;

use crate::arithmetic::Cost;
use crate::page::Table;
use crate::vendor::Programs;

/// The instructions per element that are published for the vendor's compiler.
#[derive(Clone, Copy)]
enum Published {
    /// Derived from the cycle counts in PrIM's logs of real DPUs.
    Logged(u32),
    /// Recalled from PrIM's paper, and not checked against its text.
    Recalled(u32),
    None,
}

/// An operation, and the most that it may cost.
pub struct Target {
    /// The type, operation and operands of its [`Cost`].
    key: [&'static str; 3],
    /// Instructions per element.
    pub limit: f64,
    published: Published,
    /// The routine that the vendor's compiler calls for it.
    routine: Option<&'static str>,
}

const fn target(
    key: [&'static str; 3],
    limit: f64,
    published: Published,
    routine: Option<&'static str>,
) -> Target {
    Target { key, limit, published, routine }
}

const FULL: &str = "full width";
const BYTE_DIVISOR: &str = "`k` of 8 bits";
const NORMAL: &str = "exponents within ±8";

/// The limit for small products is the vendor's routine without any loop, and the limits for quotients
/// are 90% of that.
pub const TARGETS: [Target; 14] = {
    use Published::{Logged, Recalled};
    [
        target(["u32", "x + k", FULL], 2.5, Logged(6), None),
        target(["u64", "x + k", FULL], 4.5, Logged(7), None),
        target(["u32", "x * k", FULL], 26.0, Recalled(34), Some("__mulsi3")),
        target(["u64", "x * k", FULL], 100.0, Recalled(137), Some("__muldi3")),
        target(["u32", "x * k", "8 bits"], 12.0, Published::None, Some("__mulsi3")),
        target(["u32", "x / k", BYTE_DIVISOR], 28.9, Published::None, Some("__udiv32")),
        target(["i32", "x / k", BYTE_DIVISOR], 36.5, Published::None, Some("__div32")),
        target(["f32", "x + k", NORMAL], 50.0, Logged(71), Some("__addsf3")),
        target(["f32", "x * k", NORMAL], 80.0, Recalled(183), Some("__mulsf3")),
        target(["f32", "x / k", NORMAL], 130.0, Recalled(1030), Some("__divsf3")),
        target(["f64", "x + k", NORMAL], 90.0, Logged(105), Some("__adddf3")),
        target(["f64", "x * k", NORMAL], 260.0, Recalled(660), Some("__muldf3")),
        target(["f64", "x / k", NORMAL], 600.0, Recalled(2190), Some("__divdf3")),
        target(["i8", "sum += a as i32 * b as i32", FULL], 4.0, Published::None, None),
    ]
};

impl Target {
    /// Its measurement among `costs`.
    pub fn cost<'a>(&self, costs: &'a [Cost]) -> anyhow::Result<&'a Cost> {
        let is_ours = |cost: &&Cost| self.key == [cost.element, &cost.operation, &cost.operands];
        costs.iter().find(is_ours).with_context(|| format!("nothing measures {:?}", self.key))
    }

    /// The instructions that the vendor's routine takes for the same operands, if `programs` have it.
    pub fn vendor_routine(&self, cost: &Cost, programs: &Programs) -> anyhow::Result<Option<f64>> {
        self.routine.map_or(Ok(None), |routine| programs.measure(routine, cost))
    }
}

/// Our costs beside the vendor's.
pub fn table(costs: &[Cost], programs: &Programs) -> anyhow::Result<Table> {
    let row = |target: &Target| {
        let cost = target.cost(costs)?;
        let routine = target.vendor_routine(cost, programs)?;
        let mut cells = cost.cells();
        cells.push(target.limit.to_string());
        cells.push(routine.map(|instructions| format!("{instructions:.1}")).unwrap_or_default());
        cells.push(match target.published {
            Published::Logged(instructions) => format!("{instructions}, hardware logs"),
            Published::Recalled(instructions) => format!("{instructions}, recalled from the paper"),
            Published::None => String::new(),
        });
        Ok(cells)
    };
    Ok(Table {
        name: "vendor",
        columns: vec![
            "Type",
            "Operation",
            "Operands",
            "Our loop",
            "Limit",
            "Vendor's routine, measured",
            "Vendor's loop",
        ],
        rows: TARGETS.iter().map(row).collect::<anyhow::Result<_>>()?,
    })
}
