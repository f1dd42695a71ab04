//! Rules that tie a debug-info node's fields together. They need only the node's own tokens, so they run as it is
//! read, and a file's millions of fields are never looked at twice.

use smallvec::SmallVec;

use super::input::At;
use super::state::State;
use crate::dialect::Versions;
use crate::ir::NodeKind;
use crate::lex::{Token, parse_integer};
use crate::{Code, Diagnostic, Span};

/// The tags that each kind of node may have, without `DW_TAG_`.
fn tags_of(kind: NodeKind) -> Option<&'static str> {
    Some(match kind {
        NodeKind::DerivedType => {
            "pointer_type member typedef const_type reference_type rvalue_reference_type inheritance volatile_type \
             restrict_type ptr_to_member_type variable immutable_type atomic_type friend set_type template_alias \
             LLVM_ptrauth_type"
        }
        NodeKind::CompositeType => {
            "structure_type array_type union_type enumeration_type class_type variant_part variant namelist"
        }
        NodeKind::BasicType => "base_type unspecified_type string_type",
        NodeKind::ImportedEntity => "imported_declaration imported_module",
        NodeKind::TemplateValueParameter => {
            "template_value_parameter GNU_template_template_param GNU_template_parameter_pack"
        }
        _ => return None,
    })
}

impl State {
    /// The first token of a field's value, for the node whose fields start at `base`.
    fn field(&self, base: usize, name: &str) -> Option<At> {
        let is_named = |label: At| self.text(label).strip_suffix(b":") == Some(name.as_bytes());
        self.fields[base..].iter().find(|field| field.label.is_some_and(is_named)).map(|field| field.start)
    }

    pub(super) fn check_node_rules(&mut self, kind: NodeKind, distinct: bool, base: usize, span: Span) {
        if kind == NodeKind::Subprogram && self.field(base, "type").is_none_or(|at| self.kind(at) == Token::Null) {
            self.error_in(Versions::since(23), Code::InvalidMetadata, span, "a subprogram needs a `type`");
        }
        if let Some(message) = self.unreadable(kind, distinct, base) {
            self.error(Code::InvalidMetadata, span, message);
        } else if let Some(message) = self.malformed(kind, base) {
            self.item.diagnostics.push(Diagnostic::warning(Code::InvalidDebugInfo, span, message));
        } else if kind == NodeKind::CompositeType
            && self.field(base, "tag").is_some_and(|tag| self.text(tag) == b"DW_TAG_array_type")
            && self.field(base, "baseType").is_none_or(|at| self.kind(at) == Token::Null)
        {
            let fault = Diagnostic::warning(Code::InvalidDebugInfo, span, "an array type needs a `baseType`");
            self.item.versioned_faults.push((Versions::since(19), fault));
        }
    }

    fn has_word(&self, base: usize, word: &[u8]) -> bool {
        self.fields[base..].iter().any(|field| (field.start..field.end).any(|at| self.text(at) == word))
    }

    /// Of a subprogram. The older field for it is true unless it is given.
    fn is_definition(&self, base: usize) -> bool {
        match self.field(base, "spFlags") {
            Some(at) => {
                self.has_word(base, b"DISPFlagDefinition")
                    || self.kind(at) == Token::Integer && parse_integer(self.text(at)).is_ok_and(|flags| flags & 8 != 0)
            }
            None => self.field(base, "isDefinition").is_none_or(|at| self.kind(at) == Token::True),
        }
    }

    /// What LLVM's parser rejects.
    fn unreadable(&self, kind: NodeKind, distinct: bool, base: usize) -> Option<&'static str> {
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
            NodeKind::Subprogram => {
                (!distinct && self.is_definition(base), "a subprogram that is a definition must be `distinct`")
            }
            NodeKind::Enumerator => (
                self.field(base, "isUnsigned").is_some_and(|at| self.kind(at) == Token::True)
                    && self.field(base, "value").is_some_and(|at| self.text(at).starts_with(b"-")),
                "an unsigned enumerator cannot be negative",
            ),
            NodeKind::CompileUnit
                if self.field(base, "sourceLanguageVersion").is_some() && self.field(base, "language").is_some() =>
            {
                (true, "`sourceLanguageVersion` goes with `sourceLanguageName`")
            }
            NodeKind::CompileUnit => (
                self.field(base, "language").is_some() == self.field(base, "sourceLanguageName").is_some(),
                "`!DICompileUnit` needs either `language` or `sourceLanguageName`",
            ),
            NodeKind::BasicType | NodeKind::DerivedType | NodeKind::CompositeType | NodeKind::StringType => (
                // Nearly every size is short and has no sign, and needs no reading.
                self.fields[base..].iter().any(|field| {
                    let is_size = |label| matches!(self.text(label), b"size:" | b"offset:");
                    self.kind(field.start) == Token::Integer
                        && matches!(self.text(field.start), text if text.len() > 19 || text[0] == b'-')
                        && field.label.is_some_and(is_size)
                }) && ["size", "offset"].into_iter().any(|name| is_outside(name, 0, u64::MAX.into())),
                "a size or an offset is a number from 0 to 2^64 - 1",
            ),
            NodeKind::GlobalVariable => {
                (self.field(base, "name").is_some_and(|at| self.text(at) == b"\"\""), "`name` cannot be empty")
            }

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
        let has_word = |word: &[u8]| self.has_word(base, word);
        if let Some(tags) = tags_of(kind)
            && let Some(tag) = self.field(base, "tag").and_then(|at| self.text(at).strip_prefix(b"DW_TAG_"))
            && tags.split(' ').all(|known| known.as_bytes() != tag)
        {
            return Some("this kind of node cannot have this tag");
        }
        let (is_wrong, message) = match kind {
            NodeKind::Subrange | NodeKind::GenericSubrange if has("count") && has("upperBound") => {
                (true, "a range has a `count` or an `upperBound`, not both")
            }
            NodeKind::GenericSubrange => {
                (!has("lowerBound") || !has("stride"), "a generic range needs a `lowerBound` and a `stride`")
            }
            NodeKind::Subprogram
                if !has("file") && self.field(base, "line").is_some_and(|at| self.text(at) != b"0") =>
            {
                (true, "a subprogram with a `line` needs a `file`")
            }
            NodeKind::Subprogram => {
                (has("unit") != self.is_definition(base), "a subprogram has a `unit` exactly when it is a definition")
            }
            NodeKind::GlobalVariable => (
                !has("type") && self.field(base, "isDefinition").is_none_or(|at| self.kind(at) == Token::True),
                "a variable's definition needs a `type`",
            ),
            NodeKind::File => {
                let digits = match self.text(self.field(base, "checksumkind")?) {
                    b"CSK_MD5" => 32,
                    b"CSK_SHA1" => 40,
                    _ => 64,
                };
                let written = self.text(self.field(base, "checksum")?);
                (
                    written.iter().filter(|byte| byte.is_ascii_hexdigit()).count() != digits
                        || written.len() != digits + 2,
                    "a checksum has 32, 40 or 64 hexadecimal digits, by its kind",
                )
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
                let words: SmallVec<[&[u8]; 8]> =
                    self.fields[base..].iter().map(|field| self.text(field.start)).collect();
                return super::expressions::problem(&words);
            }
            _ => return None,
        };
        is_wrong.then_some(message)
    }
}
