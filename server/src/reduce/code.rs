//! Steps that edit the code of a valid module. They need not keep its meaning, only its validity.

use std::collections::BTreeMap;

use ir_syntax::edit::{Change, Editor, NewInst, Position};
use ir_syntax::graph::Cfg;
use ir_syntax::ir::{Attributes, Block, Function, GlobalKind, Inst, Linkage, Name, Op, Type, Value};
use ir_syntax::{Key, Module, Named, Snapshot};
use optimizer::passes;
use optimizer::pipeline::{Pipeline, Settings, Verify};

/// Those that take the noise out of a front end's output.
pub(super) const PASSES: [&str; 8] = ["inline", "fre", "forwprop", "ssa", "sra", "dce", "mergephi", "jump"];

/// Each instruction of a function with no more than so many is tried as its result.
const SMALL_FUNCTION: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Surgery {
    /// Definitions become declarations.
    Bodies,
    Initializers,
    /// A branch becomes a jump to its first or its last target.
    Branches {
        keeps_last: bool,
    },
    /// An instruction goes, and its uses get this.
    ToZero,
    ToParameter,
    ToOperand,
    /// A function returns a value as soon as it has it.
    EarlyReturn,
    /// Those that nothing uses, and the result.
    Parameters,
}

/// A global, and perhaps an instruction or a parameter of it.
pub(super) type Target = (Name, Option<Value>);

/// Only then may its type change.
fn has_no_callers(module: &Module, function: &Function) -> bool {
    module.occurrences(Named::Top(Key::Global(function.name()))).len() == 1
}

fn remove_unreachable(editor: &mut Editor) {
    let cfg = Cfg::new(editor);
    let dead: Vec<Block> = editor.blocks().filter(|&block| !cfg.is_reachable(block)).collect();
    editor.remove_blocks(&dead);
}

/// Every `ret` gives zero of a new type.
fn retype(editor: &mut Editor, ty: Type) {
    let zero = (ty != Type::VOID).then(|| editor.context().zero(ty).into());
    editor.set_result_type(ty);
    let returns: Vec<Inst> = editor.all_insts().filter(|&inst| editor.op(inst) == Op::Ret).collect();
    returns.into_iter().for_each(|inst| editor.rewrite(inst, Op::Ret, zero.as_slice()));
}

impl Surgery {
    pub(super) fn targets(self, snapshot: &Snapshot) -> Vec<Target> {
        let module = &snapshot.modules()[0];
        if self == Self::Initializers {
            return module
                .globals()
                .filter(|it| it.variable().is_some_and(|it| it.initializer.is_some()))
                .map(|it| (it.name, None))
                .collect();
        }
        let within = |function: &Function| -> Vec<Option<Value>> {
            let has_value = |inst: Inst| function.ty(inst) != Type::VOID;
            let is_wanted = |&inst: &Inst| match self {
                Self::Branches { .. } => {
                    function.op(inst).is_terminator()
                        && !has_value(inst)
                        && function.successors(function.block_of(inst)).count() > 1
                }
                _ if function.op(inst).is_terminator() || function.op(inst).is_pad() => false,
                Self::ToOperand => {
                    function.operands(inst).iter().any(|&it| it.is_local() && function.ty(it) == function.ty(inst))
                }
                _ => self == Self::ToZero || has_value(inst),
            };
            match self {
                Self::Bodies => vec![None],
                Self::ToParameter | Self::EarlyReturn | Self::Parameters if !has_no_callers(module, function) => {
                    Vec::new()
                }
                Self::EarlyReturn if function.all_insts().count() > SMALL_FUNCTION => Vec::new(),
                Self::Parameters => [None]
                    .into_iter()
                    .chain((0..function.params().len() as u32).map(|it| Some(Value::Param(it))))
                    .collect(),
                _ => function.all_insts().filter(is_wanted).map(|inst| Some(inst.into())).collect(),
            }
        };
        module
            .functions()
            .flat_map(|function| within(&function).into_iter().map(move |it| (function.name(), it)))
            .collect()
    }

    pub(super) fn apply(self, snapshot: &Snapshot, targets: &[Target]) -> Option<Vec<u8>> {
        let (module, mut change, mut by_global) =
            (&snapshot.modules()[0], Change::default(), BTreeMap::<u32, Vec<Target>>::new());
        for &target in targets {
            let global = module.global(target.0)?;
            by_global.entry(global.absolute(global.span).start).or_default().push(target);
        }
        for targets in by_global.into_values() {
            if let Self::Bodies | Self::Initializers = self {
                let mut global = module.global(targets[0].0)?.value.clone();
                (global.linkage, global.comdat, global.attachments) = (Linkage::External, None, Vec::new());
                match &mut global.kind {
                    GlobalKind::Function(signature) => (signature.defined, signature.personality) = (false, None),
                    GlobalKind::Variable(variable) => variable.initializer = None,
                    _ => {}
                }
                change.set_global(global);
            } else {
                let mut editor = Editor::new(module.function(targets[0].0)?.value);
                targets.into_iter().rev().try_for_each(|(_, value)| self.operate(&mut editor, value))?;
                remove_unreachable(&mut editor);
                change.set_function(editor.into_function().ok()?);
            }
        }
        let result = snapshot.commit(module, &change).ok()?.snapshot;
        Some(result.text(result.span()).into_owned())
    }

    fn operate(self, editor: &mut Editor, value: Option<Value>) -> Option<()> {
        let context = editor.context().clone();
        let inst = match value {
            Some(Value::Inst(inst)) => inst,
            Some(param @ Value::Param(index)) => {
                editor.replace_uses(param, context.zero(editor.ty(param)));
                editor.erase_param(index);
                return Some(());
            }
            _ => return (editor.result_type() != Type::VOID).then(|| retype(editor, Type::VOID)).or(Some(())),
        };
        let (block, ty) = (editor.block_of(inst), editor.ty(inst));
        match self {
            Self::Branches { keeps_last } => {
                let target =
                    if keeps_last { editor.successors(block).next_back() } else { editor.successors(block).next() };
                editor.jump_instead(block, target?);
            }
            Self::EarlyReturn => {
                let next =
                    if editor.op(inst) == Op::Phi { editor.first_non_phi(block) } else { editor.next_inst(inst) }?;
                retype(editor, ty);
                editor.split_block(next, context.name("rest"));
                editor.erase(editor.terminator(block)?);
                editor.insert(Position::End(block), NewInst::new(Op::Ret, Type::VOID, &[inst.into()]));
            }
            _ if editor.use_count(inst) == 0 => editor.erase(inst),
            Self::ToParameter => {
                let name = editor
                    .value_name(inst)
                    .filter(|name| matches!(name, Name::Text(_)))
                    .unwrap_or_else(|| context.name("x"));
                let parameter = editor.add_param(name, ty, Attributes::NONE);
                editor.replace(inst, parameter);
            }
            Self::ToOperand => {
                let operand = editor
                    .operands(inst)
                    .iter()
                    .copied()
                    .find(|&it| it != inst.into() && it.is_local() && editor.ty(it) == ty)?;
                editor.replace(inst, operand);
            }
            _ => editor.replace(inst, context.zero(ty)),
        }
        Some(())
    }
}

pub(super) fn after_pass(snapshot: &Snapshot, index: usize) -> Option<Vec<u8>> {
    let mut settings = Settings::default();
    settings.ignore_optnone = true;
    let pipeline = Pipeline::of([passes::look_up(PASSES.get(index)?).ok()?]);
    let result = pipeline.commit(snapshot, &snapshot.modules()[0], &settings, Verify::AtEnd).ok()?.0.snapshot;
    Some(result.text(result.span()).into_owned())
}
