//! Lazy greedy best-first search, on FF, landmarks and novelty by turns.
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
use super::lists::Lists;
use super::lookahead::Lookahead;
use super::model::{ABSENT, ActionId};
use super::novelty::NoveltyTables;
use super::registry::{Registry, StateId};
use super::space::Space;
use super::tie_break::TieBreak;
use super::{Estimate, NoPlan};

#[derive(Clone, Copy)]
pub(super) struct Style {
    pub looks_ahead: bool,
    pub ties: TieBreak,
    /// The extra turns that preferred steps get each time the search makes progress.
    pub boost: i64,
}

pub(super) struct Greedy<'a> {
    space: &'a Space,
    style: Style,
    ff: Ff,
    landmarks: &'a Landmarks,
    lookahead: Lookahead,
    novelty: NoveltyTables,
    registry: Registry,
    nodes: Vec<Node>,
    /// For each state, the steps from its parent.
    paths: Lists<ActionId>,
    /// For each state, the set of landmarks passed on the way to it.
    passed: Vec<u64>,
    frontier: Frontier,
    best_ff: u32,
    best_landmarks: u32,
    /// The state to visit next, with its parent and the steps from there.
    state: Vec<u64>,
    parent: StateId,
    path: Vec<ActionId>,
    steps: Vec<ActionId>,
    scratch: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Node {
    parent: StateId,
    landmarks: u32,
    ff: u32,
}

impl<'a> Greedy<'a> {
    pub fn new(
        space: &'a Space,
        bundles: &Bundles,
        landmarks: &'a Landmarks,
        style: Style,
    ) -> Greedy<'a> {
        let mut registry = Registry::default();
        registry.reset(space.model.state_words());
        Greedy {
            space,
            style,
            ff: Ff::new(space, bundles.reordered(style.ties)),
            landmarks,
            lookahead: Lookahead::new(space),
            novelty: NoveltyTables::new(space.model.fact_count()),
            registry,
            nodes: Vec::new(),
            paths: Lists::default(),
            passed: Vec::new(),
            frontier: Frontier::default(),
            best_ff: u32::MAX,
            best_landmarks: u32::MAX,
            state: space.start.clone(),
            parent: ABSENT,
            path: Vec::new(),
            steps: Vec::new(),
            scratch: Vec::new(),
        }
    }

    /// Searches until it has met `states` states in all; `None` if that finds no plan.
    /// `other_bytes` is the memory that other searches hold meanwhile.
    pub fn run(
        &mut self,
        states: usize,
        other_bytes: usize,
        meter: &mut Meter,
    ) -> Result<Option<Vec<ActionId>>, NoPlan> {
        while self.registry.count() < states {
            let (id, is_new) = self.registry.insert(&self.state);
            if is_new {
                meter.fewest_steps_left = meter.fewest_steps_left.min(self.best_ff);
                let estimate = Estimate::StepsLeft(meter.fewest_steps_left);
                meter.admit(other_bytes + self.bytes(), estimate)?;
                self.add_node();
                if self.space.model.goal.holds(&self.state) {
                    return Ok(Some(self.path_to(id)));
                }
                if self.expand(id) && self.look_ahead(id) {
                    continue;
                }
            }
            self.take_from_frontier(meter)?;
        }
        Ok(None)
    }

    /// The length of a relaxed plan from the start.
    pub fn first_estimate(&mut self) -> u32 {
        self.ff.estimate(self.space, &self.space.start).unwrap_or(0)
    }

    pub fn bytes(&self) -> usize {
        let lists = size_of_val(&self.nodes[..]) + size_of_val(&self.passed[..]);
        let tables = self.registry.bytes() + self.novelty.bytes();
        lists + tables + self.paths.bytes() + self.frontier.bytes()
    }

    fn add_node(&mut self) {
        let landmarks = self.landmarks;
        let (width, start) = (landmarks.words(), self.passed.len());
        if self.parent == ABSENT {
            self.passed.resize(width, 0);
        } else {
            let inherited = self.parent as usize * width;
            self.passed.extend_from_within(inherited..inherited + width);
        }
        let passed = &mut self.passed[start..];
        if let [between @ .., _] = &self.path[..]
            && !between.is_empty()
        {
            let mut state = self.registry.state(self.parent).to_vec();
            for &action in between {
                self.space.model.apply(action, &state, &mut self.scratch);
                std::mem::swap(&mut state, &mut self.scratch);
                landmarks.pass(&state, passed);
            }
        }
        landmarks.pass(&self.state, passed);
        let landmarks = landmarks.count_ahead(&self.state, passed);
        self.nodes.push(Node { parent: self.parent, landmarks, ff: u32::MAX });
        self.paths.push(self.path.iter().copied());
    }

    /// Puts the steps out of the present state in the frontier, unless it is a dead end.
    fn expand(&mut self, id: StateId) -> bool {
        let Some(ff) = self.ff.estimate(self.space, &self.state) else { return false };
        self.nodes[id as usize].ff = ff;
        let landmarks = self.nodes[id as usize].landmarks;
        let parent = self.nodes.get(self.parent as usize);
        let is_like_parent = parent.is_some_and(|parent| parent.landmarks == landmarks);
        let known = is_like_parent.then(|| self.registry.state(self.parent));
        let novelty = self.novelty.record(landmarks, &self.state, known);
        if ff < self.best_ff || landmarks < self.best_landmarks {
            self.best_ff = self.best_ff.min(ff);
            self.best_landmarks = self.best_landmarks.min(landmarks);
            self.frontier.boost(self.style.boost);
        }
        self.space.applicable(&self.state, &mut self.steps);
        let ties = self.style.ties;
        self.steps.sort_unstable_by_key(|&action| (!self.ff.prefers(action), ties.rank(action)));
        let preferred = self.steps.partition_point(|&action| self.ff.prefers(action));
        self.frontier.push(id, Scores { ff, landmarks, novelty }, &self.steps, preferred);
        true
    }

    /// Moves on to where the relaxed plan leads, and says whether it did.
    fn look_ahead(&mut self, id: StateId) -> bool {
        let parent = self.nodes.get(self.parent as usize);
        let is_nearer = parent.is_none_or(|parent| self.nodes[id as usize].ff < parent.ff);
        if !self.style.looks_ahead || !is_nearer {
            return false;
        }
        self.lookahead.walk(self.space, &self.state, &self.ff.relaxed_plan);
        if self.lookahead.path.len() < 2 {
            return false;
        }
        self.parent = id;
        self.path.clone_from(&self.lookahead.path);
        self.state.clone_from(&self.lookahead.state);
        true
    }

    /// Moves on by the frontier's next step that breaks no invariant.
    fn take_from_frontier(&mut self, meter: &mut Meter) -> Result<(), NoPlan> {
        while let Some((parent, action)) = self.frontier.pop() {
            let before = self.registry.state(parent);
            self.space.model.apply(action, before, &mut self.state);
            if let Some(invariant) = self.space.model.broken_invariant(before, &self.state) {
                meter.invariant_met.get_or_insert(invariant);
                continue;
            }
            self.parent = parent;
            self.path.clear();
            self.path.push(action);
            return Ok(());
        }
        Err(meter.exhausted())
    }

    fn path_to(&self, mut state: StateId) -> Vec<ActionId> {
        let mut path = Vec::new();
        while state != ABSENT {
            path.extend(self.paths[state].iter().rev());
            state = self.nodes[state as usize].parent;
        }
        path.reverse();
        path
    }
}
