//! Finds the moves that can change a fluent in the way that is wanted.

use super::grounder::{Fluent, Grounder, Want};
use crate::analysis::fold;
use crate::engine::model::moves::Move;
use crate::engine::model::requirements::empty_roles;
use crate::ir::{
    ChangeKind, Domain, Event, EventId, Expr, ExprKind, Lookup, Mask, RoleKind, Shortcut, Slot,
    TableId, Topic, Type, TypeId,
};
use crate::plan::{Condition, Operator};
use crate::world::{EntityId, Frame, Value, Whereabouts, set_slot, value_in};

/// Past these limits, the task is planned with the moves that have been found so far.
const MAX_OPERATORS: usize = 200_000;
const MAX_WORK: usize = 5_000_000;

/// A variable to run through: its bit in a mask, its slot, its domain and its indexes.
pub(super) type Unknown<'a> = (usize, Slot, Domain, &'a [Shortcut]);

impl<'a> Grounder<'_, 'a> {
    pub fn find_achievers(&mut self, fluent: usize, want: Want) {
        let (solver, Some((&(kind, _), entry))) = (self.solver, self.out.fluents.get_index(fluent))
        else {
            return;
        };
        let args = entry.args.clone();
        let table = match kind {
            Fluent::Fact(table, _) => table,
            Fluent::In => TableId::POS,
            Fluent::Done(event) | Fluent::Times(event) => {
                return self.try_event(event, args, fluent);
            }
        };
        for &(event, position) in &solver.catalogue.writers[table] {
            let (roles, change) = (
                &solver.program.events[event].roles,
                solver.program.events[event].effects[position].innermost(),
            );
            let believer = if let Fluent::Fact(_, believer) = kind { believer } else { None };
            let mut terms: Vec<(&Expr, Value)> =
                change.believers.iter().zip(believer.map(Value::Entity)).collect();
            if change.believers.len() != usize::from(believer.is_some()) {
                continue;
            }
            let keys = match &change.kind {
                ChangeKind::Put { entity, .. } => std::slice::from_ref(entity),
                ChangeKind::Assign { keys, .. } | ChangeKind::Add { keys, .. } => keys,
                ChangeKind::Each(..) => continue,
            };
            let is_mirrored = solver.world.facts().columns[table].is_symmetric;
            for outcome in self.outcomes(&change.kind, &args, want) {
                for is_turned in [false, true].into_iter().take(1 + usize::from(is_mirrored)) {
                    terms.truncate(change.believers.len());
                    terms.extend(
                        keys.iter().enumerate().map(|(at, key)| {
                            (key, args[if is_turned { 1 - at } else { at }].clone())
                        }),
                    );
                    terms.extend(outcome.clone());
                    if let Some(cast) = self.unify(roles.len(), &terms) {
                        self.try_event(event, cast, fluent);
                    }
                }
            }
        }
    }

    /// The ways in which a change can serve a want. Each is a term with the value that it must have, or `None` if any
    /// values will do.
    fn outcomes(
        &mut self,
        change: &'a ChangeKind,
        args: &[Value],
        want: Want,
    ) -> Vec<Option<(&'a Expr, Value)>> {
        let helps = match (change, want) {
            (ChangeKind::Put { place, .. }, Want::Is(1.0)) => {
                let places = self.solver.world.entities().recent(TypeId::PLACE).iter().copied();
                let inner: Vec<EntityId> = places
                    .filter(|&it| args[1].entity().is_some_and(|outer| self.lies_within(it, outer)))
                    .collect();
                return inner.into_iter().map(|it| Some((place, it.into()))).collect();
            }
            (ChangeKind::Assign { value, .. }, Want::Is(wanted)) => match value.ty {
                // A truth value that is `none` is not true.
                ty if matches!(value.kind, ExprKind::None) => ty == Type::Bool && wanted == 0.0,
                Type::Entity(_) => return vec![Some((value, EntityId(wanted as u32).into()))],
                Type::Enum(_) => return vec![Some((value, Value::Int(wanted as i64)))],
                _ => !matches!(value.kind, ExprKind::Bool(given) if f64::from(given) != wanted),
            },
            (ChangeKind::Add { amount, .. }, Want::More | Want::Less) => {
                rises(amount).is_none_or(|rises| rises == (want == Want::More))
            }
            _ => true,
        };
        if helps { vec![None] } else { Vec::new() }
    }

    pub fn lies_within(&mut self, inner: EntityId, outer: EntityId) -> bool {
        [Topic::Extent(TypeId::PLACE), Topic::Table(TableId::AREA)]
            .into_iter()
            .for_each(|topic| self.depend_on(topic));
        let (world, stamp) = (self.solver.world, self.solver.world.stamp());
        let is_within = |whereabouts| world.is_within(whereabouts, outer, stamp);
        match world.area(inner, stamp) {
            Some(area) => {
                inner == outer
                    || area.corners().iter().all(|&corner| is_within(Whereabouts::At(corner)))
            }
            None => is_within(Whereabouts::Room(inner)),
        }
    }

    /// The roles that these terms fix, unless one cannot have its value.
    fn unify(&mut self, count: usize, terms: &[(&Expr, Value)]) -> Option<Frame> {
        let mut cast = Frame::from_elem(Value::None, count);
        for (term, value) in terms {
            let given = self.bind_term(term.unnarrowed(), value, &mut cast);
            if !given.is_none() && given != *value {
                return None;
            }
        }
        Some(cast)
    }

    /// Gives a term that is a role its value. Returns the value that the term had, if that is known.
    pub fn bind_term(&mut self, term: &Expr, value: &Value, cast: &mut [Value]) -> Value {
        if let ExprKind::Slot(slot) = term.kind
            && let Some(role) = cast.get_mut(slot.0 as usize)
        {
            return std::mem::replace(role, value.clone());
        }
        let is_fixed =
            matches!(term.kind, ExprKind::Named(_) | ExprKind::Int(_) | ExprKind::Text(_));
        if is_fixed { self.constant(term) } else { Value::None }
    }

    /// Adds a move for each way of filling the rest of the cast.
    fn try_event(&mut self, id: EventId, mut cast: Frame, fluent: usize) {
        let (event, program) = (&self.solver.program.events[id], self.solver.program);
        let Some(planned) = self.solver.catalogue.planned_roles[id] else { return };
        if let Some(agent) = self.problem.agent.filter(|_| event.planning.delegable.is_none()) {
            if cast[0].entity().is_some_and(|lead| lead != agent) {
                return;
            }
            cast[0] = agent.into();
        }
        self.frame = cast.clone();
        let given = !empty_roles(&cast);
        let mut unknowns = Vec::new();
        for (position, role) in event.roles.iter().enumerate() {
            match (Domain::of(role.ty), given & 1 << position != 0) {
                (Some(_), true) if role.size.is_some() => return,
                (Some(domain), true) if !self.is_known(&cast[position], domain) => return,
                (Some(domain), false) if planned & 1 << position != 0 => {
                    unknowns.push((position, Slot(position as u32), domain, &role.shortcuts[..]))
                }
                // A number or a text that nothing fixes could be anything.
                (None, false) if planned & 1 << position != 0 => return,
                _ => {}
            }
        }
        let all =
            event.requirements.iter().map(|it| (&program.conditions[it.condition].expr, it.roles));
        let fixed: Vec<(&Expr, Mask)> =
            all.filter(|(test, roles)| roles & !given != 0 && !self.varies(test)).collect();
        self.out.searched.push(Move { event: id, roles: cast.clone() });
        let mut miss =
            Some((Move { event: id, roles: cast }, None)).filter(|_| !unknowns.is_empty());
        self.each_binding(&unknowns, given, &fixed, &mut |it| {
            miss = it
                .try_move(id, event)
                .err()
                .or(miss.take().filter(|(_, requirement)| requirement.is_some()));
            true
        });
        let entry = &mut self.out.fluents[fluent];
        entry.near_miss = entry.near_miss.take().or(miss);
    }

    fn is_known(&mut self, value: &Value, domain: Domain) -> bool {
        self.eval(|eval| eval.is_in_domain(value, domain))
    }

    fn try_move(&mut self, id: EventId, event: &Event) -> Result<(), (Move, Option<usize>)> {
        let roles: Frame = self.frame[..event.roles.len()].into();
        let entities = || roles.iter().filter_map(Value::entity);
        let is_doubled = entities()
            .enumerate()
            .any(|(at, entity)| entities().take(at).any(|other| other == entity));
        let key = self.key_of(&roles);
        if is_doubled || !self.known_moves.insert((id, key)) {
            return Ok(());
        }
        let precondition = self
            .precondition(id)
            .map_err(|requirement| (Move { event: id, roles }, requirement))?;
        self.add_operator(id, precondition);
        Ok(())
    }

    /// The conditions of the move in the frame, or the one that is false whatever is done.
    pub fn precondition(&mut self, id: EventId) -> Result<Condition, Option<usize>> {
        let (event, program) = (&self.solver.program.events[id], self.solver.program);
        let open = empty_roles(&self.frame[..event.roles.len()]);
        let own = || event.requirements.iter().enumerate().filter(|(_, it)| it.roles & open == 0);
        let tests = own().map(|(position, it)| (position, &program.conditions[it.condition].expr));
        // Fixed conditions are tested first, so that an impossible move adds no wanted fluents to the task.
        let (varying, fixed): (Vec<_>, Vec<_>) = tests.partition(|(_, test)| self.varies(test));
        let mut parts = Vec::new();
        for (position, test) in fixed {
            parts.push(
                Some(self.condition(test, Some(true)))
                    .filter(|part| !part.is_false())
                    .ok_or(Some(position))?,
            );
        }
        if let Some(requester) =
            self.problem.agent.filter(|requester| self.frame[0].entity() != Some(*requester))
        {
            set_slot(&mut self.frame, Slot(event.roles.len() as u32), requester.into());
            let consent = event
                .planning
                .delegable
                .as_ref()
                .map(|consent| self.condition(consent, Some(true)));
            parts.push(
                consent
                    .filter(|consent| !consent.is_false())
                    .ok_or(Some(event.requirements.len()))?,
            );
        }
        for (position, test) in varying {
            parts.push(
                Some(self.condition(test, Some(true)))
                    .filter(|part| !part.is_false())
                    .ok_or(Some(position))?,
            );
        }
        for role in (0..event.roles.len()).filter(|role| open & 1 << role != 0) {
            parts.push(
                Some(self.can_be_cast(event, role, open))
                    .filter(|part| !part.is_false())
                    .ok_or(None)?,
            );
        }
        Ok(Condition::all(parts))
    }

    /// Whether somebody can fill a role that is left to the director.
    fn can_be_cast(&mut self, event: &'a Event, position: usize, open: Mask) -> Condition {
        let (role, program) = (&event.roles[position], self.solver.program);
        let domain =
            Domain::of(role.ty).filter(|_| role.size.is_none() && role.kind != RoleKind::Optional);
        let Some(domain) = domain else { return Condition::TRUE };
        let own = event.requirements.iter().filter(|it| it.roles & open == 1 << position);
        let tests: Vec<&Expr> = own.map(|it| &program.conditions[it.condition].expr).collect();
        let mut ways = Vec::new();
        self.each_binding(
            &[(position, Slot(position as u32), domain, &role.shortcuts)],
            !open,
            &[],
            &mut |it| {
                let is_cast = it.frame[..event.roles.len()]
                    .iter()
                    .filter(|value| value.entity().is_some() && **value == it.frame[position])
                    .count()
                    > 1;
                ways.extend((!is_cast).then(|| {
                    Condition::all(tests.iter().map(|test| it.condition(test, Some(true))))
                }));
                !ways.last().is_some_and(Condition::is_true)
            },
        );
        Condition::any(ways)
    }

    pub fn add_operator(&mut self, id: EventId, precondition: Condition) {
        let event = &self.solver.program.events[id];
        let roles: Frame = self.frame[..event.roles.len()].into();
        let cost = event
            .planning
            .cost
            .as_ref()
            .and_then(|cost| self.constant(cost).number())
            .unwrap_or(1.0);
        let mut effects = Vec::new();
        event.effects.iter().for_each(|change| self.effect(change, &Condition::TRUE, &mut effects));
        self.out.task.add_operator(Operator { precondition, effects, cost });
        self.out.moves.push(Move { event: id, roles });
        self.out.is_cut_short |= self.out.moves.len() >= MAX_OPERATORS;
    }

    /// Visits each binding that passes the fixed tests, for as long as `visit` says to go on.
    pub fn each_binding(
        &mut self,
        unknowns: &[Unknown],
        bound: Mask,
        tests: &[(&Expr, Mask)],
        visit: &mut dyn FnMut(&mut Self) -> bool,
    ) -> bool {
        let Some((&(position, slot, domain, shortcuts), rest)) = unknowns.split_first() else {
            return visit(self);
        };
        let usable: Vec<Shortcut> =
            shortcuts.iter().filter(|shortcut| self.is_fixed(shortcut)).cloned().collect();
        if let Domain::Entities(ty) = domain {
            let tables = usable.iter().filter_map(|it| {
                if let Lookup::Facts(table) = it.index { Some(Topic::Table(table)) } else { None }
            });
            tables
                .chain([Topic::Extent(ty), Topic::Motion, Topic::Walls])
                .for_each(|topic| self.depend_on(topic));
        }
        let candidates = self.eval(|eval| eval.candidates(domain, &usable, bound).into_owned());
        let (bound, mut goes_on) = (bound | 1 << position, true);
        for candidate in candidates.into_iter().map(|candidate| value_in(domain, candidate)) {
            self.work += 1;
            self.out.is_cut_short |= self.work > MAX_WORK;
            set_slot(&mut self.frame, slot, candidate.clone());
            let mut due = tests.iter().filter(|(_, needs)| {
                needs & !bound == 0 && (needs & 1 << position != 0 || *needs == 0)
            });
            if self.is_known(&candidate, domain)
                && due.all(|(test, _)| self.constant(test).is_true())
            {
                goes_on = self.each_binding(rest, bound, tests, visit);
            }
            if !goes_on || self.out.is_cut_short {
                break;
            }
        }
        set_slot(&mut self.frame, slot, Value::None);
        goes_on
    }

    /// Whether a shortcut is usable. An index holds the present, so it serves only for what no plan changes.
    fn is_fixed(&self, shortcut: &Shortcut) -> bool {
        let is_steady = match shortcut.index {
            Lookup::Key => true,
            Lookup::Facts(table) => self.solver.catalogue.writers[table].is_empty(),
            _ => false,
        };
        is_steady && shortcut.key.iter().all(|(_, key)| key.find(&Expr::reads_the_world).is_none())
    }
}

/// Whether an amount adds to what it changes, where that is known before the run.
fn rises(amount: &Expr) -> Option<bool> {
    fold(amount).map(|amount| amount > 0.0)
}
