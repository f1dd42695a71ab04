//! The emit order's reasons, in words.

use ir_syntax::ir::{Block, Function};

use super::{EmitPlan, Graph, Omission};
use crate::analysis::frequency::Evidence;
use crate::analysis::weights;

/// What is expected of a block that has several targets.
#[derive(Clone, Copy, Debug)]
pub(super) struct Forecast {
    likeliest: Block,
    probability: f64,
    evidence: Evidence,
    /// How often a run went to the likeliest target, and how often it came here.
    measured: Option<[u64; 2]>,
}

impl Forecast {
    pub(super) fn of(graph: &Graph<'_>, block: Block) -> Option<Self> {
        let (function, targets) = (graph.function, Some(graph.targets(block)).filter(|all| all.len() > 1)?);
        let (likeliest, probability) = targets.into_iter().rev().max_by(|one, other| one.1.total_cmp(&other.1))?;
        let counts = weights::entry_count(graph.module, function)
            .and_then(|_| weights::of_edges(graph.module, function, function.terminator(block)?));
        let measured = counts.map(|counts| {
            let taken = function.successors(block).zip(&counts).filter(|&(to, _)| to == likeliest).map(|(_, &it)| it);
            [taken.fold(0, u64::saturating_add), counts.iter().copied().fold(0, u64::saturating_add)]
        });
        Some(Self { likeliest, probability, evidence: graph.frequencies.choice(block).evidence, measured })
    }

    fn grounds(self) -> Option<String> {
        let share = (100.0 * self.probability).floor();
        match (self.measured, self.evidence) {
            (Some([taken, all]), _) => Some(format!("a measured run went that way {taken} of {all} times")),
            (_, Evidence::None) => None,
            (_, Evidence::Weights) => Some(format!("its branch weights give that way {share}%")),
            (_, evidence) => Some(evidence.reason().to_owned()),
        }
    }
}

impl EmitPlan {
    /// One sentence of plain text.
    pub fn why_placed(&self, function: &Function, block: Block) -> String {
        let plan = &self.blocks[block];
        let name = |other| function.show_value(other);
        match plan.omission {
            Some(Omission::Hop(to)) => {
                return format!("It only jumps, so the branch before it goes straight to {}.", name(to));
            }
            Some(Omission::Twin(twin)) => return format!("{} has the same code, so its edges lead there.", name(twin)),
            Some(Omission::Inside(head)) => {
                return format!(
                    "It is short, so {} computes it either way, and conditional moves pick the result.",
                    name(head)
                );
            }
            None => {}
        }
        match (plan.place, plan.previous, plan.coldness) {
            (None, ..) => "No path from the entry reaches this block.".to_owned(),
            (_, None, _) => "The entry block comes first.".to_owned(),
            (_, Some(previous), None) => format!("It {}.", self.relation(function, previous, block)),
            (_, Some(previous), Some(coldness)) => format!(
                "It goes last with the cold blocks because {}, and {}.",
                coldness.cause(),
                self.relation(function, previous, block)
            ),
        }
    }

    /// One sentence on the target that the block is expected to take, if anything tells its targets apart.
    pub fn why_likely(&self, function: &Function, block: Block) -> Option<String> {
        let forecast = self.blocks[block].forecast?;
        Some(format!("{} is the likeliest target: {}.", function.show_value(forecast.likeliest), forecast.grounds()?))
    }

    fn relation(&self, function: &Function, previous: Block, block: Block) -> String {
        let (plan, before) = (&self.blocks[block], function.show_value(previous));
        if let Some(header) = plan.opens_loop_of.filter(|&header| header != block) {
            let header = function.show_value(header);
            return format!("starts the loop of {header}, which is turned so that an iteration jumps least");
        }
        if !function.successors(previous).any(|to| to == block) {
            return "starts a new chain, since nothing that leads to it is free to come just before".to_owned();
        }
        if plan.is_behind_latch {
            return format!("is the loop's header, moved behind {before} so that the way back takes no jump");
        }
        let Some(forecast) = self.blocks[previous].forecast else {
            return format!("follows {before}, which leads only here");
        };
        match forecast.grounds() {
            None => format!("follows {before} as its first free target, since nothing tells its ways apart"),
            Some(grounds) if forecast.likeliest == block => {
                format!("follows {before} as its likeliest target: {grounds}")
            }
            Some(_) => {
                let likeliest = function.show_value(forecast.likeliest);
                format!("follows {before}, whose likelier target {likeliest} has its place elsewhere")
            }
        }
    }
}
