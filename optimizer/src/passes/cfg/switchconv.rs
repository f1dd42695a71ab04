//! A `switch` that only chooses constants becomes a look-up in a table.
//!
//! ```llvm
//! switch i32 %n, label %other [ i32 1, label %a  i32 2, label %b  i32 3, label %c ]
//! ; where %a, %b and %c only jump to %join, which has  %r = phi i32 [ 7, %a ], [ 4, %b ], [ 9, %c ], …
//! ```
//!
//! The new code subtracts the lowest case, tests that the result is inside the table, and loads `%r`. Each phi of the
//! *join* has a *column* of the table. A column that rises by equal steps is computed, and needs no memory.

use ir_syntax::edit::{Editor, NewInst, Position};
use ir_syntax::ir::{
    Access, BinaryOp, Block, Const, ConstantKind, Function, Global, GlobalKind, Inst, IntPredicate, Linkage, Op, Type,
    TypeKind, UnnamedAddr, Value, Variable,
};
use rustc_hash::FxHashMap;

use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::program::Program;
use crate::transform::builder::Builder;
use crate::transform::{name_after, resizing};

pub(crate) static PASS: Pass = Pass {
    name: "switchconv",
    title: "Convert switches to tables",
    summary: "Replace a `switch` that only chooses constants with a look-up in a table",
    llvm_name: None,
    keeps_pointee_types: false,
    scope: Scope::Function(run),
};

const FEWEST_CASES: usize = 3;
/// A table may have so many rows for each case.
const SPARSEST: i128 = 4;
/// Each new global takes time in proportion to the function, so their number is limited.
const MAX_TABLES: usize = 500;

struct Table {
    join: Block,
    lowest: i128,
    /// For each phi of the join, its value for each number from the lowest case to the highest.
    columns: Vec<(Inst, Vec<Const>)>,
    rows: usize,
}

fn run(cx: &mut FunctionContext<'_>) {
    let lasts = cx.editor.blocks().filter_map(|block| cx.editor.terminator(block));
    let switches: Vec<Inst> = lasts.filter(|&last| cx.editor.op(last) == Op::Switch).collect();
    if switches.is_empty() || cx.switches_on("no-jump-tables") {
        return;
    }
    for switch in switches {
        if cx.editor.wanted_globals().len() >= MAX_TABLES {
            return cx.missed(
                switch,
                format_args!("stopped here: the function has {MAX_TABLES} tables, which is its budget"),
            );
        }
        match plan(cx.program(), &cx.editor, switch) {
            Ok(table) => {
                cx.done(switch, format_args!("replaced this `switch` with a table of {} rows", table.rows));
                convert(cx.program(), &mut cx.editor, switch, &table);
            }
            Err(why) => cx.missed(switch, why),
        }
    }
}

/// Where an edge of the switch leads past a block that only jumps, and from where it arrives.
fn arrival(function: &Function, switch: Inst, target: Block) -> (Block, Block) {
    let first = function.insts(target).find(|&inst| !function.op(inst).is_debug());
    first
        .and_then(|first| function.jump_target(first))
        .map_or((target, function.block_of(switch)), |join| (join, target))
}

fn plan(program: Program<'_>, function: &Function, switch: Inst) -> Result<Table, &'static str> {
    const WORKS: &str = "a case does more than choose constants";
    let number =
        |(case, target)| Some((function.signed_constant(Value::Const(case))?, arrival(function, switch, target)));
    let is_narrow = function.ty(function.operand(switch, 0)).int_bits().is_some_and(|bits| bits <= 64);
    let cases: Option<Vec<(i128, (Block, Block))>> = function.switch_cases(switch).map(number).collect();
    let cases =
        cases.filter(|cases| is_narrow && cases.len() >= FEWEST_CASES).ok_or("it has too few cases for a table")?;
    let (join, _) = cases[0].1;
    if cases.iter().any(|&(_, (other, _))| other != join) || function.phis(join).next().is_none() {
        return Err(WORKS);
    }
    let (lowest, highest) =
        cases.iter().fold((i128::MAX, i128::MIN), |(low, high), case| (low.min(case.0), high.max(case.0)));
    if highest - lowest >= SPARSEST * cases.len() as i128 {
        return Err("its cases are too far apart for a table");
    }
    let rows = (highest - lowest + 1) as usize;
    let default = function.operand(switch, 1).block().ok_or(WORKS)?;
    let filler = match arrival(function, switch, default) {
        (other, source) if other == join => source,
        _ if rows == cases.len() || is_impossible(function, default) => cases[0].1.1,
        _ => return Err("its cases have gaps, and its default does more than choose constants"),
    };
    let mut sources = vec![filler; rows];
    cases.iter().for_each(|&(number, (_, source))| sources[(number - lowest) as usize] = source);
    let column = |phi| {
        let values: FxHashMap<Block, Value> =
            function.phi_entries(phi).map(|entry| (entry.block, entry.value)).collect();
        let cell = |source| values.get(source)?.constant().filter(|&cell| fits_table(program, cell));
        Some((phi, sources.iter().map(cell).collect::<Option<_>>()?))
    };
    Ok(Table { join, lowest, columns: function.phis(join).map(column).collect::<Option<_>>().ok_or(WORKS)?, rows })
}

fn is_impossible(function: &Function, block: Block) -> bool {
    function.first_inst(block).is_some_and(|first| function.op(first) == Op::Unreachable)
}

/// Whether the linker can write the value down.
fn fits_table(program: Program<'_>, cell: Const) -> bool {
    let cell = &program.module.context()[cell];
    match cell.kind {
        ConstantKind::Global(name) => {
            program.global(name).is_some_and(|global| global.thread_local.is_none() && global.dll_storage.is_none())
        }
        ConstantKind::Zero => cell.ty.is_ptr(),
        ref kind => matches!(kind, ConstantKind::Int(_) | ConstantKind::Float(_)),
    }
}

fn convert(program: Program<'_>, editor: &mut Editor, switch: Inst, table: &Table) {
    let (context, block, tested) = (program.module.context(), editor.block_of(switch), editor.operand(switch, 0));
    let (ty, default) = (editor.ty(tested), editor.operand(switch, 1));
    let lookup = editor.add_block(context.name("switch.lookup"), Some(block));
    editor.append_jump(lookup, table.join, Some(switch));
    let covers_all = ty.int_bits().is_some_and(|bits| table.rows as u128 >> bits != 0)
        || default.block().is_some_and(|default| is_impossible(editor, default));
    let mut builder = Builder { editor, block, like: switch };
    let row = builder.binary(BinaryOp::Sub, tested, builder.int(ty, table.lowest), context.name("switch.row"));
    let end = builder.int(ty, table.rows as i128);
    let is_inside = (!covers_all).then(|| builder.compare(IntPredicate::Ult, row, end, context.name("switch.inside")));
    builder.block = lookup;
    for (phi, cells) in &table.columns {
        let value =
            computed(&mut builder, row, *phi, cells).unwrap_or_else(|| loaded(program, &mut builder, row, *phi, cells));
        builder.editor.add_phi_entry(*phi, value, lookup);
    }
    let mut old: Vec<Block> = editor.successors(block).collect();
    match is_inside {
        Some(is_inside) => editor.replace_terminator(block, Op::Br, &[is_inside, lookup.into(), default]),
        None => editor.jump_instead(block, lookup),
    }
    old.sort_unstable();
    old.dedup();
    old.retain(|&case| editor.use_count(case) == 0 && !program.module.is_address_taken(editor, case));
    editor.remove_blocks(&old);
}

fn resized(builder: &mut Builder<'_>, row: Value, ty: Type) -> Value {
    let Some(cast) = resizing(builder.editor.ty(row), ty) else { return row };
    builder.emit(cast, ty, &[row], name_after(builder.editor, row, "cast"))
}

/// `first + row × step`, if that gives every cell.
fn computed(builder: &mut Builder<'_>, row: Value, phi: Inst, cells: &[Const]) -> Option<Value> {
    let (context, ty) = (builder.editor.context().clone(), builder.editor.ty(phi));
    if cells.iter().all(|&cell| cell == cells[0]) {
        return Some(cells[0].into());
    }
    let first = context[cells[0]].as_signed()?;
    let step = context[cells[1]].as_signed()?.wrapping_sub(first);
    (0..).zip(cells).all(|(row, &cell)| cell == context.int(ty, first.wrapping_add(step.wrapping_mul(row)))).then(
        || {
            let (row, name) = (resized(builder, row, ty), name_after(builder.editor, phi, "chosen"));
            let offset = builder.binary(BinaryOp::Mul, row, builder.int(ty, step), context.name("switch.offset"));
            builder.binary(BinaryOp::Add, offset, cells[0].into(), name)
        },
    )
}

fn loaded(program: Program<'_>, builder: &mut Builder<'_>, row: Value, phi: Inst, cells: &[Const]) -> Value {
    let (context, ty) = (program.module.context(), builder.editor.ty(phi));
    let array = context.ty(TypeKind::Array { len: cells.len() as u64, element: ty });
    // The number stands first, so that no other function's table can get this name.
    let function = context.name_text(builder.editor.name());
    let mut names = (builder.editor.wanted_globals().len() + 1..)
        .map(|number| context.name([format!("switch.table.{number}.").as_bytes(), &function].concat()));
    let is_taken = |name| {
        program.module.global(name).is_some() || builder.editor.wanted_globals().iter().any(|table| table.name == name)
    };
    let name = names.find(|&name| !is_taken(name)).expect("there are numbers without end");
    let mut variable = Variable::default();
    variable.constant = true;
    variable.initializer = Some(context.constant(array, ConstantKind::Aggregate(cells.into())));
    let mut table = Global::new(name, array, GlobalKind::Variable(variable));
    (table.linkage, table.unnamed_addr) = (Linkage::Private, Some(UnnamedAddr::Global));
    table.address_space = program.module.types().data_layout().globals_address_space;
    let pointer = table.pointer_type();
    builder.editor.want_global(table);
    let operands = [context.constant(pointer, ConstantKind::Global(name)).into(), resized(builder, row, Type::I64)];
    let cell = builder.emit(Op::GetElementPtr(ty), pointer, &operands, context.name("switch.cell"));
    let load = NewInst::new(Op::Load(Access::plain(None)), ty, std::slice::from_ref(&cell)).named(name_after(
        builder.editor,
        phi,
        "chosen",
    ));
    builder.editor.insert(Position::End(builder.block), load.like(builder.like)).into()
}
