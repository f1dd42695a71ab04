//! Global variables, aliases and function headers.

use chumsky::prelude::{Parser, group};

use super::attributes::convention;
use super::combinators::*;
use super::common::Common;
use super::failure::Expected;
use super::input::At;
use super::state::State;
use super::types::{address_space, alignment};
use crate::dialect::Construct;
use crate::ir::{
    Align, Attachment, AttributeKind, Attributes, Const, DllStorage, Global, GlobalKind, Linkage, Name, Payload,
    Signature, Symbol, ThreadLocal, Type, TypeKind, UnnamedAddr, Variable, Visibility,
};
use crate::item::Key;
use crate::lex::Token;
use crate::{Code, Span};

/// The words that begin every global.
#[derive(Clone, Copy)]
struct Prefix {
    linkage: Option<Linkage>,
    dso_local: bool,
    visibility: Option<Visibility>,
    dll_storage: Option<DllStorage>,
}

fn prefix() -> Shared<Prefix> {
    let preemption = maybe(|word| match word {
        b"dso_local" => Some(true),
        b"dso_preemptable" => Some(false),
        _ => None,
    });
    group((maybe(Linkage::from_text), preemption, maybe(Visibility::from_text), maybe(DllStorage::from_text)))
        .map(|(linkage, local, visibility, dll_storage)| Prefix {
            linkage,
            dso_local: local == Some(true),
            visibility,
            dll_storage,
        })
        .shared()
}

impl State {
    fn new_global(&mut self, name: At, prefix: Prefix, value_type: Type, kind: GlobalKind) -> Global {
        Global {
            name_span: self.span(name),
            linkage: prefix.linkage.unwrap_or(Linkage::External),
            dso_local: prefix.dso_local,
            visibility: prefix.visibility.unwrap_or(Visibility::Default),
            dll_storage: prefix.dll_storage,
            ..Global::new(self.name(name), value_type, kind)
        }
    }

    /// A bare `comdat` is the one that has the global's own name.
    fn set_comdat(&mut self, global: &mut Global, (written, span): (Option<At>, Span)) {
        let (name, span) = match (written, global.name) {
            (Some(at), _) => (self.symbol(at), self.span(at)),
            (None, Name::Text(name)) => (name, span),
            (None, Name::Number(_)) => return self.error(Code::Syntax, span, "a numbered global must name its comdat"),
        };
        self.mention(Key::Comdat(name), span, Type::UNKNOWN);
        global.comdat = Some(name);
    }
}

fn comdat() -> impl Rule<(Option<At>, Span)> {
    first().ignore_then(when(next_is(Token::OpenParen), parens(token(Token::Comdat)))).with_span()
}

/// Something after a comma at the end of a variable or an alias.
enum Property {
    Section(Symbol),
    Partition(Symbol),
    Align(Align),
    Comdat((Option<At>, Span)),
    Attachment(Attachment),
    Other(Symbol),
}

fn code_model() -> impl Rule<()> {
    string().build(|model, state, span| {
        if !matches!(&state.context[model], b"tiny" | b"small" | b"kernel" | b"medium" | b"large") {
            state.error(Code::Syntax, span, "a code model is \"tiny\", \"small\", \"kernel\", \"medium\" or \"large\"");
        }
    })
}

fn property(common: &Common) -> impl Rule<Property> + use<> {
    let other = |rest: Shared<()>, construct: Construct| {
        first().then(rest).build(move |_, state, span| {
            state.require(construct, span);
            Property::Other(state.context.symbol(&state.item.text[span.range()]))
        })
    };
    let sanitizer = other(rule(|_| Ok(())).shared(), Construct::SANITIZER_OPTION).shared();
    let words = [
        ("align", first().ignore_then(alignment()).map(Property::Align).shared()),
        ("section", first().ignore_then(string()).map(Property::Section).shared()),
        ("comdat", comdat().map(Property::Comdat).shared()),
        ("partition", first().ignore_then(string()).map(Property::Partition).shared()),
        ("code_model", other(code_model().shared(), Construct::CODE_MODEL).shared()),
        ("no_sanitize_address", sanitizer.clone()),
        ("no_sanitize_hwaddress", sanitizer.clone()),
        ("sanitize_address_dyninit", sanitizer.clone()),
        ("sanitize_memtag", sanitizer),
    ];
    let attachment = common.attachment.clone().map(Property::Attachment);
    rule(move |input| {
        let at = position(input);
        match words.iter().find(|(word, _)| input.state().is_word(at, word)) {
            Some((_, property)) => input.parse(property),
            None if input.peek() == Some(Token::MetadataName) => input.parse(&attachment),
            None => fail(input, Expected::Thing("a property, such as `align` or `section`")),
        }
    })
}

/// What follows `alias` or `ifunc`. An expression may stand without its type.
fn aliasee(common: &Common) -> impl Rule<(Type, Const)> + use<> {
    let bare = when(
        |state, at| state.kind(at).is_opcode(),
        common.literal.clone().build(|literal, state, _| {
            let ty = if let super::literals::Form::Typed(value) = literal.form {
                state.context[value].ty
            } else {
                Type::PTR
            };
            state.constant(ty, literal)
        }),
    );
    let typed = common.constant.clone().map(|element| element.value);
    let target = rule(move |input| input.parse(&bare)?.map_or_else(|| input.parse(&typed), Ok));
    common.ty.clone().then(comma(target))
}

/// `@name = …`
pub(super) fn variable_or_alias(common: &Common) -> Shared<Global> {
    let model = one_of("`localdynamic`, `initialexec` or `localexec`", ThreadLocal::from_text);
    let thread_local = after_word("thread_local", when(next_is(Token::OpenParen), parens(model)))
        .map(|model| model.map(|model| model.unwrap_or(ThreadLocal::GeneralDynamic)));
    let head = group((first(), token(Token::Equals), prefix(), thread_local, maybe(UnnamedAddr::from_text)));
    let indirection = maybe(|word| match word {
        b"alias" => Some(GlobalKind::Alias as fn(Const) -> GlobalKind),
        b"ifunc" => Some(GlobalKind::IFunc),
        _ => None,
    });
    let constant = one_of("`global`, `constant`, `alias` or `ifunc`", |word| match word {
        b"global" => Some(false),
        b"constant" => Some(true),
        _ => None,
    });
    let variable = group((address_space(), has_word("externally_initialized"), constant, common.ty.clone()));
    let (aliasee, literal) = (aliasee(common), common.literal.clone());
    let tail = repeat(next_is(Token::Comma), comma(property(common))).then(common.function_attributes.clone());
    rule(move |input| {
        let (name, _, prefix, thread_local, unnamed_addr) = input.parse(&head)?;
        let (space, ty, kind) = if let Some(kind) = input.parse(&indirection)? {
            let (ty, target) = input.parse(&aliasee)?;
            let context = &input.state().context;
            let space = if let TypeKind::Ptr(space) = context.kind(context[target].ty) { Some(space) } else { None };
            (space, ty, kind(target))
        } else {
            let (space, externally_initialized, constant, ty) = input.parse(&variable)?;
            let declared = matches!(prefix.linkage, Some(Linkage::External | Linkage::ExternWeak));
            let literal = (!declared).then(|| input.parse(&literal)).transpose()?;
            let initializer = literal.map(|literal| input.state().constant(ty, literal));
            (
                space,
                ty,
                GlobalKind::Variable(Variable { constant, externally_initialized, initializer, options: Vec::new() }),
            )
        };
        let (properties, attributes) = input.parse(&tail)?;
        let end = position(input);
        let state = input.state();
        let (span, address_space) = (state.span_between(name, end), space.unwrap_or(0));
        let mut global = Global {
            span,
            address_space,
            thread_local,
            unnamed_addr,
            attributes,
            ..state.new_global(name, prefix, ty, kind)
        };
        if global.variable().is_none() && attributes != Attributes::NONE {
            state.error(Code::Syntax, global.name_span, "an alias has no attributes");
        }
        for property in properties {
            match (property, &mut global.kind) {
                (Property::Partition(name), _) => global.partition = Some(name),
                (Property::Attachment(attachment), GlobalKind::Variable(_) | GlobalKind::IFunc(_)) => {
                    global.attachments.push(attachment);
                }
                (Property::Section(name), GlobalKind::Variable(_)) => global.section = Some(name),
                (Property::Align(align), GlobalKind::Variable(_)) => global.align = Some(align),
                (Property::Comdat(comdat), GlobalKind::Variable(_)) => state.set_comdat(&mut global, comdat),
                (Property::Other(text), GlobalKind::Variable(variable)) => variable.options.push(text),
                _ => state.error(Code::Syntax, global.name_span, "an alias takes no property but `partition`"),
            }
        }
        Ok(global)
    })
    .shared()
}

pub(super) struct Header {
    pub(super) global: Global,
    /// Each parameter's name if it has one, its type, and where the name is or would be.
    pub(super) params: Vec<(Option<Name>, Type, Span)>,
}

/// From `define` or `declare` up to the body.
pub(super) fn function_header(common: &Common) -> Shared<Header> {
    let attachments = || repeat(next_is(Token::MetadataName), common.attachment.clone());
    let name = when(next_is(Token::Local), first()).with_span();
    let param = group((common.type_or_void.clone().with_span(), common.attributes.clone(), name));
    let param = when(|state, at| state.kind(at) != Token::Ellipsis, param).then(has(Token::Ellipsis)).with_span();
    let result = common.attributes.clone().then(common.type_or_void.clone().with_span());
    let params = list(Token::OpenParen, param, Token::CloseParen);
    let head = group((first(), attachments(), prefix(), convention(), result, token(Token::Global), params))
        .build(|(keyword, attachments, prefix, convention, (result_attributes, result), name, written), state, _| {
            let variadic =
                state.ellipsis_is_last(written.iter().map(|((param, dots), span)| (param.is_some(), *dots, *span)));
            let written: Vec<_> = written.into_iter().filter_map(|((param, _), _)| param).collect();
            let types: Vec<(Type, Span)> = written.iter().map(|param| param.0).collect();
            let ty = state.signature_type(result, &types, variadic);
            let signature = Signature {
                defined: state.kind(keyword) == Token::Define,
                convention,
                result_attributes,
                param_attributes: written.iter().map(|param| param.1).collect(),
                ..Signature::plain(0)
            };
            if let Some(early) = attachments.first().filter(|_| signature.defined) {
                state.error(Code::Syntax, early.span, "a definition's attachments stand before its `{`");
            }
            let mut global = state.new_global(name, prefix, ty, GlobalKind::Function(Box::new(signature)));
            (global.span, global.attachments) = (state.span(keyword), attachments.into_vec());
            let types = state.context.function_parts(ty).1.to_vec();
            let params =
                written.iter().zip(types).map(|(&(_, _, (name, span)), ty)| (name.map(|at| state.name(at)), ty, span));
            Header { params: params.collect(), global }
        })
        .shared();

    let data = |word| after_word(word, common.constant.clone().map(|element| element.value));
    let preferred = after_word("prefalign", parens(alignment()))
        .build(|align, state, span| align.inspect(|_| state.require(Construct::PREFERRED_ALIGNMENT, span)));
    let placement = group((
        after_word("section", string()),
        after_word("partition", string()),
        when(next_word("comdat"), comdat()),
        after_word("align", alignment()),
    ));
    let options = group((preferred, after_word("gc", string()), data("prefix"), data("prologue"), data("personality")));
    let attributes = common.function_attributes.clone().with_span();
    let tail =
        group((maybe(UnnamedAddr::from_text), address_space(), attributes, placement.shared(), options.shared()));
    let attachments = attachments();
    rule(move |input| {
        let mut header = input.parse(&head)?;
        let global = &mut header.global;
        let (unnamed_addr, space, (attributes, attributes_span), placement, options) = input.parse(&tail)?;
        if !global.is_declaration() {
            global.attachments.extend(input.parse(&attachments)?);
        }
        let end = position(input);
        let state = input.state();
        let (comdat, align);
        (global.section, global.partition, comdat, align) = placement;
        // `align` reads as an attribute when nothing stands between the two.
        let is_align = |attribute: &crate::ir::Attribute| attribute.kind() == Some(AttributeKind::Align);
        global.align = align.or(match state.context.find_attribute(attributes, AttributeKind::Align) {
            Some(Payload::Int(bytes)) => Align::new(bytes),
            _ => None,
        });
        let others: Many<_> =
            state.context[attributes].iter().copied().filter(|attribute| !is_align(attribute)).collect();
        (global.unnamed_addr, global.attributes) = (unnamed_addr, state.context.attributes(&others));
        global.address_space = space.unwrap_or(state.types.data_layout().program_address_space);
        global.span = global.span.to(state.span(end - 1));
        if let GlobalKind::Function(signature) = &mut global.kind {
            (signature.preferred_align, signature.gc, signature.prefix, signature.prologue, signature.personality) =
                options;
            signature.attributes_span = attributes_span;
        }
        comdat.inspect(|&comdat| state.set_comdat(global, comdat));
        Ok(header)
    })
    .shared()
}
