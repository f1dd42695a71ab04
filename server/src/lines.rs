//! Lines and columns of a text that is read once, as on the command line.

use std::ops::Range;

pub(crate) struct Lines<'a> {
    text: &'a [u8],
    starts: Vec<u32>,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(text: &'a [u8]) -> Self {
        let ends = memchr::memchr2_iter(b'\n', b'\r', text).filter(|&at| !text[at..].starts_with(b"\r\n"));
        Self { text, starts: [0].into_iter().chain(ends.map(|at| at as u32 + 1)).collect() }
    }

    pub(crate) fn text(&self) -> &'a [u8] {
        self.text
    }

    /// Counted from 0.
    pub(crate) fn line(&self, offset: u32) -> usize {
        self.starts.partition_point(|&start| start <= offset) - 1
    }

    /// Without the line end.
    pub(crate) fn range(&self, line: usize) -> Range<usize> {
        let (start, end) =
            (self.starts[line] as usize, self.starts.get(line + 1).map_or(self.text.len(), |&end| end as usize));
        start..end - self.text[start..end].iter().rev().take_while(|byte| matches!(byte, b'\n' | b'\r')).count()
    }

    /// The line and the column, in characters, both counted from 1.
    pub(crate) fn position(&self, offset: u32) -> (usize, usize) {
        let line = self.line(offset);
        let before = &self.text[self.starts[line] as usize..offset as usize];
        (line + 1, String::from_utf8_lossy(before).chars().count() + 1)
    }
}
