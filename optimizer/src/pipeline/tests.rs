//! What no real pass can show: crashes, invalid results and module passes.

use ir_syntax::Options;

use super::*;
use crate::passes::{self, FunctionContext, ModuleContext, Scope};

const TEXT: &str = "\
define i32 @first(i32 %x) {
entry:
  br label %next
next:
  ret i32 %x
}

define internal void @second() {
  ret void
}
";

const fn pass(name: &'static str, scope: Scope) -> Pass {
    Pass { name, title: "", summary: "", llvm_name: None, keeps_pointee_types: true, scope }
}

fn commit(pipeline: &Pipeline, settings: &Settings<'_>) -> Result<(String, Outcome), PassError> {
    let snapshot = Snapshot::parse(TEXT, Options::default());
    let (Committed { snapshot, .. }, outcome) =
        pipeline.commit(&snapshot, &snapshot.modules()[0], settings, Verify::AtEnd)?;
    Ok((String::from_utf8(snapshot.text(snapshot.span()).into()).unwrap(), outcome))
}

fn run(passes: &[&'static Pass]) -> Result<(String, Outcome), PassError> {
    commit(&Pipeline::of(passes.iter().copied()), &Settings { keep_remarks: true, ..Settings::default() })
}

#[test]
fn a_panic_names_the_pass_and_the_first_function() {
    static CRASH: Pass = pass("crash", Scope::Function(|_| panic!("out of ideas")));
    let message = run(&[&CRASH]).err().unwrap().to_string();
    assert!(
        message.starts_with("the pass `crash` failed on `@first`") && message.contains("out of ideas"),
        "{message}"
    );
}

#[test]
fn an_invalid_result_is_blamed_on_the_pass_that_made_it() {
    fn return_a_bit(cx: &mut FunctionContext<'_>) {
        let returns = cx.editor.all_insts().last().filter(|&last| !cx.editor.operands(last).is_empty());
        returns.into_iter().for_each(|last| cx.editor.set_operand(last, 0, cx.module.context().bool(true)));
    }
    static WRONG: Pass = pass("wrong", Scope::Function(return_a_bit));
    let message = run(&[&WRONG, &passes::cfg::jump::PASS]).err().unwrap().to_string();
    assert!(message.starts_with("the pass `wrong` failed on `@first`") && message.contains("invalid"), "{message}");
}

#[test]
fn a_use_that_is_left_is_blamed_on_the_pass_that_removed_its_value() {
    static CARELESS: Pass = pass("careless", Scope::Function(|cx| cx.editor.erase_param(0)));
    static WIDE: Pass = pass(
        "wide",
        Scope::Module(|cx| {
            let mut editor = ir_syntax::edit::Editor::new(&cx.functions()[0]);
            editor.erase_param(0);
            cx.keep(editor);
        }),
    );
    for pass in [&CARELESS, &WIDE] {
        let message = run(&[pass]).err().unwrap().to_string();
        assert!(message.starts_with(&format!("the pass `{}` failed on `@first`", pass.name)), "{message}");
        assert!(message.contains("it removed `%x` and left a use of it, in `ret`"), "{message}");
    }
}

#[test]
fn a_module_pass_sees_what_came_before_and_is_seen_after() {
    fn drop_second(cx: &mut ModuleContext<'_>) {
        assert_eq!(cx.change.functions().map(|function| function.blocks().count()).collect::<Vec<_>>(), [1]);
        cx.change.remove(cx.module.context().name("second"));
    }
    static DROP: Pass = pass("drop", Scope::Module(drop_second));
    static GREET: Pass = pass("greet", Scope::Function(|cx| cx.missed(cx.editor.entry(), "hello")));
    let (text, outcome) = run(&[&passes::cfg::jump::PASS, &DROP, &GREET]).unwrap();
    assert_eq!(text, "define i32 @first(i32 %x) {\nentry:\n  ret i32 %x\n}\n");
    assert_eq!(outcome.remarks.iter().filter(|remark| remark.message == "hello").count(), 1);
}

#[test]
fn a_cancelled_run_gives_no_result() {
    let settings = Settings { cancelled: Some(&AtomicBool::new(true)), ..Settings::default() };
    assert_eq!(commit(&Pipeline::for_level(Level::O2), &settings).err(), Some(PassError::Cancelled));
}

#[test]
fn the_steps_of_a_function_are_those_that_changed_it() {
    let snapshot = Snapshot::parse(TEXT, Options::default());
    let module = &snapshot.modules()[0];
    let steps = steps(module, module.functions().next().unwrap(), Level::Og, &AtomicBool::new(false)).unwrap();
    let [step] = &steps[..] else { panic!("{steps:?}") };
    assert_eq!((&step.instance[..], step.remarks.len()), ("jump", 1));
    assert_eq!(step.text, b"define i32 @first(i32 %x) {\nentry:\n  ret i32 %x\n}");
}

#[test]
fn every_level_keeps_the_constraints() {
    for constraint in CONSTRAINTS {
        assert!(passes::find(constraint.first).and(passes::find(constraint.then)).is_some(), "{constraint:?}");
        for &level in Level::ALL {
            let names: Vec<_> = Pipeline::for_level(level).passes().map(|pass| pass.name).collect();
            let first = names.iter().position(|&name| name == constraint.first);
            let then = names.iter().rposition(|&name| name == constraint.then);
            assert!(first.zip(then).is_none_or(|(first, then)| first < then), "{level} breaks {constraint:?}");
        }
    }
}

#[test]
fn the_top_level_runs_every_pass() {
    let pipeline = Pipeline::for_level(Level::O2);
    for pass in passes::all() {
        assert_eq!(
            pipeline.passes().all(|other| other != pass),
            table::ON_REQUEST.contains(&pass.name),
            "{}",
            pass.name
        );
    }
}
