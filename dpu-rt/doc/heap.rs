#![no_std]
#![no_main]
use dpu_rt::{
    assert_eq,
    heap::{Buddy, Bump, Error, MramBuddy, Pool},
    prelude::*,
};

static SMALL: Buddy<4096> = Buddy::new();
static LARGE: MramBuddy = MramBuddy::over_heap();
static SCRATCH: Bump<1024> = Bump::new();
static BUFFERS: Pool<DmaBuf<u32, 16>, 4> = Pool::new();

#[entry(tasklets = 4)]
fn main(me: Tasklet) {
    let mut squares = unwrap!(SMALL.alloc_slice_with(16, |index| (index * index) as u32));
    unwrap!(squares.resize(32, 1));

    let stored = unwrap!(LARGE.alloc_unfilled::<u32>(1 << 20));
    stored.write(1000, &squares);

    let mut buffer = unwrap!(BUFFERS.alloc(DmaBuf::zeroed()));
    stored.read(1008, &mut *buffer);
    assert_eq!(buffer[6..10], [196, 225, 1, 1]);

    let sum = unwrap!(SCRATCH.alloc(&me, buffer.iter().sum::<u32>()));
    assert_eq!(SCRATCH.reset(), Err(Error::InUse));

    drop((squares, stored, buffer, sum));
    barrier_then(|| {
        unwrap!(SCRATCH.reset());
        assert_eq!(SMALL.statistics().largest_free, 4096);
        info!("{}", LARGE.statistics());
    });
}
