//! The editor reports what a removal leaves behind, and changes signatures through the model.

use ir_syntax::edit::{Change, Editor, NewInst, Position};
use ir_syntax::ir::{Attributes, Global, GlobalKind, Linkage, Op, Signature, Type, Value};

use crate::printing::{block, edited, inst};
use crate::{parse, text_of};

const CHAIN: &str = "define i32 @f(i32 %x) {
entry:
  %a = add i32 %x, 1
  %b = mul i32 %a, 2
  ret i32 %x
never:
  %c = sub i32 %b, 3
  ret i32 %c
}
";

fn editor_of(text: &str) -> Editor {
    Editor::new(&parse(text).modules()[0].functions().next().unwrap())
}

#[test]
fn a_use_that_is_left_is_reported_by_name() {
    let mut editor = editor_of(CHAIN);
    editor.erase(inst(&editor, "%a"));
    assert_eq!(editor.into_function().err().unwrap().to_string(), "it removed `%a` and left a use of it, in `mul`");
}

#[test]
fn a_use_may_go_later_or_be_in_code_that_cannot_run() {
    let text = edited(CHAIN, |editor| {
        editor.erase(inst(editor, "%a"));
        editor.erase(inst(editor, "%b"));
    });
    assert!(text.contains("entry:\n  ret i32 %x\nnever:\n  %c = sub i32 poison, 3"), "{text}");
}

#[test]
fn a_phi_reads_on_its_edge() {
    let text = "define i32 @f(i32 %x) {
entry:
  %a = add i32 %x, 1
  br label %join
never:
  %b = add i32 %x, 2
  br label %join
join:
  %r = phi i32 [ %a, %entry ], [ %b, %never ]
  ret i32 %r
}";
    let mut editor = editor_of(text);
    editor.erase(inst(&editor, "%b"));
    assert_eq!(editor.check(), Ok(()));
    editor.erase(inst(&editor, "%a"));
    assert!(editor.check().is_err());
}

#[test]
#[allow(deprecated)]
fn the_deprecated_removal_writes_poison() {
    let mut editor = editor_of(CHAIN);
    let user = inst(&editor, "%b");
    editor.remove(inst(&editor, "%a"));
    assert_eq!(editor.check(), Ok(()));
    let function = editor.finish();
    assert_eq!(function.show_value(function.operand(user, 0)), "poison");
}

#[test]
fn a_signature_changes_with_its_calls() {
    let text = "; Halves.
define internal noundef i32 @half(ptr %unused, i32 signext %n) { ; rounds down
entry:
  %half = lshr i32 %n, 1
  ret i32 %half
}

define void @user(ptr %p) {
  %ignored = call noundef i32 @half(ptr nonnull %p, i32 signext 8) ; why not
  ret void
}
";
    let changed = edited(text, |editor| {
        let context = editor.context().clone();
        if editor.params().len() == 2 {
            editor.erase_param(0);
            editor.add_param(context.name("n"), Type::int(8), Attributes::NONE);
            editor.set_result_type(Type::VOID);
            editor.rewrite(editor.terminator(block(editor, "%entry")).unwrap(), Op::Ret, &[]);
        } else {
            let call = inst(editor, "%ignored");
            let kept = (editor.call_args(call)[1], editor.call_info(call).unwrap().arg_attributes[1]);
            let added = (context.int(Type::int(8), 5).into(), Attributes::NONE);
            let ty = context.function_type(Type::VOID, &[Type::int(32), Type::int(8)], false);
            editor.retype_call(call, ty, &[kept, added]);
        }
    });
    assert_eq!(
        changed,
        "; Halves.
define internal void @half(i32 signext %n, i8 %n.1) { ; rounds down
entry:
  %half = lshr i32 %n, 1
  ret void
}

define void @user(ptr %p) {
  call void @half(i32 signext 8, i8 5) ; why not
  ret void
}
"
    );
}

#[test]
fn numbers_follow_a_parameter_that_goes() {
    let text = "define i32 @f(i32 %0, i32 %1) {\n  %3 = add i32 %1, 1\n  ret i32 %3\n}\n";
    let changed = edited(text, |editor| editor.erase_param(0));
    assert_eq!(changed, "define i32 @f(i32 %0) {\n1:\n  %2 = add i32 %0, 1\n  ret i32 %2\n}\n");
    let mut editor = editor_of(text);
    editor.erase_param(1);
    assert!(editor.check().is_err());
}

#[test]
fn a_new_function_gets_a_free_name() {
    let snapshot = parse("declare void @copy()\n");
    let (module, mut change) = (&snapshot.modules()[0], Change::default());
    let context = module.context();
    let ty = context.function_type(Type::int(32), &[Type::int(32)], false);
    let name = change.free_name(module, context.name("copy"));
    let mut header = Global::new(name, ty, GlobalKind::Function(Signature::plain(1).into()));
    header.linkage = Linkage::Internal;
    let mut editor = Editor::define(context, header, &[context.name("x")]);
    editor.insert(Position::End(editor.entry()), NewInst::new(Op::Ret, Type::VOID, &[Value::Param(0)]));
    change.set_function(editor.into_function().unwrap());
    assert_eq!(
        text_of(&snapshot.commit(module, &change).ok().unwrap().snapshot),
        "declare void @copy()\n\ndefine internal i32 @copy.1(i32 %x) {\nentry:\n  ret i32 %x\n}\n"
    );
}
