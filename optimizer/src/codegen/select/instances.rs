//! Lines the selected blocks up, and puts each constant that must be in a register there.

use ir_syntax::ir;
use rustc_hash::FxHashMap;

use crate::codegen::low::{BlockId, Definition, Function, Graph, Value};
use crate::codegen::machine::{Code, Instruction, Operand, Role, span};

/// The emit order, with each edge block right after its source, which keeps live ranges short.
fn allocation_order(low: &Function) -> Vec<BlockId> {
    let mut order = Vec::with_capacity(low.blocks.len());
    for &block in &low.order {
        let start = order.len();
        order.push(block);
        for place in start.. {
            let Some(&from) = order.get(place) else { break };
            order.extend(low.blocks[from].successors.iter().filter(|&&next| low.blocks[next].is_edge));
        }
    }
    order
}

/// Where each constant that must be in a register is put there: once in a block, or once before a loop.
#[derive(Default)]
struct Instances {
    of: FxHashMap<(Value, BlockId), Value>,
    /// For each block, those that it makes for the loop after it.
    hoisted: FxHashMap<BlockId, Vec<Value>>,
}

fn needs_instance(low: &Function, operand: Operand) -> bool {
    matches!(operand.role, Role::Read | Role::ReadLate | Role::ReadAnywhere) && low.constant(operand.value).is_some()
}

/// Lines the blocks up, and adds the instructions that make constants.
pub(super) fn assemble<'a>(
    low: &mut Function,
    graph: &Graph,
    body: impl Fn(BlockId) -> &'a [Instruction],
    operands: &[Operand],
) -> Code {
    let current = |low: &Function, operand: &Operand| Operand { value: low.current(operand.value), ..*operand };
    let mut code = Code { order: allocation_order(low), blocks: vec![0..0; low.blocks.len()], ..Code::default() };
    code.instructions.reserve(code.order.iter().map(|&block| body(block).len()).sum::<usize>() * 9 / 8);
    code.operands.reserve(operands.len() * 9 / 8);
    let mut instances = Instances::default();
    for &block in &code.order {
        let frequency = |block: BlockId| low.blocks[block].frequency;
        let home = graph
            .before_loops(block)
            .fold(block, |best, before| if frequency(before) < frequency(best) / 2.0 { before } else { best });
        for operand in body(block)
            .iter()
            .take_while(|_| home != block)
            .flat_map(|instruction| &operands[span(&instruction.operands)])
        {
            let operand = current(low, operand);
            if needs_instance(low, operand) {
                let instance = *instances.of.entry((operand.value, home)).or_insert_with(|| {
                    let instance = low.add_value(Definition::Instance(operand.value), low.room(operand.value));
                    instances.hoisted.entry(home).or_default().push(instance);
                    instance
                });
                instances.of.insert((operand.value, block + low.blocks.len()), instance);
            }
        }
    }
    let mut own = Vec::new();
    for block in code.order.clone() {
        let (start, key) = (code.instructions.len() as u32, block + low.blocks.len());
        for (position, instruction) in body(block).iter().enumerate() {
            if position + 1 == body(block).len() {
                for instance in instances.hoisted.remove(&block).unwrap_or_default() {
                    make_instance(&mut code, low, instance, instruction.source);
                }
            }
            own.clear();
            own.extend(operands[span(&instruction.operands)].iter().map(|it| current(low, it)));
            for operand in &mut own {
                if needs_instance(low, *operand) {
                    let constant = operand.value;
                    operand.value = *instances.of.entry((constant, key)).or_insert_with(|| {
                        let instance = low.add_value(Definition::Instance(constant), low.room(constant));
                        make_instance(&mut code, low, instance, instruction.source);
                        instance
                    });
                }
            }
            push(&mut code, instruction.clone(), &own);
        }
        code.blocks[block] = start..code.instructions.len() as u32;
    }
    code
}

fn make_instance(code: &mut Code, low: &Function, instance: Value, source: Option<ir::Inst>) {
    let Definition::Instance(constant) = low.definition(instance) else { return };
    let operands =
        [Operand { value: constant, role: Role::Source }, Operand { value: instance, role: Role::ModifyAnywhere }];
    push(code, Instruction { source, ..Instruction::default() }, &operands);
}

fn push(code: &mut Code, instruction: Instruction, operands: &[Operand]) {
    let start = code.operands.len() as u32;
    code.operands.extend(operands);
    code.instructions.push(Instruction { operands: start..code.operands.len() as u32, ..instruction });
}
