//! All the text that a pair's verdict rests on. While that stays the same, so does the verdict.

use ir_syntax::ir::{Metadata, NodeKind};
use ir_syntax::lex::{Lexer, Token};
use ir_syntax::{Key, Module, Snapshot};
use rustc_hash::FxHashSet;

use super::proofs::Pair;

/// What every pair of a module rests on.
pub(crate) fn setting_of(module: &Module) -> String {
    format!("{:?}", (module.triple(), module.types().data_layout(), module.is_fragment()))
}

/// The tokens of both functions, and of all that they lead to but for debug information. `None` if that is more than
/// `allowance` bytes, from which it takes what it reads.
pub(crate) fn premises(snapshot: &Snapshot, pair: Pair<'_>, allowance: &mut u32) -> Option<Vec<u8>> {
    let (module, mut all) = (pair.source.module, Vec::new());
    let mut wanted = Vec::from([pair.source, pair.target].map(|it| Key::Global(it.function.name())));
    wanted.extend(module.key_of(Token::MetadataName, b"!llvm.module.flags"));
    let mut seen: FxHashSet<Key> = wanted.iter().copied().collect();
    let is_read = |key: &Key| match *key {
        Key::Metadata(id) => module.node_kind(Metadata::Numbered(id)) == Some(NodeKind::Tuple),
        _ => true,
    };
    while let Some(key) = wanted.pop() {
        let Some((_, span)) = module.definition(key) else { continue };
        *allowance = allowance.checked_sub(span.len())?;
        let text = snapshot.text(span);
        for (token, span) in Lexer::new(&text).filter(|(token, _)| !token.is_comment()) {
            let word = &text[span.range()];
            all.extend(word.iter().chain(b" "));
            wanted.extend(module.key_of(token, word).filter(|key| seen.insert(*key) && is_read(key)));
        }
        // The prover enters no callee that has an error.
        let function = module.function_at(span.start);
        all.push(function.is_some_and(|function| module.first_error_in(function).is_some()).into());
    }
    Some(all)
}
