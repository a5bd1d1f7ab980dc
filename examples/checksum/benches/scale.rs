//! How time and memory grow with the number of DPUs, each of which sums 64 KiB. Every row is a
//! process of its own, whose peak memory and CPU time come from Linux's `/proc`.

use std::{env, fs, process::Command, time::Instant};

use anyhow::{Context, Result, ensure};
use dpu_host::{Backend, Options};

mod kernel {
    dpu_host::include_kernel!("checksum");
}

const BYTES_EACH: usize = 64 << 10;
const ROW: &str = "--row";

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    if let [flag, dpus] = &arguments[..]
        && flag == ROW
    {
        return measure(dpus.parse()?);
    }
    println!("| DPUs | Threads | Wall, s | CPU, s | Peak, MiB | CPU per DPU, ms | KiB per DPU |");
    println!("|---|---|---|---|---|---|---|");
    let mut seconds = Vec::new();
    for (dpus, threads) in [(256, 2), (1024, 2), (2560, 2), (2560, 1)] {
        let mut row = Command::new(env::current_exe()?);
        row.args([ROW, &dpus.to_string()]).env("RAYON_NUM_THREADS", threads.to_string());
        let output = row.output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let text = String::from_utf8(output.stdout)?;
        let figures = text.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>()?;
        let [wall, cpu, kib] = figures.try_into().ok().context("a row has three figures")?;
        let (mib, ms_each, kib_each) = (kib / 1024.0, cpu * 1e3 / dpus as f64, kib / dpus as f64);
        println!(
            "| {dpus} | {threads} | {wall:.2} | {cpu:.2} | {mib:.0} | {ms_each:.2} | {kib_each:.0} |"
        );
        seconds.push(wall);
    }
    println!("\ntwo threads are {:.2} times as fast as one", seconds[3] / seconds[2]);
    Ok(())
}

/// Times all from allocating the DPUs to freeing them. The memory includes the host's input.
fn measure(count: usize) -> Result<()> {
    let input = Vec::from_iter(0..251).repeat((count * BYTES_EACH).div_ceil(251));
    let input = &input[..count * BYTES_EACH];
    let (started, cpu_before) = (Instant::now(), cpu_seconds()?);
    let options = Options::new().backend(Backend::Simulator).check(false);
    let mut dpus = options.allocate(&kernel::program(), count)?;
    let split = dpus.split(kernel::INPUT, kernel::LEN, input)?;
    dpus.launch()?;
    let sums = dpus.get_all(kernel::checksum)?;
    drop(dpus);
    let (wall, cpu) = (started.elapsed().as_secs_f64(), cpu_seconds()? - cpu_before);

    let expected =
        split.parts(input).map(|part| part.iter().map(|&byte| u64::from(byte)).sum::<u64>());
    ensure!(expected.eq(sums), "a sum is wrong");
    println!("{wall} {cpu} {}", peak_kib()?);
    Ok(())
}

fn cpu_seconds() -> Result<f64> {
    const TICKS_PER_SECOND: f64 = 100.0;
    let stat = fs::read_to_string("/proc/self/stat")?;
    let (_, after_name) = stat.rsplit_once(')').context("no name in /proc/self/stat")?;
    let user_and_system = after_name.split_whitespace().skip(11).take(2).map(str::parse::<f64>);
    Ok(user_and_system.sum::<Result<f64, _>>()? / TICKS_PER_SECOND)
}

fn peak_kib() -> Result<u64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let mut after_label = status.split_whitespace().skip_while(|&word| word != "VmHWM:").skip(1);
    Ok(after_label.next().context("no VmHWM in /proc/self/status")?.parse()?)
}
