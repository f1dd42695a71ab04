//! The declarations of a fragment's missing globals, worked out from how they are used.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Module;
use crate::ir::{
    Attribute, AttributeKind, Attributes, CallInfo, ConstantKind, Context, Function, Global, GlobalKind, Inst, Name,
    Op, Signature, ThreadLocal, Type, TypeKind, Variable,
};
use crate::item::Key;
use crate::meaning::Intrinsic;
use crate::meaning::library::{LibraryFunction, Returns};

/// A call and its callee must agree on these. Other attributes may hold for one call only.
const PART_OF_CONVENTION: [AttributeKind; 5] = {
    use AttributeKind::{ByVal, InReg, SignExt, StructRet, ZeroExt};
    [ByVal, InReg, SignExt, StructRet, ZeroExt]
};

#[derive(Default)]
struct Uses<'m> {
    count: usize,
    first_call: Option<&'m CallInfo>,
    is_personality: bool,
    is_thread_local: bool,
    /// The type of each load and store that names it directly.
    accesses: Vec<Type>,
}

/// A declaration for each global among `keys`, with the item of its first use.
pub(super) fn globals(module: &Module, keys: &[Key]) -> FxHashMap<Name, (usize, Global)> {
    let wanted: FxHashSet<Key> = keys.iter().copied().collect();
    let (mut first_uses, mut uses) = (FxHashMap::default(), FxHashMap::<Name, Uses<'_>>::default());
    for (index, item) in module.items.iter().enumerate() {
        for mention in item.mentions.iter().filter(|mention| wanted.contains(&mention.key)) {
            if let Key::Global(name) = mention.key {
                first_uses.entry(name).or_insert((index, mention));
                uses.entry(name).or_default().count += 1;
            }
        }
    }
    for function in module.functions().map(|function| &**function.value) {
        let personality = function.signature().personality.and_then(|value| named(function, value.into()));
        if let Some(uses) = personality.and_then(|name| uses.get_mut(&name)) {
            uses.is_personality = true;
        }
        function.all_insts().for_each(|inst| note_uses(function, inst, &mut uses));
    }
    let declare = |(name, (index, mention)): (Name, (usize, &crate::item::Mention))| {
        let address_space = if let TypeKind::Ptr(space) = module.context().kind(mention.ty) { space } else { 0 };
        let global = declaration(module.context(), name, &uses[&name]);
        (name, (index, Global { name_span: mention.span, span: mention.span, address_space, ..global }))
    };
    first_uses.into_iter().map(declare).collect()
}

fn named(function: &Function, value: crate::ir::Value) -> Option<Name> {
    if let ConstantKind::Global(name) = function.constant(value)?.kind { Some(name) } else { None }
}

fn note_uses<'m>(function: &'m Function, inst: Inst, all: &mut FxHashMap<Name, Uses<'m>>) {
    for (index, &operand) in function.operands(inst).iter().enumerate() {
        let Some(uses) = named(function, operand).and_then(|name| all.get_mut(&name)) else { continue };
        match (function.op(inst), index) {
            (Op::Load(_), 0) => uses.accesses.push(function.ty(inst)),
            (Op::Store(_), 1) => uses.accesses.push(function.ty(function.operand(inst, 0))),
            (_, 0) => uses.first_call = uses.first_call.or(function.call_info(inst)),
            _ => uses.is_thread_local |= function.calls(inst, Intrinsic::ThreadLocalAddress),
        }
    }
}

fn declaration(context: &Context, name: Name, uses: &Uses<'_>) -> Global {
    let function = |ty, signature| Global::new(name, ty, GlobalKind::Function(Box::new(signature)));
    if let Some(call) = uses.first_call {
        let fixed = context.function_parts(call.function_type).1.len();
        let lists = call.arg_attributes.iter().map(|&list| convention_part(context, list));
        let signature = Signature {
            convention: call.convention,
            result_attributes: convention_part(context, call.result_attributes),
            param_attributes: lists.chain(std::iter::repeat(Attributes::NONE)).take(fixed).collect(),
            ..Signature::plain(fixed)
        };
        let known = LibraryFunction::from_name(&context.name_text(name));
        let returns_twice = known.is_some_and(|known| known.returns() == Returns::Twice);
        let attributes =
            context.attributes(returns_twice.then_some(Attribute::flag(AttributeKind::ReturnsTwice)).as_slice());
        return Global { attributes, ..function(call.function_type, signature) };
    }
    if uses.is_personality {
        return function(context.function_type(Type::I32, &[], true), Signature::plain(0));
    }
    let is_scalar = uses.accesses.len() == uses.count && uses.accesses.iter().all(|&ty| ty == uses.accesses[0]);
    // An empty array claims nothing about the size.
    let ty = if is_scalar { uses.accesses[0] } else { context.ty(TypeKind::Array { len: 0, element: Type::I8 }) };
    let thread_local = uses.is_thread_local.then_some(ThreadLocal::GeneralDynamic);
    Global { thread_local, ..Global::new(name, ty, GlobalKind::Variable(Variable::default())) }
}

fn convention_part(context: &Context, list: Attributes) -> Attributes {
    let is_part = |attribute: &Attribute| attribute.kind().is_some_and(|kind| PART_OF_CONVENTION.contains(&kind));
    context.attributes(&context[list].iter().copied().filter(is_part).collect::<Vec<_>>())
}
