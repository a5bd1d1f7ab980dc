//! What a load or store says about itself besides its address.

/// Who else may see the memory, and which memory it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    pub sharing: Sharing,
    pub object: Option<Object>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Sharing {
    /// Nobody else uses the bytes meanwhile, so the access may be moved, merged or dropped.
    #[default]
    Plain,
    Volatile,
    /// `orders` says that the load acquires, or that the store releases.
    Atomic {
        orders: bool,
    },
}

/// A variable, or what a `noalias` parameter points to. Within one function, a store to one object
/// and an access to another never meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Object(pub u32);

impl Access {
    pub fn is_plain(self) -> bool {
        self.sharing == Sharing::Plain
    }
}
