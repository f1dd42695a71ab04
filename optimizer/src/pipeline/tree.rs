//! A pipeline: groups and numbered instances of passes.

use std::fmt;

use ir_syntax::nearest;

use super::table::{Entry, Gate, Level};
use crate::passes::{self, Pass, Role, Scope};

/// Its `Display` draws it as a tree.
#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    pub(super) nodes: Vec<Node>,
    pub(super) instances: Vec<Instance>,
    /// Whether `jump` runs after each pass that changes control flow.
    cleans_up: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Node {
    /// An index into the instances, which are in running order.
    Instance(usize),
    Group {
        name: &'static str,
        gate: Option<Gate>,
        nodes: Vec<Node>,
    },
}

#[derive(Clone, Debug)]
pub(super) struct Instance {
    pub(super) pass: &'static Pass,
    /// The pass's name, with a number if the pipeline has it more than once.
    pub(super) name: String,
    pub(super) enabled: bool,
    pub(super) role: Role,
}

impl Pipeline {
    /// The level's tree, with `jump` after each pass that changes control flow.
    pub fn for_level(level: Level) -> Self {
        let mut pipeline = Self { cleans_up: true, ..Self::default() };
        pipeline.nodes = pipeline.add_entries(level, level.entries());
        pipeline.numbered()
    }

    /// Exactly these passes, in this order.
    pub fn of(passes: impl IntoIterator<Item = &'static Pass>) -> Self {
        let mut pipeline = Self::default();
        pipeline.nodes = passes.into_iter().map(|pass| pipeline.add(pass)).collect();
        pipeline.numbered()
    }

    /// With one more pass at the end.
    #[must_use]
    pub fn then(mut self, pass: &'static Pass) -> Self {
        let node = self.add(pass);
        self.nodes.push(node);
        self.numbered()
    }

    fn add(&mut self, pass: &'static Pass) -> Node {
        self.instances.push(Instance { pass, name: pass.name.to_owned(), enabled: true, role: Role::Whole });
        Node::Instance(self.instances.len() - 1)
    }

    fn add_entries(&mut self, level: Level, entries: &[Entry]) -> Vec<Node> {
        let add = |entry: &Entry| match *entry {
            Entry::Pass(name) | Entry::Early(name) if level.leaves_out(name) => None,
            Entry::Pass(name) | Entry::Early(name) => {
                let node = self.add(passes::find(name).expect("the table names only passes"));
                if let Entry::Early(_) = entry {
                    self.instances.last_mut()?.role = Role::Early;
                }
                Some(node)
            }
            Entry::Group(name, gate, entries) => {
                let nodes = self.add_entries(level, entries);
                (!nodes.is_empty()).then_some(Node::Group { name, gate, nodes })
            }
        };
        entries.iter().filter_map(add).collect()
    }

    fn numbered(mut self) -> Self {
        let all: Vec<&Pass> = self.instances.iter().map(|instance| instance.pass).collect();
        for (place, Instance { pass, name, .. }) in self.instances.iter_mut().enumerate() {
            let count = |among: &[&Pass]| among.iter().filter(|other| **other == *pass).count();
            *name =
                if count(&all) > 1 { format!("{}{}", pass.name, count(&all[..=place])) } else { pass.name.to_owned() };
        }
        self
    }

    /// The pass of each instance that is not disabled, in running order.
    pub fn passes(&self) -> impl Iterator<Item = &'static Pass> + '_ {
        self.instances.iter().filter(|instance| instance.enabled).map(|instance| instance.pass)
    }

    /// Turns off an instance (`ccp2`), every instance of a pass (`ccp`), or a group (`loops`).
    ///
    /// # Errors
    /// A sentence that names the nearest, if the name is none of these.
    pub fn disable(&mut self, name: &str) -> Result<(), String> {
        let mut names: Vec<(String, usize)> = Vec::new();
        walk(&self.nodes, &mut Vec::new(), &mut |groups, index| {
            let own = [&self.instances[index].name[..], self.instances[index].pass.name];
            names.extend(own.iter().chain(groups).map(|&name| (name.to_owned(), index)));
        });
        let known = || names.iter().map(|(name, _)| &name[..]).chain(passes::all().map(|pass| pass.name));
        if !known().any(|known| known == name) {
            let hint = nearest(name, known())
                .map_or("`irlsp passes` lists them".into(), |near| format!("did you mean `{near}`?"));
            return Err(format!("there is no pass, instance or group `{name}` to disable; {hint}"));
        }
        names.iter().filter(|(known, _)| known == name).for_each(|&(_, index)| self.instances[index].enabled = false);
        self.cleans_up &= name != passes::cfg::jump::PASS.name;
        Ok(())
    }

    /// `jump` would only undo what `crited` has done for the passes after it.
    pub(super) fn cleans_up_after(&self, pass: &Pass) -> bool {
        self.cleans_up && *pass != passes::cfg::jump::PASS && *pass != passes::cfg::crited::PASS
    }

    /// Whether each function can go through the node without waiting for the others.
    pub(super) fn is_per_function(&self, node: &Node) -> bool {
        match node {
            Node::Instance(index) => !matches!(self.instances[*index].pass.scope, Scope::Module(_)),
            Node::Group { nodes, .. } => nodes.iter().all(|node| self.is_per_function(node)),
        }
    }

    /// Whether a function must wait for its callees before it goes through the node.
    pub(super) fn wants_callees_first(&self, node: &Node) -> bool {
        match node {
            Node::Instance(index) => {
                self.instances[*index].enabled && matches!(self.instances[*index].pass.scope, Scope::CalleesFirst(_))
            }
            Node::Group { nodes, .. } => nodes.iter().any(|node| self.wants_callees_first(node)),
        }
    }

    fn draw(&self, f: &mut fmt::Formatter<'_>, nodes: &[Node], margin: &str) -> fmt::Result {
        for (position, node) in nodes.iter().enumerate() {
            let (branch, below) = if position + 1 == nodes.len() { ("└─", "   ") } else { ("├─", "│  ") };
            match node {
                Node::Instance(index) => writeln!(f, "{margin}{branch} {}", self.instances[*index].name)?,
                Node::Group { name, gate, nodes } => {
                    let order = if self.is_per_function(node) && self.wants_callees_first(node) {
                        " (callees first)"
                    } else {
                        ""
                    };
                    let gate = gate.map_or(order, |Gate::HasLoops| " (in a function that has loops)");
                    writeln!(f, "{margin}{branch} {name}:{gate}")?;
                    self.draw(f, nodes, &format!("{margin}{below}"))?;
                }
            }
        }
        Ok(())
    }
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.nodes.is_empty() { writeln!(f, "└─ nothing") } else { self.draw(f, &self.nodes, "") }
    }
}

/// Calls `visit` with each instance and the names of the groups around it.
fn walk(nodes: &[Node], groups: &mut Vec<&'static str>, visit: &mut impl FnMut(&[&str], usize)) {
    for node in nodes {
        match node {
            Node::Instance(index) => visit(groups, *index),
            Node::Group { name, nodes, .. } => {
                groups.push(name);
                walk(nodes, groups, visit);
                groups.pop();
            }
        }
    }
}
