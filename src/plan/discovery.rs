//! Finds landmarks: facts, or small sets of facts, that every plan passes through.
//!
//! The single facts are all that the relaxation implies. The sets come from chaining backwards
//! through first achievers, as in Richter, Helmert and Westphal, "Landmarks Revisited"
//! (AAAI 2008). Any subset of the landmarks is sound, so limits here cost only guidance.

use std::collections::BTreeMap;

use smallvec::smallvec;

use super::bits;
use super::labels::{self, Labels, Members};
use super::model::{ABSENT, Fact};
use super::relaxation::{Node, Rule, Sweep};
use super::space::Space;

/// A larger set is too easily met to tell much.
const MAX_MEMBERS: usize = 4;

/// How many times the chaining goes on from the sets that it has just found.
const MAX_ROUNDS: usize = 3;

pub(super) struct Landmark {
    pub members: Members,
    pub is_goal: bool,
    /// The landmarks that hold just before this one is first reached.
    pub prerequisites: Vec<u32>,
}

pub(super) fn discover(space: &Space, sweep: &Sweep) -> Vec<Landmark> {
    let graph = &space.relaxation;
    let mut discovery = Discovery {
        space,
        fired: vec![false; graph.rule_count() as usize],
        landmarks: Vec::new(),
        owners: vec![ABSENT; space.model.fact_count()],
        fresh_sets: Vec::new(),
    };
    sweep.fired.iter().for_each(|&rule| discovery.fired[rule as usize] = true);
    for &fact in &space.model.goal.facts {
        discovery.add(smallvec![fact]);
    }
    discovery.landmarks.iter_mut().for_each(|landmark| landmark.is_goal = true);

    // Any one relaxed plan passes through every landmark.
    let way = graph.way_to_goal(sweep).into_iter().filter(|&node| graph.is_fact(node));
    let facts: Vec<Members> = way.map(|it| smallvec![it]).take(labels::capacity(graph)).collect();
    let labels = Labels::propagate(graph, sweep, &facts);
    let confirmed = bits::members(labels.of(graph.goal));
    let found: Vec<_> =
        confirmed.map(|bit| (bit, discovery.add(facts[bit as usize].clone()))).collect();
    for (bit, landmark) in found {
        landmark.into_iter().for_each(|landmark| discovery.chain_from(landmark, &labels, bit));
    }

    for _ in 0..MAX_ROUNDS {
        let mut fresh = std::mem::take(&mut discovery.fresh_sets);
        fresh.truncate(labels::capacity(graph));
        if fresh.is_empty() {
            break;
        }
        let members = |&landmark: &u32| discovery.landmarks[landmark as usize].members.clone();
        let labels =
            Labels::propagate(graph, sweep, &fresh.iter().map(members).collect::<Vec<_>>());
        (0..).zip(fresh).for_each(|(bit, landmark)| discovery.chain_from(landmark, &labels, bit));
    }
    discovery.landmarks
}

struct Discovery<'a> {
    space: &'a Space,
    fired: Vec<bool>,
    landmarks: Vec<Landmark>,
    /// The landmark that each fact belongs to.
    owners: Vec<u32>,
    /// The sets that have not been chained from yet.
    fresh_sets: Vec<u32>,
}

impl Discovery<'_> {
    /// The landmark with these members; `None` if it would overlap another.
    fn add(&mut self, members: Members) -> Option<u32> {
        let mut owners = members.iter().map(|&fact| self.owners[fact as usize]);
        if let Some(owner) = owners.find(|&owner| owner != ABSENT) {
            return (self.landmarks[owner as usize].members == members).then_some(owner);
        }
        let index = self.landmarks.len() as u32;
        members.iter().for_each(|&fact| self.owners[fact as usize] = index);
        self.fresh_sets.extend((members.len() > 1).then_some(index));
        self.landmarks.push(Landmark { members, is_goal: false, prerequisites: Vec::new() });
        Some(index)
    }

    /// Adds what all the ways of first reaching a landmark need. `bit` is its bit in `labels`.
    fn chain_from(&mut self, landmark: u32, labels: &Labels, bit: u32) {
        let graph = &self.space.relaxation;
        let can_be_first = |rule: &Rule| {
            let comes_later = |&need: &Node| bits::contains(labels.of(need), bit);
            self.fired[*rule as usize] && !graph.needs[*rule].iter().any(comes_later)
        };
        let members = self.landmarks[landmark as usize].members.iter();
        let achievers = members.flat_map(|&fact| &graph.achievers[fact]).copied();
        let first_achievers: Vec<Rule> = achievers.filter(can_be_first).collect();
        let shared = self.shared_facts(&first_achievers);
        let mut prerequisites: Vec<u32> =
            shared.iter().filter_map(|&fact| self.add(smallvec![fact])).collect();
        let sets = self.shared_sets(&first_achievers, &shared);
        prerequisites.extend(sets.into_iter().filter_map(|members| self.add(members)));
        self.landmarks[landmark as usize].prerequisites = prerequisites;
    }

    fn shared_facts(&self, rules: &[Rule]) -> Vec<Fact> {
        let graph = &self.space.relaxation;
        let mut shared = rules.first().map_or_else(Vec::new, |&rule| graph.needs[rule].to_vec());
        shared.retain(|&need| graph.is_fact(need));
        for &rule in rules {
            shared.retain(|need| graph.needs[rule].binary_search(need).is_ok());
        }
        shared
    }

    /// For each family of which every rule needs a fact, those facts; if none holds at the start.
    fn shared_sets(&self, rules: &[Rule], shared: &[Fact]) -> Vec<Members> {
        let Space { model, relaxation, start, .. } = self.space;
        // The facts of each family, and how many rules in a row have needed one.
        let mut families: BTreeMap<u32, (Members, usize)> = BTreeMap::new();
        for (position, &rule) in rules.iter().enumerate() {
            for &need in
                relaxation.needs[rule].iter().filter(|need| shared.binary_search(need).is_err())
            {
                let Some(family) = model.family_of(need) else { continue };
                let (members, streak) = families.entry(family).or_default();
                *streak += usize::from(*streak == position);
                if members.len() <= MAX_MEMBERS && !members.contains(&need) {
                    members.push(need);
                }
            }
        }
        let is_useful = |members: &Members| {
            members.len() <= MAX_MEMBERS && !members.iter().any(|&fact| bits::contains(start, fact))
        };
        let complete = families.into_values().filter(|(_, streak)| *streak == rules.len());
        let mut sets: Vec<Members> =
            complete.map(|(members, _)| members).filter(is_useful).collect();
        sets.iter_mut().for_each(|members| members.sort_unstable());
        sets
    }
}
