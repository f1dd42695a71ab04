//! Formatting.

use ir_syntax::lex::Lexer;
use ir_syntax::print;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::{EVERYTHING, applied, parse};

fn formatted(text: &str) -> String {
    let snapshot = parse(text);
    applied(text, &print::format(&snapshot.modules()[0], snapshot.span()))
}

#[test]
fn llvms_own_spacing_is_left_alone() {
    assert_eq!(formatted(EVERYTHING), EVERYTHING);
}

#[test]
fn each_statement_gets_a_line_and_comments_stay() {
    let untidy = "%t=type{i32,i8*}\r\n  define i32 @f (i32 %a){ e: %x=add   i32 %a ,1;sum \r\n   ; CHECK:  ret\r\n\tbr label %n\r\n n: %p=phi i32[%x,%e] ret i32 %p }";
    let tidy = "%t = type { i32, i8* }\r\ndefine i32 @f(i32 %a) {\r\ne:\r\n  %x = add i32 %a, 1 ;sum \r\n   ; CHECK:  ret\r\n  br label %n\r\nn:\r\n  %p = phi i32 [ %x, %e ]\r\n  ret i32 %p\r\n}\r\n";
    assert_eq!(formatted(untidy), tidy);
}

#[test]
fn what_does_not_parse_is_left_alone() {
    let broken = "define  void @f() {\n      ret  voi\n}\n";
    assert_eq!(formatted(&format!("{broken}declare  void @g()\n")), format!("{broken}declare void @g()\n"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn formatting_is_idempotent_and_keeps_every_token(blanks in prop::collection::vec(select(&["", "", " ", "\t ", "\n", " \n  "][..]), 40..50)) {
        let tokens = |text: &str| Lexer::new(text.as_bytes()).map(|(_, span)| text[span.range()].trim_end().to_owned()).collect::<Vec<_>>();
        let ends = Lexer::new(EVERYTHING.as_bytes()).map(|(_, span)| span.end);
        let noise: Vec<_> = ends.zip(blanks.iter().cycle()).map(|(end, &blank)| ir_syntax::TextEdit::insert(end, blank)).collect();
        let once = formatted(&applied(EVERYTHING, &noise));
        prop_assert_eq!(tokens(&once), tokens(EVERYTHING));
        prop_assert_eq!(parse(&once).diagnostics().len(), parse(EVERYTHING).diagnostics().len());
        prop_assert_eq!(formatted(&once), once);
    }

    #[test]
    fn printing_an_unchanged_module_gives_its_bytes(fillers in prop::collection::vec(select(&["", "", "", " ", "\t", "\r\n", " ; note\n", " /* note */ "][..]), 40..50)) {
        let code = Lexer::new(EVERYTHING.as_bytes()).filter(|(token, _)| !token.is_comment());
        let noise: Vec<_> = code.zip(fillers.iter().cycle()).map(|((_, span), &filler)| ir_syntax::TextEdit::insert(span.end, filler)).collect();
        let text = applied(EVERYTHING, &noise);
        prop_assert_eq!(crate::printing::edited(&text, |_| {}), text);
    }
}
