//! A change rewrites what it must, and keeps every other byte.

use ir_syntax::edit::{Change, Editor, NewInst, Position};
use ir_syntax::ir::{BinaryOp, Block, Inst, Metadata, MetadataKind, Node, Op, Symbol, Type, Value};
use ir_syntax::{Snapshot, print};

use crate::{EVERYTHING, applied, parse, text_of};

/// The text after `edit` has been applied to every function.
pub(crate) fn edited(text: &str, edit: impl Fn(&mut Editor)) -> String {
    let snapshot: Snapshot = parse(text);
    let (module, mut change) = (&snapshot.modules()[0], Change::default());
    for function in module.functions() {
        let mut editor = Editor::new(&function);
        edit(&mut editor);
        change.set_function(editor.into_function().unwrap());
    }
    let committed =
        snapshot.commit(module, &change).unwrap_or_else(|(errors, broken)| panic!("{errors:#?}\n{}", text_of(&broken)));
    assert_eq!(applied(text, &print::refine(&snapshot, &committed.edits)), text_of(&committed.snapshot));
    text_of(&committed.snapshot)
}

fn local(editor: &Editor, name: &str) -> Value {
    editor.locals().find(|&local| editor.show_value(local) == name).unwrap()
}

pub(crate) fn inst(editor: &Editor, name: &str) -> Inst {
    local(editor, name).inst().unwrap()
}

pub(crate) fn block(editor: &Editor, name: &str) -> Block {
    local(editor, name).block().unwrap()
}

#[test]
fn an_unchanged_function_gives_its_bytes() {
    for text in [
        EVERYTHING.to_owned(),
        EVERYTHING.replace('\n', "\r\n"),
        "define void @f() { a: br label %b /* x */ b: ret void }".to_owned(),
    ] {
        assert_eq!(edited(&text, |_| {}), text);
    }
}

#[test]
fn every_instruction_is_spelled_as_llvm_spells_it() {
    let copied = edited(EVERYTHING, |editor| {
        for original in editor.all_insts().collect::<Vec<_>>() {
            let copy = editor.copy(Position::Before(original), original);
            editor.replace(original, copy);
        }
    });
    assert_eq!(copied, EVERYTHING.replace("%0", "%call"));
}

#[test]
fn every_global_is_spelled_as_llvm_spells_it() {
    let snapshot = parse(EVERYTHING);
    let (module, mut change) = (&snapshot.modules()[0], Change::default());
    for global in module.globals().filter(|global| module.function(global.name).is_none()) {
        // A different span is enough to have it written anew.
        let mut moved = global.value.clone();
        moved.span = ir_syntax::Span::default();
        change.set_global(moved);
    }
    assert_eq!(text_of(&snapshot.commit(module, &change).ok().unwrap().snapshot), EVERYTHING);
}

#[test]
fn comments_outlive_their_instruction_but_a_compilers_label_does_not() {
    let text = "define void @f() {\r\nentry:\r\n  ; call it once\r\n; call g\r\n  %x = call i8 @f() ; beside\r\n\tret void ; stays\r\n}\r\n";
    assert_eq!(
        edited(text, |editor| editor.erase(inst(editor, "%x"))),
        "define void @f() {\r\nentry:\r\n  ; call it once\r\n  ; beside\r\n\tret void ; stays\r\n}\r\n"
    );
}

#[test]
fn an_operand_is_patched_in_place_with_its_pointee_types() {
    let text = "@g = global i8 0\ndefine i32 @f() {\na:\n  br label %b\nb:\n  %p = phi i32* [ bitcast (i8* @g to i32*), %a ]\n  %v = load  i32,  i32* %p\n  ret i32 %v\n}\n";
    let merged = edited(text, |editor| editor.merge_into_predecessor(block(editor, "%b")));
    assert_eq!(
        merged,
        "@g = global i8 0\ndefine i32 @f() {\na:\n  %v = load  i32,  i32* bitcast (i8* @g to i32*)\n  ret i32 %v\n}\n"
    );
}

#[test]
fn renumbering_reaches_block_addresses_and_predecessor_comments() {
    let text = "@at = global ptr blockaddress(@f, %2)\ndefine void @f() {\n  br label %2\n1: ; preds = %2\n  ret void\n2: ; preds = %0\n  br label %1\n}\n";
    let moved = edited(text, |editor| editor.move_block(block(editor, "%2"), editor.entry()));
    let words = |text: &str| text.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
    let expected = "@at = global ptr blockaddress(@f, %1) define void @f() { br label %1 1: ; preds = %0 br label %2 2: ; preds = %1 ret void }";
    assert_eq!(words(&moved), words(expected));
}

#[test]
fn new_values_get_free_names_and_new_metadata_gets_numbers() {
    let text = "define i32 @f(i32 %x) {\n    ret i32 %x\n}\n!3 = !{}";
    let grown = edited(text, |editor| {
        let (context, x) = (editor.context().clone(), Value::Param(0));
        let new = NewInst::new(Op::Binary(BinaryOp::Add), Type::I32, &[Value::Param(0); 2]).named(editor.value_name(x));
        let sum = editor.insert(Position::End(editor.entry()), new);
        let mut id = Node::tuple([context.metadata(&MetadataKind::Enclosing), Metadata::Numbered(3)]);
        id.distinct = true;
        editor.set_attachment(sum, Symbol::LOOP, Some(context.new_node(id)));
    });
    assert_eq!(
        grown,
        "define i32 @f(i32 %x) {\n    %x.1 = add i32 %x, %x, !llvm.loop !4\n    ret i32 %x\n}\n!3 = !{}\n!4 = distinct !{!4, !3}\n"
    );
}

#[test]
fn an_outdated_use_list_order_is_dropped() {
    let text =
        "define i32 @f(i32 %a) {\n  %x = add i32 %a, 1\n  ret i32 %a\n  ; note\n  uselistorder i32 %a, { 1, 0 }\n}\n";
    assert_eq!(
        edited(text, |editor| editor.erase(inst(editor, "%x"))),
        "define i32 @f(i32 %a) {\n  ret i32 %a\n  ; note\n}\n"
    );
}

#[test]
fn a_faulty_change_is_refused() {
    let snapshot = parse("define void @f() {\n  ret void\n}\n");
    let (module, mut change) = (&snapshot.modules()[0], Change::default());
    let mut editor = Editor::new(&module.functions().next().unwrap());
    editor.erase(editor.terminator(editor.entry()).unwrap());
    change.set_function(editor.into_function().unwrap());
    assert_eq!(snapshot.commit(module, &change).err().unwrap().0[0].code, ir_syntax::Code::MissingTerminator);
}

#[test]
fn a_renumbered_block_is_patched_inside_a_constant_and_gets_a_label() {
    let function = |body: &str| format!("define i32* @f() {{\n{body}\n}}\n");
    let moved = edited(
        &function("  br label %2\n  ret i32* bitcast (i8* blockaddress(@f, %2) to i32*)\n  br label %1"),
        |editor| editor.move_block(block(editor, "%2"), editor.entry()),
    );
    assert_eq!(
        moved,
        function("  br label %1\n\n1:\n  br label %2\n\n2:\n  ret i32* bitcast (i8* blockaddress(@f, %1) to i32*)")
    );
}
