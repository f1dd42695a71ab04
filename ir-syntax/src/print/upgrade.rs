//! Rewrites typed pointers as `ptr`. LLVM itself renames the intrinsics whose names have pointee types in them.

use rayon::prelude::*;

use crate::dialect::Construct;
use crate::{Module, TextEdit, parse};

/// The edits that write each typed pointer as `ptr`.
pub fn upgrade(module: &Module) -> Vec<TextEdit> {
    let in_item = |index: usize| {
        let item = &module.items[index];
        let has_any = item.constructs.iter().any(|(construct, _)| *construct == Construct::TYPED_POINTER);
        let mut edits = Vec::<TextEdit>::new();
        // Inner pointers come first, and give way to one that is written around them.
        for (span, ty) in if has_any { parse::typed_pointers(module.types(), item) } else { Vec::new() } {
            let span = span.offset_by(module.item_start(index));
            while edits.pop_if(|inner| span.covers(inner.span)).is_some() {}
            edits.push(TextEdit::replace(span, module.context().show_type(ty)));
        }
        edits
    };
    (0..module.items.len()).into_par_iter().flat_map_iter(in_item).collect()
}
