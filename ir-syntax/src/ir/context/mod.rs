//! The store behind every interned handle.

mod constants;
mod lists;
mod memo;
mod metadata;
mod names;
mod symbols;
mod types;

use std::any::{Any, TypeId};
use std::ops::Index;
use std::sync::atomic::{AtomicU32, Ordering};

use self::symbols::Symbols;
use super::interner::Interner;
use super::{
    Attribute, Attributes, Call, CallInfo, Const, Constant, Indices, MetadataKind, Symbol, Type, TypeKind, TypeList,
};

/// Owns the interned values of one document. Snapshots, and the threads that work on them, share it.
///
/// Two handles are equal exactly when their values are. A handle's number depends on thread timing,
/// so handles have no order, and no output may depend on the order of a hash map keyed by them.
pub struct Context {
    symbols: Symbols,
    types: Interner<TypeKind>,
    /// A pointee and an address space.
    typed_pointers: Interner<(Type, u32)>,
    type_lists: Interner<Box<[Type]>>,
    constants: Interner<Constant>,
    attributes: Interner<Box<[Attribute]>>,
    calls: Interner<CallInfo>,
    indices: Interner<Box<[u32]>>,
    metadata: Interner<MetadataKind>,
    memos: Interner<memo::Memo>,
    serial: AtomicU32,
}

impl Default for Context {
    fn default() -> Self {
        let context = Self {
            symbols: Symbols::default(),
            types: Interner::default(),
            typed_pointers: Interner::default(),
            type_lists: Interner::default(),
            constants: Interner::default(),
            attributes: Interner::default(),
            calls: Interner::default(),
            indices: Interner::default(),
            metadata: Interner::default(),
            memos: Interner::default(),
            serial: AtomicU32::new(0),
        };
        // The handles that are constants in the code take the first indices.
        for (index, text) in (0..).zip(Symbol::KNOWN) {
            assert_eq!(context.symbol(text), Symbol(index), "a known text must not end in a digit");
        }
        for kind in Type::known_kinds() {
            context.ty(kind);
        }
        context.attributes.intern_slice(&[]);
        context.metadata(&MetadataKind::Null);
        context
    }
}

impl Context {
    /// A number that no other call gives.
    fn next_serial(&self) -> u32 {
        self.serial.fetch_add(1, Ordering::Relaxed)
    }

    /// What a text means, as a `T`. It is worked out the first time that it is asked for.
    pub(crate) fn remembered<T: Any + Send + Sync>(&self, text: Symbol, work_out: impl FnOnce() -> T) -> &T {
        let key = (text, TypeId::of::<T>());
        let index = self.memos.intern_with(&key, || memo::Memo { key, value: Box::new(work_out()) });
        self.memos.get(index).value.downcast_ref().expect("the key has the value's type")
    }

    /// How many values are interned, to judge when a long-lived context is mostly garbage.
    pub(crate) fn population(&self) -> usize {
        self.symbols.len()
            + self.types.len()
            + self.typed_pointers.len()
            + self.constants.len()
            + self.calls.len()
            + self.metadata.len()
    }
}

macro_rules! index_by {
    ($($handle:ty => $table:ident: $output:ty,)*) => {$(
        impl Index<$handle> for Context {
            type Output = $output;

            #[inline]
            fn index(&self, handle: $handle) -> &$output {
                self.$table.get(handle.0)
            }
        }
    )*};
}

index_by! {
    Symbol => symbols: [u8],
    TypeList => type_lists: [Type],
    Const => constants: Constant,
    Attributes => attributes: [Attribute],
    Call => calls: CallInfo,
    Indices => indices: [u32],
}
