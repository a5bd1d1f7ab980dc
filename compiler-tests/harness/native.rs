// The native side. Standard input has, for each case, a count and that many records. Standard
// output gets the records back.

fn main() {
    use std::io::{Read, Write};

    // Reducing a case can take away what ended one of its loops.
    std::thread::spawn(|| {
        std::thread::sleep(std::time::Duration::from_secs(60));
        panic!("the case does not end");
    });

    let (mut input, mut output) = (std::io::stdin().lock(), std::io::stdout().lock());
    let mut count = [0; 4];
    let mut case = 0;
    while input.read_exact(&mut count).is_ok() {
        let blank = Record { arguments: [0; 4], result: [0; 8] };
        let mut records = vec![blank; u32::from_le_bytes(count) as usize];
        input.read_exact(as_bytes(&mut records)).unwrap();
        for record in &mut records {
            run_case(case, record);
        }
        output.write_all(as_bytes(&mut records)).unwrap();
        output.flush().unwrap();
        case += 1;
    }
}

fn as_bytes(records: &mut [Record]) -> &mut [u8] {
    // SAFETY: a record is integers with no padding.
    unsafe { std::slice::from_raw_parts_mut(records.as_mut_ptr().cast(), size_of_val(records)) }
}
