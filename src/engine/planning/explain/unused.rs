//! Events that would meet a need, and that no plan can use for it.

use super::needs::Need;
use crate::analysis::{destination, fold};
use crate::engine::planning::Problem;
use crate::engine::planning::Solver;
use crate::engine::planning::grounder::Grounder;
use crate::engine::planning::grounding::{Fluent, Want};
use crate::ir::{
    Change, ChangeKind, Command, Event, EventId, EventKind, Expr, ExprKind, Function, News, Op,
    Pure, TableId, TableKind, Type, kinds,
};
use crate::world::{EntityId, Frame, Value};

/// How many such events are named.
const MOST_NAMED: usize = 2;

/// A change in the terms in which a need is matched against it.
struct Write<'e> {
    table: TableId,
    believer: Option<&'e Expr>,
    keys: &'e [Expr],
    amount: Amount<'e>,
}

enum Amount<'e> {
    To(&'e Expr),
    By(&'e Expr),
}

impl<'e> Write<'e> {
    /// A listener comes to believe the change that it is told.
    fn of(change: &'e Change, listener: Option<&'e Expr>) -> Option<Write<'e>> {
        let (table, change) = (change.table(), change.innermost());
        let believer = match (listener, &change.believers[..]) {
            (_, []) => listener,
            (None, [believer]) => Some(believer),
            _ => return None,
        };
        let (keys, amount) = match &change.kind {
            ChangeKind::Assign { keys, value, .. } => (&keys[..], Amount::To(value)),
            ChangeKind::Add { keys, amount, .. } => (&keys[..], Amount::By(amount)),
            ChangeKind::Put { entity, place } => (std::slice::from_ref(entity), Amount::To(place)),
            ChangeKind::Each(..) => return None,
        };
        Some(Write { table, believer, keys, amount })
    }
}

impl<'a> Solver<'a> {
    /// A clause for each of the first few events that would help, which says why no plan can use it.
    pub(super) fn unused_events(&self, problem: &Problem, needs: &[Need]) -> Vec<String> {
        let mut grounder = Grounder::new(self, problem);
        let events = self.program.events.entries().filter(|(_, it)| it.kind == EventKind::Event);
        let clause = |(id, _)| needs.iter().find_map(|need| self.disuse(&mut grounder, id, need));
        events.filter_map(clause).take(MOST_NAMED).collect()
    }

    fn disuse(&self, grounder: &mut Grounder, id: EventId, need: &Need) -> Option<String> {
        let (event, planner) = (&self.program.events[id], grounder.problem.agent);
        let mut cast_for = |writes: Vec<Write>| {
            let casts =
                writes.iter().filter_map(|write| cast_to_meet(grounder, event, write, need));
            casts.min_by_key(|cast| !self.may_ask(event, cast, planner))
        };
        let by_effect =
            cast_for(event.effects.iter().filter_map(|it| Write::of(it, None)).collect());
        let is_an_effect = by_effect.is_some();
        let mut cast = by_effect.or_else(|| cast_for(self.writes_of_steps(event)))?;
        let may_ask = self.may_ask(event, &cast, planner);
        if let Some(planner) = planner.filter(|_| may_ask && event.planning.delegable.is_none()) {
            cast[0] = planner.into();
        }
        let why = match planner {
            _ if !is_an_effect && !may_ask => return None,
            _ if !is_an_effect => {
                "it makes that change only in its steps, and a plan reads only `effect`".to_owned()
            }
            _ if event.planning.scripted => "it is `scripted`".to_owned(),
            _ if !event.is_plannable() => "its effects are random".to_owned(),
            Some(planner) if !may_ask => {
                format!(
                    "it is not for {} to lead, and not `delegable`",
                    self.show().entity(planner)
                )
            }
            _ => return None,
        };
        Some(format!("{} would help, but {why}", self.show().call(id, &cast)))
    }

    /// Whether the planner could lead the event with that cast, or have another do so.
    fn may_ask(&self, event: &Event, cast: &Frame, planner: Option<EntityId>) -> bool {
        let Some(planner) = planner.filter(|_| event.planning.delegable.is_none()) else {
            return true;
        };
        match cast[0].entity() {
            Some(lead) => lead == planner,
            None => self.is_of_type(planner, event.roles[0].ty) && !cast.contains(&planner.into()),
        }
    }

    fn is_of_type(&self, entity: EntityId, ty: Type) -> bool {
        let Type::Entity(ty) = ty else { return true };
        self.program.is_a(self.world.entities()[entity].ty, ty)
    }

    fn writes_of_steps(&self, event: &'a Event) -> Vec<Write<'a>> {
        let (program, mut writes) = (self.program, Vec::new());
        for step in event.script.iter().flat_map(|&it| &program.scripts[it].instructions) {
            match &step.op {
                Op::Command(Command::Set(changes) | Command::Assign(_, changes)) => {
                    writes.extend(changes.iter().filter_map(|change| Write::of(change, None)));
                }
                Op::Command(Command::Tell { listener, news: News::Change(change), .. }) => {
                    writes.extend(Write::of(change, Some(listener)));
                }
                Op::Act(act) => {
                    writes.extend(destination(program, act).map(|to| Write {
                        table: TableId::POS,
                        believer: None,
                        keys: std::slice::from_ref(&act.agent),
                        amount: Amount::To(to),
                    }));
                }
                kinds::blocks!()
                | kinds::control!()
                | Op::Command(_)
                | Op::Call(_)
                | Op::Wait(_)
                | Op::WaitUntil(_)
                | Op::Fail(_)
                | Op::Achieve { .. }
                | Op::Choose { .. } => {}
            }
        }
        writes
    }
}

/// The roles with which a write would meet the need, if it can.
fn cast_to_meet(
    grounder: &mut Grounder,
    event: &Event,
    write: &Write,
    need: &Need,
) -> Option<Frame> {
    let (table, believer) = match need.fluent {
        Fluent::Fact(table, believer) => (table, believer),
        Fluent::In => (TableId::POS, None),
        Fluent::Done(_) | Fluent::Times(_) => return None,
    };
    if table != write.table || believer.is_some() != write.believer.is_some() {
        return None;
    }
    let mut terms: Vec<(&Expr, Value)> =
        write.believer.zip(believer.map(Value::Entity)).into_iter().collect();
    match (&write.amount, need.want) {
        (Amount::To(place), Want::Is(wanted)) if need.fluent == Fluent::In => {
            // A walk to a thing or a point may end in any place.
            let is_place = |ty| grounder.solver.program.is_a(ty, crate::ir::TypeId::PLACE);
            if wanted != 0.0 && matches!(bare(place).ty, Type::Entity(ty) if is_place(ty)) {
                terms.push((place, need.args[1].clone()));
            }
        }
        (Amount::To(value), Want::Is(wanted)) => match (literal(value), value.ty) {
            (Some(given), _) if given != wanted => return None,
            (None, Type::Entity(_)) => terms.push((value, EntityId(wanted as u32).into())),
            _ => {}
        },
        (Amount::By(amount), Want::More | Want::Less) => {
            let is_negated =
                matches!(bare(amount).kind, ExprKind::Apply(Function::Pure(Pure::Negate), _));
            let lowers = literal(amount).map_or(is_negated, |amount| amount < 0.0);
            if lowers != (need.want == Want::Less) {
                return None;
            }
        }
        _ => {}
    }
    let is_symmetric = grounder.solver.program.tables[table].kind == TableKind::Symmetric;
    let mut with_keys = |args: Vec<Value>| {
        let keys = write.keys.iter().zip(args);
        unify(grounder, event, terms.iter().cloned().chain(keys))
    };
    with_keys(need.args.to_vec()).or_else(|| {
        is_symmetric.then(|| with_keys(need.args.iter().rev().cloned().collect())).flatten()
    })
}

/// The roles that give these terms their values. A value of `none` is met by any term.
fn unify<'e>(
    grounder: &mut Grounder,
    event: &Event,
    terms: impl Iterator<Item = (&'e Expr, Value)>,
) -> Option<Frame> {
    let mut cast = Frame::from_elem(Value::None, event.roles.len());
    for (term, value) in terms.filter(|(_, value)| !value.is_none()) {
        let term = bare(term);
        if value.entity().is_some_and(|entity| !grounder.solver.is_of_type(entity, term.ty)) {
            return None;
        }
        let given = grounder.bind_term(term, &value, &mut cast);
        if !given.is_none() && given != value {
            return None;
        }
    }
    Some(cast)
}

fn bare(expr: &Expr) -> &Expr {
    expr.unnarrowed().unwidened()
}

/// A value that is written out, as the planner's number for it.
fn literal(expr: &Expr) -> Option<f64> {
    if let ExprKind::Bool(truth) = bare(expr).kind {
        return Some(truth.into());
    }
    if matches!(bare(expr).kind, ExprKind::None) { Some(f64::NAN) } else { fold(expr) }
}
