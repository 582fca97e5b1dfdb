//! Gives agents with nothing to do something to do.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::rules::frame_of;
use crate::engine::Exec;
use crate::engine::core::preemption::Claim;
use crate::engine::core::requests::Request;
use crate::engine::kernel::limits::InstantCount;
use crate::engine::kernel::scheduler::Alarm;
use crate::engine::model::live::{Live, LiveKey};
use crate::engine::model::rank::{Priority, Rank};
use crate::ir::{Call, Reaction, RuleId, Time};
use crate::world::{Cause, EntityId, Eval, Frame, Key, OccurrenceId, Outcome, Randomness};

/// How long after a draw that found nothing, or took no time, the next one comes.
const PAUSE: Time = 1_000;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Ambients {
    pub agents: FxHashMap<EntityId, IdleAgent>,
    /// Those who may have nothing to do, and have no ticket yet.
    idle: Vec<EntityId>,
    /// Those who are about to draw. The lowest ticket goes first, so the order of declaration favours nobody.
    tickets: BinaryHeap<Reverse<(u64, EntityId)>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct IdleAgent {
    /// The bindings of ambients that match the agent.
    matches: SmallVec<[(RuleId, Key); 1]>,
    pub last_draw: Option<Time>,
    /// It is in the line of the idle, or its alarm is set.
    pub is_expected: bool,
    /// What led to its newest match. An ambient event may make the agent that draws the next.
    chain: InstantCount,
}

impl Ambients {
    #[inline]
    pub fn may_be_idle(&mut self, agent: EntityId) {
        if !self.agents.is_empty() {
            self.expect(agent);
        }
    }

    #[inline(never)]
    fn expect(&mut self, agent: EntityId) {
        let Some(leisure) =
            self.agents.get_mut(&agent).filter(|it| !it.is_expected && !it.matches.is_empty())
        else {
            return;
        };
        leisure.is_expected = true;
        self.idle.push(agent);
    }

    pub fn add(&mut self, rule: RuleId, key: &Key, cause: InstantCount) {
        let agent = EntityId(key[0] as u32);
        let IdleAgent { matches, chain, .. } = self.agents.entry(agent).or_default();
        *chain = cause;
        if let Err(position) = matches.binary_search(&(rule, key.clone())) {
            matches.insert(position, (rule, key.clone()));
        }
        self.may_be_idle(agent);
    }

    pub fn remove(&mut self, rule: RuleId, key: &Key) {
        self.agents
            .entry(EntityId(key[0] as u32))
            .or_default()
            .matches
            .retain(|known| (known.0, &known.1) != (rule, key));
    }

    pub fn end_pause(&mut self, agent: EntityId) {
        self.idle.push(agent);
    }
}

impl Live {
    pub fn is_ambient(&self) -> bool {
        self.priority.is_ambient()
    }
}

impl Exec<'_> {
    /// Says whether anybody was waiting for a draw.
    pub(crate) fn occupy_next(&mut self) -> Outcome<bool> {
        let Ambients { idle, tickets, .. } = &mut self.state.ambients;
        for agent in idle.drain(..) {
            let ticket =
                self.world.entities()[agent].stream.with(1).with(self.world.now().cast_unsigned());
            tickets.push(Reverse((ticket.0, agent)));
        }
        let Some(Reverse((_, agent))) = tickets.pop() else { return Ok(false) };
        let mut holders = self.state.holds[agent].holders.iter().map(|key| &self.state.lives[*key]);
        let (is_idle, now) =
            (holders.all(|live| live.lends(agent) && !live.is_ambient()), self.world.now());
        let leisure = self.state.ambients.agents.entry(agent).or_default();
        leisure.is_expected = false;
        if !is_idle || leisure.matches.is_empty() {
            return Ok(true);
        }
        let (is_too_soon, matches) =
            (leisure.last_draw.replace(now) == Some(now), leisure.matches.clone());
        self.state.limits.enter(leisure.chain.at(now));
        if is_too_soon || !self.draw(agent, &matches)? {
            self.state.ambients.agents.entry(agent).or_default().is_expected = true;
            self.set_alarm(self.after(PAUSE), Alarm::IdleAgent(agent));
        }
        Ok(true)
    }

    /// Drawing again without each event that cannot begin is the same as drawing among those that can.
    fn draw(&mut self, agent: EntityId, matches: &[(RuleId, Key)]) -> Outcome<bool> {
        let mut choices: SmallVec<[(f64, &Call, Frame); 4]> = SmallVec::new();
        for (rule, key) in matches.iter().map(|(rule, key)| (&self.program.rules[*rule], key)) {
            let (Reaction::Occupy(ambient), (mut frame, _)) =
                (rule.reaction, frame_of(&rule.binder, key))
            else {
                continue;
            };
            for (weight, call) in &self.program.ambients[ambient].choices {
                let weight =
                    self.reality(&mut frame).value(weight)?.number().filter(|weight| *weight > 0.0);
                choices.extend(weight.map(|weight| (weight, call, frame.clone())));
            }
        }
        let stream = self.world.entities()[agent].stream;
        while !choices.is_empty() {
            let mut left = self.state.streams.draw(stream.with(0))
                * choices.iter().map(|choice| choice.0).sum::<f64>();
            let drawn = choices.iter().position(|choice| {
                left -= choice.0;
                left < 0.0
            });
            let (_, call, mut frame) = choices.remove(drawn.unwrap_or(choices.len() - 1));
            let mut eval = Eval::new(self.program, self.world, &mut frame);
            eval.randomness = Randomness::Drawn(&mut self.state.streams, stream);
            let request = Request::new(
                self.program,
                call.event,
                eval.terms(&call.args)?,
                Cause::Given,
                call.span,
            );
            if request.unfilled(self.program).is_none() && self.begin_ambient(agent, request)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn begin_ambient(&mut self, agent: EntityId, request: Request) -> Outcome<bool> {
        // A newer ambient event ranks above an older, so that it can take a partner from one.
        let family = u64::MAX - self.state.next_serial();
        let claim = Claim::of_event(
            request.event,
            Rank::new(Priority::AMBIENT, false, family, OccurrenceId(0)),
        );
        let open = request.open;
        let Some(roles) = self.could_begin(claim, open, request.roles[..].into())? else {
            return Ok(false);
        };
        let key = self.request(&mut Request {
            roles: roles[..request.roles.len()].into(),
            open: 0,
            standing: Some((Priority::AMBIENT, family)),
            is_under_way: true,
            ..request
        })?;
        self.state.lives[key].directed = open;
        // If the event does not hold the agent, nothing else would bring it back for another draw.
        if !self.state.lives[key].agents.contains(&agent) {
            self.state.ambients.may_be_idle(agent);
        }
        Ok(true)
    }

    /// The ambient event at the top of an occurrence, and whether it has one agent to itself.
    pub(crate) fn ambient_top(&self, key: LiveKey) -> (LiveKey, bool) {
        let lineage = || std::iter::successors(Some(key), |key| self.state.lives[*key].parent);
        let is_single = |key: LiveKey| {
            let live = &self.state.lives[key];
            live.agents.len() <= 1
                && live.children.iter().all(|child| self.state.lives[*child].agents == live.agents)
        };
        (lineage().last().unwrap_or(key), lineage().all(is_single))
    }
}
