//! What the number of tasklets, the size of transfers and the place of the data cost.

use anyhow::ensure;
use dpu_host::{DpuSet, Report};

use crate::access::{Access, LEN};
use crate::element::Random;
use crate::page::Table;
use crate::{kernel, simulate};

struct Bench {
    dpu: DpuSet,
    numbers: Vec<u32>,
}

impl Bench {
    /// Launches the kernel, and checks each tasklet's sum.
    fn run(
        &mut self,
        access: Access,
        tasklets: usize,
        transfer_len: usize,
    ) -> anyhow::Result<Report> {
        let index = Access::ALL.iter().take_while(|&&other| other != access).count();
        self.dpu.set("ACCESS", index as u32)?;
        self.dpu.set("ACTIVE", tasklets as u32)?;
        self.dpu.set("TRANSFER_LEN", transfer_len as u32)?;
        let report = self.dpu.launch()?;

        let mut sums = vec![0u32; tasklets];
        self.dpu.copy_from(0, "SUMS", &mut sums)?;
        for (part, found) in self.numbers.chunks(LEN / tasklets).zip(sums) {
            let number = |index: usize| match access {
                Access::Wram => part[index % 256],
                Access::Transfers if !index.is_multiple_of(transfer_len) => 0,
                _ => part[index],
            };
            let wanted = (0..part.len()).map(number).fold(0, u32::wrapping_add);
            ensure!(found == wanted, "a tasklet's sum is {found}, not {wanted}");
        }
        Ok(report)
    }

    fn tasklets(&mut self) -> anyhow::Result<Table> {
        let mut rows = Vec::new();
        for tasklets in [1, 2, 4, 8, 11, 16, 24] {
            let wram = self.run(Access::Wram, tasklets, 0)?;
            let mram = self.run(Access::Blocks, tasklets, 0)?;
            let per_instruction = wram.cycles() as f64 / wram.instructions() as f64;
            let cells = [format!("{per_instruction:.2}"), per_number(mram.cycles())];
            rows.push([tasklets.to_string()].into_iter().chain(cells).collect());
        }
        let columns =
            vec!["Tasklets", "Cycles per instruction", "Cycles per `u32` summed from MRAM"];
        Ok(Table { name: "tasklets", columns, rows })
    }

    fn transfers(&mut self) -> anyhow::Result<Table> {
        let mut rows = Vec::new();
        for bytes in [8, 32, 128, 256, 512, 1024, 2048] {
            let report = self.run(Access::Transfers, 16, bytes / 4)?;
            let cycles = report.cycles() as f64 / (4 * LEN / bytes) as f64;
            let megabytes = (4 * LEN) as f64 / report.time().as_secs_f64() / 1e6;
            rows.push(vec![bytes.to_string(), format!("{cycles:.0}"), format!("{megabytes:.0}")]);
        }
        let columns = vec!["Bytes per read", "Cycles per read", "MB/s"];
        Ok(Table { name: "transfers", columns, rows })
    }

    fn locality(&mut self) -> anyhow::Result<Table> {
        let mut rows = Vec::new();
        for (access, way) in [
            (Access::Wram, "Already in WRAM"),
            (Access::Blocks, "From MRAM in blocks of 1024 bytes"),
            (Access::Reader, "From MRAM by a `Reader` with a cache of 256 bytes"),
            (Access::OneByOne, "From MRAM by `at(i).get()`"),
        ] {
            let report = self.run(access, 16, 0)?;
            rows.push(vec![
                way.into(),
                per_number(report.instructions()),
                per_number(report.cycles()),
            ]);
        }
        Ok(Table { name: "locality", columns: vec!["Each `u32`", "Instructions", "Cycles"], rows })
    }
}

fn per_number(count: u64) -> String {
    format!("{:.1}", count as f64 / LEN as f64)
}

/// Measures the three tables.
pub fn tables() -> anyhow::Result<[Table; 3]> {
    let (mut dpu, mut random) = (simulate(kernel!("memory"))?, Random::default());
    let numbers: Vec<u32> = (0..LEN).map(|_| random.bits() as u32).collect();
    dpu.copy_to(0, "NUMBERS", &numbers)?;
    let mut bench = Bench { dpu, numbers };
    Ok([bench.tasklets()?, bench.transfers()?, bench.locality()?])
}
