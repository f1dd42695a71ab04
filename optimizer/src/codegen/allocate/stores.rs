//! Decides where a web is stored: as seldom as can be, but on every way from a write to a place where it is at home.

use super::cut::{Network, SINK, SOURCE};
use super::points::{self, Layout, Point, Range};
use super::webs::Web;
use crate::codegen::registers::Reg;

/// Where a run in registers begins, with a value that may not be at home yet.
#[derive(Clone, Copy)]
struct Origin {
    node: u32,
    point: Point,
    register: Reg,
}

/// Gives each store's register, and a point of the instruction that it follows.
pub(crate) fn place(web: &Web, held: &[(Range, Reg)], layout: &Layout, network: &mut Network) -> Vec<(Point, Reg)> {
    let writes: Vec<Point> = web.uses.iter().filter(|it| it.writes).map(|it| it.points.start).collect();
    let is_write = |point: Point| writes.binary_search(&point).is_ok();
    let (mut runs, mut origin) = (Vec::new(), None::<Origin>);
    network.clear();
    for (index, &(range, register)) in held.iter().enumerate() {
        for (Range { start, end }, block) in layout.spans(range) {
            if start == block.points.start {
                origin = Some(Origin { node: network.node(block.junctions[0]), point: start, register });
            }
            if let Some(&point) =
                writes[..writes.partition_point(|&write| write < end)].last().filter(|&&write| write >= start)
            {
                origin = Some(Origin { node: SOURCE, point, register });
            }
            let goal = match held.get(index + 1) {
                _ if end == block.points.end => Some(network.node(block.junctions[1])),
                Some((next, _)) if next.start == end => continue,
                _ => (!is_write(end) && points::find(&web.ranges, end).is_some()).then_some(SINK),
            };
            if let (Some(origin), Some(goal)) = (origin.take(), goal) {
                network.connect(origin.node, goal, block.move_cost);
                runs.push((origin, goal));
            }
        }
    }
    network.solve(0.0);
    let is_cut = |&(origin, goal): &(Origin, u32)| network.is_with_source(origin.node) && !network.is_with_source(goal);
    runs.into_iter().filter(is_cut).map(|(origin, _)| (origin.point, origin.register)).collect()
}
