//! Starts ambient events for idle agents.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Engine;
use crate::engine::core::requests::Request;
use crate::engine::kernel::limits::InstantCount;
use crate::engine::kernel::profile::Work;
use crate::engine::kernel::scheduler::Timer;
use crate::engine::model::bindings::frame_of;
use crate::engine::model::claim::Claim;
use crate::engine::model::rank::{Priority, Rank};
use crate::engine::part::{Part, Size};
use crate::ir::{Call, Reaction, RuleId, Selection, Time};
use crate::world::{Cause, EntityId, Frame, Key, OccurrenceId, Outcome, Roots, Show, World};

/// How long an agent waits to draw again, after a draw that found no event, or whose event took no time.
const PAUSE: Time = 1_000;

#[derive(Clone, Default)]
pub(crate) struct Ambients {
    agents: FxHashMap<EntityId, IdleAgent>,
    /// The agents who may be idle, and have no ticket yet.
    idle: Vec<EntityId>,
    /// The agents who are about to draw. The lowest ticket goes first, so the order of declaration favours nobody.
    tickets: BinaryHeap<Reverse<(u64, EntityId)>>,
}

#[derive(Clone, Default)]
struct IdleAgent {
    /// The bindings of ambients that match the agent.
    matches: SmallVec<[(RuleId, Key); 1]>,
    pub last_draw: Option<Time>,
    /// Whether a draw is already pending: the agent is in `idle` or `tickets`, or its timer is set.
    pub is_expected: bool,
    /// The chain that led to the agent's newest match. It catches ambient events that spawn agents without end.
    chain: InstantCount,
}

impl IdleAgent {
    fn add_match(&mut self, rule: RuleId, key: &Key) {
        if let Err(position) = self.matches.binary_search(&(rule, key.clone())) {
            self.matches.insert(position, (rule, key.clone()));
        }
    }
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
        let Some(idler) =
            self.agents.get_mut(&agent).filter(|it| !it.is_expected && !it.matches.is_empty())
        else {
            return;
        };
        idler.is_expected = true;
        self.idle.push(agent);
    }

    pub fn add(&mut self, rule: RuleId, key: &Key, cause: InstantCount) {
        let agent = EntityId(key[0] as u32);
        let idler = self.agents.entry(agent).or_default();
        idler.chain = cause;
        idler.add_match(rule, key);
        self.may_be_idle(agent);
    }

    pub fn remove(&mut self, rule: RuleId, key: &Key) {
        self.agents
            .entry(EntityId(key[0] as u32))
            .or_default()
            .matches
            .retain(|known| (known.0, &known.1) != (rule, key));
    }

    #[inline]
    pub fn has_work(&self) -> bool {
        !self.idle.is_empty() || !self.tickets.is_empty()
    }

    pub fn end_pause(&mut self, agent: EntityId) {
        self.idle.push(agent);
    }

    /// Adds a match from a save, which gives its agent no new draw.
    pub fn restore_match(&mut self, rule: RuleId, key: &Key) {
        self.agents.entry(EntityId(key[0] as u32)).or_default().add_match(rule, key);
    }

    /// `is_pausing` says that the agent's timer is set.
    pub fn restore(&mut self, agent: EntityId, last_draw: Time, is_pausing: bool) {
        let idler = self.agents.entry(agent).or_default();
        (idler.last_draw, idler.is_expected) = (Some(last_draw), is_pausing);
    }
}

impl Part for Ambients {
    /// When each agent last drew, in no order. The rest follows from the rules.
    type Saved<'a> = Vec<(EntityId, Time)>;

    fn saved(&self) -> Vec<(EntityId, Time)> {
        self.agents.iter().filter_map(|(agent, idler)| Some((*agent, idler.last_draw?))).collect()
    }

    fn roots(&self, _: Show, _: &mut Roots) {}

    fn forget(&mut self, world: &World) {
        self.agents.retain(|&id, _| world.entities().get(id).is_some());
    }

    /// An agent's matches are counted with the rules' bindings.
    fn size(&self) -> Size {
        Size::default()
    }
}

/// Draws an ambient event for the next idle agent. Says whether any agent was waiting for a draw.
pub(crate) fn occupy_next(engine: &mut Engine) -> Outcome<bool> {
    engine.take_up(|_| Work::Ambients);
    let Ambients { idle, tickets, .. } = &mut engine.systems.ambients;
    for agent in idle.drain(..) {
        let ticket =
            engine.world.entities()[agent].stream.with(1).with(engine.world.now().cast_unsigned());
        tickets.push(Reverse((ticket.0, agent)));
    }
    let Some(Reverse((_, agent))) = tickets.pop() else { return Ok(false) };
    let mut holders =
        engine.state.resources.holds[agent].holders.iter().map(|key| &engine.state.lives()[*key]);
    let (is_idle, now) =
        (holders.all(|live| live.lends(agent) && !live.is_ambient()), engine.world.now());
    let idler = engine.systems.ambients.agents.entry(agent).or_default();
    idler.is_expected = false;
    if !is_idle || idler.matches.is_empty() {
        return Ok(true);
    }
    let is_too_soon = idler.last_draw.replace(now) == Some(now);
    let mut matches = SmallVec::<[_; 1]>::new();
    idler.matches.iter().for_each(|(rule, key)| matches.push((*rule, Key::from_slice(key))));
    let chain = idler.chain.at(now);
    engine.enter_chain(chain);
    if is_too_soon || !pick_event(engine, agent, &matches)? {
        engine.systems.ambients.agents.entry(agent).or_default().is_expected = true;
        engine.set_timer(engine.after(PAUSE), Timer::IdleAgent(agent));
    }
    Ok(true)
}

/// Picks an event by weight, and begins it. Those of an ambient `by most` are tried first, from the highest down.
///
/// Drawing again without each event that cannot begin is the same as drawing among those that can.
fn pick_event(engine: &mut Engine, agent: EntityId, matches: &[(RuleId, Key)]) -> Outcome<bool> {
    // Each choice has its weight, and the position of its ambient's frame.
    let mut choices: SmallVec<[(f64, &Call, usize); 8]> = SmallVec::new();
    let (mut ranked, mut frames) = (Vec::new(), SmallVec::<[Frame; 2]>::new());
    for (rule, key) in matches.iter().map(|(rule, key)| (&engine.program.rules[*rule], key)) {
        let Reaction::Occupy(ambient) = rule.reaction else { continue };
        let (ambient, position) = (&engine.program.ambients[ambient], frames.len());
        frames.push(frame_of(&rule.binder, key).0);
        let mut eval = engine.reality(&mut frames[position]);
        for (weight, call) in &ambient.choices {
            let Some(weight) = eval.value(weight)?.number().filter(|weight| *weight > 0.0) else {
                continue;
            };
            match ambient.selection {
                Selection::Drawn => choices.push((weight, call, position)),
                Selection::Most => ranked.push((weight, call, position)),
            }
        }
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, call, position) in ranked {
        if try_call(engine, agent, call, &mut frames[position])? {
            return Ok(true);
        }
    }
    let stream = engine.world.entities()[agent].stream;
    while !choices.is_empty() {
        let mut left = engine.state.kernel.streams.draw(stream.with(0))
            * choices.iter().map(|choice| choice.0).sum::<f64>();
        let drawn = choices.iter().position(|choice| {
            left -= choice.0;
            left < 0.0
        });
        let drawn = drawn.unwrap_or(choices.len() - 1);
        let (_, call, position) = choices[drawn];
        if try_call(engine, agent, call, &mut frames[position])? {
            return Ok(true);
        }
        choices.remove(drawn);
    }
    Ok(false)
}

/// Begins an event if it can begin, and says whether it could.
#[inline]
fn try_call(engine: &mut Engine, agent: EntityId, call: &Call, frame: &mut Frame) -> Outcome<bool> {
    let stream = engine.world.entities()[agent].stream;
    let mut request = Request::bare(call.event, Cause::Given, call.span);
    request.fill_in(&mut engine.drawing(stream, frame), call)?;
    Ok(request.unfilled(engine.program).is_none() && begin_ambient(engine, agent, &mut request)?)
}

fn begin_ambient(engine: &mut Engine, agent: EntityId, request: &mut Request) -> Outcome<bool> {
    // A newer ambient event ranks above an older, so that it can take a partner from one.
    let family = u64::MAX - engine.state.kernel.next_serial();
    let claim = Claim::of_event(
        request.event,
        Rank::new(Priority::AMBIENT, false, family, OccurrenceId(0)),
    );
    let open = request.open;
    let roles = if engine.program.events[request.event].consents.is_empty() {
        engine.arbiter().could_begin(claim, open, request.roles[..].into())?
    } else {
        super::motives::willing_cast(engine, &claim, open, &request.roles[..].into())?
    };
    let Some(roles) = roles else { return Ok(false) };
    if open != 0 {
        let count = request.roles.len();
        request.roles.clone_from_slice(&roles[..count]);
    }
    (request.open, request.directed) = (0, open);
    (request.inherited_rank, request.is_under_way) = (Some((Priority::AMBIENT, family)), true);
    let key = engine.request(request)?;

    // If the event does not hold the agent, nothing else would bring it back for another draw.
    if !engine.state.lives()[key].agents.contains(&agent) {
        engine.systems.ambients.may_be_idle(agent);
    }
    Ok(true)
}
