//! What a `target("…")` type can be used for. Its target decides.

bitflags::bitflags! {
    /// What is ruled out for a type, because it is or holds a target's type.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Barred: u8 {
        const ZERO = 1;
        const GLOBAL = 2;
        const STACK = 4;
        const VECTOR = 8;
    }
}

impl Barred {
    pub(crate) fn for_target_type(name: &[u8]) -> Self {
        let allowed = match name {
            b"spirv.IntegralConstant" | b"spirv.Literal" => Self::empty(),
            b"spirv.Padding" | b"dx.Padding" | b"amdgcn.named.barrier" => Self::GLOBAL,
            b"spirv.Image" | b"spirv.SignedImage" | b"spirv.Type" => Self::GLOBAL | Self::STACK,
            b"aarch64.svcount" | b"riscv.vector.tuple" => Self::ZERO | Self::STACK,
            b"llvm.test.vectorelement" => Self::STACK | Self::VECTOR,
            _ if name.starts_with(b"spirv.") => Self::ZERO | Self::GLOBAL | Self::STACK,
            _ if name.starts_with(b"dx.") => Self::GLOBAL | Self::STACK,
            _ => Self::empty(),
        };
        allowed.complement()
    }
}
