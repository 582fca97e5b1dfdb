//! Makes the records of a run. When nobody reads them, nothing here does any work.

use super::Exec;
use super::core::threads::{Source, ThreadKey};
use super::memory::BYTES_A_UNIT;
use super::model::live::LiveKey;
use super::model::reasons::Reason;
use super::systems::choices::Arm;
use super::systems::motion::activities::Activity;
use super::systems::nets::END;
use super::systems::plans::goals::purpose_words;
use super::systems::plans::pursuits::{Phase, Purpose, PursuitKey};
use crate::ir::{MapId, Mask, MeasureId, NormId, RuleId, Stock, TableId, Text, Time, Type};
use crate::source::Span;
use crate::space::WallId;
use crate::trace::{
    self, Call, Change, Choice, Extent, Kind, LineChange, News, NormChange, Occurrence, Origin,
    Place, Pursuit, PursuitChange, Record, Setback, Stage, StateChange, Subject,
};
use crate::world::{
    Author, Cause, Decision, EntityId, FactId, Mind, OccurrenceId, Show, Value, Whereabouts,
};

/// Keeping records.
impl Exec<'_> {
    pub(crate) fn show(&self) -> Show<'_> {
        Show { program: self.program, world: self.world }
    }

    /// To be called before the world forgets anything, since records that nobody has taken yet may name it.
    pub(crate) fn preserve_records(&mut self) {
        if let Some(records) = &mut self.records {
            Record::preserve(records, Show { program: self.program, world: self.world });
        }
    }

    #[inline]
    fn record(&mut self, make: impl FnOnce(&Self) -> Option<(Place, Kind)>) {
        if self.records.is_some() {
            self.make_record(make);
        }
    }

    /// It stands apart, so that a run with no trace pays for one test and no more.
    #[inline(never)]
    fn make_record(&mut self, make: impl FnOnce(&Self) -> Option<(Place, Kind)>) {
        if let Some((place, kind)) = make(self) {
            self.add_record(Record::new(self.world.stamp(), place, kind));
        }
    }

    fn add_record(&mut self, mut record: Record) {
        if record.kind.has_text() {
            let place = &mut record.place;
            let above = self.state.outline.above(place.depth);
            let distant = place.inside.filter(|parent| above != Some(*parent));
            place.distant = distant.map(|parent| Box::new(self.call_of(parent)));
            let heading = if let Kind::Stage(it, _) = &record.kind { Some(it.id) } else { None };
            self.state.outline.add_line(place.depth, heading);
        }
        self.state.memory.growth += record.bytes() / BYTES_A_UNIT;
        if let Some(records) = &mut self.records {
            records.push(record);
        }
    }

    /// Records a step below its author.
    #[inline]
    fn record_by(&mut self, author: Author, kind: impl FnOnce(&Self) -> Kind) {
        self.record(|exec| Some((exec.below(author.occurrence()), kind(exec))));
    }

    /// Records a step below the occurrence that a thread belongs to.
    #[inline]
    fn record_in(&mut self, key: ThreadKey, kind: impl FnOnce(&Self) -> Kind) {
        self.record(|exec| Some((exec.below(exec.author(key).occurrence()), kind(exec))));
    }

    fn below(&self, inside: Option<OccurrenceId>) -> Place {
        let depth = inside.and_then(|id| self.state.live(id)).map_or(0, |live| live.depth + 1);
        let origin = match self.state.speaker.filter(|_| inside.is_none()) {
            Some(Source::Rule(rule)) => Some(Origin::Rule(rule)),
            Some(Source::Breach(norm)) => Some(Origin::Breach(norm)),
            _ => None,
        };
        Place { depth, inside, origin, distant: None }
    }

    fn call_of(&self, id: OccurrenceId) -> Call {
        let occurrence = &self.world.occurrences()[id];
        Call { event: occurrence.event, roles: occurrence.roles.clone() }
    }

    fn reason_words(&self, reason: &Reason) -> String {
        self.state.wording(self.show()).of(reason)
    }
}

/// The life of an occurrence.
impl Exec<'_> {
    #[inline]
    fn record_stage(&mut self, key: LiveKey, stage: impl FnOnce(&Self) -> Stage) {
        self.record(|exec| {
            let live = &exec.state.lives[key];
            let logged = &exec.world.occurrences()[live.id];
            let call = Call { event: logged.event, roles: logged.roles.clone() };
            let occurrence = Occurrence { id: live.id, call, cause: logged.cause };
            let place = Place { depth: live.depth, inside: logged.parent, ..Place::default() };
            Some((place, Kind::Stage(occurrence, stage(exec))))
        });
    }

    pub(crate) fn trace_request(&mut self, key: LiveKey, due: Option<Time>) {
        self.record_stage(key, |exec| Stage::Request {
            priorities: exec.state.lives[key].priority.levels().into(),
            due,
        });
    }

    pub(crate) fn trace_wait(&mut self, key: LiveKey, reason: &Reason) {
        self.record_stage(key, |exec| Stage::Wait(exec.reason_words(reason)));
    }

    pub(crate) fn trace_casting(&mut self, key: LiveKey, changed: Mask) {
        self.record_stage(key, |exec| {
            let live = &exec.state.lives[key];
            Stage::Cast { changed, is_beginning: live.is_due && live.thread.is_none() }
        });
    }

    pub(crate) fn trace_begin(&mut self, key: LiveKey) {
        self.record_stage(key, |exec| Stage::Begin { narration: exec.narration(key) });
    }

    fn narration(&self, key: LiveKey) -> Option<String> {
        let narration = self.event_of(key).narration.as_ref()?;
        // A run goes the same way whether or not it is traced, so a fault here is shown and not raised.
        Some(match self.reality(&mut self.roles(key)).value(narration) {
            Ok(line) => self.show().translated(&line, Type::Text, self.world.stamp()),
            Err(error) => {
                format!("({}: {})", self.program.sources.address(error.span), error.message)
            }
        })
    }

    pub(crate) fn trace_departure(&mut self, key: LiveKey, entity: EntityId, reason: &Reason) {
        self.note_departure(key, entity, reason);
        self.record_stage(key, |exec| Stage::Leave(entity, exec.reason_words(reason)));
    }

    pub(crate) fn trace_suspend(&mut self, key: LiveKey, reason: &Reason) {
        self.record_stage(key, |exec| Stage::Suspend(exec.reason_words(reason)));
    }

    pub(crate) fn trace_resume(&mut self, key: LiveKey) {
        self.record_stage(key, |_| Stage::Resume);
    }

    pub(crate) fn trace_done(&mut self, key: LiveKey) {
        self.record_stage(key, |_| Stage::Done);
    }

    pub(crate) fn trace_fail(&mut self, key: LiveKey, reason: &Reason) {
        self.record_stage(key, |exec| Stage::Fail(exec.reason_words(reason)));
    }

    pub(crate) fn trace_withdraw(&mut self, key: LiveKey, reason: &Reason) {
        self.record_stage(key, |exec| Stage::Withdraw(exec.reason_words(reason)));
    }

    pub(crate) fn trace_witness(&mut self, key: LiveKey, agent: EntityId) {
        self.record(|exec| {
            let id = exec.state.lives[key].id;
            Some((Place::default(), Kind::Witness { agent, id, call: exec.call_of(id) }))
        });
    }

    pub(crate) fn trace_state(&mut self, key: LiveKey, state: usize, change: StateChange) {
        self.record(|exec| {
            let (id, is_implicit) = (exec.state.lives[key].id, state <= END);
            let kind = Kind::State { net: exec.call_of(id), state, is_implicit, change };
            Some((exec.below(Some(id)), kind))
        });
    }
}

/// Steps.
impl Exec<'_> {
    pub(crate) fn trace_action(
        &mut self,
        key: ThreadKey,
        activity: &Activity,
        length: Option<Time>,
    ) {
        self.record_in(key, |exec| {
            let thread = &exec.state.threads[key];
            let extent = match (thread.source, length, activity.until) {
                (Source::Return(..), ..) => Extent::Return,
                (_, Some(length), _) => Extent::For(length),
                (_, None, Some(until)) => {
                    let condition = &exec.program.conditions[until].expr;
                    Extent::Until(exec.reality(&mut thread.frame.clone()).print(condition))
                }
                (_, None, None) => Extent::Natural,
            };
            let (agent, action) = (activity.agent(), activity.action);
            Kind::Action { agent, action, args: activity.frame[1..].into(), extent }
        });
    }

    pub(crate) fn trace_fallback(&mut self, key: ThreadKey, reason: &Reason) {
        self.note_setback(key, reason);
        self.record(|exec| exec.setback(key, reason, true));
    }

    pub(crate) fn trace_stop(&mut self, key: ThreadKey, reason: &Reason) {
        self.note_setback(key, reason);
        self.record(|exec| exec.setback(key, reason, false));
    }

    fn setback(&self, key: ThreadKey, reason: &Reason, falls_back: bool) -> Option<(Place, Kind)> {
        let thread = &self.state.threads[key];
        let subject = match thread.source {
            Source::Body(owner) | Source::Task(owner, _) | Source::Return(owner) => {
                Subject::Occurrence(self.call_of(self.state.lives.get(owner)?.id))
            }
            Source::Rule(rule) => Subject::Rule(rule, thread.frame[..].into()),
            Source::Breach(norm) => Subject::Breach(norm),
            Source::Outside(span) => Subject::Outside(self.program.sources.quote(span)),
        };
        let setback = Setback { subject, falls_back, reason: self.reason_words(reason) };
        Some((self.below(self.author(key).occurrence()), Kind::Setback(Box::new(setback))))
    }

    pub(crate) fn trace_line(
        &mut self,
        [agent, desk]: [EntityId; 2],
        change: LineChange,
        length: u32,
        author: Author,
    ) {
        self.record_by(author, |_| Kind::Line { agent, desk, change, length });
    }

    pub(crate) fn trace_speech(&mut self, agent: EntityId, words: &Text, author: Author) {
        self.record_by(author, |exec| {
            let translation = &exec.program.translation;
            let speaker = exec.show().name(agent, exec.world.stamp());
            let words = translation.shown(words).into_owned();
            Kind::Say { agent, story: translation.stock(Stock::Speech, &[&speaker, &words]), words }
        });
    }

    pub(crate) fn trace_gossip(
        &mut self,
        [agent, listener]: [EntityId; 2],
        subject: EntityId,
        author: Author,
    ) {
        self.record_by(author, |_| Kind::Tell { agent, listener, news: News::About(subject) });
    }

    pub(crate) fn trace_telling(
        &mut self,
        [agent, listener]: [EntityId; 2],
        believer: Option<EntityId>,
        fact: FactId,
        value: &Value,
        author: Author,
    ) {
        self.record_by(author, |_| {
            let news = News::That { believer, fact, value: value.clone() };
            Kind::Tell { agent, listener, news }
        });
    }

    pub(crate) fn trace_measure(&mut self, id: MeasureId, value: &Value, author: Author) {
        self.record_by(author, |_| Kind::Measurement(id, value.clone()));
    }
}

/// Changes to the world.
impl Exec<'_> {
    fn change_of(&self, fact: FactId, value: Value) -> Change {
        Change { table: self.world.facts()[fact].table, fact, value }
    }

    pub(crate) fn trace_change(&mut self, fact: FactId, value: &Value, author: Author) {
        if self.records.is_some() && self.world.present_value(fact) != value {
            self.record_by(author, |exec| Kind::Change(exec.change_of(fact, value.clone())));
        }
    }

    pub(crate) fn trace_move(
        &mut self,
        entity: EntityId,
        whereabouts: Whereabouts,
        author: Author,
    ) {
        // The fact is made even with no trace, so that facts have the same ids either way.
        if let Some(fact) = self.world.intern_fact(TableId::POS, &[entity.into()]) {
            self.record_by(author, |exec| Kind::Change(exec.change_of(fact, whereabouts.value())));
        }
    }

    pub(crate) fn trace_belief(&mut self, mind: Mind, fact: FactId, value: &Value, author: Author) {
        self.record_by(author, |exec| Kind::Belief(mind, exec.change_of(fact, value.clone())));
    }

    pub(crate) fn trace_spawn(&mut self, entity: EntityId, author: Author) {
        self.record_by(author, |_| Kind::Spawn(entity));
    }

    pub(crate) fn trace_removal(&mut self, entity: EntityId, author: Author) {
        self.record_by(author, |_| Kind::Remove(entity));
    }

    pub(crate) fn trace_door(&mut self, wall: WallId, is_present: bool, span: Span) {
        self.record(|_| Some((Place::default(), Kind::Wall { wall, is_present, span })));
    }
}

/// Rules and norms.
impl Exec<'_> {
    pub(crate) fn trace_firing(&mut self, rule: RuleId, frame: &[Value], cause: Cause) {
        self.record(|_| {
            Some((Place::default(), Kind::Firing { rule, variables: frame.into(), cause }))
        });
    }

    pub(crate) fn trace_obligation(
        &mut self,
        norm: NormId,
        frame: &[Value],
        limit: Option<Time>,
        cause: Cause,
    ) {
        self.record_norm(norm, frame, NormChange::Oblige(limit), cause);
    }

    pub(crate) fn trace_fulfilment(&mut self, norm: NormId, frame: &[Value], cause: Cause) {
        self.record_norm(norm, frame, NormChange::Fulfil, cause);
    }

    pub(crate) fn trace_breach(&mut self, norm: NormId, frame: &[Value], cause: Cause) {
        self.record_norm(norm, frame, NormChange::Breach, cause);
    }

    fn record_norm(&mut self, norm: NormId, frame: &[Value], change: NormChange, cause: Cause) {
        self.record(|_| {
            Some((Place::default(), Kind::Norm { norm, frame: frame.into(), change, cause }))
        });
    }
}

/// Choices.
impl Exec<'_> {
    pub(crate) fn trace_question(&mut self, key: ThreadKey, agent: EntityId, arms: &[Arm]) {
        self.record_in(key, |exec| Kind::Ask {
            agent,
            options: arms.iter().map(|arm| exec.shown(&arm.label)).collect(),
        });
    }

    pub(crate) fn trace_answer(&mut self, key: ThreadKey, agent: EntityId, label: &Value) {
        self.record_in(key, |exec| {
            Kind::Choice(Choice::Player { agent, label: exec.shown(label) })
        });
    }

    pub(crate) fn trace_offer(&mut self, agent: EntityId, label: &str) {
        self.record(|exec| {
            let choice = Choice::Player { agent, label: label.to_owned() };
            Some((exec.below(None), Kind::Choice(choice)))
        });
    }

    pub(crate) fn trace_chance(&mut self, key: ThreadKey, arm: usize, arms: usize, odds: f64) {
        self.record_in(key, |_| Kind::Choice(Choice::Chance { arm, arms, odds }));
    }

    pub(crate) fn trace_decision(
        &mut self,
        key: ThreadKey,
        map: MapId,
        decision: &Decision,
        winner: usize,
    ) {
        self.record_in(key, |_| {
            let (values, pushes) = (decision.values.clone(), decision.pushes(winner));
            let is_cycle = decision.is_cycle;
            let decision = trace::Decision { map, winner, values, pushes, is_cycle };
            Kind::Choice(Choice::Map(Box::new(decision)))
        });
    }
}

/// Plans.
impl Exec<'_> {
    fn record_pursuit(&mut self, key: PursuitKey, change: impl FnOnce(&Self) -> PursuitChange) {
        self.record(|exec| {
            let (pursuit, show) = (&exec.state.pursuits.all[key], exec.show());
            let owner = match pursuit.purpose {
                Purpose::Achieve(thread) => exec.author(thread).occurrence(),
                Purpose::Repair(key, _) => Some(exec.state.lives[key].id),
                Purpose::Goal(_) | Purpose::Duty(_) => None,
            };
            let (aim, purpose) =
                (pursuit.aim.words(show), purpose_words(show, exec.state, pursuit));
            let pursuit = Pursuit { agent: pursuit.agent, purpose, aim, change: change(exec) };
            Some((exec.below(owner), Kind::Pursuit(Box::new(pursuit))))
        });
    }

    pub(crate) fn trace_plan(&mut self, key: PursuitKey, cost: f64) {
        self.record_pursuit(key, |exec| {
            let steps = exec.state.pursuits.all[key].steps.iter();
            let calls = (steps.clone().map(|step| &step.action))
                .map(|action| Call { event: action.event, roles: action.roles[..].into() });
            let after = steps.map(|step| step.after.clone()).collect();
            PursuitChange::Plan { steps: calls.collect(), after, cost }
        });
    }

    /// A sleeper that wakes to the same answer is not worth another line.
    pub(crate) fn trace_impasse(&mut self, key: PursuitKey, reason: &str) {
        let phase = &self.state.pursuits.all[key].phase;
        if !matches!(phase, Phase::Asleep(known) if **known == *reason) {
            self.record_pursuit(key, |_| PursuitChange::NoPlan { reason: reason.to_owned() });
        }
    }

    pub(crate) fn trace_achievement(&mut self, key: PursuitKey) {
        self.record_pursuit(key, |exec| {
            let pursuit = &exec.state.pursuits.all[key];
            PursuitChange::Achieve { caveat: pursuit.aim.reservation(exec.show(), pursuit.agent) }
        });
    }

    pub(crate) fn trace_drop(&mut self, key: PursuitKey) {
        self.record_pursuit(key, |_| PursuitChange::Drop);
    }
}
