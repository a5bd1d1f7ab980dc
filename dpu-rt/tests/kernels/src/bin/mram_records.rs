//! Follows the host's script with a reader or a writer, or fills or copies, on a part of the heap.

#![no_std]
#![no_main]

use dpu_rt::{
    mram::{Cache, Reader, Writer},
    prelude::*,
};

const CACHE_BYTES: usize = 32;
const LONGEST_RUN: usize = 40;

#[derive(Clone, Copy, Plain)]
#[repr(C)]
struct Job {
    record_bytes: u32,
    kind: u32,
    offset: u32,
    len: u32,
    /// Of the view that read records go to, and that written ones come from.
    other_offset: u32,
    steps: u32,
}

#[host]
static JOB: Job;
/// An action and its number.
#[host]
static SCRIPT: [[u32; 2]; 40];
/// After each step: whether it succeeded, the position, and the records that remain.
#[host]
static TRACE: [[u32; 3]; 40];

#[entry]
fn main() {
    let job = JOB.get();
    match job.record_bytes {
        0 => mixed(job),
        1 => run::<u8>(job),
        3 => run::<[u8; 3]>(job),
        4 => run::<u32>(job),
        12 => run::<[u32; 3]>(job),
        16 => run::<u128>(job),
        _ => run::<[u32; 75]>(job),
    }
}

#[inline(never)]
fn run<T: Plain>(job: Job) {
    let records = mram::heap().view::<T>(job.offset as usize, job.len as usize);
    let other = mram::heap().view::<T>(job.other_offset as usize, 2000);
    match job.kind {
        0 => read(job, records, other),
        1 => write(job, records, other),
        2 => records.fill(other.at(0).get()),
        _ => records.copy_from(other.slice(..records.len())),
    }
}

fn script(job: Job) -> impl Iterator<Item = (usize, u32, usize)> {
    (0..job.steps as usize).map(|step| {
        let [action, number] = SCRIPT.at(step).get();
        (step, action, number as usize)
    })
}

#[inline(never)]
fn transfer<T: Plain>(view: &mut Mram<[T]>, records: &mut [T], is_write: bool) {
    if is_write {
        view.write(0, records)
    } else {
        view.read(0, records)
    }
    *view = view.slice(records.len()..);
}

fn read<T: Plain>(job: Job, records: Mram<[T]>, mut output: Mram<[T]>) {
    let (mut cache, mut run) = (Cache::<CACHE_BYTES>::new(), DmaBuf::<T, LONGEST_RUN>::zeroed());
    let mut reader = Reader::new(records, &mut cache);
    for (step, action, number) in script(job) {
        let mut keep = |record: Option<T>| record.map(|record| run[0] = record).map(|()| 1);
        let count = match action {
            0 => keep(reader.nth(number)),
            1 => keep(reader.peek()),
            2 => reader.read(&mut run[..number]).ok().map(|()| number),
            3 => {
                reader.seek(number);
                Some(0)
            }
            _ => {
                reader.refresh();
                Some(0)
            }
        };
        transfer(&mut output, &mut run[..count.unwrap_or(0)], true);
        TRACE.at(step).set([count.is_some().into(), reader.tell() as u32, reader.len() as u32]);
    }
}

fn write<T: Plain>(job: Job, records: Mram<[T]>, mut input: Mram<[T]>) {
    let (mut cache, mut run) = (Cache::<CACHE_BYTES>::new(), DmaBuf::<T, LONGEST_RUN>::zeroed());
    let mut writer = Writer::new(records, &mut cache);
    for (step, action, number) in script(job) {
        transfer(&mut input, &mut run[..], false);
        let done = match action {
            0 | 1 => writer.push(run[0]).is_ok(),
            2 => writer.write(&run[..number]).is_ok(),
            3 => {
                writer.seek(number);
                true
            }
            _ => {
                writer.flush();
                true
            }
        };
        TRACE.at(step).set([done.into(), writer.tell() as u32, writer.remaining() as u32]);
    }
}

/// Records of differing sizes, some larger than the cache, up to the last byte of MRAM.
#[inline(never)]
fn mixed(job: Job) {
    const LONG: [u16; 21] = [0xABCD; 21];
    let bytes = mram::heap().slice(mram::heap().len() - job.len as usize..);
    let mut cache = Cache::<CACHE_BYTES>::new();
    let mut writer = Writer::new(bytes, &mut cache);
    let mut count = 0;
    while writer.push(count).and(writer.push_value(-i64::from(count))).is_ok()
        && writer.push_value(LONG).is_ok()
    {
        count += 1;
    }
    drop(writer);

    let mut reader = Reader::new(bytes, &mut cache);
    for index in 0..count {
        assert!(reader.next() == Some(index) && reader.next_value() == Some(-i64::from(index)));
        assert!(reader.next_value() == Some(LONG));
    }
    assert!(reader.next_value::<[u8; 51]>().is_none());

    reader.seek(0);
    assert!(reader.peek() == Some(0));
    bytes.at(0).set(9);
    reader.refresh();
    assert!(reader.peek() == Some(9));
    TRACE.at(0).at(0).set(count.into());
}
