//! The nodes that named metadata keeps alive.
//!
//! LLVM gets past broken debug information by dropping it, and so only warns. That fails for a node that other
//! metadata holds on to, so there a fault is an error. Such nodes are few, and each is read in full.

use rustc_hash::FxHashSet;

use super::{Checker, require};
use crate::dialect::Versions;
use crate::ir::{Metadata, Node, NodeClass, NodeKind};
use crate::item::{EntityKind, Key};
use crate::{Code, Diagnostic, Span};

/// Many nodes may share one list, so only so many of its members are looked at.
const MEMBERS: usize = 1000;

type Verdict = Result<(), String>;

impl<'m> Checker<'m> {
    /// Returns where they are, in text order.
    pub(super) fn check_kept_nodes(&mut self) -> Vec<Span> {
        let (mut kept, mut pending, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
        for entity in self.module.entities() {
            if let (Some(Key::NamedMetadata(name)), EntityKind::NamedMetadata(nodes)) = (entity.key, &entity.value.kind)
                && !self.context[name].starts_with(b"llvm.dbg.")
                && &self.context[name] != b"llvm.gcov"
            {
                kept.push(entity.absolute(entity.span));
                pending.extend(nodes.iter().map(|&node| (node, entity.absolute(entity.name_span))));
            }
        }
        let mut units = None;
        while let Some((metadata, mut place)) = pending.pop() {
            let Some(node) = self.module.node(metadata).filter(|_| seen.insert(metadata)) else { continue };
            if let Some((name, whole)) = metadata.number().and_then(|id| self.module.definition(Key::Metadata(id))) {
                place = name;
                kept.push(whole);
            }
            pending.extend(node.elements().map(|element| (element, place)));
            let verdict = match node.kind {
                NodeKind::CompileUnit if !units.get_or_insert_with(|| self.listed_units()).contains(&metadata) => {
                    Err("a compile unit must be in `!llvm.dbg.cu`, and the flag \"Debug Info Version\" must be 3"
                        .to_owned())
                }
                NodeKind::Tuple => self.loop_property(node),
                _ => self.debug_node(metadata, node),
            };
            if let Err(message) = verdict {
                let code = if node.kind == NodeKind::Tuple { Code::InvalidMetadata } else { Code::InvalidDebugInfo };
                self.report(Diagnostic::error(code, place, message));
            }
        }
        kept.sort_unstable();
        kept
    }

    /// Without the right version, LLVM drops the list.
    fn listed_units(&self) -> FxHashSet<Metadata> {
        let version = self.module.flag("Debug Info Version").and_then(|value| self.context.metadata_number(value));
        self.module.named_metadata("llvm.dbg.cu").filter(|_| version == Some(3)).collect()
    }

    fn word(&self, node: &Node, field: &str) -> Option<&'m [u8]> {
        self.context.metadata_text(node.field(self.context, field)?)
    }

    fn is_set(&self, node: &Node, field: &str) -> bool {
        self.word(node, field).is_some_and(|word| !matches!(word, b"0" | b""))
    }

    fn inner(&self, node: &Node, field: &str) -> Option<&'m Node> {
        self.module.node(node.field(self.context, field)?)
    }

    /// A tag that is given as a number is taken to be any.
    fn has_tag(&self, node: &Node, tags: &[&str]) -> bool {
        let tag = self.word(node, "tag").and_then(|tag| tag.strip_prefix(b"DW_TAG_"));
        tag.is_none_or(|tag| tags.iter().any(|wanted| wanted.as_bytes() == tag))
    }

    fn has_flag(&self, node: &Node, field: &str, (word, bit): (&str, u32)) -> bool {
        let written = String::from_utf8_lossy(self.word(node, field).unwrap_or_default());
        let mut flags = written.split('|').map(str::trim);
        flags.any(|flag| flag == word || flag.parse::<u64>().is_ok_and(|bits| bits >> bit & 1 == 1))
    }

    fn is_declaration(&self, node: &Node) -> bool {
        node.kind == NodeKind::Subprogram
            && match node.field(self.context, "spFlags") {
                Some(_) => !self.has_flag(node, "spFlags", ("DISPFlagDefinition", 3)),
                None => self.word(node, "isDefinition") == Some(b"false"),
            }
    }

    /// Each of these fields that holds a node holds one of these kinds.
    fn kinds(&self, node: &Node, fields: &[&str], admits: impl Fn(NodeKind) -> bool) -> Verdict {
        let wrong = fields.iter().find(|field| self.inner(node, field).is_some_and(|inner| !admits(inner.kind)));
        wrong.map_or(Ok(()), |field| Err(format!("`{field}` cannot be this kind of node")))
    }

    /// The field lists only nodes, each of which fits.
    fn members(&self, node: &Node, field: &str, fits: impl Fn(&'m Node) -> bool) -> Verdict {
        let is_sound = |member: Metadata| self.module.node(member).map_or(member.number().is_some(), &fits);
        let list = self.inner(node, field).filter(|list| list.kind == NodeKind::Tuple);
        require(
            list.is_none_or(|list| list.elements().take(MEMBERS).all(is_sound)),
            format_args!("`{field}` lists something that does not belong there"),
        )
    }

    fn members_of_class(&self, node: &Node, field: &str, class: NodeClass) -> Verdict {
        self.members(node, field, |member| class.admits(member.kind))
    }

    fn debug_node(&self, own: Metadata, node: &Node) -> Verdict {
        use NodeKind::*;
        let is_variable = |kind| NodeClass::Bound.admits(kind);
        let has_both =
            [("DIFlagLValueReference", 13), ("DIFlagRValueReference", 14)].map(|it| self.has_flag(node, "flags", it));
        require(
            has_both != [true; 2] || !matches!(node.kind, CompositeType | SubroutineType | Subprogram),
            "this cannot have both kinds of reference qualifier",
        )?;
        match node.kind {
            Location | LexicalBlock | LexicalBlockFile => {
                let scope = node.field(self.context, "scope");
                require(
                    scope.is_none_or(|scope| self.context.metadata_constant(scope).is_none()),
                    "a scope is a node",
                )?;
                let is_declared = self.inner(node, "scope").is_some_and(|scope| self.is_declaration(scope));
                require(!is_declared, "the scope is a subprogram that is only declared")?;
                let lacks_line = node.kind == LexicalBlock && self.is_set(node, "column") && !self.is_set(node, "line");
                require(!lacks_line, "a `column` needs a `line`")
            }
            Subrange => {
                let count = node.field(self.context, "count");
                let has_end = count.or(node.field(self.context, "upperBound")).is_some();
                let is_fortran = || {
                    self.module.named_metadata("llvm.dbg.cu").filter_map(|unit| self.module.node(unit)).any(|unit| {
                        self.word(unit, "language").is_some_and(|language| language.starts_with(b"DW_LANG_Fortran"))
                    })
                };
                require(
                    has_end || !self.has_rule(Versions::until(16)) || is_fortran(),
                    "a range needs a `count` or an `upperBound`",
                )?;
                let count = count.and_then(|count| self.integer(count)).and_then(|count| count.as_signed());
                require(count.is_none_or(|count| count >= -1), "a count is at least -1")
            }
            SubrangeType => {
                self.kinds(node, &["lowerBound", "upperBound"], |kind| is_variable(kind) || kind == DerivedType)?;
                self.kinds(node, &["stride", "bias"], is_variable)?;
                self.kinds(node, &["size"], |_| false)
            }
            BasicType => self.kinds(node, &["size"], |_| false),
            FixedPointType => self.fixed_point_type(node),
            StringType => require(self.has_tag(node, &["string_type"]), "this kind of node cannot have this tag"),
            DerivedType => self.kinds(node, &["size"], is_variable).and_then(|()| self.derived_type(node)),
            CompositeType => self.kinds(node, &["size"], is_variable).and_then(|()| self.composite_type(node)),
            SubroutineType => {
                let is_type = |ty| {
                    ty == Metadata::NULL
                        || self.module.node_kind(ty).map_or(ty.number().is_some(), |it| NodeClass::Type.admits(it))
                };
                require(
                    self.inner(node, "types").is_none_or(|types| types.elements().take(MEMBERS).all(is_type)),
                    "`types` lists only types and `null`",
                )
            }
            CompileUnit => self.compile_unit(node),
            Subprogram => self.subprogram(own, node),
            LocalVariable => self.kinds(node, &["type"], |kind| kind != SubroutineType),
            ImportedEntity => self.kinds(node, &["entity"], |kind| !matches!(kind, Tuple | Location | Expression)),
            Module => require(self.word(node, "name") != Some(b""), "a module needs a name"),
            Macro => {
                let kind = self.word(node, "type").filter(|kind| kind.starts_with(b"DW_"));
                require(
                    matches!(kind, None | Some(b"DW_MACINFO_define" | b"DW_MACINFO_undef")),
                    "a macro is defined or undefined",
                )?;
                require(self.word(node, "name") != Some(b""), "a macro needs a name")
            }
            MacroFile => {
                let kind = self.word(node, "type").filter(|kind| kind.starts_with(b"DW_"));
                require(
                    matches!(kind, None | Some(b"DW_MACINFO_start_file")),
                    "the `type` is `DW_MACINFO_start_file`",
                )?;
                self.members_of_class(node, "nodes", NodeClass::Macro)
            }
            Generic => require(!matches!(self.word(node, "tag"), Some(b"0" | b"DW_TAG_null")), "a tag cannot be 0"),
            _ => Ok(()),
        }
    }

    fn fixed_point_type(&self, node: &Node) -> Verdict {
        require(self.has_tag(node, &["base_type"]), "this kind of node cannot have this tag")?;
        require(
            matches!(
                self.word(node, "encoding"),
                Some(b"DW_ATE_signed_fixed" | b"DW_ATE_unsigned_fixed" | b"13" | b"14")
            ),
            "the `encoding` is `DW_ATE_signed_fixed` or `DW_ATE_unsigned_fixed`",
        )?;
        if matches!(self.word(node, "kind"), Some(b"Rational" | b"2")) {
            return require(!self.is_set(node, "factor"), "a rational type has no `factor`");
        }
        require(
            !self.is_set(node, "numerator") && !self.is_set(node, "denominator"),
            "only a rational type has a fraction",
        )
    }

    fn derived_type(&self, node: &Node) -> Verdict {
        let Some(tag) = self.word(node, "tag").and_then(|tag| tag.strip_prefix(b"DW_TAG_")) else { return Ok(()) };
        match tag {
            b"ptr_to_member_type" => self.kinds(node, &["extraData"], |kind| NodeClass::Type.admits(kind)),
            b"template_alias" if self.has_rule(Versions::since(22)) => {
                self.kinds(node, &["extraData"], |kind| kind == NodeKind::Tuple)
            }
            b"set_type" => {
                let is_countable = |base: &Node| match base.kind {
                    NodeKind::CompositeType => self.has_tag(base, &["enumeration_type"]),
                    NodeKind::BasicType => self.word(base, "encoding").is_some_and(|encoding| {
                        let encoding = encoding.strip_prefix(b"DW_ATE_").unwrap_or(b"signed");
                        matches!(encoding, b"signed" | b"unsigned" | b"signed_char" | b"unsigned_char" | b"boolean")
                    }),
                    kind => kind == NodeKind::SubrangeType,
                };
                require(
                    self.inner(node, "baseType").is_none_or(is_countable),
                    "a set holds integers, or an enumeration",
                )
            }
            b"variable" if !self.has_flag(node, "flags", ("DIFlagStaticMember", 12)) => {
                Err("only a static member has the tag of a variable".to_owned())
            }
            b"member" | b"inheritance" | b"variable" => {
                let is_plain = |data: &Node| match (data.kind, &*data.fields) {
                    (NodeKind::Tuple, [only]) => self.context.metadata_constant(only.value).is_some(),
                    (kind, _) => kind == NodeKind::ObjCProperty,
                };
                let holds = self.inner(node, "extraData").is_none_or(is_plain);
                self.require_in(Versions::only(22), holds, "`extraData` is a constant, a string or a property")
            }
            _ => Ok(()),
        }
    }

    fn composite_type(&self, node: &Node) -> Verdict {
        let elements: Vec<Metadata> =
            self.inner(node, "elements").into_iter().flat_map(Node::elements).take(MEMBERS).collect();
        self.require_in(Versions::since(22), !elements.contains(&Metadata::NULL), "`elements` cannot list `null`")?;
        require(
            !self.has_flag(node, "flags", ("DIFlagReservedBit4", 4)),
            "`DIFlagReservedBit4` has no meaning any more",
        )?;
        let is_range = |kind| matches!(kind, NodeKind::Subrange | NodeKind::SubrangeType);
        require(
            !self.has_flag(node, "flags", ("DIFlagVector", 11))
                || matches!(elements[..], [only] if self.module.node_kind(only).is_none_or(is_range)),
            "a vector's `elements` are one range",
        )?;
        self.members_of_class(node, "templateParams", NodeClass::TemplateParameter)
    }

    fn compile_unit(&self, node: &Node) -> Verdict {
        require(
            self.inner(node, "file").is_none_or(|file| self.word(file, "filename") != Some(b"")),
            "its file needs a name",
        )?;
        self.members(node, "enums", |it| {
            it.kind == NodeKind::CompositeType && self.has_tag(it, &["enumeration_type"])
        })?;
        self.members(node, "retainedTypes", |it| NodeClass::Type.admits(it.kind) || self.is_declaration(it))?;
        self.members_of_class(node, "globals", NodeClass::GlobalExpression)?;
        self.members_of_class(node, "imports", NodeClass::Import)?;
        self.members_of_class(node, "macros", NodeClass::Macro)
    }

    fn subprogram(&self, own: Metadata, node: &Node) -> Verdict {
        let declaration = self.inner(node, "declaration");
        require(declaration.is_none_or(|it| self.is_declaration(it)), "its `declaration` cannot be a definition")?;
        if self.is_declaration(node) {
            self.require_in(Versions::since(19), declaration.is_none(), "only a definition has a `declaration`")?;
            let describes_calls = self.has_flag(node, "flags", ("DIFlagAllCallsDescribed", 29));
            require(!describes_calls, "only a definition has `DIFlagAllCallsDescribed`")?;
        }
        self.members_of_class(node, "templateParams", NodeClass::TemplateParameter)?;
        self.members_of_class(node, "thrownTypes", NodeClass::Type)?;
        self.members(node, "retainedNodes", |member| {
            let is_local = matches!(member.kind, NodeKind::LocalVariable | NodeKind::Label | NodeKind::ImportedEntity);
            let scope = member.field(self.context, "scope");
            let is_elsewhere =
                scope.is_some_and(|it| it != own && self.module.node_kind(it) == Some(NodeKind::Subprogram));
            (is_local || !self.has_rule(Versions::until(22))) && !(is_elsewhere && self.has_rule(Versions::since(22)))
        })
    }
}
