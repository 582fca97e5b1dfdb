//! Fires causes, phenomena and obligations as their conditions turn true.
//!
//! A signal fixes some of a rule's variables. Only the bindings that agree with that *partial binding* are tried.

pub(crate) mod periods;
pub(crate) mod triggers;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

use super::plans::goals;
use super::{Engine, norms};
use crate::engine::core::requests::Request;
use crate::engine::kernel::channels::{followed_by, named_by};
use crate::engine::kernel::profile::Work;
use crate::engine::kernel::scheduler::Timer;
use crate::engine::kernel::subscriptions::Signal;
use crate::engine::model::bindings::{OPEN, frame_of, open_binding};
use crate::engine::model::journal::Heading;
use crate::engine::model::thread::{Source, Thread};
use crate::ir::{
    Binder, ExprKind, Id, Lookup, Mask, Reaction, ReadArg, Rule, RuleId, Shortcut, Time,
};
use crate::world::{Cause, Eval, Flow, Key, Level, Mind, Outcome, Stamp, Value, Visitor};

pub(crate) type PartialBindings = IndexSet<(RuleId, Key), FxBuildHasher>;

#[derive(Default)]
struct Found {
    count: usize,
    bindings: Vec<Key>,
    wakes: Vec<(Key, Time)>,
    levels: Option<Vec<Level>>,
}

impl Found {
    fn key(&self, eval: &Eval, bound: Mask) -> Key {
        let value = |at: usize| {
            eval.frame.get(at).and_then(Value::ordinal).filter(|_| bound & 1 << at != 0)
        };
        (0..self.count).map(|at| value(at).unwrap_or(OPEN)).collect()
    }
}

impl<'a> Visitor<'a> for Found {
    fn binding(&mut self, eval: &mut Eval<'a>) -> Outcome<Flow> {
        self.bindings.push(self.key(eval, Mask::MAX));
        // More bindings than this could never all be under way, so looking further would only fill memory.
        Ok(if self.bindings.len() > 2_000_000 { Flow::Stop } else { Flow::Next })
    }

    fn wake(&mut self, eval: &mut Eval<'a>, bound: Mask, time: Time) {
        self.wakes.push((self.key(eval, bound), time));
    }

    fn takes_any_order(&self) -> bool {
        true
    }
}

/// Whether an index gives the same candidates in every agent's beliefs.
fn is_the_same_for_all(shortcut: &Shortcut) -> bool {
    let is_fixed = |(_, key): &(usize, crate::ir::Expr)| {
        matches!(key.kind, ExprKind::Slot(_) | ExprKind::Named(_))
    };
    !matches!(shortcut.index, Lookup::Live(_) | Lookup::Ended(_) | Lookup::Space(..))
        && shortcut.key.as_ref().is_none_or(is_fixed)
}

pub(crate) fn start_rules(engine: &mut Engine) -> Outcome {
    for (id, rule) in engine.program.rules.entries() {
        engine.enter_chain(0);
        try_rule(engine, id, &open_binding(&rule.binder), None)?;
    }
    Ok(())
}

/// Adds the partial bindings of the rules that read a signal, and of those whose thresholds it has reached, in the order of the
/// rules.
pub(crate) fn bindings_to_try(
    engine: &Engine,
    signal: &Signal,
    reached: &[(RuleId, Option<i64>)],
    partials: &mut PartialBindings,
) {
    let partial_of = |&(id, binding): &(RuleId, Option<i64>)| {
        let variables = engine.program.rules[id].binder.variables.iter();
        (id, variables.map(|_| binding.unwrap_or(OPEN)).collect::<Key>())
    };
    let mut reached = reached.iter().map(partial_of).peekable();
    for &(id, read) in engine.state.kernel.subscriptions.rules_for(signal).iter() {
        while let Some(earlier) = reached.next_if(|it| it.0 < id) {
            partials.insert(earlier);
        }
        let rule = &engine.program.rules[id];
        // The commonest read is of one variable's attribute.
        if let ([ReadArg::Slot(slot)], [Value::Entity(subject)]) =
            (&rule.reads[read].args[..], &signal.args[..])
            && slot.index() < rule.binder.variables.len()
        {
            let mut partial = open_binding(&rule.binder);
            partial[slot.index()] = subject.0.into();
            partials.insert((id, partial));
            continue;
        }
        let mut own: SmallVec<[Key; 1]> = smallvec::smallvec![open_binding(&rule.binder)];
        for (arg, value) in rule.reads[read].args.iter().zip(&signal.args) {
            let is_other = |named| value.entities().all(|it| it != named);
            let (slot, ordinals): (_, Key) = match (*arg, followed_by(*arg, engine.world)) {
                (ReadArg::Slot(slot), _) => {
                    (slot, value.items().iter().filter_map(Value::ordinal).collect())
                }
                (_, Some((slot, table))) => {
                    let naming = |it| engine.world.facts().subjects_naming(table, it);
                    (slot, value.entities().flat_map(naming).collect())
                }
                _ if named_by(*arg, engine.world).is_some_and(is_other) => {
                    own.clear();
                    break;
                }
                _ => continue,
            };
            if slot.index() < rule.binder.variables.len() {
                let narrowed = |partial: &Key, ordinal| {
                    let mut partial = partial.clone();
                    let before = std::mem::replace(&mut partial[slot.index()], ordinal);
                    [OPEN, ordinal].contains(&before).then_some(partial)
                };
                let all =
                    own.iter().flat_map(|partial| ordinals.iter().map(move |it| (partial, *it)));
                own = all.filter_map(|(partial, ordinal)| narrowed(partial, ordinal)).collect();
            }
        }
        partials.extend(own.into_iter().map(|partial| (id, partial)));
    }
    reached.for_each(|later| _ = partials.insert(later));
}

/// Tries the bindings within a partial binding. `moment` is the stamp of the moment that has the rule tried, if one does.
pub(crate) fn try_rule(
    engine: &mut Engine,
    id: RuleId,
    partial: &Key,
    moment: Option<Stamp>,
) -> Outcome {
    engine.take_up(|_| Work::Condition(id));
    let rule = &engine.program.rules[id];
    if let Some(period) = &rule.every {
        return periods::start_periods(engine, id, period, partial);
    }
    let lacks = |kind: &ExprKind| matches!(kind, ExprKind::Moment(topic, _) if !engine.world.moments().contains_key(topic));
    let is_possible = !rule.binder.filters.iter().any(|filter| lacks(&filter.test.kind));
    let found = if is_possible { bindings(engine, id, partial, true)? } else { Found::default() };
    set_wakes(engine, id, partial, found.wakes);
    if let Some(levels) = found.levels {
        set_rule_thresholds(engine, id, partial, levels);
    }
    let held = engine.systems.triggers.of(id).true_within(partial);
    if !held.is_empty() {
        let holding: FxHashSet<&Key> = found.bindings.iter().collect();
        for key in held.iter().filter(|key| !holding.contains(key)) {
            engine.systems.triggers.of_mut(id).set_true(key, None);
            match rule.reaction {
                Reaction::Pursue(_) => goals::drop_goal(engine, id, key)?,
                Reaction::Occupy(_) => engine.systems.ambients.remove(id, key),
                _ => {}
            }
        }
    }
    let chain = engine.chain();
    for key in &found.bindings {
        let was = engine.systems.triggers.of(id).true_bindings.get(key).copied();
        if was == Some(false) {
            continue;
        }
        let (cause, latest_moment) = grounds(engine, rule, key)?;
        engine.systems.triggers.of_mut(id).set_true(key, Some(latest_moment.is_some()));
        if was.is_none() || (moment.is_some() && latest_moment == moment) {
            engine.enter_chain(chain);
            fire(engine, id, key, cause)?;
        }
    }
    Ok(())
}

fn bindings(engine: &Engine, id: RuleId, partial: &Key, is_watched: bool) -> Outcome<Found> {
    let rule = &engine.program.rules[id];
    let (mut frame, bound) = frame_of(&rule.binder, partial);
    let mut found = Found { count: partial.len(), ..Found::default() };
    let mut eval = engine.reality(&mut frame);
    eval.wake = is_watched.then_some(Time::MAX);
    eval.levels = engine.state.kernel.subscriptions.levels_for_rule(id);
    let Some(viewer) = rule.viewer else {
        eval.join(&rule.binder, bound, rule.span, &mut found)?;
        found.bindings.sort_unstable();
        return Ok(Found { levels: eval.levels, ..found });
    };
    let variable = &rule.binder.variables[viewer.index()];
    let agents = match eval.frame[viewer.index()] {
        Value::Entity(agent) => vec![agent].into(),
        _ => {
            let usable: Vec<Shortcut> =
                variable.shortcuts.iter().filter(|it| is_the_same_for_all(it)).cloned().collect();
            eval.candidates(variable.domain, &usable, bound)
        }
    };
    for &agent in agents.iter() {
        eval.mind = Some(Mind::of(agent));
        eval.set(viewer, agent.into());
        let first = found.bindings.len();
        eval.join(&rule.binder, bound | 1 << viewer.0, rule.span, &mut found)?;
        found.bindings[first..].sort_unstable();
    }
    Ok(Found { levels: eval.levels, ..found })
}

/// Replaces the thresholds of the bindings that were tried. The levels of one binding are adjacent in the list.
fn set_rule_thresholds(engine: &mut Engine, id: RuleId, tried: &Key, levels: Vec<Level>) {
    let binding_of = |level: &Level| level.binding.filter(|_| !tried.is_empty());
    let subscriptions = &mut engine.state.kernel.subscriptions;
    subscriptions.set_rule_thresholds(id, tried.first().copied().filter(|it| *it != OPEN), &[]);
    for own in levels.chunk_by(|a, b| binding_of(a) == binding_of(b)) {
        subscriptions.set_rule_thresholds(id, binding_of(&own[0]), own);
    }
}

fn set_wakes(engine: &mut Engine, id: RuleId, tried: &Key, mut wakes: Vec<(Key, Time)>) {
    if wakes.iter().all(|(partial, _)| partial != tried) {
        engine.systems.triggers.of_mut(id).wakes.remove(tried);
    }
    wakes.sort_unstable();
    wakes.dedup_by(|later, first| later.0 == first.0);
    for (partial, time) in wakes {
        let time = time.max(engine.world.now() + 1);
        let set = engine.systems.triggers.of(id).wakes.get(&partial).map(|(time, _)| *time);
        // A partial binding's timer may be put off only if it has fired, or if that very partial binding was tried. Otherwise it may still be
        // needed.
        if set.is_none_or(|set| {
            time < set || (time > set && (partial == *tried || set <= engine.world.now()))
        }) {
            let serial = engine.set_timer(time, Timer::Rule(id, Box::new(partial.clone())));
            engine.systems.triggers.of_mut(id).wakes.insert(partial, (time, serial));
        }
    }
}

/// The causes that made a rule's condition true, and the stamp of the latest moment among them.
fn grounds(engine: &mut Engine, rule: &Rule, key: &Key) -> Outcome<(Cause, Option<Stamp>)> {
    if rule.binder.filters.is_empty() && key.is_empty() {
        return Ok((Cause::Given, None));
    }
    let (mut frame, bound) = frame_of(&rule.binder, key);
    let viewer = rule.viewer.and_then(|slot| frame[slot.index()].entity());
    let mut eval = engine.reality(&mut frame).believed_by(viewer).noting();
    eval.join(&rule.binder, bound, rule.span, &mut |_: &mut Eval| Ok(Flow::Stop))?;
    let notes = eval.notes.unwrap_or_default();
    Ok((engine.world.join_causes(notes.causes()), notes.moment))
}

/// The bindings of another binder over a rule's variables. The rule is tried again when they may change.
pub(crate) fn watch_bindings(
    engine: &mut Engine,
    id: RuleId,
    binder: &Binder,
    partial: &Key,
) -> Outcome<Vec<Key>> {
    let (mut frame, bound) = frame_of(binder, partial);
    let mut found = Found { count: partial.len(), ..Found::default() };
    engine.reality(&mut frame).watching().join(
        binder,
        bound,
        engine.program.rules[id].span,
        &mut found,
    )?;
    set_wakes(engine, id, partial, found.wakes);
    found.bindings.sort_unstable();
    Ok(found.bindings)
}

/// Whether a rule's condition holds for any binding within a partial binding, and when that may change with no signal.
fn judge_rule(engine: &Engine, id: RuleId, partial: &Key) -> Outcome<(bool, Option<Time>)> {
    let found = bindings(engine, id, partial, true)?;
    Ok((!found.bindings.is_empty(), found.wakes.iter().map(|(_, time)| *time).min()))
}

fn fire_where_true(engine: &mut Engine, id: RuleId, partial: &Key) -> Outcome {
    let chain = engine.chain();
    for key in bindings(engine, id, partial, false)?.bindings {
        let cause = grounds(engine, &engine.program.rules[id], &key)?.0;
        engine.enter_chain(chain);
        fire(engine, id, &key, cause)?;
    }
    Ok(())
}

fn fire(engine: &mut Engine, id: RuleId, key: &Key, cause: Cause) -> Outcome {
    let rule = &engine.program.rules[id];
    engine.lengthen_chain(&rule.name, rule.span)?;
    let (mut frame, _) = frame_of(&rule.binder, key);
    engine.trace().note_happening(Heading::Rule(id), &frame);
    match rule.reaction {
        Reaction::Run(script) => {
            engine.trace().firing(id, &frame, cause);
            let stream =
                engine.systems.triggers.of(id).stream.for_binding(&frame, engine.world.entities());
            engine.state.kernel.streams.note_owner(engine.world, stream, &frame);
            engine.start_thread(|| Thread {
                frame,
                cause,
                stream,
                ..Thread::new(Source::Rule(id), Some(script))
            });
        }
        Reaction::Begin(event) => {
            let terms = frame.iter().cloned().map(Some).collect();
            if engine.reality(&mut frame).all_matches(event, &terms, true).is_empty() {
                engine.request(&mut Request::new(
                    engine.program,
                    event,
                    terms,
                    cause,
                    rule.span,
                ))?;
            }
        }
        Reaction::Oblige(norm) => norms::oblige(engine, norm, key, frame, cause)?,
        Reaction::Pursue(goal) => goals::adopt_goal(engine, (id, key), goal, frame, cause)?,
        Reaction::Occupy(_) => {
            let chain = engine.chain_here();
            engine.systems.ambients.add(id, key, chain)
        }
    }
    Ok(())
}
