//! Minimum cuts, by Dinic's algorithm.

pub(crate) const SOURCE: u32 = 0;
pub(crate) const SINK: u32 = 1;
pub(crate) const INFINITE: f32 = 1e12;
const NONE: u32 = u32::MAX;
/// Capacities are whole numbers, so that sums are exact. This many make a cost of 1.
const UNITS: f32 = 65536.0;

#[derive(Clone, Copy)]
struct Edge {
    to: u32,
    next: u32,
    left: i64,
}

#[derive(Default)]
pub(crate) struct Network {
    /// The junction of each node but the first two, and the reverse.
    junctions: Vec<u32>,
    nodes: Vec<u32>,
    /// What each node can still take from the source, less what it can pass to the sink. Those two have no edges.
    surplus: Vec<i64>,
    firsts: Vec<u32>,
    /// Each is next to its reverse.
    edges: Vec<Edge>,
    levels: Vec<u32>,
    /// The nodes to look on from, in the order of their levels.
    reached: Vec<u32>,
    /// How many edges have been looked at.
    pub(crate) work: usize,
}

fn units(cost: f32) -> i64 {
    (cost.min(INFINITE) * UNITS) as i64 + i64::from(cost > 0.0)
}

impl Network {
    pub(crate) fn clear(&mut self) {
        self.junctions.drain(..).for_each(|junction| self.nodes[junction as usize] = NONE);
        self.clear_edges();
    }

    pub(crate) fn clear_edges(&mut self) {
        self.edges.clear();
        self.firsts.clear();
        self.firsts.resize(self.junctions.len() + 2, NONE);
        self.surplus.clear();
        self.surplus.resize(self.firsts.len(), 0);
    }

    /// The node that stands for a junction.
    pub(crate) fn node(&mut self, junction: u32) -> u32 {
        if self.nodes.len() <= junction as usize {
            self.nodes.resize(junction as usize + 1, NONE);
        }
        let node = &mut self.nodes[junction as usize];
        if *node == NONE {
            *node = self.firsts.len() as u32;
            self.junctions.push(junction);
            self.firsts.push(NONE);
            self.surplus.push(0);
        }
        *node
    }

    /// `cost` is paid if `from` ends on the source's side and `to` does not.
    pub(crate) fn connect(&mut self, from: u32, to: u32, cost: f32) {
        let (node, change) = match (from, to) {
            (SOURCE, SINK) => return,
            (SOURCE, node) => (node as usize, units(cost)),
            (node, SINK) => (node as usize, -units(cost)),
            _ => return self.connect_both_ways(from, to, cost, 0.0),
        };
        self.surplus[node] = (self.surplus[node] + change).max(-units(INFINITE));
    }

    /// For two nodes of junctions.
    pub(crate) fn connect_both_ways(&mut self, from: u32, to: u32, forward: f32, backward: f32) {
        for (from, to, cost) in [(from, to, forward), (to, from, backward)] {
            let next = std::mem::replace(&mut self.firsts[from as usize], self.edges.len() as u32);
            self.edges.push(Edge { to, next, left: units(cost) });
        }
    }

    /// Finds the cut whose source's side is smallest, and gives what it saves against one with the source alone on that
    /// side. It gives up once that is known to be less than `least`.
    pub(crate) fn solve(&mut self, least: f32) -> Option<f32> {
        let mut starts: Vec<u32> = (0..).zip(&self.surplus).filter(|node| *node.1 > 0).map(|node| node.0).collect();
        let (mut cursors, mut path) = (Vec::new(), Vec::with_capacity(self.firsts.len()));
        loop {
            starts.retain(|&start| self.surplus[start as usize] > 0);
            let saving = starts.iter().fold(0i64, |sum, &start| sum.saturating_add(self.surplus[start as usize]));
            if saving < units(least) {
                return None;
            }
            if !self.find_levels(&starts, saving) {
                return Some(saving as f32 / UNITS);
            }
            cursors.clone_from(&self.firsts);
            starts.iter().for_each(|&start| self.drain(start as usize, &mut cursors, &mut path));
        }
    }

    /// Sends a node's surplus along ever higher levels, to any node that can pass it to the sink.
    fn drain(&mut self, start: usize, cursors: &mut [u32], path: &mut Vec<usize>) {
        path.clear();
        while self.surplus[start] > 0 {
            let node = path.last().map_or(start, |&edge| self.edges[edge].to as usize);
            self.work += 1;
            if self.surplus[node] < 0 {
                let most = self.surplus[start].min(-self.surplus[node]);
                let flow = path.iter().fold(most, |flow, &edge| flow.min(self.edges[edge].left));
                for &edge in path.iter() {
                    self.edges[edge].left -= flow;
                    self.edges[edge ^ 1].left += flow;
                }
                self.surplus[start] -= flow;
                self.surplus[node] += flow;
                self.work += path.len();
                path.truncate(path.iter().take_while(|&&edge| self.edges[edge].left > 0).count());
            } else if let Some(&edge) = self.edges.get(cursors[node] as usize) {
                if edge.left > 0 && self.levels[edge.to as usize] == self.levels[node] + 1 {
                    path.push(cursors[node] as usize);
                } else {
                    cursors[node] = edge.next;
                }
            } else if path.pop().is_some() {
                self.levels[node] = NONE;
            } else {
                break;
            }
        }
    }

    /// Each node's distance from the source, along edges with room. Gives whether the sink has one. There is no need
    /// to look past a node that can take all of `supply`.
    fn find_levels(&mut self, starts: &[u32], supply: i64) -> bool {
        self.levels.clear();
        self.levels.resize(self.firsts.len(), NONE);
        starts.iter().chain(&[SOURCE]).for_each(|&start| self.levels[start as usize] = 0);
        let (mut done, mut reaches_sink) = (0, false);
        starts.clone_into(&mut self.reached);
        while let Some(&node) = self.reached.get(done) {
            let mut cursor = self.firsts[node as usize];
            while let Some(&Edge { to, next, left }) = self.edges.get(cursor as usize) {
                if left > 0 && self.levels[to as usize] == NONE {
                    self.levels[to as usize] = self.levels[node as usize] + 1;
                    reaches_sink |= self.surplus[to as usize] < 0;
                    if self.surplus[to as usize] > -supply {
                        self.reached.push(to);
                    }
                }
                cursor = next;
            }
            done += 1;
        }
        self.work += self.firsts.len() + 4 * done;
        reaches_sink
    }

    pub(crate) fn is_with_source(&self, node: u32) -> bool {
        self.levels[node as usize] != NONE
    }

    pub(crate) fn sides(&self) -> Vec<bool> {
        self.levels.iter().map(|&level| level != NONE).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cut_is_at_the_narrowest_place_nearest_to_the_source() {
        let mut network = Network::default();
        network.clear();
        let [a, b, c] = [7, 8, 9].map(|junction| network.node(junction));
        for (from, to, cost) in [(SOURCE, a, 9.0), (a, b, 2.0), (b, SINK, 2.0), (a, c, 5.0), (c, SINK, 1.0)] {
            network.connect(from, to, cost);
        }
        assert_eq!(network.solve(0.0).map(f32::round), Some(9.0 - 3.0));
        assert_eq!([a, b, c].map(|node| network.is_with_source(node)), [true, false, true]);
    }
}
