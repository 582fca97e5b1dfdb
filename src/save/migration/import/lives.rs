//! The occurrences that have not ended.

use rustc_hash::FxHashMap;

use super::values::{check_counts, role_sources};
use super::{Importer, Migrated, ensure, find, nonsense, pick};
use crate::engine::kernel::keys::{Clock, LiveKey};
use crate::engine::kernel::limits::MAX_NESTING;
use crate::engine::kernel::scheduler::Timer;
use crate::engine::model::live::{FalseBelief, Live, Requester};
use crate::engine::model::rank::Priority;
use crate::engine::model::reasons::Reason;
use crate::engine::systems::motion::returning::LastMove;
use crate::engine::systems::nets;
use crate::engine::systems::plans::{RepairTries, goals};
use crate::ir::{ActionId, Domain, EventId, EventKind, Id, Mask, RoleKind, Type, event_listing};
use crate::save::portable as saved;
use crate::world::{Frame, OccurrenceId, Value, Whereabouts};

const CLOCKS: [Clock; 5] =
    [Clock::Due, Clock::Patience, Clock::Deadline, Clock::Poll, Clock::Grace];

/// An ambient's family counts down from the greatest number.
pub(super) fn check_standing((priority, family): (f64, u64)) -> Migrated<(f64, u64)> {
    check_counts([family.min(u64::MAX - family)])?;
    ensure(!priority.is_nan(), "a priority is not a number").map(|()| (priority, family))
}

impl Importer<'_> {
    pub(super) fn restore_lives(&mut self) -> Migrated {
        let (past, lives) = (&self.saved.past, &self.saved.present.lives);
        let unended = || past.occurrences.iter().filter(|it| it.end.is_none());
        let is_matched = unended().map(|it| it.number).eq(lives.iter().map(|it| it.occurrence));
        ensure(is_matched, "what is under way is not what has yet to end")?;
        let mut changes = FxHashMap::default();
        for (occurrence, live) in unended().zip(lives) {
            let id = OccurrenceId(live.occurrence);
            let (old, new) =
                (self.event(occurrence.event)?.0, self.engine.world.occurrences()[id].event);
            let is_changed = *changes.entry(old).or_insert_with(|| {
                event_listing(self.old.program, old) != event_listing(self.engine.program, new)
            });
            let key = self.add_live(live, old)?;
            let obstacle = self.recast(key, occurrence, old, is_changed)?;
            let has_begun = occurrence.begun.is_some();
            if obstacle.is_some() || (is_changed && has_begun) {
                self.unsettled.insert(key);
            } else {
                self.restore_waiting(key, live)?;
            }
            match obstacle {
                Some(why) => self.pending.doomed.push((key, why)),
                None if is_changed && has_begun => self.pending.restarts.push(key),
                None if is_changed => {}
                None => self.restore_progress(key, live, has_begun)?,
            }
        }
        Ok(())
    }

    fn add_live(&mut self, saved: &saved::Live, old: EventId) -> Migrated<LiveKey> {
        let id = OccurrenceId(saved.occurrence);
        let (event, parent) =
            (self.engine.world.occurrences()[id].event, self.engine.world.occurrences()[id].parent);
        let parent = parent.map(|parent| self.live(parent.0)).transpose()?;
        let depth = parent.map_or(0, |parent| self.engine.state.lives()[parent].depth + 1);
        ensure(depth < MAX_NESTING, "its sub-events nest too deep")?;
        let sources =
            role_sources(&self.old.program.events[old], &self.engine.program.events[event]);
        let moved = |mask: Mask| {
            let has = |source: &Option<usize>| source.is_some_and(|at| mask & 1 << at != 0);
            sources
                .iter()
                .enumerate()
                .fold(0, |moved, (at, source)| moved | Mask::from(has(source)) << at)
        };
        let (priority, family) = check_standing((saved.priority, saved.family))?;
        let status = self.engine.world.occurrences()[id].status;
        let key = self.engine.state.restoring().lives.insert(|| Live {
            id,
            event,
            status,
            parent,
            depth,
            priority: Priority::of(Some(priority)),
            family,
            open: moved(saved.open),
            directed: moved(saved.directed),
            has_fixed_priority: !saved.has_own_priority,
            is_under_way: saved.is_under_way,
            ..Live::default()
        });
        self.lives.insert(id.0, key);
        self.pending.lives.push((key, id));
        self.engine.index_cast(key, Mask::MAX);
        Ok(key)
    }

    /// A save has only the outermost level of each priority. The rest follow from who asked for the occurrence,
    /// and its own is read when it is watched again.
    pub(super) fn restore_priorities(&mut self) {
        for &(key, _) in &self.pending.lives {
            let (engine, live) = (&self.engine, &self.engine.state.lives()[key]);
            let saved = live.priority.outermost();
            let parent = live.parent.filter(|&it| engine.event_of(it).kind == EventKind::Event);
            let outer = match (parent, live.requester) {
                (Some(parent), _) => Some(engine.state.lives()[parent].priority.clone()),
                (None, Requester::Plan(pursuit)) => {
                    let pursuit = engine.systems.plans.get(pursuit);
                    pursuit.and_then(|it| goals::inherited_rank_of(engine, it)).map(|it| it.0)
                }
                (None, Requester::Duty(duty)) => {
                    Some(Priority::of(self.is_duty_ranked(duty).then_some(saved)))
                }
                (None, Requester::Nobody | Requester::Step(_)) => {
                    live.is_ambient().then_some(Priority::AMBIENT)
                }
            };
            let live = &mut self.engine.state.restoring().lives[key];
            live.has_fixed_priority &= outer.is_none();
            live.own_priority = live.has_fixed_priority.then_some(saved);
            live.outer_priority = outer.unwrap_or_default();
            live.priority = live.outer_priority.then(live.own_priority);
        }
    }

    /// Leaves the roles that an edit has emptied to the director. Says why it cannot go on, if it cannot.
    fn recast(
        &mut self,
        key: LiveKey,
        saved: &saved::Occurrence,
        old: EventId,
        is_changed: bool,
    ) -> Migrated<Option<&'static str>> {
        let (program, new) = (self.engine.program, self.engine.state.lives()[key].event);
        if new.index() >= program.events.len() - program.retired_count {
            return Ok(Some("its event is no longer declared"));
        }
        let (cast, all_fit) = self.cast(&saved.roles, old, new)?;
        let (live, mut is_castable) = (&mut self.engine.state.restoring().lives[key], true);
        for (at, (role, value)) in program.events[new].roles.iter().zip(&cast).enumerate() {
            if is_changed && value.is_none() && role.kind != RoleKind::Optional {
                (live.open, live.directed) = (live.open | 1 << at, live.directed | 1 << at);
            }
            is_castable &= live.open & 1 << at == 0 || Domain::of(role.ty).is_some();
        }
        Ok(match (all_fit, is_castable) {
            (false, _) => Some("its cast no longer fits its roles"),
            (_, false) => Some("it has no value for a new parameter"),
            _ => None,
        })
    }

    /// What holds whether or not its event has changed.
    fn restore_waiting(&mut self, key: LiveKey, saved: &saved::Live) -> Migrated {
        let is_polled = saved.timers[Clock::Poll as usize].is_some();
        ensure(!is_polled || saved.check_period > 0, "a check has no period")?;
        for (clock, timer) in CLOCKS.into_iter().zip(saved.timers) {
            let serial = timer.map(|timer| self.set_timer(timer, Timer::Occurrence(key, clock)));
            self.engine.state.restoring().lives[key].extras_mut().timers[clock as usize] =
                serial.transpose()?.unwrap_or(0);
        }
        for &(entity, [from, to]) in &saved.bookings {
            let entity = self.entity(entity)?;
            self.engine.state.resources.bookings.book(key, vec![entity], (from, to));
        }
        let live = &mut self.engine.state.restoring().lives[key];
        (live.is_due, live.is_blocked, live.or_similar) =
            (saved.is_due, saved.is_blocked, saved.or_similar);
        live.hindrance = saved.hindrance.as_deref().map(|words| Reason::Saved(words.into()));
        live.extras_mut().poll_period = saved.check_period;
        Ok(())
    }

    /// What holds only if its event is as it was.
    fn restore_progress(&mut self, key: LiveKey, saved: &saved::Live, has_begun: bool) -> Migrated {
        self.pending.unchanged.insert(key);
        let entities = |numbers: &[u32]| {
            numbers.iter().map(|it| self.entity(*it)).collect::<Migrated<Vec<_>>>()
        };
        let (witnesses, groomed) = (entities(&saved.witnesses)?, entities(&saved.groomed)?);
        let delusion = saved.delusion.as_ref().map(|it| self.delusion(it)).transpose()?;
        let last_moves =
            saved.last_moves.iter().map(|it| self.last_move(it)).collect::<Migrated<Vec<_>>>()?;
        ensure(saved.repairs_made < u32::MAX / 2, "a count is out of range")?;
        let live = &mut self.engine.state.restoring().lives[key];
        ensure(
            !has_begun || (saved.is_due && live.open == 0),
            "an occurrence runs before it is cast",
        )?;
        let extras = live.extras_mut();
        extras.exempt = saved.exempt.iter().map(|&requirement| requirement as usize).collect();
        extras.false_belief = delusion.map(Box::new);
        let systems = &mut *self.engine.systems;
        systems.last_moves.restore(key, last_moves.into_iter().flatten().collect());
        witnesses.into_iter().for_each(|agent| systems.witnesses.add_witness(key, agent));
        let tries = RepairTries { plans_made: saved.repairs_made, candidates: groomed };
        systems.plans.restore_repair_tries(key, tries);
        let Some(marking) = &saved.marking else { return Ok(()) };
        ensure(has_begun && self.engine.event_of(key).net.is_some(), "only a net has states")?;
        let manager = self.entity_if_any(marking.manager)?;
        self.engine.systems.nets.open(key, manager);
        for (name, count) in &marking.tokens {
            let state =
                self.state_of(self.engine.state.lives()[key].event, name).filter(|_| *count > 0);
            let state = state.ok_or_else(|| nonsense("a net is in a state that it lacks"))?;
            nets::add_tokens(&mut self.engine, key, state, *count as usize);
        }
        Ok(())
    }

    fn delusion(&self, saved: &saved::Delusion) -> Migrated<FalseBelief> {
        let mut facts = Vec::new();
        for (name, args) in &saved.facts {
            let old = find(&self.old.tables, name)?;
            facts.extend(self.place(old, &self.successors(old), &self.values(args)?));
        }
        Ok(FalseBelief { reason: Reason::Saved(saved.reason.as_str().into()), facts })
    }

    fn last_move(&self, saved: &saved::LastMove) -> Migrated<Option<LastMove>> {
        let (old, args) = (*pick(&self.actions, saved.action)?, self.values(&saved.args)?);
        let left_at = saved.left_at.as_ref().map(|place| self.value(place)).transpose()?;
        Ok(self.action(saved.action)?.and_then(|action| {
            let frame = self.action_args(&args, old, action)?;
            Some(LastMove {
                action,
                frame,
                left_at: left_at.as_ref().map(Whereabouts::of),
                way_back: None,
            })
        }))
    }

    /// The performer and the arguments, if they fit the new action.
    pub(super) fn action_args(
        &self,
        args: &[Value],
        old: ActionId,
        new: ActionId,
    ) -> Option<Frame> {
        let (old, new) = (&self.old.program.actions[old], &self.engine.program.actions[new]);
        let types = |params: &[Type]| [&[Type::AGENT], params].concat();
        self.fit_all(args, &types(&old.params), &types(&new.params))
            .filter(|args| !args[0].is_none())
    }
}
