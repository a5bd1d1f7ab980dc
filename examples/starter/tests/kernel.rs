//! Runs the kernel's `#[dpu_rt::test]` functions, each on a fresh simulated DPU.

fn main() -> std::process::ExitCode {
    dpu_test::run("kernel")
}
