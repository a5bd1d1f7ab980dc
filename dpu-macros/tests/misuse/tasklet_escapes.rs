use dpu_rt::prelude::*;

static KEPT: Mutex<Option<Tasklet<'static>>> = Mutex::new(None);

fn duplicate(me: Tasklet) -> (Tasklet, Tasklet) {
    (me, me)
}

fn main() {}
