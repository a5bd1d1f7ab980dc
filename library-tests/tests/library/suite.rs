//! Builds, runs and measures the cases of one section of the page.

use std::{
    fs,
    panic::{self, AssertUnwindSafe},
};

use dpu_build::{Chip, Profile};

use crate::{
    device::Device,
    page::{self, Section, Size},
    project::{self, KERNELS},
};

pub struct Suite {
    chip: Chip,
    profile: Profile,
    section: Section,
    faults: Vec<String>,
}

impl Suite {
    /// Runs all the cases, and only then fails for those that did.
    pub fn run(heading: &str, chip: Chip, profile: Profile, cases: fn(&mut Self)) {
        let mut suite = Self { chip, profile, section: Section::read(heading), faults: Vec::new() };
        cases(&mut suite);
        suite.faults.extend(suite.section.finish());
        assert!(suite.faults.is_empty(), "\n{}", suite.faults.join("\n"));
    }

    /// The case of a function of `library_kernels::c`. The page must show its body.
    pub fn example(&mut self, module: &str, name: &str, check: impl FnOnce(&mut Device)) {
        let source = fs::read_to_string(format!("{KERNELS}/src/c/{module}.rs")).unwrap();
        let mut functions = source.split("pub fn ");
        let function = functions.find(|text| text.split(['(', '<']).next() == Some(name)).unwrap();
        let body = function.split_once("{\n").unwrap().1.split_once("\n}\n").unwrap().0;
        self.function(&format!("c::{module}::{name}"), &page::code_cell(body), check);
    }

    /// The case of the function of `library_kernels` at `path`.
    pub fn function(&mut self, path: &str, cell: &str, check: impl FnOnce(&mut Device)) {
        let entry = format!("library_kernels::kernel!(library_kernels::{path});");
        self.kernel(&path.replace("::", "-"), &entry, cell, check);
    }

    /// The case of a kernel with this `entry`, whose size is in the row that has `cell`.
    pub fn kernel(&mut self, name: &str, entry: &str, cell: &str, check: impl FnOnce(&mut Device)) {
        let Some(row) = self.section.claim(cell) else {
            return self.faults.push(format!("{name}: docs/library.md has no row with {cell}"));
        };
        let size = match project::build(name, entry, self.chip, self.profile.clone()) {
            Ok(program) => {
                let mut device = Device::new(&program, self.profile == Profile::Dev);
                if panic::catch_unwind(AssertUnwindSafe(|| check(&mut device))).is_err() {
                    self.faults.push(format!("{name}: failed, as shown above"));
                }
                Size::Instructions(device.size())
            }
            Err(error) if row.stated == Size::TooLarge && error.to_string().contains("IRAM") => {
                Size::TooLarge
            }
            Err(error) => return self.faults.push(format!("{name}: {error}")),
        };
        if (self.chip, &self.profile) == (Chip::V1A, &Profile::Release) {
            row.measured = Some(size);
        }
    }
}
