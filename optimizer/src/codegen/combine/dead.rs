//! Removes the instructions and parameters that nothing needs.

use crate::codegen::low::{Definition, Effect, Exit, Function, Graph, Value};

/// Gives how often each value is then an argument.
pub(crate) fn remove(function: &mut Function, graph: &Graph) -> Vec<u32> {
    let (mut uses, mut stays) = (vec![0; function.value_count()], vec![false; function.insts.len()]);
    let (mut pending, mut places) =
        (Vec::<Value>::with_capacity(function.value_count()), vec![(0, 0); function.value_count()]);
    for &id in &graph.order {
        let block = &function.blocks[id];
        (0u32..).zip(&block.params).for_each(|(position, param)| places[param.index()] = (id as u32, position));
        for &inst in block.insts.iter().filter(|&&inst| function.inst(inst).effect == Effect::Acts) {
            stays[inst as usize] = true;
            pending.extend(&function.inst(inst).args);
        }
        if !matches!(block.exit, Exit::Jump) {
            pending.extend(&block.args);
        }
    }
    while let Some(value) = pending.pop() {
        uses[value.index()] += 1;
        if uses[value.index()] > 1 {
            continue;
        }
        match (function.definition(value), places[value.index()]) {
            (Definition::Result(inst), _) if !std::mem::replace(&mut stays[inst as usize], true) => {
                pending.extend(&function.inst(inst).args)
            }
            (Definition::Param, (block, position)) => {
                pending.extend(
                    graph.predecessors(block as usize).map(|from| function.blocks[from].args[position as usize]),
                );
            }
            _ => {}
        }
    }
    let is_live = |param: &Value| uses[param.index()] > 0;
    for &id in &graph.order {
        function.blocks[id].insts.retain(|&mut inst| stays[inst as usize]);
        if function.blocks[id].params.iter().all(is_live) {
            continue;
        }
        let params = function.blocks[id].params.clone();
        function.blocks[id].params.retain(|param| is_live(param));
        for from in graph.predecessors(id) {
            let mut receivers = params.iter();
            function.blocks[from].args.retain(|_| receivers.next().is_some_and(is_live));
        }
    }
    uses
}
