//! Reads the commonest tokens without the automaton, which makes several calls for each. It declines whatever could be
//! something else, and a test holds it to the automaton's answers.

use super::keywords::kind_of_word;
use super::token::Token;

const DIGIT: u8 = 1;
/// With `_`.
const LETTER: u8 = 2;
const MARK: u8 = 4;

/// What each byte is in a name; 0 if it ends one.
static CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0);
    while byte < classes.len() {
        classes[byte] = match byte as u8 {
            b'0'..=b'9' => DIGIT,
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => LETTER,
            b'-' | b'$' | b'.' => MARK,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// Bytes that a name may have.
struct Run {
    /// All that are among them.
    classes: u8,
    end: usize,
    followed_by: u8,
}

impl Run {
    #[inline(always)]
    fn at(text: &[u8], start: usize) -> Option<Self> {
        let (mut classes, mut end) = (0, start);
        while let class @ 1.. = CLASSES[usize::from(*text.get(end)?)] {
            (classes, end) = (classes | class, end + 1);
        }
        Some(Self { classes, end, followed_by: text[end] })
    }
}

/// The token that starts there, and where it ends.
#[inline(always)]
pub(super) fn common_token(text: &[u8], start: usize) -> Option<(Token, usize)> {
    let (first, second) = (*text.get(start)?, start + 1);
    let starts_name = || CLASSES[usize::from(text[second])] > DIGIT;
    match first {
        b',' => Some((Token::Comma, second)),
        b'=' => Some((Token::Equals, second)),
        b'(' => Some((Token::OpenParen, second)),
        b')' => Some((Token::CloseParen, second)),
        b'%' => {
            Run::at(text, second).filter(|run| run.classes == DIGIT || starts_name()).map(|run| (Token::Local, run.end))
        }
        b'!' => match Run::at(text, second)? {
            Run { classes: DIGIT, end, .. } => Some((Token::MetadataId, end)),
            Run { followed_by: b'\\', .. } => None,
            Run { end, .. } => starts_name().then_some((Token::MetadataName, end)),
        },
        b'0'..=b'9' => match Run::at(text, start)? {
            Run { followed_by: b':', end, .. } => Some((Token::Label, end + 1)),
            Run { classes, end, .. } => (classes == DIGIT).then_some((Token::Integer, end)),
        },
        b'a'..=b'z' | b'A'..=b'Z' => match Run::at(text, second)? {
            Run { followed_by: b':', end, .. } => Some((Token::Label, end + 1)),
            Run { classes: DIGIT, end, .. } if first == b'i' => Some((Token::IntType, end)),
            Run { classes, end, .. } => (classes == LETTER).then(|| (kind_of_word(text, start..end), end)),
        },
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use logos::Logos;

    use super::*;

    #[test]
    fn it_agrees_with_the_automaton() {
        let letters = b"%!01ifsux.-$_:\\\" ,=(e+";
        for number in 0..letters.len().pow(4) {
            let letter = |place| letters[number / letters.len().pow(place) % letters.len()];
            let text = [letter(0), letter(1), letter(2), letter(3), b' '];
            let Some((token, end)) = common_token(&text, 0) else { continue };
            let mut automaton = Token::lexer(&text);
            let kind = if token.is_word() { Token::Word } else { token };
            assert_eq!((automaton.next(), automaton.span()), (Some(Ok(kind)), 0..end), "{}", text.escape_ascii());
        }
    }
}
