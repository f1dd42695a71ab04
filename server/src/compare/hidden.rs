//! Explains a changed line that reads the same on both sides.

use ir_syntax::lex::Token;

use super::vocabulary::Vocabulary;

/// A comment that names the nodes, groups and constants whose content differs. `None` if anything else does.
pub(super) fn hidden_change(texts: [&[u8]; 2], [old, new]: &mut [Vocabulary<'_>; 2]) -> Option<String> {
    let (mut others, mut names, mut attachment) = (old.words(texts[0]), Vec::new(), None);
    for (token, word) in new.words(texts[1]) {
        let (_, other) = others.next().filter(|other| other.0 == token)?;
        match token {
            Token::Local => {}
            _ if old.goes_by_content(token, other) && new.goes_by_content(token, word) => {
                let differs = old.meaning(token, other) != new.meaning(token, word);
                names.extend(differs.then(|| String::from_utf8_lossy(attachment.unwrap_or(word))));
            }
            _ if other != word => return None,
            _ => {}
        }
        attachment = Some(word).filter(|_| token == Token::MetadataName);
    }
    (others.next().is_none() && !names.is_empty()).then(|| format!("; the content of {} differs", names.join(" and ")))
}
