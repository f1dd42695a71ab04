//! What a few of the targets' own intrinsics ask, beyond their signatures.

use super::call::Use;
use crate::ir::{AttributeKind, Op, Type, Value};
use crate::verify::{Checker, require};

const OWN_REGISTER: &str = "takes an `inreg` parameter of its function";

impl Checker<'_> {
    /// A matrix of 8-, 6- or 4-bit floats in words, whose format another argument gives.
    fn packed_matrix(
        &self,
        call: Use<'_>,
        matrix: usize,
        format: usize,
        words_for_two_bits: u32,
    ) -> Result<(), String> {
        let [wide, middle, narrow] = [4, 3, 2].map(|pairs| pairs * words_for_two_bits);
        let needed = match call.number(format) {
            Some(0 | 1) => wide,
            Some(2 | 3) => middle,
            Some(4) | None => narrow,
            Some(_) => return Err(format!("needs argument {} to be from 0 to 4", format + 1)),
        };
        let (shape, element) = (self.context.vector_shape(call.ty(matrix)), self.context.scalar_type(call.ty(matrix)));
        let fits =
            |(len, is_scalable): (u32, bool)| !is_scalable && len >= needed && [wide, middle, narrow].contains(&len);
        require(
            element == Type::I32 && shape.is_some_and(fits),
            format_args!(
                "needs argument {} to be {narrow}, {middle} or {wide} `i32`s, and {needed} at least",
                matrix + 1
            ),
        )
    }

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
                let is_own = matches!(call.arguments[1], Value::Param(_));
                require(is_own && !is_in_register(1), "takes a parameter that is not `inreg` second")
            }
            Some("amdgcn.init.exec.from.input") if version >= 21 => {
                let Value::Param(index) = call.arguments[0] else { return Err(OWN_REGISTER.to_owned()) };
                let list = function.signature().param_attributes[index as usize];
                require(self.context.find_attribute(list, AttributeKind::InReg).is_some(), OWN_REGISTER)
            }
            Some(name) if name.starts_with("amdgcn.mfma.scale.") => {
                self.packed_matrix(call, 0, 3, 2).and(self.packed_matrix(call, 1, 4, 2))
            }
            Some(name) if name.starts_with("amdgcn.wmma.") && name.ends_with(".f8f6f4") => {
                self.packed_matrix(call, 1, 0, 4).and(self.packed_matrix(call, 3, 2, 4))
            }
            Some(name) if name.starts_with("amdgcn.cooperative.atomic.") => {
                require(matches!(call.ty(0).address_space(), Some(0 | 1)), "takes a flat or global pointer")
            }
            Some("nvvm.setmaxnreg.inc.sync.aligned.u32" | "nvvm.setmaxnreg.dec.sync.aligned.u32") => require(
                call.number(0).is_none_or(|count| count % 8 == 0 && (24..=256).contains(&count)),
                "takes a multiple of 8 from 24 to 256",
            ),
            _ => Ok(()),
        }
    }
}
