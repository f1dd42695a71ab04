//! What a call's attributes rule out. Of two calls that stand for each other, the target's may rule out no more.

use std::fmt;

use ir_syntax::ir::{Attribute, AttributeKind, Function, Inst, MemoryLocation, ModRef, TailKind};
use ir_syntax::meaning::{Broken, Captures, PointerParts};

use crate::semantics::effects::{CallEffects, Effects};
use crate::semantics::program::Program;

/// Arguments count from 0. The ways in which a call may end have a model of their own.
#[derive(Clone, PartialEq)]
pub(in crate::prove) enum Vow {
    Leaves {
        location: MemoryLocation,
        writes: bool,
    },
    Spares {
        argument: usize,
        writes: bool,
    },
    /// One bit of the argument's parts.
    Forgets {
        argument: usize,
        part: u8,
        in_result: bool,
    },
    FreesNothing,
    FreshResult,
    /// `tail`
    SparesStack,
    Other {
        argument: Option<usize>,
        kind: AttributeKind,
        text: String,
    },
}

/// Whether it promises something that `Promise` does not cover.
pub(super) fn is_vow(kind: AttributeKind) -> bool {
    use AttributeKind::{Dereferenceable, DereferenceableOrNull, NoUndef};
    kind.row().broken == Broken::Undefined && !matches!(kind, NoUndef | Dereferenceable | DereferenceableOrNull)
}

pub(super) fn is_tail(function: &Function, call: Inst) -> bool {
    function.call_info(call).is_some_and(|info| matches!(info.tail, Some(TailKind::Tail | TailKind::MustTail)))
}

/// What may be kept of a pointer, if the attribute limits that.
pub(super) fn captures_of(function: &Function, attribute: Attribute) -> Option<Captures> {
    let nothing = Captures { in_result: PointerParts::empty(), elsewhere: PointerParts::empty() };
    function
        .context()
        .detail(attribute)
        .copied()
        .or((attribute.kind() == Some(AttributeKind::NoCapture)).then_some(nothing))
}

fn excluded(access: ModRef) -> impl Iterator<Item = bool> {
    [false, true].into_iter().filter(move |&writes| !if writes { access.writes() } else { access.reads() })
}

impl Vow {
    pub(super) fn of_call(program: Program<'_>, function: &Function, call: Inst) -> Vec<Self> {
        use AttributeKind::{Captures, NoCapture, NoReturn, NoUnwind, WillReturn};
        let (context, CallEffects { effects, memory }, mut all) =
            (function.context(), CallEffects::of(program, function, call), Vec::new());
        let other = |argument, attribute: Attribute| {
            let kind = attribute.kind().filter(|&kind| is_vow(kind) && attribute.memory_limit().is_none())?;
            let text = context.show_attribute(attribute);
            (!matches!(kind, NoUnwind | NoReturn | WillReturn | Captures | NoCapture)).then_some(Self::Other {
                argument,
                kind,
                text,
            })
        };
        all.extend(
            MemoryLocation::ALL.iter().flat_map(|&location| {
                excluded(memory.at(location)).map(move |writes| Self::Leaves { location, writes })
            }),
        );
        all.extend(program.call_attributes(function, call).filter_map(|it| other(None, it)));
        all.extend((!effects.contains(Effects::FREES)).then_some(Self::FreesNothing));
        all.extend(program.gives_new_memory(function, call).then_some(Self::FreshResult));
        for (argument, &value) in function.call_args(call).iter().enumerate() {
            all.extend(
                program.argument_attributes(function, call, argument).filter_map(|it| other(Some(argument), it)),
            );
            if context.scalar_type(function.ty(value)).is_ptr() {
                let access =
                    program.argument_access(function, call, argument).intersection(memory.at(MemoryLocation::Argument));
                all.extend(excluded(access).map(|writes| Self::Spares { argument, writes }));
            }
            let limits =
                program.argument_attributes(function, call, argument).filter_map(|it| captures_of(function, it));
            for (kept, in_result) in limits.flat_map(|it| [(it.elsewhere, false), (it.in_result, true)]) {
                all.extend(
                    (0..4).map(|bit| 1 << bit).filter(|part| kept.bits() & part == 0).map(|part| Self::Forgets {
                        argument,
                        part,
                        in_result,
                    }),
                );
            }
        }
        all
    }

    /// Whether the callee of a counterexample is sure to be able to keep it.
    pub(super) fn is_modelled(&self) -> bool {
        use AttributeKind::*;
        match self {
            Self::FreshResult | Self::SparesStack => false,
            Self::Other { kind, .. } => {
                matches!(kind, NoFree | NoSync | NoCallback | NoRecurse | MustProgress | Speculatable | Returned)
            }
            _ => true,
        }
    }
}

/// A clause about the callee.
impl fmt::Display for Vow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = |writes: &bool| if *writes { "write" } else { "read" };
        match self {
            Self::Leaves { location: MemoryLocation::Other, writes } => {
                write!(f, "it does not {} other memory", verb(writes))
            }
            Self::Leaves { location, writes } => write!(f, "it does not {} `{location}`", verb(writes)),
            Self::Spares { argument, writes } => {
                write!(f, "it does not {} through argument {}", verb(writes), argument + 1)
            }
            Self::Forgets { argument, .. } => write!(f, "it captures less of argument {}", argument + 1),
            Self::FreesNothing => f.write_str("it frees nothing"),
            Self::FreshResult => f.write_str("its result is `noalias`"),
            Self::SparesStack => f.write_str("it leaves the caller's stack alone"),
            Self::Other { argument: Some(argument), text, .. } => write!(f, "argument {} is `{text}`", argument + 1),
            Self::Other { text, .. } => write!(f, "it is `{text}`"),
        }
    }
}
