#![no_std]
#![no_main]

const TASKLETS: usize = dpu_rt::sys::chip::MAX_TASKLETS;

#[path = "../teamwork.rs"]
mod teamwork;
