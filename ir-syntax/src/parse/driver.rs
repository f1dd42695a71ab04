//! Runs the grammar over an item, an entity or a statement at a time, and recovers from mistakes.
//!
//! The grammar alone ends a statement, since IR is free-form. Line starts matter only in finding the
//! next statement after one that failed.

use std::sync::Arc;

use chumsky::prelude::Parser;

use super::body::{Draft, OpenFunction};
use super::combinators::*;
use super::common::Common;
use super::entities::{entity, permutation};
use super::failure::{Expected, Failure};
use super::globals::{Header, function_header};
use super::input::At;
use super::instructions::instruction;
use super::metadata::attachment;
use super::state::State;
use crate::ir::{Global, GlobalKind, Name, Signature, Type};
use crate::item::{Entity, EntityKind, Key, NodeEntry};
use crate::lex::Token;
use crate::{Code, Diagnostic, Span};

#[derive(Clone)]
struct Driver {
    entity: Shared<()>,
    header: Shared<Header>,
    statement: Shared<(Option<At>, Draft)>,
    use_list_order: Shared<()>,
}

pub(super) fn item(common: &Common) -> Shared<()> {
    let header = function_header(common);
    let (instruction, attachment) = (instruction(common), attachment(&common.node));
    let statement = rule(move |input| {
        let name = take_token(input, Token::LocalDef).inspect(|_| input.skip());
        let draft = input.parse(&instruction)?;
        while take_token(input, Token::Comma).is_some() {
            let attachment = input.parse(&attachment)?;
            input.state().body.push_attachment(attachment);
        }
        Ok((name, draft))
    });
    let use_list_order = first().then(common.ty.clone()).then(common.literal.clone()).ignore_then(permutation());
    let driver = Driver {
        entity: entity(common, &header),
        header: header.then_ignore(token(Token::OpenBrace)).shared(),
        statement: statement.shared(),
        use_list_order: use_list_order.shared(),
    };
    rule(move |input| {
        if input.state().is_loose {
            driver.loose_blocks(input);
        }
        while let Some(token) = input.peek() {
            if token == Token::Define { driver.function(input) } else { driver.other_entity(input) }
        }
        Ok(())
    })
    .shared()
}

/// How much the item held before a statement, so that a broken one leaves nothing behind but its error.
struct Mark {
    diagnostics: usize,
    versioned_faults: usize,
    mentions: usize,
    node_mentions: usize,
    expressions: usize,
    taken_addresses: usize,
}

/// Runs a rule. If it fails, reports that and skips to the first token where `resumes` holds.
#[inline]
fn attempt<O: 'static>(input: &mut Cursor<'_>, rule: &Shared<O>, resumes: fn(&State, At) -> bool) -> Option<O> {
    let checkpoint = input.save();
    let item = &input.state().item;
    let mark = Mark {
        diagnostics: item.diagnostics.len(),
        versioned_faults: item.versioned_faults.len(),
        mentions: item.mentions.len(),
        node_mentions: item.node_mentions.len(),
        expressions: item.expressions.len(),
        taken_addresses: item.taken_addresses.len(),
    };
    match input.parse(rule) {
        Ok(output) => Some(output),
        Err(failure) => {
            input.rewind(checkpoint);
            recover(input, failure, &mark, resumes);
            None
        }
    }
}

/// The input is back at the start of what failed.
#[cold]
fn recover(input: &mut Cursor<'_>, failure: Failure, mark: &Mark, resumes: fn(&State, At) -> bool) {
    let start = position(input);
    let state = input.state();
    let error = failure.diagnose(state, start);
    let item = &mut state.item;
    item.diagnostics.truncate(mark.diagnostics);
    item.versioned_faults.truncate(mark.versioned_faults);
    item.mentions.truncate(mark.mentions);
    item.node_mentions.truncate(mark.node_mentions);
    item.node_classes.truncate(mark.node_mentions);
    item.expressions.truncate(mark.expressions);
    item.taken_addresses.truncate(mark.taken_addresses);
    item.diagnostics.push(error);
    let from = failure.at.max(start + 1);
    let end = (from..).find(|&at| state.kind(at).starts_entity() || resumes(state, at)).unwrap_or(from);
    (start..end).for_each(|_| input.skip());
}

/// A brace that closes a function, and not a struct.
fn closes_function(state: &State, at: At) -> bool {
    state.kind(at) == Token::CloseBrace && state.kind(at + 1).starts_entity()
}

fn resumes_body(state: &State, at: At) -> bool {
    let token = state.kind(at);
    token == Token::LocalDef || token.starts_statement() && state.starts_line(at) || closes_function(state, at)
}

/// Reports and skips attachments that lack the comma before them. Returns whether there are any.
fn skip_loose_attachments(input: &mut Cursor<'_>) -> bool {
    let (start, state) = (position(input), input.state());
    if state.kind(start) != Token::MetadataName {
        return false;
    }
    let message = format!("expected `,` before `{}`", state.quote(state.span(start)));
    state.error(Code::Syntax, state.span(start), message);
    let end = (start + 1..).find(|&at| state.kind(at).starts_entity() || resumes_body(state, at)).unwrap_or(start);
    (start..end).for_each(|_| input.skip());
    true
}

impl Driver {
    fn other_entity(&self, input: &mut Cursor<'_>) {
        let start = position(input);
        if attempt(input, &self.entity, |_, _| false).is_none() {
            let end = position(input);
            input.state().add_broken_entity(start, end);
        }
    }

    fn function(&self, input: &mut Cursor<'_>) {
        let start = position(input);
        let header = attempt(input, &self.header, resumes_body);
        let body_start = position(input);
        let state = input.state();
        let intact = header.is_some();
        let Some(Header { global, params }) = header.or_else(|| state.guess_header(start, body_start)) else {
            while !input.peek().is_none_or(Token::starts_entity) {
                input.skip();
            }
            return;
        };
        let mut open = state.open_function(global, &params, intact);
        let closed = self.statements(input, &mut open);
        let end = position(input);
        let state = input.state();
        let errors = &state.item.diagnostics;
        let swallowed =
            errors.last().is_some_and(|error| error.code.is_syntax() && error.span.end >= state.span(end - 1).start);
        if !closed && intact && !swallowed {
            let error =
                Diagnostic::error(Code::Syntax, state.span(end - 1), "expected `}` after this, to end the function");
            state.item.diagnostics.push(error.with_related(state.span(body_start - 1), "the body starts here"));
        }
        let function = state.close_function(open, state.span_between(body_start - 1, end), closed);
        let Global { name, name_span, span, .. } = *function.header();
        let kind = EntityKind::Function(Arc::new(function));
        state.item.entities.push(Entity { key: Some(Key::Global(name)), name_span, span, kind });
    }

    fn loose_blocks(&self, input: &mut Cursor<'_>) {
        let state = input.state();
        let start = Span::at(state.span(0).start);
        let kind = GlobalKind::Function(Box::new(Signature { defined: true, ..Signature::plain(0) }));
        let header = Global { name_span: start, span: start, ..Global::new(Name::Number(0), Type::UNKNOWN, kind) };
        let mut open = state.open_function(header, &[], false);
        self.statements(input, &mut open);
        let end = position(input);
        let state = input.state();
        let span = state.span_between(0, end);
        let kind = EntityKind::Function(Arc::new(state.close_function(open, span, false)));
        // A loop's dump repeats an exit block for each edge to it.
        state.item.diagnostics.retain(|found| found.code != Code::DuplicateName);
        state.item.entities.push(Entity { key: None, name_span: start, span, kind });
    }

    /// Returns whether the body has its closing brace.
    fn statements(&self, input: &mut Cursor<'_>, open: &mut OpenFunction) -> bool {
        loop {
            let start = position(input);
            let state = input.state();
            match state.kind(start) {
                token if token.starts_entity() => return false,
                Token::Label => {
                    state.add_label(open, start);
                    input.skip();
                }
                Token::CloseBrace => {
                    let next = state.kind(start + 1);
                    let stray =
                        next.starts_statement() && next != Token::UseListOrder && !state.is_type_missing(start + 1);
                    if stray {
                        let failure = Failure { at: start, expected: Expected::Thing("an instruction") };
                        state.item.diagnostics.push(failure.diagnose(state, start));
                    }
                    input.skip();
                    if !stray {
                        return true;
                    }
                }
                Token::UseListOrder => {
                    attempt(input, &self.use_list_order, resumes_body);
                    let end = position(input);
                    let state = input.state();
                    let next = state.kind(end);
                    if next.starts_statement() && next != Token::UseListOrder {
                        state.error(
                            Code::Syntax,
                            state.span(start),
                            "`uselistorder` comes after a function's last block",
                        );
                    }
                    state.add_use_list_order(open, state.span_between(start, end));
                }
                _ => {
                    let parsed =
                        attempt(input, &self.statement, resumes_body).filter(|_| !skip_loose_attachments(input));
                    let end = position(input);
                    let state = input.state();
                    match parsed {
                        Some((name, draft)) => state.add_instruction(open, name, draft, state.span_between(start, end)),
                        None => state.add_broken(open, start, end),
                    }
                }
            }
        }
    }
}

impl State {
    /// `%name = { … }`: a type's definition without the word `type`, not an instruction.
    fn is_type_missing(&self, at: At) -> bool {
        self.kind(at) == Token::LocalDef && !self.kind(at + 2).is_opcode()
    }

    fn add_broken_entity(&mut self, start: At, end: At) {
        let span = self.span_between(start, end);
        let name = match self.kind(start) {
            Token::MetadataId | Token::MetadataIdDef => {
                let id = self.id(start);
                return self.item.nodes.push(NodeEntry {
                    id,
                    span,
                    kind: None,
                    first_mention: 0,
                    mention_count: 0,
                    parsed: Default::default(),
                });
            }
            Token::Attributes => Some(start + 1),
            Token::Declare | Token::Word => (start..end).find(|&at| self.kind(at) == Token::Global),
            _ => Some(start),
        };
        self.add_entity(name.filter(|&at| at < end), EntityKind::Broken, span);
    }

    /// The names in a header that did not parse, so that the body can still be read and the function called.
    fn guess_header(&mut self, start: At, end: At) -> Option<Header> {
        let name = (start..end).find(|&at| matches!(self.kind(at), Token::Global | Token::GlobalDef))?;
        let is_param =
            |&at: &At| self.kind(at) == Token::Local && matches!(self.kind(at + 1), Token::Comma | Token::CloseParen);
        let names: Vec<At> = (name..end).filter(is_param).collect();
        let params: Vec<(Option<Name>, _, _)> =
            names.iter().map(|&at| (Some(self.name(at)), Type::UNKNOWN, self.span(at))).collect();
        let kind = GlobalKind::Function(Box::new(Signature { defined: true, ..Signature::plain(params.len()) }));
        let (name_span, span) = (self.span(name), self.span_between(start, end));
        Some(Header { global: Global { name_span, span, ..Global::new(self.name(name), Type::UNKNOWN, kind) }, params })
    }
}
