//! Tests of the simulator, in one binary so that they link once.

mod conditions;
mod instructions;
mod memory;
mod printf;
mod robustness;
mod schedules;
mod support;
mod tasklets;
mod timing;
mod vendor;
