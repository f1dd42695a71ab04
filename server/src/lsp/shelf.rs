//! Excerpts: single definitions of a file that is too large for the editor, each served as a read-only document.
//!
//! An excerpt's URI is `irlsp-excerpt:/FILE/KEY/TITLE.ll`. Its view has the snapshot of the whole file, and the text of
//! one definition, so that every feature sees the types and the metadata around it.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use ir_syntax::lex::Lexer;
use ir_syntax::{Key, Module, Options, Snapshot, Span};
use tower_lsp::lsp_types::{Location, Url};

use super::positions::{Encoding, Text};
use crate::config::Config;
use crate::host::threads::{LARGE_BYTES, STACK_BYTES, lock};
use crate::host::tidying;
use crate::host::workspace::{self, Stamp};
use crate::ide::outline::display_name;

const SCHEME: &str = "irlsp-excerpt";
const TITLE_LETTERS: usize = 60;
const TIME_TO_CHOOSE: Duration = Duration::from_secs(60);

/// A file as it was read from disk.
pub(super) struct File {
    pub(super) path: PathBuf,
    stamp: Option<Stamp>,
    pub(super) snapshot: Snapshot,
}

/// The files that excerpts are shown of. One is kept while an excerpt of it is open, and the last one for a while.
#[derive(Default)]
pub(super) struct Shelf {
    known: Mutex<Vec<Weak<File>>>,
    latest: Mutex<Option<Arc<File>>>,
}

impl Shelf {
    pub(super) fn file(self: &Arc<Self>, path: &Path, mut options: Options) -> Result<Arc<File>, String> {
        // Nobody edits it, so its items can share one text.
        options.short_lived = true;
        let (mut known, stamp) = (lock(&self.known), workspace::stamp(path));
        known.retain(|file| file.strong_count() > 0);
        let is_it = |file: &Arc<File>| file.path == path && file.stamp == stamp && file.snapshot.options() == options;
        if let Some(file) = known.iter().filter_map(Weak::upgrade).find(is_it) {
            return Ok(file);
        }
        let file = Arc::new(File { path: path.to_owned(), stamp, snapshot: workspace::read(path, options)? });
        known.push(Arc::downgrade(&file));
        *lock(&self.latest) = Some(file.clone());
        if file.snapshot.len() > LARGE_BYTES {
            self.release_later(Arc::downgrade(&file));
        }
        Ok(file)
    }

    /// The user may dismiss the list of a file's functions, and never open one.
    fn release_later(self: &Arc<Self>, file: Weak<File>) {
        let shelf = self.clone();
        _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            std::thread::sleep(TIME_TO_CHOOSE);
            let unwanted = lock(&shelf.latest).take_if(|latest| Arc::downgrade(latest).ptr_eq(&file));
            unwanted.map(tidying::discard)
        });
    }

    /// The file of an excerpt, and where in it the excerpt is. The error is a sentence for the user.
    pub(super) fn excerpt(self: &Arc<Self>, uri: &Url, config: &Config) -> Result<(Arc<File>, Span), String> {
        let (path, part, written) = parse(uri).ok_or_else(|| format!("{uri} names no excerpt"))?;
        let file = self.file(&path, config.options(config.reading))?;
        let span = file.snapshot.modules().get(part).and_then(|module| {
            let (token, _) = Lexer::new(&written).next()?;
            window(&file.snapshot, module, module.key_of(token, &written)?)
        });
        let lacks = || format!("{} no longer has `{}`", path.display(), String::from_utf8_lossy(&written));
        Ok((file.clone(), span.ok_or_else(lacks)?))
    }

    pub(super) fn release(&self) -> Option<Arc<File>> {
        lock(&self.latest).take()
    }
}

/// A definition, with the comments above it.
fn window(snapshot: &Snapshot, module: &Module, key: Key) -> Option<Span> {
    let (_, whole) = module.definition(key)?;
    let function = if let Key::Global(name) = key { module.function(name) } else { None };
    let above = snapshot.text(Span::new(function.map_or(whole.start, |function| function.base()), whole.start));
    Some(Span::new(whole.start - above.trim_ascii_start().len() as u32, whole.end))
}

impl File {
    pub(super) fn uri(&self, module: &Module, key: Key) -> Option<Url> {
        let part = self.snapshot.modules().partition_point(|other| other.span().start < module.span().start);
        let written = key.display(module.context());
        // Editors decode and encode a URI's escapes as they please, so it has none of theirs.
        let escaped = written.bytes().fold(part.to_string(), |mut text, byte| {
            let is_plain = byte.is_ascii_alphanumeric() || b"_.".contains(&byte);
            _ = if is_plain { write!(text, "{}", char::from(byte)) } else { write!(text, "-{byte:02x}") };
            text
        });
        let title = if let Key::Global(name) = key { display_name(module, name) } else { written };
        let words: Vec<&str> = title
            .split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
            .filter(|word| !word.is_empty())
            .collect();
        let title = words.join(".");
        let title = if title.is_empty() {
            "definition"
        } else {
            title[title.len().saturating_sub(TITLE_LETTERS)..].trim_start_matches('.')
        };
        Url::parse(&format!("{SCHEME}:{}/{escaped}/{title}.ll", Url::from_file_path(&self.path).ok()?.path())).ok()
    }

    /// A place in the file, as a place in the excerpt that holds it.
    pub(super) fn location(&self, span: Span, encoding: Encoding) -> Option<Location> {
        let module = self.snapshot.module_at(span.start)?;
        let key = module.key_at(span.start)?;
        let text = Text::within(&self.snapshot, window(&self.snapshot, module, key)?, encoding);
        Some(Location::new(self.uri(module, key)?, text.range(span)))
    }
}

/// The file, which of its modules, and the name as it is written.
fn parse(uri: &Url) -> Option<(PathBuf, usize, Vec<u8>)> {
    let mut segments = Some(uri).filter(|uri| is_excerpt(uri))?.path().rsplitn(3, '/').skip(1);
    let (mut pieces, file) = (segments.next()?.split('-'), segments.next()?);
    let part = pieces.next()?.parse().ok()?;
    let unescape = |piece: &str| {
        let (hex, plain) = piece.split_at_checked(2)?;
        Some([&[u8::from_str_radix(hex, 16).ok()?], plain.as_bytes()].concat())
    };
    let written = pieces.map(unescape).collect::<Option<Vec<_>>>()?.concat();
    Some((Url::parse(&format!("file://{file}")).ok()?.to_file_path().ok()?, part, written))
}

pub(super) fn is_excerpt(uri: &Url) -> bool {
    uri.scheme() == SCHEME
}

/// The file on disk that a document is, or is an excerpt of.
pub(super) fn file_of(uri: &Url) -> Option<PathBuf> {
    parse(uri).map(|(path, ..)| path).or_else(|| uri.to_file_path().ok())
}
