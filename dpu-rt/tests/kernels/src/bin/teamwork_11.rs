#![no_std]
#![no_main]

const TASKLETS: usize = 11;

#[path = "../teamwork.rs"]
mod teamwork;
