//! Promises that have no model, such as `!tbaa`. They are taken to hold, and the target may make none that the source does not.

use ir_syntax::Module;
use ir_syntax::ir::{Attribute, AttributeKind, Inst, Metadata};
use ir_syntax::meaning::{Broken, Captures};

use super::executor::Executor;
use super::record::Claim;
use crate::prove::symbolic::{Basis, Leaf};
use crate::prove::terms::{Term, hash_of};

/// Nodes have other numbers in another file, so their content is compared, this deep.
const NODE_DEPTH: u32 = 4;

fn digest(module: &Module, metadata: Metadata, depth: u32) -> u64 {
    let context = module.context();
    let elements =
        module.node(metadata).into_iter().flat_map(|node| node.elements()).take(if depth == 0 { 0 } else { 16 });
    let constant = context.metadata_constant(metadata).map(|constant| context.show_constant(constant));
    hash_of((
        context.metadata_text(metadata),
        constant,
        elements.map(|it| digest(module, it, depth - 1)).collect::<Vec<_>>(),
    ))
}

/// Whether `Promise` covers it, or it promises nothing about one run.
pub(super) fn is_about_value(kind: AttributeKind) -> bool {
    use AttributeKind::*;
    kind.row().broken != Broken::Undefined
        || matches!(kind, NoUndef | Dereferenceable | DereferenceableOrNull | Returned)
}

impl Executor<'_, '_> {
    pub(super) fn claim_throughout(&mut self, name: String, detail: u64) {
        self.run.claims.push(Claim { name, detail, guard: self.t.truth(true), subject: None });
    }

    /// A counterexample may break such a promise of the source's.
    pub(super) fn claim(&mut self, name: String, detail: u64, subject: Option<Term>) {
        if self.side.is_source {
            self.doubt(name.clone());
        }
        self.run.claims.push(Claim { name, detail, guard: self.guard(), subject });
    }

    pub(super) fn claim_attachments(&mut self, inst: Inst, subject: Option<Term>) {
        let (module, context) = (self.side.module, self.side.module.context());
        for attachment in self.frame.function.attachments(inst) {
            let kind = &context[attachment.kind];
            let is_modelled = matches!(kind, b"noundef" | b"dereferenceable" | b"dereferenceable_or_null");
            if !is_modelled && context.attachment_row(attachment.kind).broken == Broken::Undefined {
                self.claim(
                    format!("`!{}`", String::from_utf8_lossy(kind)),
                    digest(module, attachment.node, NODE_DEPTH),
                    subject,
                );
            }
        }
    }

    /// A pointer goes where the caller may find it.
    pub(super) fn escape(&mut self, origin: Term) {
        self.heed_captures(origin);
        self.capture(origin);
    }

    /// Something of a pointer is kept or shown. Whether that breaks a parameter's `captures` depends on the caller.
    pub(super) fn heed_captures(&mut self, origin: Term) {
        let (t, context, signature) = (self.t, self.side.module.context(), self.side.function.signature());
        let is_limited =
            |it: &Attribute| it.kind() == Some(AttributeKind::NoCapture) || context.detail::<Captures>(*it).is_some();
        let has_limit = |leaf: Leaf| matches!(leaf.basis, Basis::Parameter(index) if context[signature.param_attributes[usize::from(index)]].iter().any(is_limited));
        let guard = t.and(self.guard(), t.leaf_is(origin, has_limit));
        if !t.is_zero(guard) {
            self.world.doubt(guard, "`captures`");
            self.run.claims.push(Claim {
                name: "what is kept of a parameter with `captures`".to_owned(),
                detail: 0,
                guard,
                subject: None,
            });
        }
    }

    /// Those of the function, its result and its parameters. Some have a model as long as no unknown code is called.
    pub(super) fn claim_own_attributes(&mut self) {
        use AttributeKind::*;
        let (context, function) = (self.side.module.context(), self.side.function.value);
        let lists = [function.header().attributes, function.signature().result_attributes]
            .into_iter()
            .chain(function.signature().param_attributes.iter().copied());
        for (place, attribute) in
            lists.enumerate().flat_map(|(place, list)| self.side.module.attributes(list).map(move |it| (place, it)))
        {
            let Some(kind) = attribute.kind().filter(|&kind| !is_about_value(kind)) else { continue };
            let (name, limits_access) =
                (format!("`{}`", context.show_attribute(attribute)), attribute.memory_limit().is_some());
            let is_modelled = match kind {
                NoUnwind | NoReturn | WillReturn => true,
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
