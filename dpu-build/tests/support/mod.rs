//! Small kernel crates on disk. They need no runtime, so they build in a moment.

use std::{fs, path::Path};

use dpu_build::Builder;
use dpu_host::{DpuSet, Program};

pub fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

pub fn manifest(name: &str, rest: &str) -> String {
    format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n[workspace]\n{rest}")
}

/// A kernel that sets the host variable `X` to `expression`, in which `x` is 1.
pub fn kernel_source(expression: &str) -> String {
    format!(
        r#"#![no_std]
#![no_main]
#[unsafe(no_mangle)]
static __dpu_tasklets: u32 = 1;
#[unsafe(no_mangle)]
#[unsafe(link_section = ".dpu_host")]
static mut __dpu_var_X: u32 = 1;
#[unsafe(no_mangle)]
extern "C" fn __dpu_main() {{
    let x = unsafe {{ __dpu_var_X }};
    let x = {expression};
    unsafe {{ __dpu_var_X = x }}
}}
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {{
    loop {{}}
}}
"#
    )
}

/// Writes the crate `root/kernel`, and `root/helper` on which it depends.
pub fn project(root: &Path, expression: &str) -> Builder {
    let dependency = "[dependencies]\nhelper.path = \"../helper\"\n";
    write(&root.join("kernel/Cargo.toml"), &manifest("kernel", dependency));
    write(&root.join("kernel/src/main.rs"), &kernel_source(expression));
    write(&root.join("helper/Cargo.toml"), &manifest("helper", ""));
    write_helper(root, "x + 10");
    Builder::new(root.join("kernel")).target_dir(root.join("target")).quiet(true)
}

pub fn write_helper(root: &Path, expression: &str) {
    let source =
        format!("#![no_std]\n#[inline(never)]\npub fn f(x: u32) -> u32 {{ {expression} }}");
    write(&root.join("helper/src/lib.rs"), &source);
}

/// The value of `X` after one launch.
pub fn run(elf: &[u8]) -> u32 {
    let mut dpu = DpuSet::new(&Program::from_bytes(elf).unwrap(), 1).unwrap();
    dpu.launch().unwrap();
    dpu.get(0, "X").unwrap()
}
