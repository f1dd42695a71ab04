//! Where a function's operands are written. A large file has millions, so each takes four bytes where that will do.

use std::sync::Arc;

use crate::Span;

const LEN_BITS: u32 = 10;

#[derive(Clone)]
pub(crate) enum Spans {
    /// Each is a start, above a length.
    Packed(Arc<[u32]>),
    Whole(Arc<[Span]>),
}

impl Spans {
    pub(crate) fn new(spans: &[Span]) -> Self {
        let fits = |span: &Span| span.len() < 1 << LEN_BITS && span.start <= u32::MAX >> LEN_BITS;
        if spans.iter().all(fits) {
            Self::Packed(spans.iter().map(|span| span.start << LEN_BITS | span.len()).collect())
        } else {
            Self::Whole(spans.into())
        }
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> Option<Span> {
        match self {
            Self::Packed(all) => {
                all.get(index).map(|bits| Span::new(0, bits % (1 << LEN_BITS)).offset_by(bits >> LEN_BITS))
            }
            Self::Whole(all) => all.get(index).copied(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_comes_back_on_either_side_of_each_limit() {
        for (start, len) in [(0, 0), (5, 1023), (5, 1024), ((1 << 22) - 1, 1023), (1 << 22, 1)] {
            let written = [Span::new(1, 3), Span::new(start, start + len)];
            let spans = Spans::new(&written);
            assert_eq!([0, 1, 2].map(|index| spans.get(index)), [Some(written[0]), Some(written[1]), None]);
        }
    }
}
