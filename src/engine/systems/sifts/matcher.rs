//! Matches one sift, an occurrence at a time.
//!
//! For each line it keeps the stories that have got that far, by the values of their variables. A later story replaces
//! an earlier with the same values, so the work for an occurrence depends on how many bindings it fits, and not on how
//! long history is. The later is the better, except where it has a *veto* that the earlier lacks: an `unless` has
//! matched, for values that the story's variables have yet to be given.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use smallvec::SmallVec;

use crate::ir::{EventId, Id, Mask, Pattern, Program, Sift, SiftLine, Type};
use crate::world::{
    Eval, Flow, Frame, OccurrenceId, Outcome, Show, Status, Value, World, matches_term,
};

/// A value for each variable of a sift. One that is `none` is not bound.
#[derive(Clone)]
pub(crate) struct Binding(pub Frame);

/// The occurrences that have matched a story's lines.
pub(crate) type Parts = SmallVec<[OccurrenceId; 4]>;

#[derive(Clone, Default)]
pub(crate) struct Partial {
    pub parts: Parts,
    /// The story cannot end with these values.
    pub vetoes: BTreeSet<Binding>,
}

/// What an occurrence has done to a story.
#[derive(Clone, Copy)]
pub(crate) enum News {
    Advanced,
    Found,
    /// It matches the `unless` at this position among the lines.
    Vetoed {
        line: usize,
    },
    /// All the lines have matched, and a `where` is false.
    Unfit,
}

/// It is told the news, with the story's variables and its occurrences.
type Listener<'l> = &'l mut dyn FnMut(News, &Binding, &[OccurrenceId]);

#[derive(Clone)]
pub(crate) struct Matcher {
    sift: EventId,
    /// One for each line that has to be matched, but for the last.
    stages: Vec<Stage>,
}

/// The stories that have matched the same lines.
#[derive(Clone, Default)]
struct Stage {
    bound: Mask,
    /// In each list, the latest comes last.
    partials: BTreeMap<Binding, SmallVec<[Partial; 1]>>,
    /// For each part of those variables that a following line has, the bindings by that part.
    indexes: BTreeMap<Mask, BTreeMap<Binding, BTreeSet<Binding>>>,
}

impl Matcher {
    pub fn new(program: &Program, sift: EventId) -> Matcher {
        let mut stages: Vec<Stage> = Vec::new();
        for line in program.events[sift].sift.iter().flat_map(|sift| &sift.lines) {
            let bound = stages.last().map_or(0, |stage| stage.bound);
            let shared = bound & line.variables;
            if let Some(stage) = stages.last_mut().filter(|_| shared != bound && shared != 0) {
                stage.indexes.insert(shared, BTreeMap::new());
            }
            if !line.is_unless {
                stages.push(Stage { bound: bound | line.variables, ..Stage::default() });
            }
        }
        stages.pop();
        Matcher { sift, stages }
    }

    /// A matcher that has been through all the history that is kept. The listener is also told of each occurrence.
    pub fn replaying(
        show: Show,
        sift: EventId,
        mut listen: impl FnMut(OccurrenceId, News, &Binding, &[OccurrenceId]),
    ) -> Outcome<Matcher> {
        let (log, mut matcher) = (show.world.occurrences(), Matcher::new(show.program, sift));
        let is_sifted = |event: EventId| show.program.events[event].sifted_by.contains(&sift);
        let done = log.entries().filter(|(id, it)| {
            it.status == Status::Done && is_sifted(it.event) && !show.world.is_forgotten(*id)
        });
        let mut done: Vec<_> = done.map(|(id, it)| (it.ended, id)).collect();
        done.sort_unstable();
        for (_, id) in done {
            matcher.take(show, id, &mut |news, binding, parts| listen(id, news, binding, parts))?;
        }
        Ok(matcher)
    }

    pub fn partials(&self) -> impl Iterator<Item = (&Binding, &Partial)> {
        let lists = self.stages.iter().flat_map(|stage| &stage.partials);
        lists.flat_map(|(binding, list)| list.iter().map(move |partial| (binding, partial)))
    }

    /// Adds a story from a save. Says whether it has just the variables that its lines bind.
    pub fn restore(&mut self, binding: Binding, partial: Partial) -> bool {
        let stage = partial.parts.len().checked_sub(1).and_then(|at| self.stages.get_mut(at));
        let Some(stage) = stage.filter(|stage| stage.bound == binding.bound()) else {
            return false;
        };
        stage.list_of(binding).push(partial);
        true
    }

    /// Drops the stories and the vetoes that name something that the world has forgotten.
    pub fn forget(&mut self, world: &World) {
        let is_known = |binding: &Binding| {
            binding.0.iter().filter_map(Value::entity).all(|it| world.entities().get(it).is_some())
        };
        for stage in &mut self.stages {
            let mut emptied = Vec::new();
            for (binding, list) in &mut stage.partials {
                list.retain(|it| it.parts.iter().all(|&id| world.occurrences().get(id).is_some()));
                list.iter_mut().for_each(|partial| partial.vetoes.retain(is_known));
                emptied.extend((list.is_empty() || !is_known(binding)).then(|| binding.clone()));
            }
            emptied.iter().for_each(|binding| stage.remove(binding));
        }
    }

    /// Matches an occurrence that is done against each line. Going backwards keeps it from matching two in one story.
    pub fn take(&mut self, show: Show, id: OccurrenceId, listen: Listener) -> Outcome {
        let Some(sift) = &show.program.events[self.sift].sift else { return Ok(()) };
        let (occasion, mut matched) =
            (Occasion { show, sift: self.sift, id }, self.stages.len() + 1);
        for (position, line) in sift.lines.iter().enumerate().rev() {
            matched -= usize::from(!line.is_unless);
            let earlier = matched.checked_sub(1);
            let fits = occasion.fits(line, earlier.map(|at| &self.stages[at]))?;
            match earlier.filter(|_| line.is_unless) {
                Some(at) => {
                    fits.into_iter().for_each(|it| self.stages[at].veto(it, position, listen))
                }
                None => {
                    for fit in fits {
                        self.advance(occasion, sift, matched, fit, listen)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Takes the stories of one binding, which have matched so many lines, through the next.
    fn advance(
        &mut self,
        occasion: Occasion,
        sift: &Sift,
        matched: usize,
        fit: Fit,
        listen: Listener,
    ) -> Outcome {
        let (unbegun, earlier) = ([Partial::default()], matched.checked_sub(1));
        let list = earlier.and_then(|at| self.stages[at].partials.get(&fit.before));
        let list = list.map_or(&unbegun[..], |list| &list[..]).iter();
        let longer: Vec<Partial> = list.filter_map(|it| it.with(occasion.id, &fit.after)).collect();
        let Some(stage) = self.stages.get_mut(matched) else {
            return occasion.conclude(sift, fit.after, &longer, listen);
        };
        for partial in longer {
            listen(News::Advanced, &fit.after, &partial.parts);
            let list = stage.list_of(fit.after.clone());
            list.retain(|earlier| !partial.vetoes.is_subset(&earlier.vetoes));
            list.push(partial);
        }
        Ok(())
    }
}

impl Stage {
    fn list_of(&mut self, binding: Binding) -> &mut SmallVec<[Partial; 1]> {
        self.partials.entry(binding).or_insert_with_key(|binding| {
            for (&mask, index) in &mut self.indexes {
                index.entry(binding.only(mask)).or_default().insert(binding.clone());
            }
            SmallVec::new()
        })
    }

    fn remove(&mut self, binding: &Binding) {
        self.partials.remove(binding);
        for (&mask, index) in &mut self.indexes {
            let key = binding.only(mask);
            if index.get_mut(&key).is_some_and(|all| all.remove(binding) && all.is_empty()) {
                index.remove(&key);
            }
        }
    }

    /// The bindings that agree with the values that a line has given its variables.
    fn agreeing(&self, own: &Binding) -> Vec<&Binding> {
        let shared = self.bound & own.bound();
        let key = own.only(shared);
        match self.indexes.get(&shared) {
            Some(index) => index.get(&key).into_iter().flatten().collect(),
            None if shared == 0 => self.partials.keys().collect(),
            None => self.partials.get_key_value(&key).map(|(key, _)| key).into_iter().collect(),
        }
    }

    fn veto(&mut self, Fit { before, after }: Fit, line: usize, listen: Listener) {
        let Some(list) = self.partials.get_mut(&before) else { return };
        let veto = after.only(!self.bound);
        for partial in list.iter_mut() {
            if partial.vetoes.insert(veto.clone()) {
                listen(News::Vetoed { line }, &after, &partial.parts);
            }
        }
        if veto.bound() == 0 {
            self.remove(&before);
        }
    }
}

impl Partial {
    /// The story with one more occurrence, which has bound more of its variables, unless a veto now applies.
    fn with(&self, id: OccurrenceId, binding: &Binding) -> Option<Partial> {
        let open = self.vetoes.iter().filter(|veto| veto.agrees_with(&binding.0));
        let vetoes: BTreeSet<Binding> = open.map(|veto| veto.only(!binding.bound())).collect();
        let parts = self.parts.iter().copied().chain([id]).collect();
        vetoes.iter().all(|veto| veto.bound() != 0).then_some(Partial { parts, vetoes })
    }
}

/// A binding that an occurrence fits, without and with the variables that it binds.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    before: Binding,
    after: Binding,
}

/// An occurrence as one sift sees it.
#[derive(Clone, Copy)]
struct Occasion<'a> {
    show: Show<'a>,
    sift: EventId,
    id: OccurrenceId,
}

impl Occasion<'_> {
    /// It reads reality as the occurrence left it.
    fn eval<'e>(&'e self, frame: &'e mut Frame) -> Eval<'e> {
        let Show { program, world } = self.show;
        Eval::new(program, world, frame).at_stamp(world.occurrences()[self.id].ended)
    }

    /// Each way in which the occurrence matches a line, for the stories of the stage before that.
    fn fits(self, line: &SiftLine, stage: Option<&Stage>) -> Outcome<Vec<Fit>> {
        let (occurrence, mut fits) = (&self.show.world.occurrences()[self.id], Vec::new());
        for pattern in line.alternatives.iter().filter(|it| it.event == occurrence.event) {
            for own in self.bindings(pattern) {
                let unbound = own.only(0);
                for before in stage.map_or_else(|| vec![&unbound], |stage| stage.agreeing(&own)) {
                    let after = before.with(&own);
                    if self.has_values(pattern, &after)? {
                        fits.push(Fit { before: before.clone(), after });
                    }
                }
            }
        }
        fits.sort();
        fits.dedup();
        Ok(fits)
    }

    /// The values that the cast gives the variables of a pattern. A group gives each of its members.
    fn bindings(self, pattern: &Pattern) -> Vec<Binding> {
        let Show { program, world } = self.show;
        let variables = &program.events[self.sift].roles;
        let mut all = vec![Binding(Frame::from_elem(Value::None, variables.len()))];
        for (term, role) in pattern.terms.iter().zip(&world.occurrences()[self.id].roles) {
            let Some(at) = term.as_ref().and_then(|it| it.variable()).map(Id::index) else {
                continue;
            };
            let is_of_type = |value: &&Value| match (value.entity(), variables[at].ty) {
                (Some(entity), Type::Entity(ty)) => program.is_a(world.entities()[entity].ty, ty),
                _ => true,
            };
            let mut longer = Vec::new();
            for value in role.items().iter().filter(is_of_type) {
                for binding in all.iter().filter(|it| it.0[at].is_none() || it.0[at] == *value) {
                    let mut binding = binding.clone();
                    binding.0[at] = value.clone();
                    longer.push(binding);
                }
            }
            all = longer;
        }
        all
    }

    /// Whether the cast has the values of the terms that are more than a variable.
    fn has_values(self, pattern: &Pattern, binding: &Binding) -> Outcome<bool> {
        for (term, role) in pattern.terms.iter().zip(&self.show.world.occurrences()[self.id].roles)
        {
            if let Some(term) = term.as_ref().filter(|term| term.variable().is_none())
                && !matches_term(&Some(self.eval(&mut binding.0.clone()).value(term)?), role)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Ends a story for each binding that its `where`s allow, with the latest occurrences that have no veto on it.
    fn conclude(
        self,
        sift: &Sift,
        binding: Binding,
        stories: &[Partial],
        listen: Listener,
    ) -> Outcome {
        let Some(latest) = stories.last() else { return Ok(()) };
        let (mut frame, mut is_fit) = (binding.0.clone(), false);
        let span = self.show.program.events[self.sift].span;
        self.eval(&mut frame).each_binding(&sift.binder, span, |eval| {
            let whole = Binding(eval.frame[..binding.0.len()].into());
            let is_open = |it: &&Partial| !it.vetoes.iter().any(|veto| veto.agrees_with(&whole.0));
            stories
                .iter()
                .rfind(is_open)
                .into_iter()
                .for_each(|it| listen(News::Found, &whole, &it.parts));
            is_fit = true;
            Ok(Flow::Next)
        })?;
        if !is_fit {
            listen(News::Unfit, &binding, &latest.parts);
        }
        Ok(())
    }
}

impl Binding {
    pub fn bound(&self) -> Mask {
        self.0.iter().enumerate().fold(0, |mask, (at, it)| mask | Mask::from(!it.is_none()) << at)
    }

    pub fn only(&self, variables: Mask) -> Binding {
        let kept = |(at, value): (usize, &Value)| {
            if variables & 1 << at == 0 { Value::None } else { value.clone() }
        };
        Binding(self.0.iter().enumerate().map(kept).collect())
    }

    /// Whether no variable that both bind has two values.
    pub fn agrees_with(&self, other: &[Value]) -> bool {
        self.0.iter().zip(other).all(|(a, b)| a.is_none() || b.is_none() || a == b)
    }

    fn with(&self, more: &Binding) -> Binding {
        let pairs = self.0.iter().zip(more.0.iter());
        Binding(pairs.map(|(own, more)| if own.is_none() { more } else { own }.clone()).collect())
    }
}

/// Entities come in the order in which they were made.
impl Ord for Binding {
    fn cmp(&self, other: &Binding) -> Ordering {
        for pair in self.0[..].iter().zip(&other.0[..]) {
            let order = match pair {
                (Value::Entity(a), Value::Entity(b)) => a.cmp(b),
                (Value::None, Value::None) => continue,
                (a, b) => a.order(b).unwrap_or_else(|| b.is_none().cmp(&a.is_none())),
            };
            if order.is_ne() {
                return order;
            }
        }
        Ordering::Equal
    }
}

impl PartialOrd for Binding {
    fn partial_cmp(&self, other: &Binding) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Binding {
    fn eq(&self, other: &Binding) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Binding {}
