//! Answers each number that the host sends.

#![no_std]
#![no_main]

#[path = "../team.rs"]
mod team;

use dpu_rt::{
    fifo::{InputFifo, OutputFifo},
    prelude::*,
    sync::TryRecvError,
};

#[host]
static CASE: u32;
#[fifo]
static NUMBERS: InputFifo<u32, 4>;
#[fifo(name = "answers")]
static ANSWERS: OutputFifo<[u32; 3], 2>;

#[entry(tasklets = team::TASKLETS)]
fn main(me: Tasklet) {
    if me.id() >= team::size() {
        return;
    }
    let answer = |number: u32| [number, !number, me.id() as u32];
    match CASE.get() {
        0 => NUMBERS.iter().for_each(|number| ANSWERS.send(answer(number))),
        1 => {
            while let Some(number) = NUMBERS.peek() {
                if team::meet() {
                    assert!(NUMBERS.try_recv() == Ok(number));
                    ANSWERS.send(answer(number));
                }
                team::meet();
            }
        }
        // The host has left two numbers, and does nothing during the launch.
        _ if me.id() == 0 => {
            assert!(NUMBERS.len() == 2 && ANSWERS.is_empty());
            for _ in 0..2 {
                ANSWERS.try_send(answer(NUMBERS.try_recv().unwrap())).unwrap();
            }
            assert!(NUMBERS.is_empty() && NUMBERS.try_recv() == Err(TryRecvError::Empty));
            assert!(ANSWERS.is_full() && ANSWERS.try_send([1; 3]) == Err([1; 3]));
        }
        _ => {}
    }
}
