use dpu_rt::{mram::*, prelude::*};

#[mram]
static DATA: [u32; 64];

fn one_buffer_twice() {
    let mut buffer = Buffer::<u32, 64>::new();
    let first = buffer.load(DATA);
    buffer.load(DATA);
    first[0] = 0;
}

fn one_cache_twice() {
    let mut cache = Cache::<64>::new();
    let _writer = Writer::new(DATA, &mut cache);
    Reader::new(DATA, &mut cache);
}

fn longer_than_its_view<'a>(view: Mram<'a, [u32]>) -> Mram<'static, u32> {
    view.at(0)
}

fn main() {}
