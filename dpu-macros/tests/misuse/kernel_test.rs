#[dpu_rt::test(threads = 2)]
fn unknown_option() {}

#[dpu_rt::test]
static NOT_A_FUNCTION: u32 = 0;

#[dpu_rt::test]
async unsafe fn signature<T>(_: dpu_rt::Tasklet, _: T) {}

#[dpu_rt::test]
#[should_panic]
fn panics_and_returns() -> Result<(), ()> {
    Ok(())
}

#[dpu_rt::test]
#[should_panic(expected = 7)]
fn expects_a_number() {}

#[dpu_rt::test]
#[should_panic(expect = "text")]
fn misspelt() {}

#[dpu_rt::test]
#[ignore("slow")]
fn reason_in_brackets() {}

#[dpu_rt::test]
#[ignore]
#[ignore]
fn ignored_twice() {}

#[dpu_rt::test]
#[test]
fn two_kinds() {}

fn main() {}
