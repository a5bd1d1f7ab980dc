//! Builds the 16 kernels.

fn main() {
    dpu_build::build("kernel");
}
