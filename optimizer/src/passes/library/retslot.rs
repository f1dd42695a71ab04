//! Builds results in place, and forwards copies. This is GCC's `retslot` and `nrv`.
//!
//! A temporary that is filled and then copied whole, to a place that nothing has used yet, becomes that place. A copy
//! of a copy reads the original, and a copy of a fill is a fill, so that `dse` can remove the one in the middle.

use ir_syntax::edit::{Editor, Position, Use};
use ir_syntax::ir::{
    Align, Attribute, AttributeKind, CallInfo, Inst, MemoryLocation, Op, Payload, Symbol, Type, Value,
};
use ir_syntax::meaning::{Initializes, Intrinsic, Transfer};

use crate::analysis::address::{Address, has_known_layout};
use crate::analysis::alias::Location;
use crate::analysis::cycles::may_repeat;
use crate::analysis::memory::{Contents, Memory};
use crate::analysis::objects::{Object, address_escapes, is_fixed_slot, may_resume, whole_object};
use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::calls::{PlainTransfer, is_lifetime_marker};
use crate::semantics::effects::Effects;
use crate::transform::motion::keep_only_origin;

pub(crate) static PASS: Pass = Pass {
    name: "retslot",
    title: "Build results in place",
    summary: "Build a value where it is copied to, and make a copy of a copy read the original",
    llvm_name: Some("memcpyopt"),
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

/// How many instructions before its copy a temporary may be filled, and how many uses a place may have.
const WINDOW: usize = 64;

fn run(cx: &mut FunctionContext<'_>) {
    let editor = &cx.editor;
    let slots = editor.insts(editor.entry()).filter(|&inst| is_fixed_slot(editor, inst));
    let reads_whole =
        |at: &Use| at.index == 2 && PlainTransfer::of(editor, at.inst).is_some_and(|it| it.length.is_some());
    let mut copies: Vec<Inst> =
        slots.flat_map(|slot| editor.uses(slot)).filter(reads_whole).map(|at| at.inst).collect();
    if copies.is_empty() || may_resume(cx.program(), editor) {
        return;
    }
    let cfg = cx.cfg();
    copies.retain(|&copy| cfg.is_reachable(editor.block_of(copy)));
    copies.sort_unstable();
    let on_cycles = may_repeat(&cfg);
    copies.retain(|&copy| on_cycles[cx.editor.block_of(copy)] || build_in_place(cx, copy).is_none());
    if !copies.is_empty() {
        let mut memory = Memory::new(cx.program(), &cx.editor, cfg, cx.dominators());
        copies.into_iter().for_each(|copy| _ = forward(cx, &mut memory, copy));
    }
}

/// What uses a pointer or an address computed from it. `None` if that is much, or passes through a phi or a `select`.
fn users(editor: &Editor, pointer: Value) -> Option<Vec<Inst>> {
    let (mut found, mut work) = (Vec::new(), vec![pointer]);
    while let Some(pointer) = work.pop() {
        for at in editor.uses(pointer) {
            match editor.op(at.inst) {
                _ if found.len() + work.len() >= WINDOW => return None,
                Op::GetElementPtr(_) => work.push(at.inst.into()),
                Op::Load(_) | Op::Store(_) | Op::Call(_) | Op::Invoke(_) => found.push(at.inst),
                _ => return None,
            }
        }
    }
    Some(found)
}

fn build_in_place(cx: &mut FunctionContext<'_>, copy: Inst) -> Option<()> {
    let (program, editor, types) = (cx.program(), &cx.editor, cx.module.types());
    let PlainTransfer { to, from, length, .. } = PlainTransfer::of(editor, copy).filter(|it| it.to != it.from)?;
    let extent = |(ty, align)| (has_known_layout(types, ty) && types.size(ty) == length).then_some(align);
    let (temporary, wanted) = (from.inst()?, extent(whole_object(program, editor, from)?)?);
    let align = match to {
        Value::Param(index) => extent(result_slot(cx, index)?)?,
        _ => to.inst().and(extent(whole_object(program, editor, to)?))?,
    };
    let is_access = |&inst: &Inst| inst != copy && !is_lifetime_marker(editor, inst);
    let (fills, reads) = (users(editor, from)?, users(editor, to)?);
    let earlier = std::iter::successors(editor.previous_inst(copy), |&inst| editor.previous_inst(inst));
    let earlier: Vec<Inst> = earlier.filter(|&inst| !editor.op(inst).is_debug()).take(WINDOW).collect();
    let first = earlier.iter().rposition(|inst| is_access(inst) && fills.contains(inst))?;
    let is_later = |inst: &Inst| match editor.block_of(*inst) == editor.block_of(copy) {
        true => std::iter::successors(Some(copy), |&it| editor.next_inst(it)).take(4 * WINDOW).any(|it| it == *inst),
        false => cx.dominators().dominates(editor.block_of(copy), editor.block_of(*inst)),
    };
    let leaves = |&inst: &Inst| cx.effects(inst).intersects(Effects::UNWINDS | Effects::MAY_NOT_RETURN);
    let why = if editor.ty(to) != editor.ty(from) || align < wanted && to.inst().is_none() {
        Some("the destination is aligned less")
    } else if address_escapes(program, editor, from) {
        Some("its address escapes")
    } else if !fills.iter().filter(|it| is_access(it)).all(|inst| earlier.contains(inst)) {
        Some("it is also used far before, or later")
    } else if !reads.iter().filter(|it| is_access(it)).all(is_later) {
        Some("the destination is in use before")
    } else if to.inst().is_none()
        && (!covers(cx, earlier[first], from, length?) || earlier[..=first].iter().any(leaves))
    {
        Some("the caller could see it half built, or its own bytes in the gaps")
    } else {
        None
    };
    if let Some(why) = why {
        cx.missed(copy, format_args!("`{}` is still copied: {why}", cx.show(from)));
        return None;
    }
    cx.done(copy, format_args!("built `{}` in `{}`, and removed this copy", cx.show(from), cx.show(to)));
    let editor = &mut cx.editor;
    for inst in fills.into_iter().chain(reads).filter(|&inst| inst != copy) {
        if !editor.has_inst(inst) {
            continue;
        }
        if is_lifetime_marker(editor, inst) {
            editor.erase(inst);
        } else {
            // The two objects' accesses may have been promised apart.
            [Symbol::TBAA, Symbol::ALIAS_SCOPE, Symbol::NOALIAS]
                .into_iter()
                .for_each(|kind| editor.set_attachment(inst, kind, None));
        }
    }
    editor.erase(copy);
    if let Some((slot, Op::Alloca { ty, .. })) = to.inst().map(|slot| (slot, editor.op(slot))) {
        editor.rewrite(slot, Op::Alloca { ty, align: Some(align.max(wanted)) }, &[]);
        editor.move_inst(slot, Position::Start(editor.entry()));
    }
    editor.replace(temporary, to);
    Some(())
}

/// The type and the alignment of an `sret` parameter that no other pointer reaches.
fn result_slot(cx: &FunctionContext<'_>, index: u32) -> Option<(Type, Align)> {
    let attribute =
        |kind| cx.module.context().find_attribute(cx.editor.signature().param_attributes[index as usize], kind);
    let Payload::Type(ty) = attribute(AttributeKind::NoAlias).and(attribute(AttributeKind::StructRet))? else {
        return None;
    };
    let is_write_only = attribute(AttributeKind::WriteOnly).or(attribute(AttributeKind::Initializes)).is_some();
    let limit = cx.module.attributes(cx.editor.header().attributes).filter_map(Attribute::memory_limit);
    let may_read = !is_write_only && limit.into_iter().all(|limit| limit.at(MemoryLocation::Argument).reads());
    let Payload::Int(bytes) = attribute(AttributeKind::Align).filter(|_| may_read)? else { return None };
    Some((ty, Align::new(bytes)?))
}

/// Whether an instruction writes all of a slot before it reads any.
fn covers(cx: &FunctionContext<'_>, inst: Inst, slot: Value, size: u64) -> bool {
    let editor = &cx.editor;
    let initializes = |argument: usize| {
        let mut promises = cx.program().argument_attributes(editor, inst, argument);
        promises.any(|it| {
            editor.context().detail::<Initializes>(it).is_some_and(|all| all.0.first() == Some(&(0..size as i64)))
        })
    };
    match PlainTransfer::of(editor, inst) {
        Some(transfer) => (transfer.to, transfer.length) == (slot, Some(size)),
        None => editor.call_args(inst).iter().position(|&argument| argument == slot).is_some_and(initializes),
    }
}

fn forward(cx: &mut FunctionContext<'_>, memory: &mut Memory<'_>, copy: Inst) -> Option<()> {
    let (program, editor) = (cx.program(), &cx.editor);
    let outer = PlainTransfer::of(editor, copy)?;
    let middle = Location::new(program, editor, outer.from, outer.length);
    let Contents::Written(write) = memory.contents(editor, (&middle, Type::VOID), memory.before(copy), None) else {
        return None;
    };
    let inner = PlainTransfer::of(editor, write).filter(|inner| inner.length >= outer.length)?;
    (Address::of(program.types(), editor, inner.to).distance_to(&middle.address) == Some(0)).then_some(())?;
    let mut kind = inner.kind;
    if kind != Transfer::Fill {
        let (source, target) = [inner.from, outer.to].map(|at| Location::new(program, editor, at, outer.length)).into();
        // This asks about the first copy too, so a move within one object is not taken for a source.
        if !memory.is_unchanged(editor, &source, memory.before(write), memory.before(copy)) {
            cx.missed(copy, "this still reads the copy: the original may have changed");
            return None;
        }
        let is_apart = source.object != target.object
            && [source.object, target.object].iter().all(|it| matches!(it, Object::Private(_) | Object::Global(_)));
        kind = if is_apart { Transfer::Copy } else { Transfer::Move };
    }
    let (length, is_inline) = (
        editor.operand(copy, 3),
        matches!(editor.called_intrinsic(copy), Some(Intrinsic::Transfer { inline: true, .. })),
    );
    let ty = editor.context().function_type(
        Type::VOID,
        &[outer.to, inner.from, length, editor.operand(copy, 4)].map(|it| editor.ty(it)),
        false,
    );
    let callee = (!is_inline)
        .then(|| cx.editor.want_intrinsic(program.types(), Intrinsic::Transfer { kind, inline: false }, ty))??;
    cx.done(
        copy,
        if kind == Transfer::Fill {
            "made this copy of a fill a fill"
        } else {
            "made this copy of a copy read the original"
        },
    );
    // It stays the same instruction, since the versions of memory are named after it.
    let editor = &mut cx.editor;
    let mut info = CallInfo::plain(ty, 4);
    (info.arg_attributes[0], info.arg_attributes[1]) =
        (editor.call_info(copy)?.arg_attributes[0], editor.call_info(write)?.arg_attributes[1]);
    editor.rewrite(
        copy,
        Op::Call(editor.context().call(&info)),
        &[callee, outer.to, inner.from, length, editor.operand(copy, 4)],
    );
    keep_only_origin(editor, copy);
    memory.alias.forget(copy);
    Some(())
}
