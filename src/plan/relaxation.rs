//! The task without its deletes, as an AND/OR graph that every heuristic reads.
//!
//! A *node* is a fact, or stands for a choice, a precondition or the goal. A *rule* reaches its
//! effects once all its needs are reached. So disjunctions and conditional effects cost no more
//! than their size. See Keyder, Richter and Helmert, "Sound and Complete Landmarks for And/Or
//! Graphs" (ECAI 2010).

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::lists::Lists;
use super::model::{ABSENT, ActionId, ComparisonFact, Fact, Model, Test};
use super::{Change, Subject, bits};

pub(super) type Node = u32;
pub(super) type Rule = u32;

#[derive(Default)]
pub(super) struct Relaxation {
    pub node_count: usize,
    fact_words: usize,
    /// Reached in every state. It is the one need of a rule that has no other.
    pub truth: Node,
    pub goal: Node,
    /// Each rule's needs and effects, in rising order.
    pub needs: Lists<Node>,
    pub effects: Lists<Node>,
    /// The action of each rule; `ABSENT` if the rule is a step of logic, which is free.
    pub actions: Vec<ActionId>,
    pub needed_by: Lists<Rule>,
    pub achievers: Lists<Rule>,
    pub rules_of_action: Lists<Rule>,
    /// How far one use of an action moves a comparison, where that is a constant.
    pub strides: FxHashMap<(ActionId, Fact), f64>,
}

impl Relaxation {
    pub fn new(model: &Model) -> Relaxation {
        let truth = model.fact_count() as Node;
        let graph = Relaxation {
            node_count: model.fact_count() + 2,
            fact_words: model.fact_words(),
            truth,
            goal: truth + 1,
            ..Relaxation::default()
        };
        let mut builder = Builder { model, graph, choices: FxHashMap::default() };
        let readers = readers(model);
        let goal_needs = builder.needs_of(&model.goal);
        builder.add_rule(goal_needs, smallvec![truth + 1], ABSENT);
        for action in 0..model.actions.len() as ActionId {
            builder.add_action(action, &readers);
        }
        let mut graph = builder.graph;
        graph.needed_by = graph.needs.inverted(graph.node_count);
        graph.achievers = graph.effects.inverted(graph.node_count);
        let owned = graph.actions.iter().copied().zip(0..).filter(|&(action, _)| action != ABSENT);
        graph.rules_of_action = Lists::grouped(model.actions.len(), owned);
        graph
    }

    pub fn rule_count(&self) -> u32 {
        self.needs.count()
    }

    pub fn is_fact(&self, node: Node) -> bool {
        node < self.truth
    }

    /// The nodes that are reached before any rule is used.
    pub fn sources(&self, state: &[u64]) -> impl Iterator<Item = Node> {
        bits::members(&state[..self.fact_words]).chain([self.truth])
    }

    /// For each node, the rule that first reaches it in a breadth-first sweep that uses only
    /// `usable` rules, and the rules in the order in which they fire.
    pub fn sweep(&self, state: &[u64], usable: impl Fn(Rule) -> bool) -> Sweep {
        let mut missing: Vec<usize> =
            (0..self.rule_count()).map(|rule| self.needs[rule].len()).collect();
        let mut sweep =
            Sweep { arrivals: vec![Arrival::Never; self.node_count], fired: Vec::new() };
        let mut queue: std::collections::VecDeque<Node> = self.sources(state).collect();
        queue.iter().for_each(|&node| sweep.arrivals[node as usize] = Arrival::AtStart);
        while let Some(node) = queue.pop_front() {
            for &rule in &self.needed_by[node] {
                missing[rule as usize] -= 1;
                if missing[rule as usize] > 0 || !usable(rule) {
                    continue;
                }
                sweep.fired.push(rule);
                for &effect in &self.effects[rule] {
                    if !sweep.reaches(effect) {
                        sweep.arrivals[effect as usize] = Arrival::By(rule);
                        queue.push_back(effect);
                    }
                }
            }
        }
        sweep
    }

    /// The nodes that the sweep's way to the goal has to reach, goal first.
    pub fn way_to_goal(&self, sweep: &Sweep) -> Vec<Node> {
        let mut way = Vec::new();
        let mut seen = vec![false; self.node_count];
        let mut pending = vec![self.goal];
        while let Some(node) = pending.pop() {
            if let Arrival::By(rule) = sweep.arrivals[node as usize]
                && !std::mem::replace(&mut seen[node as usize], true)
            {
                way.push(node);
                pending.extend(self.needs[rule].iter().rev());
            }
        }
        way
    }
}

pub(super) struct Sweep {
    pub arrivals: Vec<Arrival>,
    pub fired: Vec<Rule>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arrival {
    Never,
    AtStart,
    By(Rule),
}

impl Sweep {
    pub fn reaches(&self, node: Node) -> bool {
        self.arrivals[node as usize] != Arrival::Never
    }
}

/// A comparison that reads some subject.
struct Reader<'a> {
    fact: &'a ComparisonFact,
    slope: f64,
    reads_nothing_else: bool,
}

type Readers<'a> = FxHashMap<Subject, Vec<Reader<'a>>>;

fn readers(model: &Model) -> Readers<'_> {
    let mut readers = Readers::default();
    for fact in &model.comparisons {
        let slopes = fact.comparison.slopes();
        let reads_nothing_else = slopes.len() == 1;
        for (subject, slope) in slopes {
            readers.entry(subject).or_default().push(Reader { fact, slope, reads_nothing_else });
        }
    }
    readers
}

impl Reader<'_> {
    fn may_gain_from(&self, change: &Change) -> bool {
        let ComparisonFact { comparison, truth, .. } = self.fact;
        if self.reads_nothing_else
            && let Some(settled) = comparison.settled_by(change)
        {
            return settled == *truth;
        }
        comparison.helpful_directions(self.slope, *truth).meets(change.directions())
    }

    fn stride(&self, change: &Change) -> Option<f64> {
        let amount = match change {
            Change::Add(_) | Change::Delete(_) => 1.0,
            Change::Increase(_, amount) => amount.as_finite_constant()?,
            Change::Assign(..) => return None,
        };
        Some((amount * self.slope).abs()).filter(|stride| stride.is_normal())
    }
}

type Nodes = SmallVec<[Node; 8]>;

struct Builder<'a> {
    model: &'a Model,
    graph: Relaxation,
    choices: FxHashMap<&'a [Test], Node>,
}

impl<'a> Builder<'a> {
    fn add_action(&mut self, id: ActionId, readers: &Readers) {
        let action = self.model.action(id);
        let mut precondition = self.needs_of(&action.precondition);
        if action.outcomes.len() > 2 && precondition.len() > 2 {
            // Many outcomes share one node for the precondition, and do not each repeat it.
            let applicable = self.add_node();
            self.add_rule(precondition, smallvec![applicable], ABSENT);
            precondition = smallvec![applicable];
        }
        for outcome in &action.outcomes {
            let mut needs = self.needs_of(&outcome.condition);
            needs.extend_from_slice(&precondition);
            let made_true = outcome.writes.iter().filter(|write| write.value);
            let mut effects: Nodes = made_true.map(|write| write.fact).collect();
            for change in &outcome.numeric_changes {
                let gains = self.gains(id, change, readers);
                let Subject::Atom(atom) = change.subject() else {
                    effects.extend(gains);
                    continue;
                };
                // A count moves only if the atom had the other value.
                let was_true = matches!(change, Change::Delete(_));
                let mut needs = needs.clone();
                needs.push(self.model.facts_of_atom[atom.0 as usize][usize::from(was_true)]);
                self.add_rule(needs, gains, id);
            }
            effects.retain(|effect| action.precondition.facts.binary_search(effect).is_err());
            self.add_rule(needs, effects, id);
        }
    }

    /// The comparisons that a change may make true.
    fn gains(&mut self, action: ActionId, change: &Change, readers: &Readers) -> Nodes {
        let mut gains = Nodes::new();
        let affected = readers.get(&change.subject()).into_iter().flatten();
        for reader in affected.filter(|reader| reader.may_gain_from(change)) {
            gains.push(reader.fact.fact);
            if let Some(stride) = reader.stride(change) {
                self.graph.strides.insert((action, reader.fact.fact), stride);
            }
        }
        gains
    }

    fn needs_of(&mut self, test: &'a Test) -> Nodes {
        let mut needs = Nodes::from_slice(&test.facts);
        needs.extend(test.choices.iter().map(|choice| self.choice_node(choice)));
        needs
    }

    fn choice_node(&mut self, options: &'a [Test]) -> Node {
        if let Some(&node) = self.choices.get(options) {
            return node;
        }
        let node = self.add_node();
        self.choices.insert(options, node);
        for option in options {
            let needs = self.needs_of(option);
            self.add_rule(needs, smallvec![node], ABSENT);
        }
        node
    }

    fn add_node(&mut self) -> Node {
        self.graph.node_count += 1;
        self.graph.node_count as Node - 1
    }

    fn add_rule(&mut self, mut needs: Nodes, mut effects: Nodes, action: ActionId) {
        if effects.is_empty() {
            return;
        }
        effects.sort_unstable();
        effects.dedup();
        needs.sort_unstable();
        needs.dedup();
        if needs.is_empty() {
            needs.push(self.graph.truth);
        }
        self.graph.needs.push(needs);
        self.graph.effects.push(effects);
        self.graph.actions.push(action);
    }
}
