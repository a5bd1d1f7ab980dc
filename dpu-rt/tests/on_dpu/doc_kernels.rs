//! The kernels that the modules' documentation shows. Each asserts its own results.

use std::fs;

use dpu_build::Chip;

use crate::{builder, launch, link, under_schedules};

/// It needs a host that talks to it, which it gets in `mailboxes.rs`.
const RUN_ELSEWHERE: &str = "fifo";

#[test]
fn every_kernel_of_the_documentation_passes() {
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/doc")).unwrap();
    let modules = files.map(|file| file.unwrap().path().file_stem().unwrap().to_owned());
    let modules = Vec::from_iter(modules.filter(|module| module != RUN_ELSEWHERE));
    assert!(!modules.is_empty());
    for module in modules {
        let kernel = format!("doc_{}", module.display());
        println!("{kernel}");
        under_schedules(&link(&builder(&kernel, Chip::V1A)), launch);
    }
}
