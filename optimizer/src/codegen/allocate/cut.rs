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
    left: u64,
}

/// Each edge is next to its reverse.
#[derive(Default)]
pub(crate) struct Network {
    /// The junction of each node but the first two, and the reverse.
    junctions: Vec<u32>,
    nodes: Vec<u32>,
    firsts: Vec<u32>,
    edges: Vec<Edge>,
    levels: Vec<u32>,
    /// How many edges have been looked at.
    pub(crate) work: usize,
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
        }
        *node
    }

    /// `forward` is paid if `from` ends on the source's side and `to` does not, and `backward` the other way round.
    pub(crate) fn connect(&mut self, from: u32, to: u32, forward: f32, backward: f32) {
        for (from, to, cost) in [(from, to, forward), (to, from, backward)] {
            let next = std::mem::replace(&mut self.firsts[from as usize], self.edges.len() as u32);
            self.edges.push(Edge { to, next, left: (cost * UNITS) as u64 + u64::from(cost > 0.0) });
        }
    }

    /// Gives the cost of the cut, whose source's side is then as small as it can be. `None` if that reaches `limit`.
    pub(crate) fn solve(&mut self, limit: f32) -> Option<f32> {
        let (mut total, limit, mut path) = (0u64, (limit * UNITS) as u64, Vec::<usize>::new());
        while self.find_levels() {
            let (mut cursors, mut node) = (self.firsts.clone(), SOURCE as usize);
            loop {
                self.work += 1;
                if node == SINK as usize {
                    let flow = path.iter().map(|&edge| self.edges[edge].left).min().unwrap_or(0);
                    for &edge in &path {
                        self.edges[edge].left -= flow;
                        self.edges[edge ^ 1].left += flow;
                    }
                    total = Some(total.saturating_add(flow)).filter(|&total| total < limit)?;
                    self.work += path.len();
                    path.truncate(path.iter().position(|&edge| self.edges[edge].left == 0).unwrap_or(0));
                } else if let Some(&edge) = self.edges.get(cursors[node] as usize) {
                    // The sink is taken at any distance, which saves most rounds.
                    if edge.left > 0 && (edge.to == SINK || self.levels[edge.to as usize] == self.levels[node] + 1) {
                        path.push(cursors[node] as usize);
                    } else {
                        cursors[node] = edge.next;
                    }
                } else if path.pop().is_some() {
                    self.levels[node] = NONE;
                } else {
                    break;
                }
                node = path.last().map_or(SOURCE, |&edge| self.edges[edge].to) as usize;
            }
        }
        Some(total as f32 / UNITS)
    }

    /// Each node's distance from the source, along edges with room. Gives whether the sink has one.
    fn find_levels(&mut self) -> bool {
        self.levels.clear();
        self.levels.resize(self.firsts.len(), NONE);
        self.levels[SOURCE as usize] = 0;
        let (mut queue, mut done) = (Vec::with_capacity(self.firsts.len()), 0);
        queue.push(SOURCE);
        while let Some(&node) = queue.get(done) {
            let mut cursor = self.firsts[node as usize];
            while let Some(&Edge { to, next, left }) = self.edges.get(cursor as usize) {
                if left > 0 && self.levels[to as usize] == NONE {
                    self.levels[to as usize] = self.levels[node as usize] + 1;
                    queue.extend((to != SINK).then_some(to));
                }
                cursor = next;
            }
            done += 1;
        }
        self.work += self.edges.len();
        self.levels[SINK as usize] != NONE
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
            network.connect(from, to, cost, 0.0);
        }
        assert_eq!(network.solve(INFINITE).map(f32::round), Some(3.0));
        assert_eq!([a, b, c].map(|node| network.is_with_source(node)), [true, false, true]);
    }
}
