//! Follows every value through an allocation, and fails if an instruction could read another. Debug builds run this.

use super::points::Layout;
use super::{Allocation, Move, Place};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::low::{Definition, Function, Value};
use crate::codegen::machine::{Code, Role, span};

/// It is not linear, so larger functions go unchecked.
const MOST_INSTRUCTIONS: usize = 2_000;

/// Which values each place is known to hold, in order.
type State = Vec<(Place, Value)>;

fn held(state: &State, place: Place) -> std::ops::Range<usize> {
    state.partition_point(|entry| entry.0 < place)..state.partition_point(|entry| entry.0 <= place)
}

fn set(state: &mut State, place: Place, values: Vec<Value>) {
    state.splice(held(state, place), values.into_iter().map(|value| (place, value)));
}

fn apply(state: &mut State, Move { to, from, .. }: Move) {
    let values = if let Place::Constant(constant) = from {
        vec![constant]
    } else {
        state[held(state, from)].iter().map(|entry| entry.1).collect()
    };
    set(state, to, values);
}

pub(crate) fn check(low: &Function, code: &Code, layout: &Layout, allocation: &Allocation) -> Result<()> {
    if code.instructions.len() > MOST_INSTRUCTIONS {
        return Ok(());
    }
    let mut entries: Vec<Option<State>> = vec![None; layout.blocks.len()];
    entries[0] = Some(State::new());
    let mut pending = std::collections::BTreeSet::from([0]);
    while let Some(number) = pending.pop_first() {
        let (id, mut state) = (code.order[number], entries[number].clone().unwrap_or_default());
        span(&code.blocks[id]).try_for_each(|index| step(low, code, allocation, index, &mut state))?;
        for next in low.blocks[id].successors.iter().map(|&next| layout.numbers[next] as usize) {
            let before = entries[next].as_ref().map(Vec::len);
            let entry = entries[next].get_or_insert_with(|| state.clone());
            entry.retain(|fact| state.binary_search(fact).is_ok());
            pending.extend((before != Some(entry.len())).then_some(next));
        }
    }
    Ok(())
}

fn step(low: &Function, code: &Code, allocation: &Allocation, index: usize, state: &mut State) -> Result<()> {
    let name = |value| if let Definition::Instance(constant) = low.definition(value) { constant } else { value };
    let (instruction, operands) = (&code.instructions[index], code.operands_of(index));
    let places = &allocation.places[span(&instruction.operands)];
    allocation.before(index).for_each(|step| apply(state, step));
    for (position, (operand, &place)) in operands.iter().zip(places).enumerate() {
        let expected = match operand.role {
            Role::Modify | Role::ModifyAnywhere => name(operands[position - 1].value),
            Role::Read | Role::ReadLate | Role::ReadAnywhere | Role::ReadFixed(_) => name(operand.value),
            _ => continue,
        };
        let is_there = place == Place::Constant(expected) && operand.role.writes()
            || state.binary_search(&(place, expected)).is_ok();
        let is_allowed =
            place.register().is_some() || matches!(operand.role, Role::ReadAnywhere | Role::ModifyAnywhere);
        if !is_allowed || !is_there && !low.is_undefined(expected) {
            return unsupported(format!(
                "this function: its registers were allocated wrongly ({operand:?} of instruction {index}, in {place:?})"
            ));
        }
    }
    if instruction.lines.is_empty() && operands.first().is_some_and(|first| first.role == Role::Source) {
        // Whatever holds the source of a copy holds its result too.
        let pairs = || {
            operands
                .chunks(2)
                .zip(places.chunks(2))
                .map(|(pair, places)| (name(pair[0].value), name(pair[1].value), places[1]))
        };
        let holders = |(source, result, place)| {
            state
                .iter()
                .filter(move |entry| entry.1 == source)
                .map(|entry| entry.0)
                .chain([place])
                .map(move |place| (place, result))
        };
        let renamed: State = pairs().flat_map(holders).collect();
        state.retain(|entry| pairs().all(|(_, result, _)| entry.1 != result));
        state.extend(renamed);
        state.sort_unstable();
        state.dedup();
        allocation.after(index).for_each(|step| apply(state, step));
        return Ok(());
    }
    instruction.clobbers.iter().for_each(|register| set(state, Place::Register(register), Vec::new()));
    for (operand, &place) in operands.iter().zip(places).filter(|(operand, _)| operand.role.writes()) {
        if name(operand.value) == operand.value {
            state.retain(|entry| entry.1 != operand.value);
        }
        set(state, place, vec![name(operand.value)]);
    }
    allocation.after(index).for_each(|step| apply(state, step));
    Ok(())
}
