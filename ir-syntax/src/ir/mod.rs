//! The one model of the IR, shared by the verifier, the passes and the back end.
//!
//! Types, constants, names, attributes and metadata are small handles into a [`Context`]; index the
//! context to read one (`ctx[constant]`). A [`Function`] is a few flat arenas.

mod attribute;
mod constant;
mod context;
mod data_layout;
mod flags;
mod float;
mod function;
mod global;
mod handle;
mod instruction;
mod interner;
mod metadata;
mod name;
mod node_class;
mod packed;
mod target_type;
mod type_table;
mod types;
mod value;

pub use attribute::{Allowed, Attribute, AttributeKind, Attributes, MemoryEffects, MemoryLocation, ModRef, Payload};
pub use constant::{Constant, ConstantExpr, ConstantKind, InlineAsm};
pub use context::Context;
pub use data_layout::{Align, DataLayout};
pub use flags::Flags;
pub use float::FloatKind;
pub(crate) use float::with_float_format;
pub(crate) use function::{BlockData, Identity, InstData, Slots, Spans};
pub use function::{Function, Origin, Param, PhiEntry};
pub use global::{
    Comdat, ComdatKind, DllStorage, Global, GlobalKind, Linkage, Signature, ThreadLocal, UnnamedAddr, Variable,
    Visibility,
};
pub use handle::Const;
pub use instruction::{
    Access, AtomicOp, BinaryOp, Bundle, Call, CallInfo, CallingConvention, CastOp, DebugKind, DebugRecord,
    FloatPredicate, IntPredicate, Op, Ordering, TailKind,
};
pub use metadata::{Attachment, Field, InlineMetadata, Metadata, MetadataKind, Node, NodeKind};
pub use name::{Name, Symbol};
pub(crate) use node_class::NodeClass;
pub(crate) use packed::Packed;
pub(crate) use target_type::Barred;
pub use type_table::{StructLayout, TypeTable};
pub use types::{Indices, Type, TypeKind, TypeList};
pub use value::{Block, Inst, Value};
