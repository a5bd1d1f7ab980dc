//! Builds the kernel.

fn main() {
    dpu_build::build("kernel");
}
