//! Folds calls of the C library: to their result where the arguments decide it, or to something cheaper.

use std::cmp::Ordering;

use ir_syntax::ir::{Access, Align, AttributeKind, BinaryOp, CastOp, Flags, IntPredicate, Op, Type, Value};
use ir_syntax::meaning::library::{LibraryFunction, MathFunction};
use ir_syntax::meaning::{Intrinsic, Math, Transfer};
use smallvec::SmallVec;

use crate::analysis::constant_memory::{bytes_at, text_at};
use crate::passes::{FunctionContext, Pass, Scope};
use crate::transform::insert::Inserter;

pub(crate) static PASS: Pass = Pass {
    name: "fab",
    title: "Simplify library calls",
    summary: "Replace a call of the C library by its result, an intrinsic or a cheaper call",
    llvm_name: Some("instcombine"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

/// What stands for the call's result, and the remark.
type Folded = (Value, &'static str);

const KNOWN: &str = "its result, which the arguments decide";
const INTRINSIC: &str = "an intrinsic";
const CHEAPER: &str = "a cheaper call";
const INLINE: &str = "instructions";

fn run(cx: &mut FunctionContext<'_>) {
    for (call, function) in cx.library_calls() {
        if !cx.editor.has_inst(call) {
            continue;
        }
        let arguments = SmallVec::<[Value; 4]>::from_slice(cx.editor.call_args(call));
        let is_strict = cx.has_attribute(AttributeKind::StrictFp);
        let mut code = cx.before(call);
        let folded = match function {
            LibraryFunction::Math(..) if is_strict => {
                cx.missed(call, "this stays a call: the function is `strictfp`");
                continue;
            }
            LibraryFunction::Math(math, _) => exact_math(&mut code, math, &arguments),
            _ => known_result(&mut code, function, &arguments)
                .map(|value| (value, KNOWN))
                .or_else(|| cheaper(&mut code, function, &arguments)),
        };
        if let Some((value, what)) = folded {
            cx.done(call, format_args!("replaced this call of `{}` by {what}", function.name()));
            cx.replace(call, value);
        }
    }
}

/// Those that never set `errno`, and that are the same in every library.
fn exact_math(code: &mut Inserter<'_>, function: MathFunction, arguments: &[Value]) -> Option<Folded> {
    let intrinsic = match function {
        MathFunction::Fabs => Intrinsic::FloatAbs,
        MathFunction::Copysign => Intrinsic::CopySign,
        MathFunction::Floor => Intrinsic::Math(Math::Floor),
        MathFunction::Ceil => Intrinsic::Math(Math::Ceil),
        MathFunction::Trunc => Intrinsic::Math(Math::Trunc),
        MathFunction::Round => Intrinsic::Math(Math::Round),
        _ => return None,
    };
    let call = code.intrinsic(intrinsic, code.editor.ty(code.before), arguments)?;
    code.editor.set_flags(call, code.editor.flags(code.before));
    Some((call.into(), INTRINSIC))
}

fn known_result(code: &mut Inserter<'_>, function: LibraryFunction, arguments: &[Value]) -> Option<Value> {
    use LibraryFunction::*;
    let (program, editor, ty) = (code.program, &*code.editor, code.editor.ty(code.before));
    let text = |index: usize| text_at(program, editor, arguments[index]);
    let number = |index: usize| usize::try_from(editor.unsigned_constant(arguments[index])?).ok();
    let bytes = |index: usize| bytes_at(program, editor, arguments[index])?.get(..number(2)?);
    let prefix = |index: usize| text(index).and_then(|text| Some(&text[..text.len().min(number(2)?)]));
    let byte = || editor.unsigned_constant(arguments[1]).map(|number| number as u8);
    let order = |order: Ordering| Some(code.int(ty, order as i8));
    let place = match function {
        Strlen => return Some(code.int(ty, text(0)?.len() as u64)),
        Strnlen => return Some(code.int(ty, text(0)?.len().min(number(1)?) as u64)),
        Strncmp | Memcmp | Bcmp if number(2) == Some(0) => return order(Ordering::Equal),
        Strcmp | Strncmp | Memcmp | Bcmp if arguments[0] == arguments[1] => return order(Ordering::Equal),
        Strcmp => return order(text(0)?.cmp(text(1)?)),
        Strncmp => return order(prefix(0)?.cmp(prefix(1)?)),
        Memcmp | Bcmp => return order(bytes(0)?.cmp(bytes(1)?)),
        Strchr | Strrchr if byte() == Some(0) => Some(text(0)?.len()),
        Strchr => memchr::memchr(byte()?, text(0)?),
        Strrchr => memchr::memrchr(byte()?, text(0)?),
        Memchr => memchr::memchr(byte()?, bytes(0)?),
        Strstr => memchr::memmem::find(text(0)?, text(1)?),
        _ => return None,
    };
    Some(match place {
        Some(place) => code.advance(arguments[0], place as i64),
        None => editor.context().zero(ty).into(),
    })
}

fn cheaper(code: &mut Inserter<'_>, function: LibraryFunction, arguments: &[Value]) -> Option<Folded> {
    use LibraryFunction::*;
    let (program, ty) = (code.program, code.editor.ty(code.before));
    let text = |code: &Inserter<'_>, index: usize| text_at(program, code.editor, arguments[index]);
    let copy_text = |code: &mut Inserter<'_>, from: usize| {
        let length = text(code, from)?.len() as u64;
        code.transfer(Transfer::Copy, arguments[0], arguments[from], code.int(Type::I64, length + 1)).map(|_| length)
    };
    let first_byte = |code: &mut Inserter<'_>, index: usize| {
        let byte = code.add(Op::Load(Access::plain(Some(Align::ONE))), Type::I8, &[arguments[index]], Flags::empty());
        code.resize(byte.into(), ty)
    };
    Some(match (function, arguments) {
        (Memcpy, &[to, from, length]) => code.transfer(Transfer::Copy, to, from, length).map(|_| (to, INTRINSIC))?,
        (Memmove, &[to, from, length]) => code.transfer(Transfer::Move, to, from, length).map(|_| (to, INTRINSIC))?,
        (Memset, &[to, byte, length]) => {
            let byte = code.resize(byte, Type::I8);
            code.transfer(Transfer::Fill, to, byte, length).map(|_| (to, INTRINSIC))?
        }
        (Strcpy, &[to, _]) => copy_text(code, 1).map(|_| (to, INTRINSIC))?,
        (Stpcpy, &[to, _]) => copy_text(code, 1).map(|length| (code.advance(to, length as i64), INTRINSIC))?,
        (Sprintf, [_, _]) if !text(code, 1)?.contains(&b'%') => {
            copy_text(code, 1).map(|length| (code.int(ty, length), INTRINSIC))?
        }
        (Abs | Labs | Llabs, &[value]) => {
            (code.intrinsic(Intrinsic::Abs, ty, &[value, code.int(Type::I1, 0)])?.into(), INTRINSIC)
        }
        (Strcmp, _) if text(code, 1)?.is_empty() => (first_byte(code, 0), INLINE),
        (Memcmp | Bcmp | Strncmp, &[_, _, length]) if code.editor.unsigned_constant(length) == Some(1) => {
            let bytes = [first_byte(code, 0), first_byte(code, 1)];
            (code.emit(Op::Binary(BinaryOp::Sub), ty, &bytes), INLINE)
        }
        (Isdigit, &[byte]) => {
            let value = code.emit(Op::Binary(BinaryOp::Add), ty, &[byte, code.int(ty, -i32::from(b'0'))]);
            let is_digit = code.emit(Op::ICmp(IntPredicate::Ult), Type::I1, &[value, code.int(ty, 10)]);
            (code.emit(Op::Cast(CastOp::ZExt), ty, &[is_digit]), INLINE)
        }
        // The other functions count what they print in another way.
        (Printf, [_, rest @ ..]) if code.editor.use_count(code.before) == 0 => {
            let call = match (text(code, 0)?, rest) {
                (b"%s\n", &[_]) => code.library(Puts, rest)?,
                (b"%c", &[_]) => code.library(Putchar, rest)?,
                (&[byte], []) if byte != b'%' => code.library(Putchar, &[code.int(ty, byte)])?,
                _ => return None,
            };
            (code.editor.context().poison(code.editor.ty(call)).into(), CHEAPER)
        }
        _ => return None,
    })
}
