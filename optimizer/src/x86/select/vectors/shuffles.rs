//! Moving lanes: `shufflevector`, and making lanes wider or narrower.

use ir_syntax::ir::{TypeKind, Value};
use regalloc2::VReg;

use super::super::{Registers, Selector};
use crate::x86::Result;
use crate::x86::registers::Size;
use crate::x86::scalar::Packing;

/// Where a lane comes from: a register and a position in it. `None` if it is undefined.
type Origin = Option<(VReg, usize)>;

/// The instruction that takes lanes from two registers in turn, from their low or their high halves.
pub(super) fn interleave(lane: Size, high: bool) -> &'static str {
    [["punpcklbw", "punpckhbw"], ["punpcklwd", "punpckhwd"], ["punpckldq", "punpckhdq"], ["punpcklqdq", "punpckhqdq"]]
        [lane as usize][usize::from(high)]
}

/// Whether each defined lane comes from where `expected` says.
fn follows(origins: &[Origin], expected: impl Fn(usize) -> (VReg, usize)) -> bool {
    origins.iter().enumerate().all(|(index, origin)| origin.is_none_or(|origin| origin == expected(index)))
}

/// The operand of `pshufd` and its kin, for up to four lanes.
fn selector(origins: &[Origin]) -> u8 {
    (0..).zip(origins).map(|(index, origin)| origin.map_or(0, |(_, position)| position as u8 % 4) << (2 * index)).sum()
}

/// The one register that these lanes come from, or `otherwise` if all are undefined.
fn sole_source(origins: &[Origin], otherwise: VReg) -> Option<VReg> {
    let mut sources = origins.iter().flatten().map(|origin| origin.0);
    let first = sources.next().unwrap_or(otherwise);
    sources.all(|source| source == first).then_some(first)
}

impl Selector<'_> {
    pub(super) fn shuffle_by_mask(&mut self, left: Value, right: Value, mask: Value) -> Result<Registers> {
        let indices: Vec<_> = self
            .lanes(mask)?
            .into_iter()
            .map(|index| self.function.unsigned_constant(index).map(|index| index as usize))
            .collect();
        self.shuffle([left, right], &indices).and_then(|result| self.registers(result))
    }

    /// The indices count through both vectors.
    pub(super) fn shuffle(&mut self, sources: [Value; 2], indices: &[Option<usize>]) -> Result<Value> {
        let (from, element) = (self.ty(sources[0]), self.context.scalar_type(self.ty(sources[0])));
        let (len, ty) = (
            self.lane_count(from)?,
            self.context.ty(TypeKind::Vector { len: indices.len() as u32, element, scalable: false }),
        );
        let lanes = |selector: &mut Self, indices: &[Option<usize>]| {
            let undefined = selector.context.undef(element).into();
            let lane = |index: &Option<usize>| {
                index.map_or(Ok(undefined), |index| selector.lane(sources[index / len % 2], index % len))
            };
            indices.iter().map(lane).collect::<Result<Vec<_>>>()
        };
        let registers = match (self.packing(from), self.packing(ty)) {
            (Some(from), Some(to)) => {
                let mut inputs = [self.registers(sources[0])?, self.registers(sources[1])?];
                inputs = inputs.map(|registers| self.with_lane_size(registers, from, to.lane, true));
                let per_register = to.lanes_per_register();
                let origin =
                    |index: usize| (inputs[index / len % 2][index % len / per_register], index % len % per_register);
                let part = |indices: &[Option<usize>]| {
                    let mut origins: Vec<Origin> = indices.iter().map(|index| index.map(origin)).collect();
                    origins.resize(per_register, None);
                    match self.shuffle_register(to.lane, &origins) {
                        Some(register) => Ok(register),
                        None => lanes(self, indices).and_then(|lanes| self.pack_register(to, &lanes)),
                    }
                };
                indices.chunks(per_register).map(part).collect::<Result<_>>()?
            }
            _ => lanes(self, indices).and_then(|lanes| self.pack(ty, &lanes))?,
        };
        Ok(self.temporary(ty, registers))
    }

    /// One register's worth, if a few instructions make it.
    fn shuffle_register(&mut self, lane: Size, origins: &[Origin]) -> Option<VReg> {
        let (start, (first, position)) =
            origins.iter().enumerate().find_map(|(index, &origin)| Some((index, origin?)))?;
        let count = origins.len();
        if position >= start && follows(origins, |index| (first, index + position - start)) {
            return Some(self.moved_to_front(first, ((position - start) as u32 * lane.bytes()) as u8));
        }
        let second = origins.iter().flatten().map(|origin| origin.0).find(|&source| source != first).unwrap_or(first);
        for (high, pair) in
            [false, true].into_iter().flat_map(|high| [(high, [first, second]), (high, [second, first])])
        {
            if follows(origins, |index| (pair[index % 2], index / 2 + usize::from(high) * count / 2)) {
                return Some(self.sse(interleave(lane, high), pair[0], pair[1]));
            }
        }
        match lane {
            Size::Quad => {
                let halves =
                    |origin: &Origin| [0, 1].map(|half| origin.map(|(source, position)| (source, 2 * position + half)));
                self.shuffle_register(Size::Long, &origins.iter().flat_map(halves).collect::<Vec<_>>())
            }
            Size::Long if first == second => Some(self.rearranged("pshufd", first, selector(origins))),
            Size::Long => {
                let (low, high) = (sole_source(&origins[..2], first)?, sole_source(&origins[2..], first)?);
                Some(self.sse_selecting("shufps", low, high, selector(origins)))
            }
            _ if follows(origins, |_| (first, position)) => {
                let (doubled, half) = (self.sse(interleave(lane, position >= count / 2), first, first), count / 2);
                self.shuffle_register(Size::holding(2 * lane.bits()), &vec![Some((doubled, position % half)); half])
            }
            // A reversal, of the whole register or of its low part.
            _ if (position + start + 1).is_power_of_two()
                && origins[position + start + 1..].iter().all(Option::is_none)
                && follows(origins, |index| (first, position + start - index)) =>
            {
                Some(self.reversed(first, lane, (position + start + 1) as u32 * lane.bytes()))
            }
            _ => None,
        }
    }

    fn reversed(&mut self, mut register: VReg, lane: Size, bytes: u32) -> VReg {
        if lane == Size::Byte {
            let (up, down) = (self.sse_with("psllw", register, 8), self.sse_with("psrlw", register, 8));
            register = self.sse("por", up, down);
        }
        if bytes > 2 {
            register = self.rearranged("pshuflw", register, if bytes == 4 { 0xE1 } else { 0x1B });
        }
        if bytes > 8 {
            register = self.rearranged("pshufhw", register, 0x1B);
            register = self.rearranged("pshufd", register, 0x4E);
        }
        register
    }

    /// Extends or truncates each lane.
    pub(super) fn with_lane_size(
        &mut self,
        mut registers: Registers,
        mut packing: Packing,
        lane: Size,
        signed: bool,
    ) -> Registers {
        while packing.lane != lane {
            let (old, is_widening) = (packing, packing.lane < lane);
            packing.lane = Size::holding(if is_widening { 2 * old.lane.bits() } else { old.lane.bits() / 2 });
            registers = if is_widening {
                registers
                    .into_iter()
                    .flat_map(|register| self.widened(register, old, signed))
                    .take(packing.registers())
                    .collect()
            } else {
                registers.chunks(2).map(|pair| self.narrowed(pair, old)).collect()
            };
        }
        registers
    }

    fn widened(&mut self, register: VReg, packing: Packing, signed: bool) -> [VReg; 2] {
        let mut upper = if packing.is_mask { register } else { self.sse_constant(0, Size::Vector) };
        if signed && !packing.is_mask {
            upper = self.sse(["pcmpgtb", "pcmpgtw", "pcmpgtd"][packing.lane as usize], upper, register);
        }
        [false, true].map(|high| self.sse(interleave(packing.lane, high), register, upper))
    }

    /// The packing instructions saturate, so each lane is first brought into their range.
    fn narrowed(&mut self, pair: &[VReg], packing: Packing) -> VReg {
        let in_range = |&register: &VReg| match packing.lane {
            Size::Long if !packing.is_mask => {
                let top = self.sse_with("pslld", register, 16);
                self.sse_with("psrad", top, 16)
            }
            Size::Word if !packing.is_mask => {
                let low_bytes = self.splat(Size::Word, 0xFF);
                self.sse("pand", register, low_bytes)
            }
            _ => register,
        };
        let pair: Registers = pair.iter().map(in_range).collect();
        let (low, high) = (pair[0], pair[pair.len() - 1]);
        match packing.lane {
            Size::Quad => self.sse_selecting("shufps", low, high, 0x88),
            Size::Long => self.sse("packssdw", low, high),
            _ => self.sse(if packing.is_mask { "packsswb" } else { "packuswb" }, low, high),
        }
    }
}
