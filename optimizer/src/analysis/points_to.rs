//! Which objects each pointer of a module may point into (Andersen), and so which local variables may be written.
//!
//! A *node* is a pointer value, or the contents of an *object*: a local variable or a stack slot. It holds objects, and
//! neither the order of instructions nor fields are told apart. All else is one object, the *outside*. What that holds
//! has escaped. A pointer that becomes a number, or part of a vector or an aggregate, escapes.

use ir_syntax::ir::{AttributeKind, CastOp, Const, ConstantKind, Function, Global, Inst, Name, Op, Value};
use ir_syntax::meaning::Transfer;
use rustc_hash::{FxHashMap, FxHashSet};

use super::alias::is_simple_access;
use super::call_graph::{CallGraph, globals_in_constant, globals_in_metadata};
use super::objects::base_of;
use super::variables::is_closed;
use crate::semantics::calls::{PlainTransfer, is_lifetime_marker};
use crate::semantics::program::Program;

/// How many steps the solver may take for each node.
const STEPS_PER_NODE: usize = 40;

type Id = usize;

const OUTSIDE: Id = 0;
/// A pointer to the outside.
const UNKNOWN: Id = 1;

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Contents(Name),
    Constant(Const),
    Local(Name, Value),
    Result(Name),
}

#[derive(Clone, Default)]
struct Node {
    objects: Vec<Id>,
    /// The nodes that hold all that this one does.
    copies: Vec<Id>,
    /// The nodes that are loaded through it, and those that are stored through it.
    loads: Vec<Id>,
    stores: Vec<Id>,
}

/// The variables that no pointer writes and that do not escape. `None` if the steps run out.
pub(crate) fn unwritten(program: Program<'_>, graph: &CallGraph) -> Option<FxHashSet<Name>> {
    let (ids, held, edges, work, written) = Default::default();
    let mut solver =
        Solver { program, graph, nodes: vec![Node::default(); 2], ids, held, edges, work, written, steps: 0 };
    solver.hold(UNKNOWN, OUTSIDE);
    solver.escape(graph.in_metadata.clone());
    program.earlier.all_globals(program.module).for_each(|global| solver.read_global(global));
    let limit = STEPS_PER_NODE * (solver.nodes.len() + 1000);
    while let Some((node, object)) = solver.work.pop() {
        solver.pass_on(node, object);
        (solver.steps < limit).then_some(())?;
    }
    let is_unwritten = |(key, id): (&Key, &Id)| match key {
        Key::Contents(name) if !solver.written.contains(id) => Some(*name),
        _ => None,
    };
    Some(solver.ids.iter().filter_map(is_unwritten).collect())
}

struct Solver<'a> {
    program: Program<'a>,
    graph: &'a CallGraph,
    nodes: Vec<Node>,
    ids: FxHashMap<Key, Id>,
    held: FxHashSet<(Id, Id)>,
    edges: FxHashSet<(Id, Id)>,
    /// Each node with an object that it has yet to pass on.
    work: Vec<(Id, Id)>,
    written: FxHashSet<Id>,
    steps: usize,
}

impl Solver<'_> {
    fn hold(&mut self, node: Id, object: Id) {
        self.steps += 1;
        if self.held.insert((node, object)) {
            self.nodes[node].objects.push(object);
            self.work.push((node, object));
        }
    }

    fn copy(&mut self, from: Id, to: Id) {
        self.steps += 1;
        // Whoever reads the outside gets the outside, which stands for all that has escaped.
        let from = if from == OUTSIDE { UNKNOWN } else { from };
        if self.edges.insert((from, to)) {
            self.nodes[from].copies.push(to);
            (0..self.nodes[from].objects.len()).for_each(|place| self.hold(to, self.nodes[from].objects[place]));
        }
    }

    fn pass_on(&mut self, node: Id, object: Id) {
        if node == OUTSIDE {
            self.written.insert(object);
            self.copy(object, OUTSIDE);
            return self.hold(object, OUTSIDE);
        }
        (0..self.nodes[node].copies.len()).for_each(|place| self.hold(self.nodes[node].copies[place], object));
        (0..self.nodes[node].loads.len()).for_each(|place| self.copy(object, self.nodes[node].loads[place]));
        for place in 0..self.nodes[node].stores.len() {
            self.written.insert(object);
            self.copy(self.nodes[node].stores[place], object);
        }
    }

    fn fresh(&mut self) -> Id {
        self.nodes.push(Node::default());
        self.nodes.len() - 1
    }

    fn id(&mut self, key: Key) -> Id {
        self.ids.get(&key).copied().unwrap_or_else(|| {
            let id = self.fresh();
            *self.ids.entry(key).or_insert(id)
        })
    }

    fn object(&mut self, name: Name) -> Id {
        if self.program.global(name).is_some_and(is_closed) { self.id(Key::Contents(name)) } else { OUTSIDE }
    }

    fn escape(&mut self, names: Vec<Name>) {
        for name in names {
            let object = self.object(name);
            self.hold(OUTSIDE, object);
        }
    }

    /// A value that is no pointer may be the bytes of any that has escaped.
    fn value(&mut self, function: &Function, value: Value) -> Id {
        let mut named = Vec::new();
        match value {
            Value::Const(constant)
                if let Some(base) = base_of(function, constant).filter(|_| function.ty(value).is_ptr()) =>
            {
                let (node, object) = (self.id(Key::Constant(constant)), self.object(base));
                self.hold(node, object);
                return node;
            }
            Value::Const(constant) => globals_in_constant(self.program, constant, &mut named),
            Value::Metadata(metadata) => globals_in_metadata(self.program, metadata, &mut named),
            Value::Inst(_) | Value::Param(_) if function.ty(value).is_ptr() => {
                return self.id(Key::Local(function.name(), value));
            }
            _ => {}
        }
        self.escape(named);
        UNKNOWN
    }

    /// Whether its calls are all known, and its parameters are their arguments.
    fn is_followed(&self, function: &Function) -> bool {
        let is_writable = |&list| function.context().find_attribute(list, AttributeKind::Writable).is_some();
        self.graph.has_only_known_calls(function.header())
            && self.program.may_trust_body(function)
            && !function.context().function_parts(function.header().value_type).2
            && !function.signature().param_attributes.iter().any(is_writable)
            && (0..function.params().len()).all(|param| !self.program.has_own_storage(function, param))
    }

    fn read_global(&mut self, global: &Global) {
        let (program, contents, mut named) = (self.program, self.object(global.name), Vec::new());
        for constant in global.constants() {
            program.module.context().walk_constant(constant, &mut |part| {
                let is_computed =
                    matches!(&part.kind, ConstantKind::Expr(expr) if !matches!(expr.op, Op::GetElementPtr(_)));
                let held = part.named_global().map(|name| self.object(name)).or(is_computed.then_some(OUTSIDE));
                held.inspect(|&object| self.hold(contents, object));
            });
        }
        global.attachments.iter().for_each(|it| globals_in_metadata(program, it.node, &mut named));
        if let Some(function) = program.earlier.function(program.module, global.name) {
            let tables = function.wanted_globals().iter().flat_map(Global::constants);
            tables.for_each(|table| globals_in_constant(program, table, &mut named));
            let is_followed = self.is_followed(function);
            for param in (0..function.params().len() as u32).filter(|_| !is_followed) {
                let param = self.value(function, Value::Param(param));
                self.hold(param, OUTSIDE);
            }
            let result = if is_followed && function.result_type().is_ptr() {
                self.id(Key::Result(global.name))
            } else {
                OUTSIDE
            };
            for inst in function.all_insts().filter(|&inst| !function.op(inst).is_debug()) {
                self.read_inst(function, inst, result);
            }
        }
        self.escape(named);
    }

    fn read_inst(&mut self, function: &Function, inst: Inst, result: Id) {
        let operands: Vec<Id> = function.operands(inst).iter().map(|&operand| self.value(function, operand)).collect();
        let own = if function.ty(inst).is_ptr() { self.value(function, inst.into()) } else { OUTSIDE };
        let callee = self
            .program
            .callee(function, inst)
            .and_then(|it| self.program.earlier.function(self.program.module, it.name));
        match (function.op(inst), PlainTransfer::of(function, inst)) {
            (Op::Alloca { .. }, _) => {
                let slot = self.fresh();
                self.hold(own, slot);
            }
            (Op::GetElementPtr(_) | Op::Cast(CastOp::Bitcast), _) => self.copy(operands[0], own),
            (Op::Phi, _) => operands.iter().step_by(2).for_each(|&entry| self.copy(entry, own)),
            (Op::Select, _) => operands[1..].iter().for_each(|&arm| self.copy(arm, own)),
            (Op::Ret, _) => operands.iter().for_each(|&value| self.copy(value, result)),
            (Op::Load(_), _) if is_simple_access(function, inst) => self.nodes[operands[0]].loads.push(own),
            (Op::Store(_), _) if is_simple_access(function, inst) => self.nodes[operands[1]].stores.push(operands[0]),
            (_, Some(PlainTransfer { kind: Transfer::Fill, .. })) => self.nodes[operands[1]].stores.push(UNKNOWN),
            (_, Some(_)) => {
                let bytes = self.fresh();
                self.nodes[operands[2]].loads.push(bytes);
                self.nodes[operands[1]].stores.push(bytes);
            }
            (Op::ICmp(_), _) => {}
            _ if is_lifetime_marker(function, inst)
                && function.call_args(inst).last().is_some_and(|it| it.is_local()) => {}
            _ => {
                let callee = callee.filter(|callee| self.is_followed(callee));
                for (index, &operand) in operands.iter().enumerate() {
                    let param = callee.filter(|callee| (1..=callee.params().len()).contains(&index));
                    let to = param.map_or(OUTSIDE, |callee| self.value(callee, Value::Param(index as u32 - 1)));
                    self.copy(operand, to);
                }
                let given = callee.map_or(UNKNOWN, |callee| self.id(Key::Result(callee.name())));
                self.copy(given, own);
            }
        }
    }
}
