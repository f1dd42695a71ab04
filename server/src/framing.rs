//! Messages on a byte stream. A bad frame costs only itself.

use std::io::{self, BufRead, Read, Write};

use serde_json::Value;

const LENGTH_HEADER: &str = "content-length:";
/// No real header comes near this; it bounds what garbage can cost.
const MAX_HEADER_BYTES: u64 = 8 << 10;

/// The next message, or why the next frame holds none. `None` at the end of the input.
pub(crate) fn read_message(input: &mut impl BufRead) -> Option<Result<Value, String>> {
    let (mut length, mut has_header) = (None, false);
    loop {
        let mut line = Vec::new();
        input.by_ref().take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // The header may follow the unread body of a frame that had no length.
        if let Some((_, value)) = line.rsplit_once(LENGTH_HEADER) {
            length = value.trim().parse::<u64>().ok();
        }
        match line.trim() {
            "" if has_header => break,
            "" => {}
            _ => has_header = true,
        }
    }
    let Some(length) = length else { return Some(Err("the frame has no valid Content-Length".to_owned())) };
    let mut body = Vec::new();
    input.by_ref().take(length).read_to_end(&mut body).ok().filter(|&read| read as u64 == length)?;
    Some(
        serde_json::from_slice(&body)
            .or_else(|_| serde_json::from_str(&repaired(&body)))
            .map_err(|error| error.to_string()),
    )
}

/// Editors send half of a surrogate pair when a cursor splits one. U+FFFD takes its place, which is as long.
fn repaired(body: &[u8]) -> String {
    let text = String::from_utf8_lossy(body);
    let unit =
        |at: usize| text.get(at..at + 6)?.strip_prefix("\\u").and_then(|digits| u16::from_str_radix(digits, 16).ok());
    let (mut result, mut copied, mut at) = (String::with_capacity(text.len()), 0, 0);
    while let Some(found) = text.as_bytes().get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += found;
        at += match (unit(at), unit(at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 12,
            (Some(0xD800..=0xDFFF), _) => {
                result.extend([&text[copied..at], "\u{FFFD}"]);
                copied = at + 6;
                6
            }
            _ => 2,
        };
    }
    result + &text[copied..]
}

pub(crate) fn write_message(output: &mut impl Write, body: &[u8]) -> io::Result<()> {
    write!(output, "Content-Length: {}\r\n\r\n", body.len())?;
    output.write_all(body)?;
    output.flush()
}
