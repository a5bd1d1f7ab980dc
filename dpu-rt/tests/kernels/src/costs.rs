//! Makes a kernel out of the rows of a table in `docs/runtime-costs.md`.

/// Each row is `"label", tasklets => |me| operation;`. The operation must be repeatable.
macro_rules! costs {
    ($($label:literal, $tasklets:literal => $operation:expr;)*) => {
        /// 0 does nothing, which the host subtracts.
        #[host]
        static ROW: u32;
        #[host]
        static ROUNDS: u32;
        /// How many tasklets run the row.
        #[host]
        static ACTIVE: u32;
        /// A launch of no rounds describes the row here. Past the last one the label is empty.
        #[host]
        static LABEL: [u8; 128];

        #[entry(tasklets = 16)]
        fn main(me: Tasklet) {
            static ROWS: &[(&str, u32, fn(&Tasklet))] =
                &[("nothing", 1, |_| ()), $(($label, $tasklets, $operation)),*];
            let row = ROWS.get(ROW.get() as usize);
            match (row, ROUNDS.get()) {
                (Some(&(label, tasklets, _)), 0) if me.id() == 0 => {
                    LABEL.write(0, label.as_bytes());
                    ACTIVE.set(tasklets);
                }
                (Some(&(_, _, operation)), rounds @ 1..) if (me.id() as u32) < ACTIVE.get() => {
                    let operation = core::hint::black_box(operation);
                    (0..rounds).for_each(|_| operation(&me));
                }
                _ => {}
            }
        }
    };
}
