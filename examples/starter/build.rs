//! Builds the kernel for the DPU, and a typed handle for each of its variables.

fn main() {
    dpu_build::build("kernel");
}
