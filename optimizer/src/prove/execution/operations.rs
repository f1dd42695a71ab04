//! Operations that need no memory, and promises about values. `semantics` defines them, but for what they leave open.

use ir_syntax::ir::{BinaryOp, CastOp, Flags, Inst, Op, Type};
use ir_syntax::meaning::{Extreme, FloatClasses, Intrinsic, Order, Reduction};

use super::executor::Executor;
use crate::prove::limits::{Attempt, unsupported};
use crate::prove::symbolic::{Place, Scalars, Symbolic, resampled};
use crate::prove::terms::Traits;
use crate::semantics::domain::Fault;
use crate::semantics::operations::{Evaluation, Operand, Operation};
use crate::semantics::promises::{Promise, Rule};

#[derive(Clone)]
pub(super) struct Typed {
    pub(super) ty: Type,
    pub(super) scalars: Scalars,
}

impl Executor<'_, '_> {
    /// `None` if the operation has no definition.
    pub(super) fn operate(
        &mut self,
        operation: Operation,
        flags: Flags,
        ty: Type,
        mut operands: Vec<Typed>,
    ) -> Attempt<Option<Scalars>> {
        use CastOp::{AddrSpaceCast, IntToPtr, PtrToAddr, PtrToInt};
        let (t, lanes) = (self.t, self.lanes_of(ty)?);
        match (operation, &mut operands[..]) {
            (Operation::Instruction(Op::GetElementPtr(element)), [base, indices @ ..]) => {
                return self.element_pointers(element, flags, ty, base, indices).map(Some);
            }
            (Operation::Instruction(Op::Cast(op @ (PtrToInt | PtrToAddr | IntToPtr | AddrSpaceCast))), [source]) => {
                let cast =
                    source.scalars.iter().zip(lanes).map(|(&scalar, to)| self.cast_pointer(op, scalar, source.ty, to));
                return Ok(Some(cast.collect()));
            }
            (Operation::Instruction(Op::ICmp(test)), [left, right]) => {
                let ty = self.side.types.context().scalar_type(left.ty);
                left.scalars
                    .iter()
                    .zip(&right.scalars)
                    .filter(|_| ty.is_ptr())
                    .for_each(|(&a, &b)| self.compare_addresses(test, ty, [a, b]));
            }
            (Operation::Instruction(Op::Freeze), [value]) => value.scalars = self.domain.undefs.frozen(&value.scalars),
            (Operation::Instruction(Op::ShuffleVector), [.., mask]) => {
                mask.scalars
                    .iter_mut()
                    .filter(|index| t.has(index.bits, Traits::UNDEF))
                    .for_each(|index| *index = t.poison(32));
            }
            (
                Operation::Intrinsic(
                    Intrinsic::Extreme(Extreme::Min(Order::QuietNanLoses) | Extreme::Max(Order::QuietNanLoses))
                    | Intrinsic::Reduce(Reduction::Extreme(
                        Extreme::Min(Order::QuietNanLoses) | Extreme::Max(Order::QuietNanLoses),
                    )),
                ),
                _,
            ) => {
                let disputed = Rule::Excludes(FloatClasses::SIGNALLING_NAN | FloatClasses::NEGATIVE_ZERO);
                for scalar in operands.iter().flat_map(|operand| &operand.scalars) {
                    let word = self.domain.word(scalar.bits);
                    let is_disputed = t.not(disputed.holds(&mut self.domain, lanes[0].0, &word).bits);
                    self.doubt_if(is_disputed, "what `minnum` and `maxnum` make of -0 and of a signalling NaN");
                }
            }
            _ if lanes.is_empty() && matches!(operation, Operation::Instruction(_)) => return Ok(Some(Scalars::new())),
            _ => {}
        }
        let is_float = |ty| self.side.types.context().scalar_type(ty).is_float();
        let moves_only = matches!(operation, Operation::Instruction(op) if !op.allowed_flags().contains(Flags::NNAN) || matches!(op, Op::Select | Op::FNeg));
        if !moves_only && (is_float(ty) || operands.iter().any(|operand| is_float(operand.ty))) {
            self.check_float_mode(flags)?;
        }
        // Elsewhere the sign of a zero operand only shows in that of a zero result.
        let on_operands = if matches!(
            operation,
            Operation::Instruction(Op::Binary(BinaryOp::FDiv)) | Operation::Intrinsic(Intrinsic::CopySign)
        ) {
            flags
        } else {
            Flags::empty()
        };
        let lanes_of = |this: &mut Self, it: Typed| Operand {
            ty: it.ty,
            lanes: this.either_zero(on_operands, it.ty, it.scalars).into_iter().map(Symbolic::lane).collect(),
        };
        let operands: Vec<_> = operands.into_iter().map(|it| lanes_of(self, it)).collect();
        let result =
            Evaluation { types: self.side.types, operation, flags, ty, operands: &operands }.run(&mut self.domain);
        for (condition, fault) in std::mem::take(&mut self.domain.faults) {
            self.undefined_if(
                condition,
                match fault {
                    Fault::ZeroDivisor => "it divides by zero",
                    Fault::PoisonDivisor => "it divides by poison",
                    Fault::QuotientOverflow => "its quotient may overflow",
                },
            );
        }
        // Each copy of a lane is a use of its own.
        let is_copied = operation == Operation::Instruction(Op::ShuffleVector);
        let scalar = |lane| Some(Symbolic::scalar(lane)).map(|it| if is_copied { resampled(t, &[it])[0] } else { it });
        Ok(result.map(|lanes| self.either_zero(flags, ty, lanes.into_iter().filter_map(scalar).collect())))
    }

    /// The flags that allow rewrites give no other values: the result is that of the operations as written.
    pub(super) fn check_float_mode(&mut self, flags: Flags) -> Attempt {
        let context = self.side.types.context();
        if self.program.attributes(self.frame.function.header().attributes).any(|it| it.may_flush_denormals(context)) {
            return Err(unsupported("floats whose subnormal numbers may be flushed"));
        }
        for (flag, name) in
            [(Flags::REASSOC, "reassoc"), (Flags::ARCP, "arcp"), (Flags::CONTRACT, "contract"), (Flags::AFN, "afn")]
        {
            if flags.contains(flag) {
                self.claim_throughout(format!("`{name}`"), 0);
                self.doubt(format!("the rewrites that `{name}` allows"));
            }
        }
        Ok(())
    }

    fn either_zero(&mut self, flags: Flags, ty: Type, scalars: Scalars) -> Scalars {
        if !flags.contains(Flags::NSZ) || !self.side.types.context().scalar_type(ty).is_float() {
            return scalars;
        }
        let either: Scalars = scalars.iter().map(|&scalar| self.domain.either_zero(scalar)).collect();
        if !self.side.is_source {
            let flips = self.t.any(scalars.iter().zip(&either).map(|(old, new)| self.t.differ(old.bits, new.bits)));
            self.doubt_if(flips, "how far `nsz` may change the sign of a zero");
        }
        either
    }

    /// A value that a phi or a call with these flags takes or gives.
    pub(super) fn under_fast_math(&mut self, inst: Inst, ty: Type, scalars: Scalars) -> Attempt<Scalars> {
        let (flags, mut classes) = (self.frame.function.flags(inst), FloatClasses::empty());
        classes.set(FloatClasses::NAN, flags.contains(Flags::NNAN));
        classes.set(FloatClasses::INFINITY, flags.contains(Flags::NINF));
        let (promise, scalars) =
            (Promise { is_noundef: false, rules: vec![Rule::Excludes(classes)] }, self.either_zero(flags, ty, scalars));
        self.kept((!classes.is_empty()).then_some(promise), ty, scalars)
    }

    /// The value, with poison where it breaks a promise.
    pub(super) fn kept(&mut self, promise: Option<Promise>, ty: Type, mut scalars: Scalars) -> Attempt<Scalars> {
        let (t, Some(promise)) = (self.t, promise) else { return Ok(scalars) };
        let is_demanded =
            promise.is_noundef || promise.rules.iter().any(|rule| matches!(rule, Rule::Dereferenceable { .. }));
        for (scalar, (ty, width)) in scalars.iter_mut().zip(self.lanes_of(ty)?) {
            if is_demanded {
                *scalar = self.demand(*scalar, "a value that must be defined is poison or `undef`");
            }
            for rule in &promise.rules {
                let holds = match *rule {
                    Rule::Align(align) => self.is_aligned(Place::at(*scalar, align)),
                    Rule::Dereferenceable { bytes, or_null } => {
                        let is_there = self.is_dereferenceable(*scalar, t.number(width, bytes));
                        self.undefined_if(
                            t.unless(t.not(is_there), t.and(t.truth(or_null), t.is(scalar.bits, 0))),
                            "a pointer is not `dereferenceable`",
                        );
                        self.doubt_if(
                            t.by_leaf(scalar.origin, |it| t.is_ever_freed(it.object)),
                            "how long `dereferenceable` holds",
                        );
                        continue;
                    }
                    _ => {
                        let word = self.domain.word(scalar.bits);
                        rule.holds(&mut self.domain, ty, &word).bits
                    }
                };
                if promise.is_noundef {
                    self.undefined_if(t.not(holds), "a `noundef` value breaks the promise of another attribute");
                } else {
                    *scalar = t.spoiled(*scalar, t.not(holds));
                }
            }
        }
        Ok(scalars)
    }
}
