//! Reads expressions at any point in history, with some of their variables not known.

use std::rc::Rc;

use super::{Context, Wanted};
use crate::engine::model::journal::Situation;
use crate::ir::{Binding, Domain, Expr, ExprKind, Id, Printer, Slot, Type, Variable, conjunction};
use crate::world::{EntityId, Eval, Frame, Mind, Stamp, Value, matches_term, value_in};

/// Where an expression is read from.
#[derive(Clone)]
pub(super) struct View {
    pub values: Vec<Option<Value>>,
    pub mind: Option<Mind>,
    /// The variable that names the mind, once it is known.
    pub viewer: Option<(Slot, Type)>,
    /// Whether the question itself is about the mind, so that each answer has to name it.
    pub is_about_mind: bool,
    pub at: Stamp,
    /// How many of the first slots are roles, of which no two have the same entity.
    pub roles: usize,
    /// What the value that is read would have had to be.
    pub needed: Option<Needed>,
    /// The variables that run through a range.
    pub ranges: Rc<[Variable]>,
}

#[derive(Clone)]
pub(super) enum Needed {
    Is(Value),
    IsNot(Value),
    More,
    Less,
}

impl View {
    pub fn of(frame: &[Value], believer: Option<EntityId>, at: Stamp) -> View {
        let values = frame.iter().cloned().map(Some).collect();
        View {
            values,
            mind: believer.map(Mind::of),
            viewer: None,
            is_about_mind: false,
            at,
            roles: 0,
            needed: None,
            ranges: Rc::default(),
        }
    }

    pub fn then(situation: &Situation) -> View {
        View::of(&situation.frame, situation.viewer, situation.stamp)
    }

    pub fn get(&self, slot: Slot) -> Option<&Value> {
        self.values.get(slot.index())?.as_ref()
    }

    pub fn put(&mut self, slot: Slot, value: Option<Value>) {
        if self.values.len() <= slot.index() {
            self.values.resize(slot.index() + 1, None);
        }
        if self.viewer.is_some_and(|(viewer, _)| viewer == slot) {
            self.mind = value.as_ref().and_then(Value::entity).map(Mind::of);
        }
        self.values[slot.index()] = value;
    }

    /// The same, where these variables too may have to be bound.
    pub fn ranging_over(&self, variables: &[Variable]) -> View {
        let is_hidden = |outer: &&Variable| variables.iter().any(|it| it.slot == outer.slot);
        let outer = self.ranges.iter().filter(|it| !is_hidden(it));
        let own = variables.iter().filter(|it| it.range.is_some());
        View { ranges: outer.chain(own).cloned().collect(), ..self.clone() }
    }

    pub fn range_of(&self, slot: Slot) -> Option<&[Expr; 2]> {
        self.ranges.iter().find(|it| it.slot == slot)?.range.as_deref()
    }

    pub fn in_reality(&self) -> View {
        View { mind: None, viewer: None, ..self.clone() }
    }

    /// What is known of the first so many slots, which are an event's roles or a rule's variables.
    pub fn first(&self, count: usize) -> Vec<Option<Value>> {
        (0..count).map(|position| self.get(Slot::from_index(position)).cloned()).collect()
    }

    pub fn frame(&self) -> Frame {
        self.values.iter().map(|value| value.clone().unwrap_or_default()).collect()
    }
}

/// An expression without the conversions that the compiler put round it.
pub(super) fn bare(expr: &Expr) -> &Expr {
    expr.unconverted()
}

impl<'a> Context<'a> {
    /// The present reality, with these values in the first slots.
    pub(super) fn view_of(&self, wanted: &Wanted) -> View {
        View { values: wanted.to_vec(), ..View::of(&[], None, self.world.stamp()) }
    }

    pub(super) fn read<T>(&self, view: &View, read: impl FnOnce(&mut Eval) -> T) -> T {
        let mut frame = view.frame();
        let mut eval = Eval::new(self.program, self.world, &mut frame).at_stamp(view.at);
        eval.mind = view.mind;
        read(&mut eval)
    }

    /// `None` if it is not known.
    pub(super) fn value(&self, view: &View, expr: &Expr) -> Option<Value> {
        if let ExprKind::Slot(slot) = bare(expr).kind {
            return view.get(slot).cloned();
        }
        let is_known = open_slots(view, expr).is_empty() && expr.find(&Expr::is_random).is_none();
        is_known.then(|| self.read(view, |eval| eval.value(expr).ok())).flatten()
    }

    pub(super) fn holds(&self, view: &View, expr: &Expr) -> bool {
        self.read(view, |eval| eval.test(expr)).unwrap_or(false)
    }

    pub(super) fn wanted(&self, view: &View, terms: &[Option<Expr>]) -> Vec<Option<Value>> {
        terms.iter().map(|term| self.value(view, term.as_ref()?)).collect()
    }

    /// With each variable that stands for a known entity or enum member written as that.
    pub(super) fn print(&self, view: &View, expr: &Expr) -> String {
        self.write(view, expr).0
    }

    /// Conditions that are all to hold, as one.
    pub(super) fn print_all(&self, view: &View, tests: &[&Expr]) -> String {
        conjunction(tests.iter().map(|test| self.write(view, test)))
    }

    fn write(&self, view: &View, expr: &Expr) -> (String, Binding) {
        let name = |slot: Slot, ty: Type| match view.get(slot) {
            Some(value @ (Value::Entity(_) | Value::List(_))) => self.show().role(value, ty),
            Some(value) if matches!(ty, Type::Enum(_)) || view.range_of(slot).is_some() => {
                self.show().role(value, ty)
            }
            _ => {
                let is_it = |part: &Expr| matches!(part.kind, ExprKind::Slot(own) if own == slot);
                expr.find(&is_it).map_or("_".to_owned(), |it| self.program.sources.quote(it.span))
            }
        };
        Printer::new(self.program, &name).write(expr)
    }

    pub(super) fn tense(&self, view: &View) -> &'static str {
        if view.at == self.world.stamp() { "is" } else { "was" }
    }

    /// Binds variables so that the terms stand for the wanted values. `None` if they cannot.
    pub(super) fn fit<'e>(
        &self,
        mut view: View,
        terms: impl IntoIterator<Item = Option<&'e Expr>>,
        wanted: &Wanted,
    ) -> Option<View> {
        for (term, wanted) in terms.into_iter().zip(wanted) {
            let (Some(term), Some(wanted)) = (term.map(bare), wanted) else { continue };
            if let ExprKind::Slot(slot) = term.kind
                && view.get(slot).is_none()
            {
                view.put(slot, Some(self.as_type(wanted, term.ty)?));
            } else if term.find(&Expr::reads_the_world).is_none() {
                let differs = |value: &Value| {
                    !matches_term(&Some(wanted.clone()), value)
                        && !matches_term(&Some(value.clone()), wanted)
                };
                if self.value(&view, term).is_some_and(|it| {
                    (!it.is_none() || matches!(term.kind, ExprKind::None))
                        && it != *wanted
                        && differs(&it)
                }) {
                    return None;
                }
            }
        }
        Some(view)
    }

    /// The value, or a member of it, that a variable of this type could have.
    pub(super) fn as_type(&self, value: &Value, ty: Type) -> Option<Value> {
        let Type::Entity(ty) = ty else { return Some(value.clone()) };
        let fits = |entity: &EntityId| self.program.is_a(self.world.entities()[*entity].ty, ty);
        value.entities().find(fits).map(Value::Entity)
    }

    /// The values that a variable can have.
    pub(super) fn values_of(
        &self,
        view: &View,
        slot: Slot,
        ty: Type,
    ) -> impl Iterator<Item = Value> + use<'a> {
        let numbers =
            view.range_of(slot).and_then(|ends| self.read(view, |eval| eval.range(ends)).ok());
        self.domain(ty, view.at).chain(numbers.into_iter().flatten().map(Value::Int))
    }

    pub(super) fn domain(&self, ty: Type, at: Stamp) -> impl Iterator<Item = Value> + use<'a> {
        let entities = self.world.entities();
        let (all, members) = match Domain::of(ty) {
            Some(Domain::Entities(ty)) => (entities.ever(ty), None),
            Some(domain @ Domain::Members(id)) => {
                let ordinals = 0..self.program.enums[id].members.len() as u32;
                (&[][..], Some(ordinals.map(move |it| value_in(domain, EntityId(it)))))
            }
            Some(Domain::Range) | None => (&[][..], None),
        };
        let existing = all.iter().filter(move |&&entity| entities.exists(entity, at));
        existing.map(|&entity| Value::Entity(entity)).chain(members.into_iter().flatten())
    }
}

/// The variables that an expression needs, and that are not known.
pub(super) fn open_slots(view: &View, expr: &Expr) -> Vec<(Slot, Type)> {
    let (mut open, mut own) = (Vec::new(), Vec::new());
    expr.walk(&mut |part| {
        if let ExprKind::Let(slot, _) = part.kind {
            own.push(slot);
        } else if let ExprKind::Fold(_, binder, _) = &part.kind {
            own.extend(binder.variables.iter().map(|it| it.slot));
        } else if let ExprKind::Slot(slot) = part.kind
            && !own.contains(&slot)
        {
            open.push((slot, part.ty));
        }
    });
    open.extend(view.viewer.filter(|_| expr.find(&Expr::reads_the_world).is_some()));
    open.retain(|(slot, _)| view.get(*slot).is_none());
    // The ends of a range read only earlier variables, so going backwards finds all that they need.
    for variable in view.ranges.iter().rev() {
        if let Some(ends) =
            variable.range.as_deref().filter(|_| open.iter().any(|it| it.0 == variable.slot))
        {
            let plain = View { ranges: Rc::default(), ..view.clone() };
            open.extend(ends.iter().flat_map(|end| open_slots(&plain, end)));
        }
    }
    open.sort_by_key(|(slot, _)| *slot);
    open.dedup_by_key(|(slot, _)| *slot);
    open
}
