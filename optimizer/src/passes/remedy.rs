//! What a user can do so that a pass no longer refuses.

use ir_syntax::edit::{Change, Editor};
use ir_syntax::ir::{Attribute, AttributeKind, Flags, Function, GlobalKind, Inst, Payload, Value};

use super::{Pass, loops};

/// Another pass to run first, or a promise that only the user can make.
#[derive(Clone, Debug, PartialEq)]
pub struct Remedy(Kind);

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    Split,
    NoAlias(u32),
    Flags(Vec<Inst>, Flags),
}

impl Remedy {
    pub(crate) fn split() -> Self {
        Self(Kind::Split)
    }

    pub(crate) fn no_alias(parameter: u32) -> Self {
        Self(Kind::NoAlias(parameter))
    }

    pub(crate) fn flags(insts: Vec<Inst>, flags: Flags) -> Self {
        Self(Kind::Flags(insts, flags))
    }

    /// The pass to run first, if it is that kind.
    pub fn pass(&self) -> Option<&'static Pass> {
        (self.0 == Kind::Split).then_some(&loops::lsplit::PASS)
    }

    /// If it is a promise: what a menu calls it, and the change that writes it into the function as the user has it.
    pub fn promise(&self, function: &Function) -> Option<(String, Change)> {
        let (mut editor, mut change) = (Editor::new(function), Change::default());
        let title = match self.0 {
            Kind::Split => return None,
            Kind::NoAlias(index) => {
                let GlobalKind::Function(signature) = &mut editor.header_mut().kind else { return None };
                let (list, context) = (signature.param_attributes.get_mut(index as usize)?, function.context());
                *list = context.attributes(
                    &[&[Attribute::Known(AttributeKind::NoAlias, Payload::None)], &context[*list]].concat(),
                );
                format!("Promise that only `{}` reaches its memory (noalias)", function.show_value(Value::Param(index)))
            }
            Kind::Flags(ref insts, flags) => {
                for &inst in insts {
                    (inst.as_u32() < function.inst_capacity() as u32)
                        .then(|| editor.set_flags(inst, function.flags(inst) | flags))?;
                }
                format!(
                    "Allow `{}` in any order ({})",
                    function.show_value(*insts.first()?),
                    flags.words().collect::<Vec<_>>().join(" ")
                )
            }
        };
        change.set_function(editor.into_function().ok()?);
        Some((title, change))
    }
}
