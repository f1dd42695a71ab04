//! Finding a name's other places, renumbering, and extracting a function.

use ir_syntax::print::{self, Gaps};

use crate::{EVERYTHING, applied, parse, unmark};

/// From each marked name, the occurrences are exactly the marked ones.
#[track_caller]
fn same_thing(marked: &str) {
    let (text, spans) = unmark(marked);
    let snapshot = parse(text);
    let module = &snapshot.modules()[0];
    for span in &spans {
        let found = module.occurrences(module.name_at(span.start + 1).unwrap().0);
        assert_eq!(found.iter().map(|found| found.span).collect::<Vec<_>>(), spans);
    }
}

#[test]
fn a_value_and_a_type_may_share_a_name() {
    same_thing("«%t» = type { i8 }\ndefine void @f(«%t» %t) {\n  store «%t» %t, ptr null\n  ret void\n}");
    same_thing(
        "%t = type { i8 }\ndefine void @f(%t «%t») {\n  store %t «%\"t\"», ptr null\n  ret void\n}\ndefine void @g(i8 %t) { ret void }",
    );
}

#[test]
fn a_label_is_found_in_block_addresses_and_not_in_metadata_fields() {
    same_thing(
        "@a = global ptr blockaddress(@f, «%line»)\ndefine void @f() {\n  br label «%line»\n«line»:\n  ret void, !x !DIMacro(type: 1, line: 1, name: \"\")\n}",
    );
}

#[test]
fn names_are_found_in_broken_statements() {
    same_thing("declare void «@g»()\ndefine void @f() {\n  cal void «@g»(\n  ret void\n}");
    same_thing("!1 = !{«!0»}\n«!0» = !{«!0»}");
}

fn renumbered(text: &str) -> Result<String, String> {
    let snapshot = parse(text);
    let module = &snapshot.modules()[0];
    let edits = print::relabel(module, module.functions().next().unwrap(), &Default::default(), Gaps::Close);
    edits.map(|edits| applied(text, &edits)).map_err(|error| error.message)
}

#[test]
fn renumbering_repairs_order_and_refuses_to_guess() {
    let function = |body: &str| format!("define i32 @f(i32) {{\n{body}\n}}");
    let repaired = renumbered(&function("%9 = add i32 %0, 1\nadd i32 %9, 1\n%2 = add i32 %9, 1\nret i32 %2"));
    assert_eq!(repaired, Ok(function("%2 = add i32 %0, 1\nadd i32 %2, 1\n%4 = add i32 %2, 1\nret i32 %4")));
    assert!(
        renumbered(&function("%2 = add i32 %0, 1\n%2 = add i32 %0, 2\nret i32 %2"))
            .unwrap_err()
            .contains("defined twice")
    );
    assert!(renumbered(&function("%7 = add i32 %0, 1\nret i32 %2")).unwrap_err().contains("not defined"));
}

#[test]
fn an_extracted_function_is_a_valid_module_with_only_what_it_needs() {
    let snapshot = parse(EVERYTHING);
    let module = &snapshot.modules()[0];
    let texts: Vec<String> =
        module.functions().map(|function| String::from_utf8(print::extract(module, function)).unwrap()).collect();
    for text in &texts {
        assert!(parse(text).diagnostics().iter().all(|found| !found.is_error()), "{text}");
        assert_eq!(text.matches("define ").count(), 1, "{text}");
    }
    assert!(texts[1].contains("$shared = comdat any") && !texts[1].contains("@floats"));
    assert!(texts[2].contains("declare void @chosen()"));
}

#[test]
fn an_extracted_function_keeps_its_comment_and_leaves_no_gap_in_the_numbers() {
    let snapshot = parse("@0 = global i8 0\n@1 = global i8 1\n; Why.\ndefine i8* @f() {\n  ret i8* @1\n}\n");
    let module = &snapshot.modules()[0];
    let text = print::extract(module, module.functions().next().unwrap());
    assert_eq!(String::from_utf8(text).unwrap(), "@0 = global i8 1\n\n; Why.\ndefine i8* @f() {\n  ret i8* @0\n}\n");
}
