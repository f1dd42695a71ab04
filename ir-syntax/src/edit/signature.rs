//! Changes to what a function takes and gives, and to the calls that must follow them.

use std::sync::Arc;

use super::Editor;
use crate::Span;
use crate::ir::{
    Attribute, AttributeKind, Attributes, CallInfo, Context, Function, Global, GlobalKind, Inst, Name, Param,
    Signature, Type, Value,
};

impl Editor {
    /// Starts a function that the module does not have yet, with one empty block. `Change::set_function` adds it.
    ///
    /// # Panics
    /// If the header is no function's, or there is not one name for each of its parameters.
    pub fn define(context: &Arc<Context>, header: Global, names: &[Name]) -> Self {
        let types = context.function_parts(header.value_type).1;
        assert_eq!(types.len(), names.len(), "each parameter has a name");
        let params = names.iter().zip(types).map(|(&name, &ty)| Param { name, ty, span: Span::default() }).collect();
        let mut editor = Self::new(&Function::new(context.clone(), header, params));
        editor.signature_mut().defined = true;
        editor.add_block(context.name("entry"), None);
        editor
    }

    /// The function's convention, personality and so on. There must stay one list of attributes for each parameter.
    pub fn signature_mut(&mut self) -> &mut Signature {
        match &mut self.header_mut().kind {
            GlobalKind::Function(signature) => signature,
            _ => panic!("a function's header has a signature"),
        }
    }

    fn retype(&mut self, result: Type) {
        let params: Vec<Type> = self.params().iter().map(|param| param.ty).collect();
        let is_variadic = self.context().function_parts(self.header().value_type).2;
        self.header_mut().value_type = self.context().function_type(result, &params, is_variadic);
    }

    /// Adds a parameter after the others. The name is a wish.
    pub fn add_param(&mut self, name: Name, ty: Type, attributes: Attributes) -> Value {
        self.function.params.push(Param { name, ty, span: Span::default() });
        self.uses.add_param();
        self.signature_mut().param_attributes.push(attributes);
        self.retype(self.result_type());
        Value::Param(self.params().len() as u32 - 1)
    }

    /// Removes a parameter, as [`Self::erase`] does an instruction. The later ones move up, so an `allocsize` that
    /// counts them is the caller's to remove.
    pub fn erase_param(&mut self, index: u32) {
        self.orphan_uses(Value::Param(index));
        for later in index + 1..self.params().len() as u32 {
            self.replace_uses(Value::Param(later), Value::Param(later - 1));
        }
        self.function.params.remove(index as usize);
        self.signature_mut().param_attributes.remove(index as usize);
        self.retype(self.result_type());
    }

    /// Drops what the attributes say of the old result. The caller rewrites each `ret`.
    pub fn set_result_type(&mut self, ty: Type) {
        let context = self.context().clone();
        let signature = self.signature_mut();
        signature.result_attributes = Attributes::NONE;
        signature.param_attributes.iter_mut().for_each(|list| *list = without_returned(&context, *list));
        self.retype(ty);
    }

    /// Makes a call pass other arguments to a callee of this type. Its bundles and targets stay. If the result's type
    /// changes, the old result counts as erased.
    ///
    /// # Panics
    /// If the instruction is no call.
    pub fn retype_call(&mut self, call: Inst, function_type: Type, arguments: &[(Value, Attributes)]) {
        let (context, old) = (self.context().clone(), self.call_info(call).expect("the instruction is a call"));
        let rest = &self.operands(call)[1 + old.arg_attributes.len()..];
        let values = arguments.iter().map(|&(value, _)| value);
        let operands: Vec<Value> =
            [self.operand(call, 0)].into_iter().chain(values).chain(rest.iter().copied()).collect();
        let arg_attributes = arguments.iter().map(|&(_, list)| list).collect();
        let mut info = CallInfo { function_type, arg_attributes, ..old.clone() };
        let result = context.function_parts(function_type).0;
        if result != self.ty(call) {
            info.result_attributes = Attributes::NONE;
            info.arg_attributes.iter_mut().for_each(|list| *list = without_returned(&context, *list));
            self.change_result(call, result);
        }
        self.rewrite(call, self.op(call).with_call(context.call(&info)), &operands);
    }
}

fn without_returned(context: &Context, list: Attributes) -> Attributes {
    let stays = |attribute: &Attribute| attribute.kind() != Some(AttributeKind::Returned);
    context.attributes(&context[list].iter().copied().filter(stays).collect::<Vec<_>>())
}
