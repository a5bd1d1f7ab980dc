//! Tests of the host library, in one binary so that they link once.

mod elf;
mod failures;
mod loading;
mod logs;
mod transfers;
mod vendor;
