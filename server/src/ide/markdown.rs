//! Markdown in which a user's text stays text.

/// A hover shows no more of a definition than this.
const CODE_BYTES: usize = 600;

/// More backticks than any run of them in the text.
fn fence(text: &str, least: usize) -> String {
    "`".repeat(text.split(|letter| letter != '`').map(|run| run.len() + 1).fold(least, usize::max))
}

pub(super) fn code(text: &str) -> String {
    let (text, fence) = (text.replace(char::is_control, " "), fence(text, 1));
    if text.starts_with('`') || text.ends_with('`') {
        format!("{fence} {text} {fence}")
    } else {
        format!("{fence}{text}{fence}")
    }
}

pub(super) fn code_block(text: &[u8]) -> String {
    let shown = String::from_utf8_lossy(&text[..text.len().min(CODE_BYTES)]);
    let (fence, more) = (fence(&shown, 3), if text.len() > CODE_BYTES { " …" } else { "" });
    format!("{fence}llvm\n{}{more}\n{fence}", shown.trim())
}
