//! Loads and stores of some lanes of a vector.

use ir_syntax::meaning::Intrinsic::{self, *};

use super::cell::Cells;
use super::compute::Value;
use super::machine::Machine;
use super::stop::Flow;

impl Machine<'_> {
    /// The arguments are `[pointer, …, mask, other lanes]` for a load, and `[value, pointer, …, mask]` for a store.
    pub(super) fn masked(&mut self, intrinsic: Intrinsic, values: &[Value<'_>]) -> Flow<Option<Cells>> {
        let is_load = matches!(intrinsic, MaskedLoad | Gather | ExpandLoad);
        let (pointers, mask, data) = match values {
            [pointers, .., mask, data] if is_load => (pointers, mask, data),
            [data, pointers, .., mask] => (pointers, mask, data),
            _ => return Ok(None),
        };
        let (mut cells, module, mut done) = (Cells::from_slice(data.cells), self.frame().code.module, 0);
        for (lane, (scalar, part)) in data.shape.parts().enumerate() {
            if scalar.is_packed {
                return Ok(None);
            }
            if mask.cells[lane].demand("the mask")? != 0 {
                let address = match intrinsic {
                    Gather | Scatter => pointers.cells[lane],
                    ExpandLoad | CompressStore => pointers.cells[0].plus(data.shape.scalars[done].position / 8),
                    _ => pointers.cells[0].plus(scalar.position / 8),
                };
                let shape = self.linked.shape(module, scalar.ty)?;
                match is_load {
                    true => cells[part].copy_from_slice(&self.memory.load(address, &shape, 1)?),
                    false => self.memory.store(address, &shape, 1, &cells[part])?,
                }
                done += 1;
            }
        }
        Ok(Some(cells))
    }
}
