//! Promises that have no model, such as `!tbaa`. They are taken to hold, and the target may make none that the source does not.

use ir_syntax::Module;
use ir_syntax::ir::{Attribute, AttributeKind, Attributes, Global, Inst, Metadata, Type};
use ir_syntax::meaning::{Broken, PointerParts};

use super::executor::Executor;
use super::record::Claim;
use super::vows::{captures_of, is_vow};
use crate::prove::symbolic::Basis;
use crate::prove::terms::{Term, hash_of};

/// How much of a node is compared.
const NODE_DEPTH: u32 = 4;
const MAX_ELEMENTS: usize = 16;

/// The attributes in a list that promise something beyond a value, by their spelling.
fn spelled_promises(module: &Module, list: Attributes) -> impl Iterator<Item = (AttributeKind, String)> {
    let is_promise = |it: Attribute| it.kind().filter(|&kind| is_vow(kind));
    module
        .attributes(list)
        .filter_map(move |it| Some((is_promise(it)?, format!("`{}`", module.context().show_attribute(it)))))
}

/// The function's, the result's, and each parameter's.
fn lists_of(global: &Global) -> Vec<Attributes> {
    let rest = global
        .signature()
        .into_iter()
        .flat_map(|it| [it.result_attributes].into_iter().chain(it.param_attributes.iter().copied()));
    [global.attributes].into_iter().chain(rest).collect()
}

impl Executor<'_, '_> {
    pub(super) fn claim_throughout(&mut self, name: String, detail: u64) {
        self.run.claims.push(Claim { name, detail, guard: self.t.truth(true), subject: None });
    }

    /// A counterexample may break such a promise of the source's.
    pub(super) fn claim_where(&mut self, guard: Term, name: String, detail: u64, subject: Option<Term>) {
        if !self.t.is_zero(guard) {
            self.world.doubt(self.t.and(guard, self.t.truth(self.side.is_source)), name.clone());
            self.run.claims.push(Claim { name, detail, guard, subject });
        }
    }

    pub(super) fn claim(&mut self, name: String, detail: u64, subject: Option<Term>) {
        self.claim_where(self.guard(), name, detail, subject);
    }

    /// In another file a node has another number, so it is known by its content. A scope has none, and is known by its turn.
    fn digest(&mut self, metadata: Metadata, depth: u32) -> u64 {
        let (module, context) = (self.side.module, self.side.module.context());
        let elements: Vec<Metadata> =
            module.node(metadata).into_iter().flat_map(|node| node.elements()).take(MAX_ELEMENTS).collect();
        if std::ptr::eq(module, self.other.module) && !elements.is_empty() && metadata.number().is_some() {
            return hash_of(metadata);
        }
        if elements.first() == Some(&metadata) {
            let count = self.scopes.len();
            return *self.scopes.entry(metadata).or_insert(count) as u64;
        }
        let constant = context.metadata_constant(metadata).map(|constant| context.show_constant(constant));
        let parts: Vec<u64> = elements.into_iter().filter(|_| depth > 0).map(|it| self.digest(it, depth - 1)).collect();
        hash_of((context.metadata_text(metadata), constant, parts))
    }

    /// For a call that is no event. `is_modelled` says which of its own attributes need no doubt, and `is_true` which always hold.
    pub(super) fn claim_call_attributes(
        &mut self,
        inst: Inst,
        subject: Option<Term>,
        is_modelled: bool,
        is_true: fn(AttributeKind) -> bool,
    ) {
        let (function, module, other) = (self.frame.function, self.side.module, self.other.module);
        let Some(info) = function.call_info(inst) else { return };
        let (callee, name) = (self.program.callee(function, inst), function.show_value(function.operand(inst, 0)));
        let twin = callee.and_then(|callee| self.other.namesake(module, callee.name));
        let is_declared = |module, global: Option<&Global>, place: usize, wanted: &str| {
            global
                .and_then(|it| lists_of(it).get(place).copied())
                .is_some_and(|list| spelled_promises(module, list).any(|it| it.1 == wanted))
        };
        let own = [info.attributes, info.result_attributes]
            .into_iter()
            .chain(info.arg_attributes.iter().copied())
            .enumerate();
        let declared = callee
            .filter(|_| !self.side.is_source && twin.is_some() && function.called_entry(inst).is_none())
            .map(lists_of)
            .into_iter()
            .flatten()
            .enumerate();
        for (place, list) in own.chain(declared) {
            for (_, promise) in
                spelled_promises(module, list).filter(|it| !is_true(it.0) && !is_declared(other, twin, place, &it.1))
            {
                let claim = Claim {
                    name: format!("{promise} on a call of `{name}`"),
                    detail: place as u64,
                    guard: self.guard(),
                    subject,
                };
                if self.side.is_source && !is_modelled {
                    self.doubt(claim.name.clone());
                }
                self.run.claims.push(claim);
            }
        }
    }

    pub(super) fn claim_attachments(&mut self, inst: Inst, subject: Option<Term>) {
        let context = self.side.module.context();
        for attachment in self.frame.function.attachments(inst) {
            let kind = &context[attachment.kind];
            let is_modelled = matches!(kind, b"noundef" | b"dereferenceable" | b"dereferenceable_or_null");
            if !is_modelled && context.attachment_row(attachment.kind).broken == Broken::Undefined {
                let accessed = self
                    .frame
                    .function
                    .operands(inst)
                    .first()
                    .filter(|_| self.frame.function.ty(inst) == Type::VOID)
                    .map_or(inst.into(), |&it| it);
                let size = subject.and_then(|_| self.side.types.store_size(self.frame.function.ty(accessed)));
                let detail = hash_of((self.digest(attachment.node, NODE_DEPTH), size));
                self.claim(format!("`!{}`", String::from_utf8_lossy(kind)), detail, subject);
            }
        }
    }

    /// A pointer goes where the caller may find it.
    pub(super) fn escape(&mut self, origin: Term) {
        self.heed_captures(origin, PointerParts::all(), false);
        self.capture(origin);
    }

    /// Parts of a pointer are kept or shown. Whether that breaks a parameter's `captures` depends on the caller.
    pub(super) fn heed_captures(&mut self, origin: Term, parts: PointerParts, is_result: bool) {
        let (t, context, function) = (self.t, self.side.module.context(), self.side.function.value);
        for basis in t.leaves(origin).into_iter().filter(|leaf| leaf.local().is_none()).map(|leaf| leaf.basis) {
            let Basis::Parameter(index) = basis else { continue };
            let limit = context[function.signature().param_attributes[usize::from(index)]]
                .iter()
                .find_map(|&it| captures_of(function, it));
            if let Some(allowed) =
                limit.map(|it| if is_result { it.in_result } else { it.elsewhere }).filter(|it| !it.contains(parts))
            {
                let guard = t.and(self.guard(), t.leaf_is(origin, |leaf| leaf.basis == basis));
                self.claim_where(
                    guard,
                    "`captures`".to_owned(),
                    hash_of((index, parts.difference(allowed).bits())),
                    None,
                );
            }
        }
    }

    /// Those of the function, its result and its parameters. Some have a model as long as no unknown code is called.
    pub(super) fn claim_own_attributes(&mut self) {
        use AttributeKind::*;
        let (context, function) = (self.side.module.context(), self.side.function.value);
        let lists = lists_of(function.header()).into_iter();
        for (place, attribute) in
            lists.enumerate().flat_map(|(place, list)| self.side.module.attributes(list).map(move |it| (place, it)))
        {
            let Some(kind) = attribute.kind().filter(|&kind| is_vow(kind)) else { continue };
            let (name, limits_access) =
                (format!("`{}`", context.show_attribute(attribute)), attribute.memory_limit().is_some());
            let is_modelled = match kind {
                NoUnwind | NoReturn | WillReturn | Returned => true,
                NoFree if place > 0 => false,
                Captures | NoCapture => !self.calls_unknown_code,
                NoFree | NoSync | NoRecurse | NoCallback | MustProgress => !self.calls_unknown_code,
                _ => limits_access && !self.calls_unknown_code,
            };
            let is_harmless = matches!(kind, NoSync | NoRecurse | NoCallback | MustProgress)
                || kind == NoAlias && place > 1 && !self.calls_unknown_code;
            if !is_modelled && !is_harmless && self.side.is_source {
                self.world.doubt(self.t.truth(true), name.clone());
            }
            if !is_modelled || self.side.is_source {
                self.claim_throughout(name, place as u64);
            }
        }
    }
}
