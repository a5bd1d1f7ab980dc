//! MRAM in the hands of many tasklets.

use dpu_host::Place;
use dpu_sys::data::{bytes_of, bytes_of_mut};

use crate::{launch, read, with_each_count, with_each_team};

#[test]
fn neighbours_and_updates_lose_nothing() {
    let each = |times: usize| (0..96u8).flat_map(move |index| vec![index; times]);
    with_each_team("mram_sharing", |dpu, size| {
        launch(dpu);
        assert_eq!(read::<u8>(dpu, "BYTES"), Vec::from_iter(each(1)));
        assert_eq!(read::<u32>(dpu, "WORDS"), Vec::from_iter(each(1).map(u32::from)));
        assert_eq!(read::<u32>(dpu, "TRIPLES"), Vec::from_iter(each(3).map(u32::from)));
        assert_eq!(read::<u8>(dpu, "RUNS"), Vec::from_iter(each(11)));
        assert_eq!(read::<u16>(dpu, "STREAMS"), Vec::from_iter(each(7).map(u16::from)));

        let (updates, everyone) = (3 * size, (1 << size) - 1);
        let counts = read::<u32>(dpu, "COUNTS");
        assert_eq!(counts[..6], [updates, 3, everyone, everyone, updates - 1, 1]);
        assert_eq!([counts[16], counts[17], counts[32]], [updates, 7, updates.min(5)]);
        let small = [5 * updates, updates.wrapping_neg(), !everyone, 0];
        assert_eq!(read::<u8>(dpu, "SMALL"), small.map(|number| number as u8));
        let last = i64::from(size - 1);
        let sum = i64::from(u32::MAX) + i64::from(updates);
        assert_eq!(read::<i64>(dpu, "WIDE"), [sum, -last, last << 40]);
        assert_eq!(read::<f32>(dpu, "NAN")[0].to_bits(), f32::NAN.to_bits() + updates);
        for (record, users) in
            read::<u32>(dpu, "RECORDS").chunks(19).zip([size.div_ceil(2), size / 2])
        {
            assert_eq!([record[0], record[9], record[18]], [users, 2 * users, users]);
        }
    });
}

#[test]
fn blocks_reach_every_element_once_whatever_the_tail() {
    with_each_count("mram_blocks", |dpu, tasklets| {
        for (offset, len) in [(0, 0), (4, 1), (0, 32), (4, 403), (0, 530)] {
            let before =
                Vec::from_iter((1..=4 * len as u32 + 4).map(|n| n.wrapping_mul(0x9E37_79B9)));
            dpu.broadcast(Place::mram_heap(), &before).unwrap();
            dpu.set("LEN", len as u32).unwrap();
            dpu.set("OFFSET", offset as u32).unwrap();
            launch(dpu);

            let mut heap = vec![0u32; before.len()];
            dpu.copy_from(0, Place::mram_heap(), bytes_of_mut(&mut heap)).unwrap();
            assert!(
                bytes_of(&heap) == bytes_of(&mapped(&before, offset / 4, len)),
                "{len} elements"
            );
            let expected = digests(&before[offset / 4..][..len], tasklets as usize);
            assert_eq!(read::<u32>(dpu, "DIGESTS")[..expected.len()], expected);
        }
    });
}

fn mapped(before: &[u32], start: usize, len: usize) -> Vec<u32> {
    let mut after = before.to_vec();
    for index in 0..len {
        let (a, b) = (before[start + index], before[start + len + index]);
        after[start + index] = a ^ index as u32;
        after[start + len + index] = !b;
        after[start + 2 * len + index] = a.wrapping_add(b);
        bytes_of_mut(&mut after[start + 3 * len..])[index] = a.wrapping_add(b) as u8;
    }
    after
}

fn digests(numbers: &[u32], tasklets: usize) -> Vec<u32> {
    let digest = |part: &[u32]| part.iter().fold(0u32, |digest, n| digest.rotate_left(1) ^ n);
    let share = numbers.len().div_ceil(tasklets).next_multiple_of(8).max(8);
    let of = |id| {
        let dealt = Vec::from_iter(numbers.chunks(16).skip(id).step_by(tasklets));
        let run = numbers.chunks(share).nth(id).unwrap_or_default();
        [dealt.len() as u32, digest(&dealt.concat()), digest(run)]
    };
    (0..tasklets).flat_map(of).collect()
}
