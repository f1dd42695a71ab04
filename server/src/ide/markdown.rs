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

/// For a client that shows text as it is: without fences, the targets of links, and a table's rule.
pub(crate) fn plain(markdown: &str) -> String {
    let (mut lines, mut open_fence) = (Vec::new(), None);
    for line in markdown.lines() {
        let fence = line.strip_suffix("llvm").filter(|fence| fence.starts_with("```"));
        match (open_fence, line.rsplit_once("](<").and_then(|(text, rest)| Some((text, rest.split_once(">)")?.1)))) {
            (Some(fence), _) if line == fence => open_fence = None,
            (Some(_), _) => lines.push(line.to_owned()),
            _ if fence.is_some() => open_fence = fence,
            _ if line.starts_with("|--") => {}
            (_, Some((text, rest))) => lines.push(text.replacen('[', "", 1) + rest.trim_end()),
            _ => lines.push(line.to_owned()),
        }
    }
    lines.join("\n")
}
