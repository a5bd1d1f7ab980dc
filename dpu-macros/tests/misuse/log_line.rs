use dpu_rt::prelude::*;

struct Opaque;

fn main() {
    dpu_rt::info!("{");
    dpu_rt::info!("}");
    info!("{} {}", 1);
    info!("{}", 1, 2);
    info!("{:p}", 1);
    info!("{:1$}", 1, 2);
    info!("{:256}", 1);
    info!("{=u8}", 1u16);
    info!("{missing}");
    info!("{}", Opaque);
    trace!("filtered out, but checked: {}", Opaque);
    unwrap!(7u8);
    info!(concat!("a", "b"));
}
