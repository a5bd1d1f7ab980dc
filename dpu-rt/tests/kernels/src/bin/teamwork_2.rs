#![no_std]
#![no_main]

const TASKLETS: usize = 2;

#[path = "../teamwork.rs"]
mod teamwork;
