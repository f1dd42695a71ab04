//! The intrinsics and library functions that have a model here.

use ir_syntax::ir::{Attribute, AttributeKind, BinaryOp, Inst, Payload, Type};
use ir_syntax::meaning::library::{Contents, LibraryFunction};
use ir_syntax::meaning::{Intrinsic, Sign, Transfer};
use smallvec::smallvec;

use super::executor::Executor;
use super::locals::Request;
use super::operations::Typed;
use crate::prove::limits::{Attempt, unsupported};
use crate::prove::symbolic::{Content, Place, Scalar, Scalars};
use crate::prove::terms::Term;
use crate::semantics::operations::Operation;
use crate::semantics::promises::{Promise, Rule};

impl Executor<'_, '_> {
    /// `None` if the call has no model of its own.
    pub(super) fn builtin(&mut self, inst: Inst, arguments: &[Typed]) -> Attempt<Option<Scalars>> {
        let function = self.frame.function;
        let is_declared = self.program.callee(function, inst).is_some_and(|callee| callee.is_declaration());
        match (function.called_intrinsic(inst), self.side.module.library_call(function, inst)) {
            (Some(intrinsic), _) => self.intrinsic(inst, intrinsic, arguments),
            (_, Some(known)) if is_declared => {
                self.library(inst, known, &arguments.iter().flat_map(|it| it.scalars.clone()).collect::<Scalars>())
            }
            _ => Ok(None),
        }
    }

    fn intrinsic(&mut self, inst: Inst, intrinsic: Intrinsic, arguments: &[Typed]) -> Attempt<Option<Scalars>> {
        let (t, function) = (self.t, self.frame.function);
        match (intrinsic, arguments) {
            (Intrinsic::DoNothing | Intrinsic::Debug(_) | Intrinsic::Prefetch, _) => {}
            (Intrinsic::DeclareScope, _) => {
                self.claim_throughout("`llvm.experimental.noalias.scope.decl`".to_owned(), 0)
            }
            (Intrinsic::Assume, [condition]) => self.assume(inst, condition.scalars[0])?,
            (Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd, _) => {
                self.mark_lifetime(inst, intrinsic == Intrinsic::LifetimeStart)?
            }
            (Intrinsic::Transfer { kind, .. }, [to, from, length, volatile]) if t.is_zero(volatile.scalars[0].bits) => {
                self.transfer(inst, kind, [to, from, length].map(|it| it.scalars[0]))?;
            }
            (Intrinsic::StackRestore, _) if self.has_locals() => return Err(unsupported("`llvm.stackrestore`")),
            (Intrinsic::ThreadLocalAddress | Intrinsic::PassOn, [value, ..]) if value.ty == function.ty(inst) => {
                return Ok(Some(value.scalars.clone()));
            }
            (Intrinsic::MaskedLoad | Intrinsic::MaskedStore | Intrinsic::Gather | Intrinsic::Scatter, _) => {
                return self.masked_access(inst, intrinsic, arguments);
            }
            (Intrinsic::ObjectSize, [pointer, wants_least, rest @ ..]) => {
                let is_null_unknown =
                    rest.first().is_some_and(|it| !t.is_zero(it.scalars[0].bits)) || self.is_null_valid(pointer.ty);
                let width = self.lanes_of(function.ty(inst))?[0].1;
                return Ok(Some(smallvec![self.object_size(
                    pointer.scalars[0],
                    width,
                    !t.is_zero(wants_least.scalars[0].bits),
                    is_null_unknown
                )]));
            }
            (Intrinsic::PointerMask, [pointers, masks]) => {
                let masked = |(&pointer, mask): (&Scalar, &Scalar)| {
                    self.reveal(pointer.origin, false);
                    let bits = t.and(pointer.bits, t.not(t.zero_extend(t.not(mask.bits), t.width(pointer.bits))));
                    t.spoiled(Scalar { bits, ..pointer }, mask.poison)
                };
                return Ok(Some(pointers.scalars.iter().zip(&masks.scalars).map(masked).collect()));
            }
            _ if function.ty(inst) == Type::VOID || arguments.iter().any(|it| it.scalars.is_empty()) => {
                return Ok(None);
            }
            _ => {
                let result = self.operate(
                    Operation::Intrinsic(intrinsic),
                    function.flags(inst),
                    function.ty(inst),
                    arguments.to_vec(),
                )?;
                return if result.is_some() { Ok(result) } else { self.unknown_math(inst, intrinsic, arguments) };
            }
        }
        Ok(Some(Scalars::new()))
    }

    /// An unknown function of each lane.
    fn unknown_math(&mut self, inst: Inst, intrinsic: Intrinsic, arguments: &[Typed]) -> Attempt<Option<Scalars>> {
        let (t, function) = (self.t, self.frame.function);
        let (ty, lanes) = (function.ty(inst), self.lanes_of(function.ty(inst))?);
        let is_by_lane = arguments.iter().all(|it| [1, lanes.len()].contains(&it.scalars.len()))
            && self.side.types.fields(ty).is_none();
        if !is_by_lane || !matches!(intrinsic, Intrinsic::Math(_) | Intrinsic::Canonicalize | Intrinsic::IntegerPower) {
            return Ok(None);
        }
        self.doubt(format!("what `{}` computes", function.show_value(function.operand(inst, 0))));
        let operands = arguments
            .iter()
            .map(|it| self.under_fast_math(inst, it.ty, it.scalars.clone()))
            .collect::<Attempt<Vec<_>>>()?;
        let name =
            format!("{intrinsic:?} {}", function.context().show_type(function.context().scalar_type(arguments[0].ty)));
        let lane = |(at, (_, width)): (usize, (Type, u32))| {
            let own: Vec<Scalar> = operands.iter().map(|operand| operand[at % operand.len()]).collect();
            t.spoiled(
                t.scalar(t.apply(&name, width, &own.iter().map(|it| it.bits).collect::<Vec<_>>())),
                t.any(own.iter().map(|it| it.poison)),
            )
        };
        self.under_fast_math(inst, ty, lanes.into_iter().enumerate().map(lane).collect()).map(Some)
    }

    fn assume(&mut self, inst: Inst, condition: Scalar) -> Attempt {
        let (t, function) = (self.t, self.frame.function);
        let holds = self.demand(condition, "it assumes poison or `undef`").bits;
        self.undefined_if(t.not(holds), "what it assumes is false");
        let mut rest = &function.operands(inst)[2..];
        for bundle in function.call_info(inst).map_or(&[][..], |info| &info.bundles) {
            let (own, tag) = (
                self.typed_operands(rest.split_off(..bundle.len as usize).unwrap_or_default())?,
                &function.context()[bundle.tag],
            );
            let number = own.get(1).and_then(|it| t.as_small(it.scalars.first()?.bits));
            let (rule, offset) = match (tag, number) {
                (b"ignore" | b"cold", _) => continue,
                (b"noundef", _) => (None, None),
                (b"nonnull", _) => (Some(Rule::NonNull), None),
                (b"align", Some(bytes)) if bytes.is_power_of_two() => {
                    (Some(Rule::Align(bytes)), own.get(2).map(|it| it.scalars[0]))
                }
                (b"dereferenceable", Some(bytes @ 1..)) => {
                    (Some(Rule::Dereferenceable { bytes, or_null: false }), None)
                }
                _ => {
                    let bits: Vec<_> = own.iter().flat_map(|it| &it.scalars).map(|it| it.bits).collect();
                    self.claim(
                        format!("this `\"{}\"` bundle", String::from_utf8_lossy(tag)),
                        0,
                        (!bits.is_empty()).then(|| t.join_all(bits)),
                    );
                    continue;
                }
            };
            let Some(Typed { ty, mut scalars }) = own.into_iter().next() else { continue };
            if let Some(offset) = offset {
                let bits = t.sub(scalars[0].bits, t.resize(offset.bits, t.width(scalars[0].bits), Sign::Signed));
                scalars[0] = t.spoiled(Scalar { bits, ..scalars[0] }, offset.poison);
            }
            self.kept(Some(Promise { is_noundef: true, rules: rule.into_iter().collect() }), ty, scalars)?;
        }
        Ok(())
    }

    pub(super) fn stated_alignment(&self, call: Inst, argument: usize) -> u64 {
        let stated =
            |it| if let Attribute::Known(AttributeKind::Align, Payload::Int(bytes)) = it { Some(bytes) } else { None };
        self.program.argument_attributes(self.frame.function, call, argument).filter_map(stated).max().unwrap_or(1)
    }

    /// Its pointer matters only if there are bytes.
    fn place_for(&mut self, inst: Inst, index: usize, pointer: Scalar, length: Term, writes: bool) -> Place {
        let (t, (pointer, is_open)) = (self.t, self.domain.undefs.settled(pointer));
        self.undefined_if(t.unless(is_open, t.is(length, 0)), "its pointer is poison or `undef`");
        let place = Place::at(pointer, self.stated_alignment(inst, index));
        self.undefined_if(
            t.differ(t.zero_extend(t.zero_extend(length, t.width(pointer.bits)), t.width(length)), length),
            "no object is so large",
        );
        self.check_access(place, t.zero_extend(length, t.width(pointer.bits)), writes);
        place
    }

    fn transfer(&mut self, inst: Inst, kind: Transfer, [to, from, length]: [Scalar; 3]) -> Attempt {
        let (t, length) = (self.t, self.demand(length, "its length is poison or `undef`").bits);
        let (to, length) = (self.place_for(inst, 0, to, length, true), t.zero_extend(length, t.width(to.bits)));
        if kind == Transfer::Fill {
            self.write(to, Content::Fill { byte: Scalar { bits: t.slice(from.bits, 0, 8), ..from }, length });
            return Ok(());
        }
        let from = self.place_for(inst, 1, from, length, false);
        if kind == Transfer::Copy {
            self.forbid_overlap(to, from, length);
        }
        self.copy(to, from, length)
    }

    fn library(&mut self, inst: Inst, known: LibraryFunction, arguments: &[Scalar]) -> Attempt<Option<Scalars>> {
        use LibraryFunction::{Calloc, Free, Malloc, Memcpy, Memmove, Memset};
        let t = self.t;
        Ok(Some(match (known, arguments) {
            (Free, &[pointer]) => {
                self.free(pointer);
                Scalars::new()
            }
            (Malloc | Calloc, _) => smallvec![self.allocation(inst, known, arguments)?],
            (Memcpy | Memmove | Memset, &[to, from, length]) => {
                let kind = [(Memcpy, Transfer::Copy), (Memmove, Transfer::Move)]
                    .into_iter()
                    .find(|it| it.0 == known)
                    .map_or(Transfer::Fill, |it| it.1);
                self.doubt_if(t.is(length.bits, 0), "which pointers the C library takes with a length of 0");
                self.transfer(inst, kind, [to, from, length]).map(|()| smallvec![to])?
            }
            _ => {
                let width = self.lanes_of(self.frame.function.ty(inst))?.first().map_or(0, |lane| lane.1);
                return Ok(self.string_function(known, arguments, width)?.map(|result| smallvec![result]));
            }
        }))
    }

    /// It is aligned for two pointers. Each may fail, but only in a world that is short of memory. Else a source that does not test for null would never be defined.
    fn allocation(&mut self, inst: Inst, known: LibraryFunction, arguments: &[Scalar]) -> Attempt<Scalar> {
        let (t, width) = (self.t, self.lanes_of(self.frame.function.ty(inst))?[0].1);
        let sizes: Vec<_> = arguments
            .iter()
            .map(|&it| t.zero_extend(self.demand(it, "its size is poison or `undef`").bits, width))
            .collect();
        let (size, wraps) = match sizes[..] {
            [count, each] => (t.mul(count, each), t.overflows(BinaryOp::Mul, Sign::Unsigned, count, each)),
            _ => (sizes[0], t.truth(false)),
        };
        let fails = t.and(t.apply("memory is short", 1, &[]), self.domain.undefs.choice(1, "allocation", &[]));
        let succeeds = t.not(t.any([fails, wraps, self.is_too_large(size)]));
        self.doubt_if(t.or(wraps, self.is_too_large(size)), "whether an allocation that cannot be had may be left out");
        self.calls_unknown_code = true;
        let (_, pointer) = self.allocate(Request {
            maker: inst.into(),
            size,
            align: u64::from(width / 4).next_power_of_two(),
            is_on_heap: true,
            succeeds,
        })?;
        if known.allocation().is_some_and(|it| it.contents == Contents::Zeros) {
            self.write(Place::at(pointer, 1), Content::Fill { byte: t.scalar(t.number(8, 0)), length: size });
        }
        Ok(t.pick(succeeds, pointer, t.scalar(t.number(width, 0))))
    }
}
