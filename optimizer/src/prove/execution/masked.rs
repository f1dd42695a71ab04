//! Loads and stores of those lanes of a vector that a mask names.

use ir_syntax::ir::Inst;
use ir_syntax::meaning::Intrinsic;

use super::executor::Executor;
use super::operations::Typed;
use crate::prove::limits::Attempt;
use crate::prove::symbolic::{Place, Scalars};

impl Executor<'_, '_> {
    /// `None` if the lanes do not each have bytes of their own.
    pub(super) fn masked_access(
        &mut self,
        inst: Inst,
        intrinsic: Intrinsic,
        arguments: &[Typed],
    ) -> Attempt<Option<Scalars>> {
        let (t, types, loads) =
            (self.t, self.side.types, matches!(intrinsic, Intrinsic::MaskedLoad | Intrinsic::Gather));
        // Before LLVM 22 the alignment is an argument.
        let (pointers, align, mask, value) = match arguments {
            [pointers, align @ .., mask, others] if loads => (pointers, align.first(), mask, others),
            [value, pointers, align @ .., mask] => (pointers, align.first(), mask, value),
            _ => return Ok(None),
        };
        let element = types.context().scalar_type(value.ty);
        let Some(size) = types.bits(element).filter(|bits| bits % 8 == 0).map(|bits| bits / 8) else { return Ok(None) };
        let align = align
            .and_then(|it| t.as_small(it.scalars[0].bits))
            .unwrap_or_else(|| self.stated_alignment(inst, usize::from(!loads)))
            .max(1);
        self.doubt_if(
            t.any(pointers.scalars.iter().map(|it| it.poison)),
            "a poison pointer in a lane that the mask leaves out",
        );
        let mut result = value.scalars.clone();
        for (at, lane) in result.iter_mut().enumerate() {
            let (is_on, is_open) = self.domain.undefs.settled(mask.scalars[at]);
            self.undefined_if(is_open, "its mask is poison or `undef`");
            self.doubt_if(is_open, "what a mask that is poison or `undef` does");
            let access = |this: &mut Self| {
                let pointer =
                    this.demand(pointers.scalars[at % pointers.scalars.len()], "its pointer is poison or `undef`");
                let is_one_place = matches!(intrinsic, Intrinsic::MaskedLoad | Intrinsic::MaskedStore);
                let place = Place::at(pointer, align).plus(t, if is_one_place { at as u64 * size } else { 0 });
                if loads {
                    this.load(place, element).map(|it| it[0])
                } else {
                    this.store(place, element, &[*lane]).map(|()| *lane)
                }
            };
            *lane = self.only_if(is_on.bits, access)?.map_or(*lane, |new| t.pick(is_on.bits, new, *lane));
        }
        Ok(Some(if loads { result } else { Scalars::new() }))
    }
}
