//! What a few of the targets' own intrinsics ask, beyond their signatures.

use super::call::Use;
use crate::ir::{AttributeKind, Op};
use crate::verify::{Checker, require};

impl Checker<'_> {
    pub(super) fn target_rules(&self, call: Use<'_>) -> Result<(), String> {
        let Use { function, inst, version, .. } = call;
        let at_most = |index: usize, most: u128| {
            let holds = call.number(index).is_none_or(|value| value <= most);
            require(holds, format_args!("needs argument {} to be from 0 to {most}", index + 1))
        };
        let is_in = |conventions: &[&str]| {
            let own = function.signature().convention.to_string();
            require(conventions.contains(&&*own), format_args!("cannot be called in a function that is `{own}`"))
        };
        let is_in_register =
            |index| self.context.find_attribute(call.info.arg_attributes[index], AttributeKind::InReg).is_some();
        const CHAINS: &[&str] = &["amdgpu_cs", "amdgpu_cs_chain", "amdgpu_cs_chain_preserve"];
        match call.entry.target().map(|_| call.entry.name()) {
            Some("aarch64.prefetch") => [1, 3, 1, 1].into_iter().zip(1..).try_for_each(|(most, at)| at_most(at, most)),
            Some("aarch64.range.prefetch") => at_most(1, 1).and(at_most(2, 1)),
            Some("amdgcn.s.prefetch.data") => {
                let space = call.ty(0).address_space();
                require(!matches!(space, Some(2 | 3 | 5 | 7..=63)), "takes a flat, global or constant pointer")
            }
            Some("amdgcn.cs.chain") => {
                if version <= 21 {
                    is_in(CHAINS)?;
                }
                require(is_in_register(2) && !is_in_register(3), "needs `inreg` on argument 3, and not on argument 4")?;
                let next = function.insts_after(inst).map(|next| function.op(next)).find(|op| !op.is_debug());
                let may_end = matches!(next, Some(Op::Unreachable | Op::Call(_) | Op::Invalid { .. }));
                require(may_end || version < 21, "must be followed by `unreachable`")
            }
            Some("amdgcn.set.inactive.chain.arg") => {
                is_in(CHAINS)?;
                let is_own = matches!(call.arguments[1], crate::ir::Value::Param(_));
                require(is_own && !is_in_register(1), "takes a parameter that is not `inreg` second")
            }
            Some("nvvm.setmaxnreg.inc.sync.aligned.u32" | "nvvm.setmaxnreg.dec.sync.aligned.u32") => require(
                call.number(0).is_none_or(|count| count % 8 == 0 && (24..=256).contains(&count)),
                "takes a multiple of 8 from 24 to 256",
            ),
            _ => Ok(()),
        }
    }
}
