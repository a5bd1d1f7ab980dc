#![no_std]
#![no_main]

const TASKLETS: usize = 1;

#[path = "../teamwork.rs"]
mod teamwork;
