//! What names and words of the IR stand for: one table each for intrinsics, attributes, attached metadata, the C
//! library and targets. The verifier, the lints, the optimizer and the editor features share them.

mod attachment;
mod attribute;
mod detail;
mod intrinsic;
pub mod library;
pub(crate) mod target;
mod triple;

pub use attachment::{AttachmentRow, Copying};
pub use attribute::{AttributeRow, Broken, Inlining, Merge, Traits};
pub use detail::{
    AllocKind, AllocSize, Captures, DenormalMode, Denormals, Detail, FloatClasses, Initializes, PointerParts,
    UnwindTable, VscaleRange,
};
pub use intrinsic::{Entry, Extreme, Form, Intrinsic, Math, Order, Parameter, Plain, Reduction, Sign, Transfer};
pub use triple::{Architecture, Triple};
