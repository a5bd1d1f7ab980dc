use dpu_rt::{prelude::*, sync::Phased};

static ARRAY: Phased<u32, 4> = Phased::new([0; 4]);
static KEPT: Mutex<Option<&'static [u32; 4]>> = Mutex::new(None);

fn keep_for_the_next_launch(me: &Tasklet<'_>) {
    *KEPT.lock() = Some(Box::leak(Box::new(ARRAY.write(me).share())));
}

fn write_while_others_read(me: &Tasklet<'_>) {
    let mut part = ARRAY.write(me);
    let first = &mut part[0];
    let _all = part.share();
    *first = 1;
}

fn main() {}
