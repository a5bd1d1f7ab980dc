#![no_std]
#![no_main]

const TASKLETS: usize = 16;

#[path = "../teamwork.rs"]
mod teamwork;
