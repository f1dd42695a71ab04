//! What has been worked out from an interned text.

use std::any::{Any, TypeId};
use std::borrow::Borrow;

use crate::ir::Symbol;

pub(super) struct Memo {
    pub(super) key: (Symbol, TypeId),
    pub(super) value: Box<dyn Any + Send + Sync>,
}

impl Borrow<(Symbol, TypeId)> for Memo {
    fn borrow(&self) -> &(Symbol, TypeId) {
        &self.key
    }
}
