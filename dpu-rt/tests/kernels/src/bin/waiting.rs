//! The primitives at which tasklets sleep. Each case gives a result for each tasklet.

#![no_std]
#![no_main]

#[path = "../team.rs"]
mod team;

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use dpu_rt::{
    prelude::*,
    sync::{
        Channel, Handshake, LazyLock, Once, OnceLock, Semaphore, SendError, TryRecvError,
        TrySendError,
    },
};

const ROUNDS: u32 = 6;

#[host]
static CASE: u32;
#[host]
static RESULTS: [u32; team::TASKLETS];

#[entry(tasklets = team::TASKLETS)]
fn main(me: Tasklet) {
    const CASES: [fn(usize) -> u32; 9] =
        [permits, signals, barriers, handshakes, channel, closing, once, mixture, order];
    if me.id() < team::size() {
        RESULTS.at(me.id()).set(CASES[CASE.get() as usize](me.id()));
    }
}

/// The most tasklets that this one saw inside.
fn permits(_: usize) -> u32 {
    static ROOM: Semaphore = Semaphore::new(3);
    static INSIDE: AtomicU32 = AtomicU32::new(0);

    let mut most = 0;
    for round in 0..ROUNDS {
        if round % 2 == 0 || !ROOM.try_acquire() {
            ROOM.acquire();
        }
        most = most.max(INSIDE.fetch_add(1, Relaxed) + 1);
        team::increment(&mut 0);
        INSIDE.fetch_sub(1, Relaxed);
        ROOM.release();
    }
    team::meet();
    assert_eq!(ROOM.available_permits(), 3);
    most
}

/// The permits that are left, of more than a byte can count.
fn signals(id: usize) -> u32 {
    static EVENTS: Semaphore = Semaphore::new(0);

    if id == 0 {
        (0..300 + team::size()).for_each(|_| EVENTS.release());
    }
    EVENTS.acquire();
    team::meet();
    EVENTS.available_permits() as u32
}

/// How often this tasklet led.
fn barriers(id: usize) -> u32 {
    #[host]
    static REACHED: [u32; team::TASKLETS];
    static PAIRS: [Barrier; team::TASKLETS / 2] = [const { Barrier::new(2) }; _];
    static ANY_TWO: Barrier = Barrier::new(2);

    let (mut led, has_partner) = (0, (id ^ 1) < team::size());
    for round in 0..ROUNDS {
        REACHED.at(id).set(round);
        if has_partner {
            PAIRS[id / 2].wait();
            assert_eq!(REACHED.at(id ^ 1).get(), round);
            ANY_TWO.wait();
        }
        led += u32::from(team::meet());
        assert!((0..team::size()).all(|other| REACHED.at(other).get() == round));
        team::meet();
    }
    led
}

/// The sum of what came down the chain. Notifiers hurry on to the next round.
fn handshakes(id: usize) -> u32 {
    static CARRY: Handshake<[u32; 2]> = Handshake::new();

    let mut total = 0;
    for round in 0..ROUNDS {
        let [sent_in, before] = if id > 0 { CARRY.wait_for(id - 1) } else { [round, 0] };
        assert_eq!(sent_in, round);
        if id + 1 < team::size() {
            CARRY.notify([round, before + id as u32]);
        }
        total += before;
    }
    total
}

/// The sum of what this tasklet received. Even ones send, and odd ones receive.
fn channel(id: usize) -> u32 {
    static NUMBERS: Channel<(u8, u32), 3> = Channel::new();
    static FINISHED: AtomicU32 = AtomicU32::new(0);

    let mut sum = 0;
    if team::size() == 1 {
        for number in 1..=ROUNDS {
            NUMBERS.send((0, number)).unwrap();
            sum += NUMBERS.recv().unwrap().1;
        }
    } else if id.is_multiple_of(2) {
        for number in 1..=ROUNDS {
            if let Err(full) = NUMBERS.try_send((id as u8, number)) {
                NUMBERS.send(full.into_inner()).unwrap();
            }
        }
        if FINISHED.fetch_add(1, Relaxed) as usize + 1 == team::size().div_ceil(2) {
            NUMBERS.close();
        }
    } else {
        let mut latest = [0; team::TASKLETS];
        for (sender, number) in NUMBERS.try_recv().into_iter().chain(NUMBERS.iter()) {
            assert!(core::mem::replace(&mut latest[usize::from(sender)], number) < number);
            sum += number;
        }
    }
    if team::meet() {
        FINISHED.store(0, Relaxed);
        NUMBERS.reopen();
    }
    sum
}

/// The value that closing gave back to this tasklet.
fn closing(id: usize) -> u32 {
    static FULL: Channel<u32, 1> = Channel::new();

    if id == 0 {
        FULL.reopen();
        assert!(FULL.is_empty() && FULL.try_recv() == Err(TryRecvError::Empty));
        assert!(FULL.try_send(7).is_ok() && FULL.try_send(8) == Err(TrySendError::Full(8)));
    }
    team::meet();
    if id == 0 {
        (0..20).for_each(|_| team::increment(&mut 0));
        FULL.close();
    }
    let Err(SendError(refused)) = FULL.send(id as u32) else { panic!("there was no room") };
    if team::meet() {
        assert!(FULL.is_closed() && FULL.len() == 1);
        assert!(FULL.try_send(9) == Err(TrySendError::Closed(9)));
        assert!(FULL.recv() == Some(7) && FULL.recv().is_none());
        assert!(FULL.try_recv() == Err(TryRecvError::Closed));
    }
    refused
}

/// How many of four initialisations this tasklet did.
fn once(id: usize) -> u32 {
    static START: Once = Once::new();
    static TABLE: OnceLock<[u32; 8]> = OnceLock::new();
    static WINNER: OnceLock<usize> = OnceLock::new();
    static FORCED_BY: LazyLock<u32> = LazyLock::new(dpu_rt::sys::id);
    static COUNTED: Once = Once::new();

    let mut done = 0;
    START.call_once(|| team::increment(&mut done));
    assert!(START.is_completed());
    let table = TABLE.get_or_init(|| {
        assert!(TABLE.get().is_none());
        team::increment(&mut done);
        core::array::from_fn(|index| index as u32 + 1)
    });
    assert_eq!(table.iter().sum::<u32>(), 36);
    match WINNER.set(id) {
        Ok(()) => done += 1,
        Err(refused) => assert!(refused == id && WINNER.get().is_some()),
    }
    if *FORCED_BY == id as u32 {
        COUNTED.call_once(|| done += 1);
    }
    done
}

/// A count that needs every wake-up to reach the wait that it was meant for.
fn mixture(id: usize) -> u32 {
    #[host]
    static COUNT: u32;
    static TURN: Semaphore = Semaphore::new(1);
    static TOKENS: Channel<u32, 2> = Channel::new();
    static NEIGHBOUR: Handshake = Handshake::new();

    for _ in 0..ROUNDS {
        TOKENS.send(1).unwrap();
        TURN.acquire();
        COUNT.set(COUNT.get() + TOKENS.recv().unwrap());
        TURN.release();
        match id % 2 {
            0 if id + 1 < team::size() => NEIGHBOUR.wait_for(id + 1),
            0 => {}
            _ => NEIGHBOUR.notify(()),
        }
    }
    team::meet();
    COUNT.get()
}

/// This tasklet's place in a queue that they join from the last to the first, far apart in time.
fn order(id: usize) -> u32 {
    static GATE: Semaphore = Semaphore::new(0);
    static SERVED: AtomicU32 = AtomicU32::new(0);

    (0..(team::size() - id) * 10).for_each(|_| team::increment(&mut 0));
    if id == 0 {
        GATE.release();
    }
    GATE.acquire();
    let place = SERVED.fetch_add(1, Relaxed);
    GATE.release();
    place
}
