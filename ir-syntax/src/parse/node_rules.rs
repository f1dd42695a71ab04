//! Rules that tie a debug-info node's fields together. They need only the node's own tokens, so they run as it is
//! read, and a file's millions of fields are never looked at twice.

use super::state::{At, State};
use crate::ir::NodeKind;
use crate::lex::{Token, parse_integer};
use crate::{Code, Diagnostic, Span};

const FLAGS: &str = "Zero Private Protected Public FwdDecl AppleBlock ReservedBit4 Virtual Artificial Explicit Prototyped \
    ObjcClassComplete ObjectPointer Vector StaticMember LValueReference RValueReference ExportSymbols SingleInheritance \
    MultipleInheritance VirtualInheritance IntroducedVirtual BitField NoReturn TypePassByValue TypePassByReference EnumClass \
    Thunk NonTrivial BigEndian LittleEndian AllCallsDescribed IndirectVirtualBase NameIsSimplified";

pub(super) fn is_known_flag(word: &[u8]) -> bool {
    word.strip_prefix(b"DIFlag").is_none_or(|name| FLAGS.split(' ').any(|known| known.as_bytes() == name))
}

impl State {
    /// The first token of a field's value, for the node whose fields start at `base`.
    fn field(&self, base: usize, name: &str) -> Option<At> {
        let is_named = |label: At| self.text(label).strip_suffix(b":") == Some(name.as_bytes());
        self.fields[base..].iter().find(|field| field.label.is_some_and(is_named)).map(|field| field.start)
    }

    pub(super) fn check_node_rules(&mut self, kind: NodeKind, base: usize, span: Span) {
        if let Some(message) = self.unreadable(kind, base) {
            self.error(Code::InvalidMetadata, span, message);
        } else if let Some(message) = self.malformed(kind, base) {
            self.item.diagnostics.push(Diagnostic::warning(Code::InvalidDebugInfo, span, message));
        }
    }

    /// What LLVM's parser rejects.
    fn unreadable(&self, kind: NodeKind, base: usize) -> Option<&'static str> {
        let is_outside = |name, least: i128, most: i128| {
            let number = self.field(base, name).filter(|&at| self.kind(at) == Token::Integer);
            number.is_some_and(|at| !parse_integer(self.text(at)).is_ok_and(|value| (least..=most).contains(&value)))
        };
        let (least, most) = (i64::MIN.into(), i64::MAX.into());
        let (is_wrong, message) = match kind {
            NodeKind::Subrange if self.field(base, "count").is_some_and(|at| self.kind(at) == Token::Null) => {
                (true, "`count` cannot be `null`")
            }
            NodeKind::Subrange => (
                is_outside("count", -1, most)
                    || is_outside("lowerBound", least, most)
                    || is_outside("upperBound", least, most),
                "a bound must fit 64 signed bits, and a count is at least -1",
            ),
            NodeKind::CompileUnit if is_outside("emissionKind", 0, 3) => (true, "`emissionKind` is from 0 to 3"),
            NodeKind::CompileUnit => (
                self.field(base, "language").is_some() == self.field(base, "sourceLanguageName").is_some(),
                "`!DICompileUnit` needs either `language` or `sourceLanguageName`",
            ),
            NodeKind::GlobalVariable => {
                (self.field(base, "name").is_some_and(|at| self.text(at) == b"\"\""), "`name` cannot be empty")
            }
            NodeKind::Generic => (is_outside("tag", 0, 0xFFFF), "`tag` is from 0 to 65535"),
            NodeKind::File => (
                self.field(base, "checksum").is_some() != self.field(base, "checksumkind").is_some(),
                "`checksum` and `checksumkind` go together",
            ),
            _ => return None,
        };
        is_wrong.then_some(message)
    }

    /// What LLVM's verifier calls broken debug information.
    fn malformed(&self, kind: NodeKind, base: usize) -> Option<&'static str> {
        let has = |name| self.field(base, name).is_some_and(|at| self.kind(at) != Token::Null);
        let lacks_tag = |tags: &[&[u8]]| {
            self.field(base, "tag").is_some_and(|at| self.kind(at) == Token::Word && !tags.contains(&self.text(at)))
        };
        let has_word = |word: &[u8]| {
            self.fields[base..].iter().any(|field| (field.start..field.end).any(|at| self.text(at) == word))
        };
        let (is_wrong, message) = match kind {
            NodeKind::Subrange | NodeKind::GenericSubrange if has("count") && has("upperBound") => {
                (true, "a range has a `count` or an `upperBound`, not both")
            }
            NodeKind::GenericSubrange => {
                (!has("lowerBound") || !has("stride"), "a generic range needs a `lowerBound` and a `stride`")
            }
            NodeKind::CompositeType if has_word(b"DIFlagTypePassByValue") && has_word(b"DIFlagTypePassByReference") => {
                (true, "a type is passed by value or by reference, not both")
            }
            NodeKind::DerivedType => (
                // The largest number stands for none.
                self.field(base, "dwarfAddressSpace").is_some_and(|at| self.text(at) != b"4294967295")
                    && lacks_tag(&[b"DW_TAG_pointer_type", b"DW_TAG_reference_type", b"DW_TAG_rvalue_reference_type"]),
                "only a pointer or a reference has a `dwarfAddressSpace`",
            ),
            NodeKind::CompositeType if has("discriminator") && lacks_tag(&[b"DW_TAG_variant_part"]) => {
                (true, "only a variant part has a `discriminator`")
            }
            NodeKind::CompositeType => (
                lacks_tag(&[b"DW_TAG_array_type"])
                    && ["dataLocation", "associated", "allocated", "rank"].into_iter().any(has),
                "only an array type has `dataLocation`, `associated`, `allocated` or `rank`",
            ),
            NodeKind::SubroutineType => (
                has_word(b"DIFlagLValueReference") && has_word(b"DIFlagRValueReference"),
                "a function cannot have both kinds of reference qualifier",
            ),
            NodeKind::Expression => {
                let words = || self.fields[base..].iter().map(|field| self.text(field.start));
                let fragment =
                    words().position(|word| word == b"DW_OP_LLVM_fragment").is_some_and(|at| at + 3 != words().len());
                let entry_value = words().enumerate().any(|(at, word)| {
                    word == b"DW_OP_entry_value"
                        || word == b"DW_OP_LLVM_entry_value" && (at > 2 || words().nth(at + 1) != Some(b"1"))
                });
                // LLVM reads no further than a register.
                let names_register =
                    words().any(|word| word.starts_with(b"DW_OP_reg") || word.starts_with(b"DW_OP_breg"));
                (
                    (fragment || entry_value) && !names_register,
                    "a fragment comes last, and an entry value is `DW_OP_LLVM_entry_value, 1` at the start",
                )
            }
            _ => return None,
        };
        is_wrong.then_some(message)
    }
}
