//! Spells names, types, constants, attributes and metadata, as LLVM does.

use std::fmt::Display;
use std::io::Write;

use rustc_hash::FxHashMap;

use crate::Span;
use crate::ir::{
    Attribute, AttributeKind, Attributes, Const, ConstantExpr, ConstantKind, Context, Flags, FloatKind, InlineAsm,
    MemoryEffects, MemoryLocation, Metadata, MetadataKind, ModRef, Name, Node, NodeKind, Op, Payload, Symbol, Type,
    TypeKind, TypeTable,
};
use crate::lex::{Lexer, Token, trailing_number};

/// Messages cut a type or a constant short after this many bytes.
const SHOWN_BYTES: usize = 200;

/// The numbers that new metadata nodes get, in the order in which they are first written.
#[derive(Default)]
pub(super) struct NewNodes {
    pub(super) first: u32,
    pub(super) nodes: Vec<Metadata>,
    numbers: FxHashMap<Metadata, u32>,
}

impl NewNodes {
    pub(super) fn starting_at(first: u32) -> Self {
        Self { first, ..Self::default() }
    }
}

pub(super) struct Writer<'a> {
    pub(super) context: &'a Context,
    pub(super) out: Vec<u8>,
    /// With none, a node is written in place.
    pub(super) new_nodes: Option<NewNodes>,
    /// The new name of each block, by its function and old name, that a `blockaddress` may name.
    pub(super) renamed_blocks: FxHashMap<(Name, Name), Name>,
    /// With none, as in a message, a named struct counts as not packed.
    pub(super) types: Option<&'a TypeTable>,
}

/// Text whose new nodes have yet to get their final numbers.
pub(super) struct Draft {
    text: Vec<u8>,
    new_nodes: Vec<(Span, Metadata)>,
}

impl<'a> Writer<'a> {
    pub(super) fn new(context: &'a Context) -> Self {
        Self { context, out: Vec::new(), new_nodes: None, renamed_blocks: FxHashMap::default(), types: None }
    }

    pub(super) fn program_address_space(&self) -> u32 {
        self.types.map_or(0, |types| types.data_layout().program_address_space)
    }

    pub(super) fn put(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.out.extend_from_slice(text.as_ref());
        self
    }

    pub(super) fn show(&mut self, value: impl Display) -> &mut Self {
        write!(self.out, "{value}").expect("a vector takes any bytes");
        self
    }

    /// The value and a space, if there is one.
    pub(super) fn word(&mut self, value: Option<impl Display>) -> &mut Self {
        match value {
            Some(value) => self.show(value).put(" "),
            None => self,
        }
    }

    pub(super) fn separated<T>(
        &mut self,
        values: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) -> &mut Self {
        for (index, value) in values.into_iter().enumerate() {
            write(self.put(if index == 0 { "" } else { ", " }), value);
        }
        self
    }

    /// Takes over what another writer wrote, whose new nodes get this one's numbers.
    pub(super) fn put_draft(&mut self, draft: &Draft) {
        let mut done = 0;
        for &(span, node) in &draft.new_nodes {
            self.put(&draft.text[done..span.start as usize]).metadata(node);
            done = span.end as usize;
        }
        self.put(&draft.text[done..]);
    }

    /// Takes the output so far, for another writer.
    pub(super) fn take_draft(&mut self) -> Draft {
        let (text, new) = (std::mem::take(&mut self.out), self.new_nodes.take().filter(|new| !new.nodes.is_empty()));
        let numbers = Lexer::new(&text).take_while(|_| new.is_some()).filter(|(token, _)| *token == Token::MetadataId);
        let node = |span: Span| {
            let new = new.as_ref()?;
            new.nodes.get(trailing_number(&text[span.range()])?.checked_sub(new.first)? as usize).copied()
        };
        Draft { new_nodes: numbers.filter_map(|(_, span)| Some((span, node(span)?))).collect(), text }
    }

    /// What `write` writes, apart from the output so far.
    pub(super) fn capture(&mut self, write: impl FnOnce(&mut Self)) -> Vec<u8> {
        let start = self.out.len();
        write(self);
        self.out.split_off(start)
    }

    fn escaped(&mut self, bytes: &[u8], is_plain: impl Fn(u8) -> bool) -> &mut Self {
        for &byte in bytes {
            if is_plain(byte) {
                self.put([byte])
            } else {
                self.show(format_args!("\\{byte:02X}"))
            };
        }
        self
    }

    pub(super) fn string(&mut self, text: Symbol) -> &mut Self {
        let context = self.context;
        self.put("\"")
            .escaped(&context[text], |byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\'))
            .put("\"")
    }

    /// Without a sigil, in quotes where it needs them.
    pub(super) fn name(&mut self, name: Name) -> &mut Self {
        let context = self.context;
        match name {
            Name::Number(number) => self.show(number),
            Name::Text(text) => match &context[text] {
                bytes @ [first, ..] if !first.is_ascii_digit() && bytes.iter().all(|&byte| is_name_byte(byte)) => {
                    self.put(bytes)
                }
                _ => self.string(text),
            },
        }
    }

    pub(super) fn metadata_name(&mut self, name: Symbol) -> &mut Self {
        let context = self.context;
        let (first, rest) = context[name].split_at(context[name].len().min(1));
        self.put("!").escaped(first, |byte| is_name_byte(byte) && !byte.is_ascii_digit()).escaped(rest, is_name_byte)
    }

    pub(super) fn ty(&mut self, ty: Type) -> &mut Self {
        let context = self.context;
        let types = |writer: &mut Self, list| {
            writer.separated(&context[list], |writer, &ty: &Type| _ = writer.ty(ty));
        };
        match context.kind(ty) {
            TypeKind::Unknown => self.put("?"),
            TypeKind::Void => self.put("void"),
            TypeKind::Label => self.put("label"),
            TypeKind::Metadata => self.put("metadata"),
            TypeKind::Token => self.put("token"),
            TypeKind::X86Amx => self.put("x86_amx"),
            TypeKind::Float(kind) => self.put(kind.as_str()),
            TypeKind::Int(bits) => self.put("i").show(bits),
            TypeKind::Byte(bits) => self.put("b").show(bits),
            TypeKind::Ptr(0) if let Some(pointee) = context.pointee(ty) => self.ty(pointee).put("*"),
            TypeKind::Ptr(space) if let Some(pointee) = context.pointee(ty) => {
                self.ty(pointee).show(format_args!(" addrspace({space})*"))
            }
            TypeKind::Ptr(0) => self.put("ptr"),
            TypeKind::Ptr(space) => self.show(format_args!("ptr addrspace({space})")),
            TypeKind::Vector { len, element, scalable } => {
                self.put(if scalable { "<vscale x " } else { "<" }).show(len).put(" x ").ty(element).put(">")
            }
            TypeKind::Array { len, element } => self.put("[").show(len).put(" x ").ty(element).put("]"),
            TypeKind::Struct { fields, packed } => {
                self.braced(packed, context[fields].is_empty(), |writer| types(writer, fields))
            }
            TypeKind::Named(name) => self.put("%").name(name),
            TypeKind::Function { result, params, variadic } => {
                types(self.ty(result).put(" ("), params);
                self.ellipsis(variadic, context[params].is_empty()).put(")")
            }
            TypeKind::Target { name, types, ints } => {
                self.put("target(").string(name);
                context[types].iter().for_each(|&ty| _ = self.put(", ").ty(ty));
                context[ints].iter().for_each(|int| _ = self.put(", ").show(int));
                self.put(")")
            }
        }
    }

    pub(super) fn ellipsis(&mut self, variadic: bool, alone: bool) -> &mut Self {
        self.put(if !variadic {
            ""
        } else if alone {
            "..."
        } else {
            ", ..."
        })
    }

    fn braced(&mut self, packed: bool, empty: bool, inside: impl FnOnce(&mut Self)) -> &mut Self {
        let space = if empty { "" } else { " " };
        inside(self.put(if packed { "<{" } else { "{" }).put(space));
        self.put(space).put(if packed { "}>" } else { "}" })
    }

    pub(super) fn typed_constant(&mut self, constant: Const) -> &mut Self {
        self.ty(self.context[constant].ty).put(" ").constant(constant)
    }

    fn constants(&mut self, parts: &[Const]) -> &mut Self {
        self.separated(parts, |writer, &part| _ = writer.typed_constant(part))
    }

    pub(super) fn constant(&mut self, constant: Const) -> &mut Self {
        let context = self.context;
        let constant = &context[constant];
        if let Some(spelling) = constant.spelling {
            return self.put(&context[spelling]);
        }
        match (&constant.kind, context.kind(constant.ty)) {
            (&ConstantKind::Int(value), TypeKind::Int(1)) => self.show(value != 0),
            (&ConstantKind::Int(value), _) => self.show(constant.as_signed().unwrap_or(value as i128)),
            (ConstantKind::WideInt(value), _) => self.show(value),
            (&ConstantKind::Float(bits), _) => self.float(constant.ty.float_kind().unwrap_or(FloatKind::Double), bits),
            (ConstantKind::Zero, TypeKind::Ptr(_)) => self.put("null"),
            (ConstantKind::Zero, TypeKind::Token) => self.put("none"),
            (ConstantKind::Zero, _) => self.put("zeroinitializer"),
            (ConstantKind::Undef, _) => self.put("undef"),
            (ConstantKind::Poison, _) => self.put("poison"),
            (ConstantKind::Aggregate(parts), TypeKind::Array { .. }) => self.put("[").constants(parts).put("]"),
            (ConstantKind::Aggregate(parts), TypeKind::Vector { .. }) => self.put("<").constants(parts).put(">"),
            (ConstantKind::Aggregate(parts), kind) => {
                let packed = matches!(kind, TypeKind::Struct { packed: true, .. }) || self.is_packed_name(kind);
                self.braced(packed, parts.is_empty(), |writer| _ = writer.constants(parts))
            }
            (&ConstantKind::Bytes(bytes), _) => self.put("c").string(bytes),
            (&ConstantKind::Splat(element), _) => self.put("splat (").typed_constant(element).put(")"),
            (&ConstantKind::Global(name), _) => self.put("@").name(name),
            (&ConstantKind::BlockAddress { function, block }, _) => {
                let block = self.renamed_blocks.get(&(function, block)).copied().unwrap_or(block);
                self.put("blockaddress(@").name(function).put(", %").name(block).put(")")
            }
            (&ConstantKind::DsoLocalEquivalent(name), _) => self.put("dso_local_equivalent @").name(name),
            (&ConstantKind::NoCfi(name), _) => self.put("no_cfi @").name(name),
            (ConstantKind::PtrAuth(parts), _) => self.put("ptrauth (").constants(parts).put(")"),
            (ConstantKind::Expr(expr), _) => self.expression(expr, constant.ty),
            (ConstantKind::Asm(asm), _) => self.inline_asm(asm),
        }
    }

    fn is_packed_name(&self, kind: TypeKind) -> bool {
        let resolved = self.types.map(|types| types.resolve(self.context.ty(kind)));
        matches!(resolved, Some(TypeKind::Struct { packed: true, .. }))
    }

    /// Only in spellings that every version reads.
    fn float(&mut self, kind: FloatKind, bits: u128) -> &mut Self {
        let (high, low) = ((bits >> 64) as u64, bits as u64);
        match kind {
            FloatKind::Half => self.show(format_args!("0xH{low:04X}")),
            FloatKind::BFloat => self.show(format_args!("0xR{low:04X}")),
            FloatKind::X86Fp80 => self.show(format_args!("0xK{bits:020X}")),
            FloatKind::Fp128 => self.show(format_args!("0xL{low:016X}{high:016X}")),
            FloatKind::PpcFp128 => self.show(format_args!("0xM{low:016X}{high:016X}")),
            FloatKind::Float | FloatKind::Double => {
                let value = kind.to_double(bits).unwrap_or_default();
                let decimal = format!("{value:.6e}");
                match decimal.split_once('e').filter(|_| decimal.parse() == Ok(value)) {
                    Some((digits, exponent)) => {
                        self.show(format_args!("{digits}e{:+03}", exponent.parse().unwrap_or(0)))
                    }
                    None => self.show(format_args!("0x{:016X}", value.to_bits())),
                }
            }
        }
    }

    /// The opcode, its flags and its predicate, and a space.
    pub(super) fn operator(&mut self, op: Op, flags: Flags) -> &mut Self {
        self.put(op.name()).put(" ").flags(flags);
        match op {
            Op::ICmp(predicate) => self.word(Some(predicate)),
            Op::FCmp(predicate) => self.word(Some(predicate)),
            _ => self,
        }
    }

    pub(super) fn flags(&mut self, flags: Flags) -> &mut Self {
        flags.words().fold(self, |writer, word| writer.put(word).put(" "))
    }

    /// What follows the operands: a cast's type, or an aggregate's indices.
    pub(super) fn operation_end(&mut self, op: Op, result: Type) -> &mut Self {
        let context = self.context;
        match op {
            Op::Cast(_) => self.put(" to ").ty(result),
            Op::ExtractValue(path) | Op::InsertValue(path) => {
                context[path].iter().fold(self, |writer, index| writer.put(", ").show(index))
            }
            _ => self,
        }
    }

    fn expression(&mut self, expr: &ConstantExpr, ty: Type) -> &mut Self {
        self.operator(expr.op, expr.flags);
        if let Some((start, end)) = expr.in_range {
            self.show(format_args!("inrange({start}, {end}) "));
        }
        self.put("(");
        if let Op::GetElementPtr(source) = expr.op {
            self.ty(source).put(", ");
        }
        self.constants(&expr.operands).operation_end(expr.op, ty).put(")")
    }

    fn inline_asm(&mut self, asm: &InlineAsm) -> &mut Self {
        self.put("asm ").word(asm.side_effect.then_some("sideeffect")).word(asm.align_stack.then_some("alignstack"));
        self.word(asm.intel_dialect.then_some("inteldialect")).word(asm.unwind.then_some("unwind"));
        self.string(asm.template).put(", ").string(asm.constraints)
    }

    /// Each attribute with a space before it.
    pub(super) fn attributes(&mut self, list: Attributes) -> &mut Self {
        let context = self.context;
        context[list].iter().fold(self, |writer, &attribute| writer.put(" ").attribute(attribute))
    }

    fn attribute(&mut self, attribute: Attribute) -> &mut Self {
        let context = self.context;
        match attribute {
            Attribute::Group(id) => self.put("#").show(id),
            Attribute::Text(key, None) => self.string(key),
            Attribute::Text(key, Some(value)) => self.string(key).put("=").string(value),
            Attribute::Known(kind, Payload::None) => self.show(kind),
            Attribute::Known(AttributeKind::Align, Payload::Int(bytes)) => self.put("align ").show(bytes),
            Attribute::Known(kind, payload) => {
                self.show(kind).put("(");
                match payload {
                    Payload::None => self,
                    Payload::Int(value) => self.show(value),
                    Payload::Type(ty) => self.ty(ty),
                    Payload::Memory(effects) => self.memory(effects),
                    Payload::Range(lower, upper) if context[lower].ty == Type::I1 => self
                        .put("i1 ")
                        .separated([lower, upper], |writer, bound| _ = writer.show(u8::from(!context.is_zero(bound)))),
                    Payload::Range(lower, upper) => self.typed_constant(lower).put(", ").constant(upper),
                    Payload::Words(words) => self.put(&context[words]),
                }
                .put(")")
            }
        }
    }

    fn memory(&mut self, effects: MemoryEffects) -> &mut Self {
        let default = effects.at(MemoryLocation::Other);
        let is_needed = default != ModRef::None || effects.overall() == ModRef::None;
        let exceptions = MemoryLocation::ALL.iter().filter(|&&location| effects.at(location) != default);
        let exceptions = exceptions.map(|&location| format!("{location}: {}", effects.at(location)));
        self.separated(is_needed.then(|| default.to_string()).into_iter().chain(exceptions), |writer, part| {
            _ = writer.put(part)
        })
    }

    pub(super) fn metadata(&mut self, metadata: Metadata) -> &mut Self {
        self.metadata_in(metadata, None, false)
    }

    /// `enclosing` is the number of the node being written. A string in a named field has no `!`.
    fn metadata_in(&mut self, metadata: Metadata, enclosing: Option<u32>, named: bool) -> &mut Self {
        let context = self.context;
        match (metadata, context.inline_metadata(metadata)) {
            (Metadata::Numbered(id), _) => self.put("!").show(id),
            (_, None | Some(MetadataKind::Null)) => self.put("null"),
            (_, Some(&MetadataKind::Text(text))) => self.put(if named { "" } else { "!" }).string(text),
            (_, Some(&MetadataKind::Value(constant))) => self.typed_constant(constant),
            (_, Some(&MetadataKind::Word(word))) => self.put(&context[word]),
            (_, Some(MetadataKind::Enclosing)) => self.put("!").show(enclosing.unwrap_or_default()),
            (_, Some(MetadataKind::Node(node))) => {
                let stays_inline = matches!(node.kind, NodeKind::Expression | NodeKind::ArgList)
                    || node.fields.is_empty() && !node.distinct;
                let Some(new) = self.new_nodes.as_mut().filter(|_| !stays_inline) else { return self.node(node, None) };
                let id = *new.numbers.entry(metadata).or_insert_with(|| {
                    new.nodes.push(metadata);
                    new.first.saturating_add(new.nodes.len() as u32 - 1)
                });
                self.put("!").show(id)
            }
        }
    }

    pub(super) fn node(&mut self, node: &Node, number: Option<u32>) -> &mut Self {
        let context = self.context;
        let (open, close) = if node.kind == NodeKind::Tuple { ("{", "}") } else { ("(", ")") };
        self.word(node.distinct.then_some("distinct")).put("!").put(node.kind.as_str()).put(open);
        self.separated(&node.fields, |writer, field| {
            let named = field.name != Symbol::EMPTY;
            writer.put(&context[field.name]).put(if named { ": " } else { "" }).metadata_in(field.value, number, named);
        });
        self.put(close)
    }
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_')
}

impl Context {
    fn shown(&self, limit: usize, write: impl FnOnce(&mut Writer<'_>)) -> String {
        let mut writer = Writer::new(self);
        write(&mut writer);
        let ellipsis = if writer.out.len() > limit { "…" } else { "" };
        writer.out.truncate(limit);
        String::from_utf8_lossy(&writer.out).into_owned() + ellipsis
    }

    /// The name as it is written, after its sigil and in quotes where it needs them.
    pub fn show_name(&self, sigil: char, name: Name) -> String {
        self.shown(usize::MAX, |writer| _ = writer.show(sigil).name(name))
    }

    pub(crate) fn show_metadata_name(&self, name: Symbol) -> String {
        self.shown(usize::MAX, |writer| _ = writer.metadata_name(name))
    }

    /// For a message: a long one is cut short.
    pub fn show_type(&self, ty: Type) -> String {
        self.shown(SHOWN_BYTES, |writer| _ = writer.ty(ty))
    }

    /// A type as it is written, however long.
    pub fn spell_type(&self, ty: Type) -> String {
        self.shown(usize::MAX, |writer| _ = writer.ty(ty))
    }

    /// For a message: without its type, and a long one is cut short.
    pub fn show_constant(&self, constant: Const) -> String {
        self.shown(SHOWN_BYTES, |writer| _ = writer.constant(constant))
    }

    /// An attribute as it is written.
    pub fn show_attribute(&self, attribute: Attribute) -> String {
        self.shown(usize::MAX, |writer| _ = writer.attribute(attribute))
    }
}

impl crate::ir::Function {
    /// An operand for a message. A new value shows the name that is wished for it.
    pub fn show_value(&self, value: impl Into<crate::ir::Value>) -> String {
        let (value, context) = (value.into(), self.context());
        match (value.constant(), value.metadata(), self.value_name(value)) {
            (Some(constant), ..) => context.show_constant(constant),
            (_, Some(metadata), _) => context.shown(SHOWN_BYTES, |writer| _ = writer.metadata(metadata)),
            (.., Some(name)) => context.show_name('%', name),
            _ => value.inst().map_or("", |inst| self.op(inst).name()).to_owned(),
        }
    }
}
