//! Finds the moves that can change a fluent in the way that is wanted.

use super::grounder::Grounder;
use super::grounding::{Fluent, Want};
use super::limits::{BYTES_OF_CAST, BYTES_OF_CHANGE, BYTES_OF_MOVE};
use super::oracle::{Aspect, Search};
use crate::analysis::fold;
use crate::engine::model::moves::Move;
use crate::engine::model::requirements::empty_roles;
use crate::ir::{
    ChangeKind, Domain, Event, EventId, Expr, ExprKind, Lookup, Mask, RoleKind, Shortcut, Slot,
    TableId, Type,
};
use crate::plan::{Condition, Operator, OperatorId};
use crate::world::{EntityId, Frame, Value, set_slot, value_in};

/// A variable to run through: its bit in a mask, its slot, its domain and its indexes.
pub(super) type Unknown<'a> = (usize, Slot, Domain, &'a [Shortcut]);

/// An event that may serve a want, with the roles that doing so fixes.
pub(super) struct Achiever<'a> {
    pub event: EventId,
    pub cast: Frame,
    /// What it adds, if it serves only when that has the right sign.
    pub amount: Option<&'a Expr>,
}

impl<'a> Grounder<'_, 'a> {
    pub fn find_achievers(&mut self, fluent: usize, want: Want) {
        for Achiever { event, cast, .. } in self.achievers(fluent, want) {
            self.try_event(event, cast, fluent);
        }
    }

    pub fn achievers(&mut self, fluent: usize, want: Want) -> Vec<Achiever<'a>> {
        let (solver, Some((&(kind, _), entry))) = (self.solver, self.out.fluents.get_index(fluent))
        else {
            return Vec::new();
        };
        let (args, mut achievers) = (entry.args.clone(), Vec::new());
        let table = match kind {
            Fluent::Fact(table, _) => table,
            Fluent::In => TableId::POS,
            // History only grows.
            Fluent::Done(_) if want == Want::Is(0.0) => return achievers,
            Fluent::Times(_) if want == Want::Less || want.is_for_none() => return achievers,
            Fluent::Done(event) | Fluent::Times(event) => {
                return vec![Achiever { event, cast: args, amount: None }];
            }
        };
        for &(event, position) in &solver.catalogue.writers[table] {
            let (roles, change) = (
                &solver.program.events[event].roles,
                solver.program.events[event].effects[position].innermost(),
            );
            let believer = kind.believer();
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
            let amount = match (&change.kind, want) {
                (ChangeKind::Add { amount, .. }, Want::More | Want::Less) => Some(amount),
                _ => None,
            };
            for outcome in self.outcomes(&change.kind, &args, want) {
                for is_turned in [false, true].into_iter().take(1 + usize::from(is_mirrored)) {
                    terms.truncate(change.believers.len());
                    terms.extend(
                        keys.iter().enumerate().map(|(at, key)| {
                            (key, args[if is_turned { 1 - at } else { at }].clone())
                        }),
                    );
                    terms.extend(outcome.clone());
                    let cast = self.unify(roles.len(), &terms);
                    achievers.extend(cast.map(|cast| Achiever { event, cast, amount }));
                }
            }
        }
        if self.is_lazy && kind == Fluent::In && want == Want::Is(1.0) {
            self.add_drops(&args, &mut achievers);
        }
        achievers
    }

    /// Adds the events that let go of a thing, with the place where it is wanted in each role that could have that.
    /// The want for it to be let go finds these too, but might not take that place for a likely one.
    fn add_drops(&mut self, args: &[Value], achievers: &mut Vec<Achiever<'a>>) {
        let solver = self.solver;
        if args[0].entity().is_none_or(|it| solver.world.entities()[it].is_agent) {
            return;
        }
        for &(event, position) in &solver.catalogue.writers[TableId::HOLDER] {
            let roles = &solver.program.events[event].roles;
            let change = solver.program.events[event].effects[position].innermost();
            let ChangeKind::Assign { keys, value, .. } = &change.kind else { continue };
            if !matches!(value.kind, ExprKind::None) || !change.believers.is_empty() {
                continue;
            }
            let Some(cast) = self.unify(roles.len(), &[(&keys[0], args[0].clone())]) else {
                continue;
            };
            let planned = solver.catalogue.planned_roles[event].unwrap_or(0) & empty_roles(&cast);
            for role in (1..roles.len()).filter(|role| planned & 1 << role != 0) {
                let mut cast = cast.clone();
                cast[role] = args[1].clone();
                let is_entity = matches!(roles[role].ty, Type::Entity(_));
                achievers.extend(is_entity.then_some(Achiever { event, cast, amount: None }));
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
                let inner =
                    args[1].entity().map(|outer| self.oracle.about(Aspect::Inside, outer, None));
                return inner
                    .unwrap_or_default()
                    .entities()
                    .map(|it| Some((place, it.into())))
                    .collect();
            }
            (ChangeKind::Assign { value, .. }, _) if want.is_for_none() => !matches!(
                value.unnarrowed().kind,
                ExprKind::Slot(_)
                    | ExprKind::Bool(_)
                    | ExprKind::Int(_)
                    | ExprKind::Number(_)
                    | ExprKind::Text(_)
            ),
            // The lazy grounder has a want of its own for no value.
            (ChangeKind::Assign { value, .. }, Want::More | Want::Less) if self.is_lazy => {
                !matches!(value.kind, ExprKind::None)
            }
            (ChangeKind::Add { .. }, _) if want.is_for_none() => false,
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

    /// Gives the planner its part, and lists the roles that are left to fill. Gives `None` if no plan can have the cast.
    pub fn open_roles(&mut self, id: EventId, cast: &mut Frame) -> Option<Vec<Unknown<'a>>> {
        let event = &self.solver.program.events[id];
        let planned = self.solver.catalogue.planned_roles[id]?;
        if let Some(agent) = self.problem.agent.filter(|_| event.planning.delegable.is_none()) {
            if cast[0].entity().is_some_and(|lead| lead != agent) {
                return None;
            }
            cast[0] = agent.into();
        }
        let given = !empty_roles(cast);
        let mut unknowns = Vec::new();
        for (position, role) in event.roles.iter().enumerate() {
            match (Domain::of(role.ty), given & 1 << position != 0) {
                (Some(_), true) if role.size.is_some() => return None,
                (Some(domain), true) if !self.is_known(&cast[position], domain) => return None,
                (Some(domain), false) if planned & 1 << position != 0 => {
                    unknowns.push((position, Slot(position as u32), domain, &role.shortcuts[..]))
                }
                // A number or a text that nothing fixes could be anything.
                (None, false) if planned & 1 << position != 0 => return None,
                _ => {}
            }
        }
        Some(unknowns)
    }

    /// Adds a move for each way of filling the rest of the cast.
    fn try_event(&mut self, id: EventId, mut cast: Frame, fluent: usize) {
        let (event, program) = (&self.solver.program.events[id], self.solver.program);
        let Some(unknowns) = self.open_roles(id, &mut cast) else { return };
        self.frame = cast.clone();
        let given = !empty_roles(&cast);
        self.allocate(BYTES_OF_CAST);
        let all =
            event.requirements.iter().map(|it| (&program.conditions[it.condition].expr, it.roles));
        let fixed: Vec<(&Expr, Mask)> =
            all.filter(|(test, roles)| roles & !given != 0 && !self.varies(test)).collect();
        self.out.searched.push(Move { event: id, roles: cast.clone() });
        let mut miss =
            Some((Move { event: id, roles: cast }, None)).filter(|_| !unknowns.is_empty());
        // With its own cast passed over, every agent has as many others. Only an explanation minds the near miss.
        let taken = if self.oracle.log.is_some() { event.roles.len() } else { 0 };
        self.each_binding(&unknowns, (given, taken), &fixed, &mut |it| {
            miss = it
                .try_move(id, event)
                .err()
                .or(miss.take().filter(|(_, requirement)| requirement.is_some()));
            true
        });
        let entry = &mut self.out.fluents[fluent];
        entry.near_miss = entry.near_miss.take().or(miss);
    }

    pub fn is_known(&mut self, value: &Value, domain: Domain) -> bool {
        match value.entity() {
            Some(entity) => self.oracle.about(Aspect::IsKnown(domain), entity, None).is_true(),
            None => matches!((domain, value), (Domain::Members(_), Value::Int(_))),
        }
    }

    fn try_move(&mut self, id: EventId, event: &Event) -> Result<(), (Move, Option<usize>)> {
        let roles: Frame = self.frame[..event.roles.len()].into();
        let key = self.key_of(&roles);
        if has_doubles(&roles) || self.known_moves.insert((id, key), None).is_some() {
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
        if !event.consents.is_empty() {
            let willing = super::consents::condition(self, id);
            let refused = Some(event.requirements.len() + 1);
            parts.push(Some(willing).filter(|part| !part.is_false()).ok_or(refused)?);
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
            (!open, event.roles.len()),
            &[],
            &mut |it| {
                ways.push(Condition::all(tests.iter().map(|test| it.condition(test, Some(true)))));
                !ways.last().is_some_and(Condition::is_true)
            },
        );
        Condition::any(ways)
    }

    /// Adds the move in the frame, unless a limit has left some of it untranslated.
    pub fn add_operator(&mut self, id: EventId, precondition: Condition) -> Option<OperatorId> {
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
        if self.out.is_cut_short {
            self.drop_pending_relocations();
            return None;
        }
        self.out.moves.push(Move { event: id, roles });
        self.allocate(BYTES_OF_MOVE + BYTES_OF_CHANGE * effects.len());
        self.spend(1);
        Some(self.out.task.add_operator(Operator { precondition, effects, cost }))
    }

    /// Visits each binding that passes the fixed tests, for as long as `visit` says to go on. The entities in the
    /// first `taken` slots are passed over.
    pub fn each_binding(
        &mut self,
        unknowns: &[Unknown],
        (bound, taken): (Mask, usize),
        tests: &[(&Expr, Mask)],
        visit: &mut dyn FnMut(&mut Self) -> bool,
    ) -> bool {
        let Some((&(position, slot, domain, shortcuts), rest)) = unknowns.split_first() else {
            return visit(self);
        };
        let (search, believer) =
            (Search { domain, shortcuts: self.usable(shortcuts), bound, taken }, self.believer);
        let logged = self.oracle.open(&self.frame, believer);
        let candidates = self.oracle.candidates(&search, &mut self.frame, believer);
        let (bound, mut goes_on, mut tried) = (bound | 1 << position, true, Vec::new());
        for candidate in candidates.into_iter().map(|candidate| value_in(domain, candidate)) {
            if !self.oracle.admits(&search, &candidate, &mut self.frame, believer) {
                continue;
            }
            self.spend(1);
            tried.extend(logged.map(|_| candidate.clone()));
            set_slot(&mut self.frame, slot, candidate);
            let mut due = tests.iter().filter(|(_, needs)| {
                needs & !bound == 0 && (needs & 1 << position != 0 || *needs == 0)
            });
            if due.all(|(test, _)| self.constant(test).is_true()) {
                goes_on = self.each_binding(rest, (bound, taken), tests, visit);
            }
            if !goes_on || self.out.is_cut_short {
                break;
            }
        }
        set_slot(&mut self.frame, slot, Value::None);
        if let Some(position) = logged {
            self.oracle.close(position, search, tried, goes_on && !self.out.is_cut_short);
        }
        goes_on
    }

    pub fn usable(&self, shortcuts: &[Shortcut]) -> Vec<Shortcut> {
        shortcuts.iter().filter(|shortcut| self.is_fixed(shortcut)).cloned().collect()
    }

    /// Whether a shortcut is usable. An index holds the present, so it serves only for what no plan changes.
    fn is_fixed(&self, shortcut: &Shortcut) -> bool {
        let is_steady = match shortcut.index {
            Lookup::Key => true,
            Lookup::Facts(table) => !self.solver.catalogue.is_written(table),
            _ => false,
        };
        is_steady && shortcut.key.iter().all(|(_, key)| key.find(&Expr::reads_the_world).is_none())
    }
}

/// Whether an entity has two roles.
pub(super) fn has_doubles(roles: &[Value]) -> bool {
    roles.iter().enumerate().any(|(at, role)| role.entity().is_some() && roles[..at].contains(role))
}

/// Whether an amount adds to what it changes, where that is known before the run.
fn rises(amount: &Expr) -> Option<bool> {
    fold(amount).map(|amount| amount > 0.0)
}
