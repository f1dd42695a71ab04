//! Analyses, passes, block layout, the interpreter, the prover and the native back end.
//!
//! This crate knows nothing of the Language Server Protocol, files or processes.
//!
//! # Writing a pass
//!
//! This builds a function, and runs `-Og` and then a pass of its own on it. The manager runs functions in parallel,
//! catches a panic, and verifies the result.
//!
//! ```
//! use ir_syntax::edit::{Change, Editor, NewInst, Position};
//! use ir_syntax::ir::{BinaryOp, Global, GlobalKind, Op, Signature, Type, Value};
//! use ir_syntax::{Options, Snapshot};
//! use optimizer::passes::{FunctionContext, Pass};
//! use optimizer::pipeline::{Level, Pipeline, Settings, Verify};
//!
//! static DOUBLING: Pass = Pass::on_functions("doubling", "Double by shifting", run);
//!
//! fn run(cx: &mut FunctionContext<'_>) {
//!     for inst in cx.editor.all_insts().collect::<Vec<_>>() {
//!         if let (Op::Binary(BinaryOp::Add), &[left, right]) = (cx.editor.op(inst), cx.editor.operands(inst))
//!             && left == right
//!             && cx.editor.ty(inst) == Type::I32
//!         {
//!             cx.done(inst, format_args!("doubled `{}` by a shift", cx.show(left)));
//!             let one = cx.module.context().int(Type::I32, 1);
//!             cx.editor.rewrite(inst, Op::Binary(BinaryOp::Shl), &[left, one.into()]);
//!         }
//!     }
//! }
//!
//! // define i32 @twice(i32 %x), which returns %x + %x
//! let empty = Snapshot::parse("", Options::default());
//! let module = &empty.modules()[0];
//! let context = module.context();
//! let ty = context.function_type(Type::I32, &[Type::I32], false);
//! let header = Global::new(context.name("twice"), ty, GlobalKind::Function(Box::new(Signature::plain(1))));
//! let mut editor = Editor::define(context, header, &[context.name("x")]);
//! let (end, terms) = (Position::End(editor.entry()), [Value::Param(0); 2]);
//! let sum = editor.insert(end, NewInst::new(Op::Binary(BinaryOp::Add), Type::I32, &terms).named(context.name("sum")));
//! editor.insert(end, NewInst::new(Op::Ret, Type::VOID, &[sum.into()]));
//! let mut change = Change::default();
//! change.set_function(editor.into_function().expect("nothing was erased"));
//! let Ok(built) = empty.commit(module, &change) else { panic!("the function is invalid") };
//!
//! let (before, mut settings) = (built.snapshot, Settings::default());
//! settings.keep_remarks = true;
//! let pipeline = Pipeline::for_level(Level::Og).then(&DOUBLING);
//! let (after, outcome) = pipeline.commit(&before, &before.modules()[0], &settings, Verify::AtEnd).unwrap();
//!
//! let text = after.snapshot.text(after.snapshot.span());
//! assert!(String::from_utf8_lossy(&text).contains("%sum = shl i32 %x, 1"));
//! assert_eq!(outcome.remarks[0].message, "doubled `%x` by a shift");
//! ```

pub mod analysis;
pub mod codegen;
pub mod layout;
pub mod passes;
pub mod pipeline;
pub mod profile;
pub mod prove;
pub mod run;
mod schedule;
mod semantics;
pub mod target;
mod transform;
pub mod x86;
