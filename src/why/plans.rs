//! The plans that could have used an event, and what they did instead.

use rustc_hash::FxHashSet;

use super::sites::{Step, steps};
use super::view::View;
use super::{Finding, Inquiry, MOST_SHOWN, Wanted};
use crate::engine::core::conditions::empty_roles;
use crate::engine::planning::Move;
use crate::engine::systems::plans::goals::purpose_words;
use crate::engine::systems::plans::pursuits::{Phase, Pursuit};
use crate::ir::{
    Change, ChangeKind, ConditionId, EventId, EventKind, Expr, ExprKind, Function, Op, Question,
    Reaction, RuleId, Slot, Spatial, TableId, Task, Type,
};
use crate::world::{EntityId, Key, Mind, OccurrenceId, Value, matches_term};

/// A place in the scenario that sets somebody planning.
#[derive(Clone, Copy)]
pub(super) enum Wish<'a> {
    /// A goal, or a duty to achieve something.
    Rule(RuleId, ConditionId),
    Step(Step<'a>, ConditionId),
    Repair(EventId),
}

impl<'a> Inquiry<'a> {
    pub(super) fn wishes(&self) -> Vec<Wish<'a>> {
        let (program, mut wishes) = (self.program, Vec::new());
        for (id, rule) in program.rules.entries() {
            let aim = match rule.reaction {
                Reaction::Pursue(goal) => Some(program.goals[goal].condition),
                Reaction::Oblige(norm) => {
                    match program.norms[norm].duty.as_ref().map(|it| &it.task) {
                        Some(Task::Achieve(aim)) => Some(*aim),
                        _ => None,
                    }
                }
                _ => None,
            };
            wishes.extend(aim.map(|aim| Wish::Rule(id, aim)));
        }
        wishes.extend(steps(program).filter_map(|step| {
            let Op::Achieve { goal, .. } = step.instruction.op else { return None };
            Some(Wish::Step(step, goal))
        }));
        wishes.extend(
            program.events.ids().filter(|&id| program.events[id].planning.repair).map(Wish::Repair),
        );
        wishes
    }

    fn aims(&self, wish: Wish) -> Vec<ConditionId> {
        match wish {
            Wish::Rule(_, aim) | Wish::Step(_, aim) => vec![aim],
            Wish::Repair(event) => {
                self.program.events[event].requirements.iter().map(|it| it.condition).collect()
            }
        }
    }

    pub(super) fn plans_for(&mut self, id: EventId, wanted: &Wanted) -> Vec<Finding> {
        let event = &self.program.events[id];
        let mut wishes = self.wishes();
        wishes.retain(|&wish| {
            event.kind == EventKind::Event && self.could_serve(id, self.aims(wish))
        });
        if wishes.is_empty() {
            return Vec::new();
        }
        if self.state.catalogue.planned_roles[id].is_none() {
            let why =
                if event.planning.scripted { "it is `scripted`" } else { "its effects are random" };
            return vec![Finding::plain(format!("{why}, so no plan uses it"))];
        }
        // Nearly anything might serve some repair, so those count only if they are under way, or are all there is.
        let is_pursued = |wish| self.pursuits_of(wish).next().is_some();
        if wishes.iter().any(|wish| !matches!(wish, Wish::Repair(_))) {
            wishes.retain(|&wish| !matches!(wish, Wish::Repair(_)) || is_pursued(wish));
        }
        let mut all = wishes.iter().flat_map(|&wish| self.pursuits_of(wish));
        if let Some(pursuit) = all.find(|it| position_in(it, id, wanted).is_some()) {
            return vec![self.pursuit(pursuit, Some((id, wanted)))];
        }
        let mut findings = Vec::new();
        wishes.sort_by_key(|&wish| self.misfit(wish, id, wanted).is_some());
        for wish in wishes.into_iter().take(MOST_SHOWN) {
            findings.extend(self.wish(wish, id, wanted));
        }
        let impediments = self.looking_back(|it| it.impediments(id, wanted));
        match &event.planning.cost {
            _ if !impediments.is_empty() => {
                findings.push(Finding::with("as things stand, it could not begin", impediments))
            }
            Some(cost) => {
                let text = format!(
                    "the cheapest plan wins, and it has `cost {}`",
                    self.program.sources.quote(cost.span)
                );
                findings.push(Finding::plain(text));
            }
            None => {}
        }
        findings
    }

    fn pursuits_of(&self, wish: Wish) -> impl Iterator<Item = &'a Pursuit> + use<'a> {
        let aims = self.aims(wish);
        self.state
            .pursuits
            .all
            .values()
            .filter(move |it| it.aim.conditions.iter().any(|aim| aims.contains(aim)))
    }

    /// The event's `delegable if`, where that keeps a planner from asking the wanted lead.
    fn refusal(
        &mut self,
        id: EventId,
        wanted: &Wanted,
        planner: Option<EntityId>,
    ) -> Option<Finding> {
        let (event, mut view) = (&self.program.events[id], self.view_of(wanted));
        let lead = wanted.first()?.as_ref()?.entity().filter(|lead| Some(*lead) != planner)?;
        view.put(Slot(event.roles.len() as u32), Some(planner?.into()));
        view.mind = planner.map(Mind::of);
        let test = event
            .planning
            .delegable
            .as_ref()
            .filter(|it| self.value(&view, it) == Some(false.into()))?;
        let text = format!(
            "it is not `delegable` to {} {}",
            self.show().entity(lead),
            self.place(test.span)
        );
        Some(self.find(text, |it| it.parts(&view, test)))
    }

    fn wish(&mut self, wish: Wish<'a>, event: EventId, wanted: &Wanted) -> Vec<Finding> {
        let link = "a plan could use it for";
        let is_delegable = self.program.events[event].planning.delegable.is_some();
        let lead = wanted.first().cloned().flatten().filter(|_| !is_delegable);
        let (own, others): (Vec<&Pursuit>, Vec<&Pursuit>) = self
            .pursuits_of(wish)
            .partition(|it| it.agent.is_none_or(|agent| matches_term(&lead, &agent.into())));
        if let Some(first) = own.first() {
            let mut findings: Vec<Finding> = own
                .iter()
                .take(MOST_SHOWN)
                .map(|it| self.pursuit(it, Some((event, wanted))))
                .collect();
            findings.extend(self.refusal(event, wanted, first.agent));
            return findings;
        }
        let mut findings = vec![match (self.misfit(wish, event, wanted), wish) {
            (Some(misfit), _) => misfit,
            (_, Wish::Rule(rule, _)) => {
                let mut view = self.rule_view(rule, &[]);
                view.viewer.into_iter().for_each(|(slot, _)| view.put(slot, lead.clone()));
                self.firing_or_not(rule, &view, link, |it, fired| it.after_firing(rule, fired))
            }
            (_, Wish::Step(step, _)) => {
                self.untaken(step, &self.view_of(&[]), &format!("{link} the `achieve` in"))
            }
            (_, Wish::Repair(blocked)) => {
                self.latest_or_never(blocked, &[], &format!("{link} the repair of"))
            }
        }];
        if let Some(planner) = others.first().and_then(|it| it.agent) {
            let planner = self.show().entity(planner);
            findings.push(Finding::plain(format!(
                "{planner} plans for that, but it is not `delegable`"
            )));
        }
        findings
    }

    /// Says so if the wanted lead would have to do the planning, and is not of the type that does.
    fn misfit(&self, wish: Wish, event: EventId, wanted: &Wanted) -> Option<Finding> {
        let program = self.program;
        let is_delegable = program.events[event].planning.delegable.is_some();
        let lead = wanted.first()?.as_ref().filter(|_| !is_delegable)?;
        let (subject, span, ty) = match wish {
            Wish::Rule(rule, _) => {
                let view = self.rule_view(rule, &[]);
                (self.rule_words(rule, &view), program.rules[rule].span, view.viewer?.1)
            }
            Wish::Step(step, _) => {
                let Op::Achieve { by, .. } = &step.instruction.op else { return None };
                let owner = step.owner.event().map(|owner| &program.events[owner]);
                let owner = owner.filter(|owner| owner.kind == EventKind::Event);
                let ty = by.as_ref().map(|by| by.ty).or(owner.map(|owner| owner.roles[0].ty))?;
                ("the `achieve`".to_owned(), step.instruction.span, ty)
            }
            Wish::Repair(blocked) => {
                // The director may have a candidate for any role plan to qualify.
                let blocked = &program.events[blocked];
                let [role] = &blocked.roles[..] else { return None };
                (format!("the repair of `{}`", blocked.name), blocked.span, role.ty)
            }
        };
        self.as_type(lead, ty).is_none().then(|| {
            Finding::plain(format!(
                "{subject} {} is for type `{}`, and {} is not of it",
                self.place(span),
                program.type_name(ty),
                self.show().role(lead, Type::AGENT)
            ))
        })
    }

    /// The live pursuit of one binding of a goal.
    pub(super) fn pursuit_of(&self, rule: RuleId, fired: &View) -> Option<&'a Pursuit> {
        let key: Key = fired.frame().iter().filter_map(Value::ordinal).collect();
        self.state.pursuits.all.get(*self.state.pursuits.goals.get(&(rule, key))?)
    }

    /// How a pursuit stands, and whether its plan has a step that is looked for.
    pub(super) fn pursuit(
        &mut self,
        pursuit: &Pursuit,
        sought: Option<(EventId, &Wanted)>,
    ) -> Finding {
        let show = self.show();
        let who = pursuit.agent.map_or("the director".to_owned(), |agent| show.entity(agent));
        let (purpose, aim) = (purpose_words(show, self.state, pursuit), pursuit.aim.words(show));
        let calls: Vec<String> =
            pursuit.steps.iter().map(|it| show.call(it.action.event, &it.action.roles)).collect();
        let position = sought.and_then(|(event, wanted)| position_in(pursuit, event, wanted));
        let without = if sought.is_some() { " without it" } else { "" };
        let only = pursuit.aim.reservation(show, pursuit.agent);
        let predicate = match (&pursuit.phase, position) {
            (Phase::Asleep(why), _) => format!("has no plan for `{aim}`: {why}"),
            (Phase::Over, _) => format!("achieved `{aim}`{without}{only}"),
            (Phase::Satisfied, _) => format!("has no need to plan, since `{aim}` holds{only}"),
            (_, Some(position)) => {
                format!("has it as step {} of the plan {}", position + 1, calls.join(", "))
            }
            (_, None) => format!("plans `{aim}`{without}: {}", calls.join(", ")),
        };
        self.find(format!("{who}, for {purpose}, {predicate}"), |it| {
            let live =
                pursuit.live_steps().into_iter().filter(|_| sought.is_none() || position.is_some());
            let live: Vec<OccurrenceId> = live.map(|key| it.state.lives[key].id).collect();
            let mut findings = it.misjudged(pursuit);
            findings.extend(live.into_iter().take(MOST_SHOWN).map(|id| it.standing(id, "")));
            findings
        })
    }

    /// Each aim of an agent's on which its beliefs and reality disagree, with how that came about.
    pub fn misjudged_aims(&mut self, agent: EntityId) -> Vec<Finding> {
        let all = self.state.pursuits.in_order().into_iter().filter(|it| it.agent == Some(agent));
        let mut aims = FxHashSet::default();
        let distinct: Vec<_> = all.filter(|it| aims.insert(it.aim.words(self.show()))).collect();
        distinct.into_iter().flat_map(|pursuit| self.misjudged(pursuit)).collect()
    }

    fn misjudged(&mut self, pursuit: &Pursuit) -> Vec<Finding> {
        let (program, view) =
            (self.program, View::of(&pursuit.aim.frame, pursuit.agent, self.world.stamp()));
        let mut aims: Vec<&Expr> =
            pursuit.aim.conditions.iter().map(|&id| &program.conditions[id].expr).collect();
        aims.retain(|aim| self.holds(&view, aim) != self.holds(&view.in_reality(), aim));
        let finding = |aim| {
            self.find(self.verdict(&view, aim), |it| it.looking_back(|it| it.behind(&view, aim)))
        };
        aims.into_iter().map(finding).collect()
    }

    /// What had broken the old plan, and what took its place.
    pub(super) fn change_of_plan(
        &mut self,
        id: OccurrenceId,
        [old, new]: &[Vec<Move>; 2],
    ) -> Vec<Finding> {
        let (program, occurrence) = (self.program, &self.world.occurrences()[id]);
        let planner =
            self.world.occurrences().details(id).and_then(|it| it.delegator).or(occurrence.lead());
        let mut findings = vec![self.origin(id)];
        for (position, step) in old.iter().enumerate() {
            let view = View::of(&step.roles, planner, occurrence.ended);
            let earlier =
                || old[..position].iter().flat_map(|it| &program.events[it.event].effects);
            let is_left_to_chance =
                |test: &Expr| test.find(&|part| earlier().any(|it| bears_on(it, part))).is_none();
            let requirements = program.events[step.event]
                .requirements
                .iter()
                .filter(|it| it.roles & empty_roles(&step.roles) == 0);
            let mut tests = requirements.map(|it| &program.conditions[it.condition].expr);
            if let Some(test) =
                tests.find(|test| is_left_to_chance(test) && !self.holds(&view, test))
            {
                let text = format!(
                    "its step {} needs `{}`",
                    self.show().call(step.event, &step.roles),
                    self.print(&view, test)
                );
                findings.push(self.find(text, |it| it.looking_back(|it| it.parts(&view, test))));
                break;
            }
        }
        let calls: Vec<String> =
            new.iter().map(|it| self.show().call(it.event, &it.roles)).collect();
        findings.push(Finding::plain(format!("the new plan was {}", calls.join(", "))));
        findings
    }

    /// How the aim of a plan's step came to hold without it.
    pub(super) fn aim_met(&mut self, id: OccurrenceId) -> Vec<Finding> {
        let (mut findings, at) = (vec![self.origin(id)], self.world.occurrences()[id].ended);
        let Some(Wish::Rule(rule, aim)) = self.wish_behind(id) else { return findings };
        if let Some(fired) = self.firing_behind(rule, id) {
            let aim = &self.program.conditions[aim].expr;
            findings.extend(self.looking_back(|it| it.parts(&View { at, ..fired }, aim)));
        }
        findings
    }

    /// Whether the event's effects bear on an aim, or on what the events that do so need in turn.
    fn could_serve(&self, event: EventId, mut aims: Vec<ConditionId>) -> bool {
        let (program, mut seen) = (self.program, FxHashSet::default());
        while let Some(aim) = aims.pop() {
            let aim = &program.conditions[aim].expr;
            for (id, other) in program.events.entries() {
                let is_read = |part: &Expr| {
                    if let ExprKind::Occurrences(Question::Done | Question::Times, it) = &part.kind
                    {
                        return it.event == id;
                    }
                    other.effects.iter().any(|change| bears_on(change, part))
                };
                if seen.contains(&id) || aim.find(&is_read).is_none() {
                    continue;
                }
                if id == event {
                    return true;
                }
                seen.insert(id);
                if self.state.catalogue.planned_roles[id].is_some() {
                    aims.extend(other.requirements.iter().map(|it| it.condition));
                }
            }
        }
        false
    }
}

fn position_in(pursuit: &Pursuit, event: EventId, wanted: &Wanted) -> Option<usize> {
    pursuit.steps.iter().position(|step| {
        let mut roles = wanted.iter().zip(&step.action.roles);
        step.action.event == event
            && roles.all(|(term, value)| value.is_none() || matches_term(term, value))
    })
}

fn bears_on(change: &Change, part: &Expr) -> bool {
    let table = match &change.kind {
        ChangeKind::Each(_, inner) => return bears_on(inner, part),
        ChangeKind::Assign { table, .. } | ChangeKind::Add { table, .. } => *table,
        ChangeKind::Put { .. } => TableId::POS,
    };
    if let ExprKind::Apply(Function::Spatial(Spatial::In), _) = part.kind {
        return matches!(table, TableId::POS | TableId::HOLDER);
    }
    matches!(part.kind, ExprKind::Fact(read, _) if read == table)
}
