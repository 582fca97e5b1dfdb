//! The search for any plan: lazy greedy best-first, on FF, landmarks and novelty by turns.
//!
//! It is the first search of Richter and Westphal, "The LAMA Planner" (JAIR 2010), with the
//! further open list of Corrêa and Seipp, "Alternation-Based Novelty Search" (ICAPS 2025).
//! A state is made and judged only when its step leaves the frontier. Nothing but dead ends is
//! pruned, so an empty frontier proves that there is no plan.

use super::bundles::Bundles;
use super::ff::Ff;
use super::frontier::{Frontier, Scores};
use super::landmarks::Landmarks;
use super::limits::Meter;
use super::model::{ABSENT, ActionId};
use super::novelty::NoveltyTables;
use super::registry::{Registry, StateId};
use super::space::Space;
use super::{Estimate, NoPlan};

pub(super) fn search(space: &Space, meter: &mut Meter) -> Result<Vec<ActionId>, NoPlan> {
    let graph = &space.relaxation;
    let mut sweep = graph.sweep(&space.start, |rule| space.allows_rule(rule));
    if !sweep.reaches(graph.goal) {
        return Err(meter.exhausted());
    }
    let landmarks = Landmarks::new(space, &sweep);
    sweep.fired.sort_unstable();
    let mut search = Greedy {
        space,
        ff: Ff::new(space, Bundles::new(space, &sweep.fired)),
        landmarks,
        novelty: NoveltyTables::new(space.model.fact_count()),
        registry: Registry::default(),
        nodes: Vec::new(),
        passed: Vec::new(),
        frontier: Frontier::default(),
        best_ff: u32::MAX,
        best_landmarks: u32::MAX,
        steps: Vec::new(),
    };
    search.registry.reset(space.model.state_words());
    search.run(meter)
}

struct Greedy<'a> {
    space: &'a Space,
    ff: Ff,
    landmarks: Landmarks,
    novelty: NoveltyTables,
    registry: Registry,
    nodes: Vec<Node>,
    /// For each state, the set of landmarks passed on the way to it.
    passed: Vec<u64>,
    frontier: Frontier,
    best_ff: u32,
    best_landmarks: u32,
    steps: Vec<ActionId>,
}

#[derive(Clone, Copy)]
struct Node {
    parent: StateId,
    action: ActionId,
    landmarks_left: u32,
}

impl Greedy<'_> {
    fn run(&mut self, meter: &mut Meter) -> Result<Vec<ActionId>, NoPlan> {
        let model = &self.space.model;
        let mut state = self.space.start.clone();
        let (mut parent, mut action) = (ABSENT, ABSENT);
        loop {
            if let Some(id) = self.register(&state, parent, action) {
                meter.admit(self.bytes(), Estimate::StepsLeft(self.best_ff))?;
                if model.goal.holds(&state) {
                    return Ok(self.path_to(id));
                }
                self.expand(id, &state);
            }
            (parent, action) = self.next_step(meter, &mut state)?;
        }
    }

    /// Takes the next step that breaks no invariant, and writes the state that it leads to.
    fn next_step(
        &mut self,
        meter: &mut Meter,
        state: &mut Vec<u64>,
    ) -> Result<(StateId, ActionId), NoPlan> {
        while let Some((parent, action)) = self.frontier.pop() {
            let before = self.registry.state(parent);
            self.space.model.apply(action, before, state);
            let Some(invariant) = self.space.model.broken_invariant(before, state) else {
                return Ok((parent, action));
            };
            meter.invariant_met.get_or_insert(invariant);
        }
        Err(meter.exhausted())
    }

    /// Gives a new state its node; `None` if it is not new.
    fn register(&mut self, state: &[u64], parent: StateId, action: ActionId) -> Option<StateId> {
        let (id, is_new) = self.registry.insert(state);
        if !is_new {
            return None;
        }
        let width = self.landmarks.words();
        if parent == ABSENT {
            self.passed.resize(width, 0);
        } else {
            let inherited = parent as usize * width;
            self.passed.extend_from_within(inherited..inherited + width);
        }
        let landmarks_left = self.landmarks.advance(state, &mut self.passed[id as usize * width..]);
        self.nodes.push(Node { parent, action, landmarks_left });
        Some(id)
    }

    fn expand(&mut self, id: StateId, state: &[u64]) {
        let Some(ff) = self.ff.estimate(self.space, state) else { return };
        let Node { parent, landmarks_left: landmarks, .. } = self.nodes[id as usize];
        let is_alike = |node: &Node| node.landmarks_left == landmarks;
        let has_alike_parent = self.nodes.get(parent as usize).is_some_and(is_alike);
        let known = has_alike_parent.then(|| self.registry.state(parent));
        let novelty = self.novelty.record(landmarks, state, known);
        if ff < self.best_ff || landmarks < self.best_landmarks {
            self.best_ff = self.best_ff.min(ff);
            self.best_landmarks = self.best_landmarks.min(landmarks);
            self.frontier.reward_progress();
        }
        self.space.applicable(state, &mut self.steps);
        self.steps.sort_by_key(|&action| !self.ff.prefers(action));
        let preferred = self.steps.partition_point(|&action| self.ff.prefers(action));
        self.frontier.push(id, Scores { ff, landmarks, novelty }, &self.steps, preferred);
    }

    fn bytes(&self) -> usize {
        let lists = size_of_val(&self.nodes[..]) + size_of_val(&self.passed[..]);
        lists + self.registry.bytes() + self.frontier.bytes() + self.novelty.bytes()
    }

    fn path_to(&self, state: StateId) -> Vec<ActionId> {
        let mut path = Vec::new();
        let mut node = self.nodes[state as usize];
        while node.parent != ABSENT {
            path.push(node.action);
            node = self.nodes[node.parent as usize];
        }
        path.reverse();
        path
    }
}
