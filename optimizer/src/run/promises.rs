//! Holds values to what attributes and metadata promise of them.

use super::cell::{Cell, Mark, Origin, Site};
use super::concrete::Concrete;
use super::memory::Memory;
use super::object::{Kind, State, count};
use super::shape::Shape;
use super::stop::{Flow, Undefined};
use crate::semantics::domain::Domain;
use crate::semantics::promises::{Promise, Rule};

impl Promise {
    /// `what` names the value in a report.
    #[inline(always)]
    pub(super) fn keep(&self, cells: &mut [Cell], shape: &Shape, memory: &Memory, site: Site, what: &str) -> Flow {
        if !self.rules.is_empty() {
            self.follow_rules(cells, shape, memory, site, what)?;
        }
        match cells.iter().find(|cell| self.is_noundef && !cell.is_defined()) {
            Some(cell) => cell.demand(format_args!("{what}, which must be `noundef`,")).map(drop),
            None => Ok(()),
        }
    }

    fn follow_rules(&self, cells: &mut [Cell], shape: &Shape, memory: &Memory, site: Site, what: &str) -> Flow {
        for (scalar, part) in shape.parts() {
            let cells = &mut cells[part];
            for rule in &self.rules {
                match *rule {
                    _ if !cells.iter().all(Cell::is_defined) => {}
                    Rule::Dereferenceable { or_null: true, .. } if cells[0].value == 0 => {}
                    Rule::Dereferenceable { bytes, .. } => require_bytes(cells[0], bytes, memory, what)?,
                    _ => {
                        let mut domain = Concrete::new(site);
                        let lane = domain.join(cells, scalar.width);
                        let holds = rule.holds(&mut domain, scalar.ty, &lane.bits);
                        if domain.known(&holds) == Some(0) {
                            cells.fill(Cell::poison(Mark::new(Origin::BrokenPromise, site)));
                        }
                    }
                }
            }
        }
        Ok(())
    }
}

fn require_bytes(first: Cell, bytes: u64, memory: &Memory, what: &str) -> Flow {
    let object = memory.object(first);
    let is_there = object.is_some_and(|it| {
        matches!(it.kind, Kind::Missing(_)) || it.state != State::Gone && it.range(first.value, bytes).is_some()
    });
    if !is_there {
        let (bytes, place) = (count(bytes, "byte"), memory.show_pointer(first));
        let stop =
            Undefined::Promise.stop(format_args!("{what} must be `dereferenceable` for {bytes}, and is {place}"));
        return Err(object.into_iter().fold(stop, |stop, object| object.annotate(stop)));
    }
    Ok(())
}
