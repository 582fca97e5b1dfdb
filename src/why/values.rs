//! Why an expression has its value: the parts that decide it, and what lies behind each.

use super::draws::has_draws;
use super::view::{Hope, View, bare, open_slots};
use super::{Asking, Finding, Inquiry, MOST_SHOWN, time};
use crate::ir::{
    Binder, Comparison, Expr, ExprKind, Fold, Function, Pattern, Question, Spatial, Type, kinds,
};
use crate::source::listed;
use crate::world::{Flow, Mind, Stamp, Status, Value};

/// How many members of a count are named.
const MOST_NAMED: usize = 8;

impl Inquiry<'_> {
    /// The parts that give an expression its value. A constant has none.
    pub(super) fn parts(&mut self, view: &View, expr: &Expr) -> Vec<Finding> {
        let expr = bare(expr);
        if self.is_past_horizon(view.at) {
            return vec![self.forgotten()];
        }
        if let ExprKind::Moment(topic, terms) = &expr.kind {
            return vec![self.moment(view, expr, (*topic, terms), &[])];
        }
        if let Some(parts) = self.inner_parts(view, expr) {
            return parts;
        }
        let is_pattern = matches!(expr.kind, ExprKind::Occurrences(..) | ExprKind::Breached(..));
        if let [only] = &self.first_bindings(view, expr)[..]
            && !is_pattern
        {
            return self.parts(only, expr);
        }
        let text = self.verdict(view, expr);
        vec![self.find_once((text.clone(), view.at), text, |it| it.grounds(view, expr))]
    }

    /// What lies behind a value that the line above has already given.
    pub(super) fn behind(&mut self, view: &View, expr: &Expr) -> Vec<Finding> {
        let expr = bare(expr);
        if matches!(expr.kind, ExprKind::Moment(..)) || self.is_past_horizon(view.at) {
            return self.parts(view, expr);
        }
        self.inner_parts(view, expr).unwrap_or_else(|| self.grounds(view, expr))
    }

    /// For an expression that only passes its parts' values on.
    fn inner_parts(&mut self, view: &View, expr: &Expr) -> Option<Vec<Finding>> {
        let is_open = !open_slots(view, expr).is_empty();
        Some(match &expr.kind {
            ExprKind::Or(all) if is_open => {
                all.iter().flat_map(|it| self.parts(view, it)).collect()
            }
            _ if is_open => return None,
            ExprKind::None
            | ExprKind::Bool(_)
            | ExprKind::Int(_)
            | ExprKind::Number(_)
            | ExprKind::Text(_) => Vec::new(),
            ExprKind::Slot(_) | ExprKind::Named(_) | ExprKind::Apply(Function::Member, _) => {
                let value = self.read(view, |eval| eval.value(expr)).ok()?;
                value.entities().next().map(|_| Vec::new())?
            }
            ExprKind::And(all) | ExprKind::Or(all) => {
                let truth = self.foregone(view, expr);
                let deciding: Vec<&Expr> =
                    all.iter().filter(|part| self.foregone(view, part) == truth).collect();
                deciding.into_iter().take(MOST_NAMED).flat_map(|it| self.parts(view, it)).collect()
            }
            ExprKind::Not(inner) => self.parts(view, inner),
            ExprKind::Really(inner) => self.parts(&view.in_reality(), inner),
            ExprKind::Let(slot, parts) => {
                let mut view = view.clone();
                view.put(*slot, Some(self.value(&view, &parts[0])?));
                self.parts(&view, &parts[1])
            }
            ExprKind::Believes(sides) => {
                let agent = self.value(view, &sides[0])?.entity()?;
                let mind = view.mind.map_or(Mind::of(agent), |mind| mind.imagining(agent));
                let view =
                    View { mind: Some(mind), viewer: None, names_mind: true, ..view.clone() };
                self.parts(&view, &sides[1])
            }
            kinds::history!()
            | ExprKind::Template(_)
            | ExprKind::Now
            | ExprKind::Param(_)
            | ExprKind::Fact(..)
            | ExprKind::Arithmetic(..)
            | ExprKind::Compare { .. }
            | ExprKind::Apply(..)
            | ExprKind::If(_)
            | ExprKind::Fold(..)
            | ExprKind::At(_)
            | ExprKind::Concept(..) => return None,
        })
    }

    /// "`ann.money` is 2", and whose belief that is where reality differs.
    pub(super) fn verdict(&self, view: &View, expr: &Expr) -> String {
        let (tense, open) = (self.tense(view), open_slots(view, expr));
        let text = if let ExprKind::Slot(_) = expr.kind {
            self.program.sources.quote(expr.span)
        } else {
            self.print(view, expr)
        };
        if !open.is_empty() {
            return format!("nothing {} `{text}`", if tense == "is" { "meets" } else { "met" });
        }
        let (value, real) =
            (self.value_words(view, expr), self.value_words(&view.in_reality(), expr));
        match view.mind {
            Some(mind) if value != real => {
                format!("`{text}` {tense} {value} in {}, and {real} in reality", self.beliefs(mind))
            }
            Some(mind) if view.names_mind && expr.find(&Expr::reads_the_world).is_some() => {
                format!("`{text}` {tense} {value} in {}, and in reality", self.beliefs(mind))
            }
            _ => format!("`{text}` {tense} {value}"),
        }
    }

    fn value_words(&self, view: &View, expr: &Expr) -> String {
        let value = match expr.ty {
            _ if !has_draws(expr) => self.read(view, |eval| eval.value(expr)).map(Some),
            Type::Bool => Ok(self.foregone(view, expr).map(Value::Bool)),
            _ => Ok(self.steady_value(view, expr)),
        };
        match value {
            Ok(Some(value)) if view.at == self.world.stamp() => self.show().value(&value, expr.ty),
            Ok(Some(value)) => self.show().brief(&value, expr.ty),
            Ok(None) => "left to a draw".to_owned(),
            Err(error) => format!("an error ({})", error.message),
        }
    }

    pub(super) fn beliefs(&self, mind: Mind) -> String {
        let agent = self.show().entity(mind.agent);
        match mind.via {
            Some(via) => format!("what {} takes {agent} to believe", self.show().entity(via)),
            None => format!("the beliefs of {agent}"),
        }
    }

    fn grounds(&mut self, view: &View, expr: &Expr) -> Vec<Finding> {
        let open = open_slots(view, expr);
        match &expr.kind {
            _ if has_draws(expr) => self.grounds_of_draw(view, expr),
            ExprKind::Occurrences(question, pattern) => self.occurrences(view, *question, pattern),
            ExprKind::Fact(table, args) if expr.ty == Type::Bool || open.is_empty() => {
                self.fact(view, *table, args)
            }
            ExprKind::Breached(norm, terms) => {
                vec![self.breach_or_not(*norm, &self.wanted(view, terms), "")]
            }
            _ if !open.is_empty() => self.each_binding(view, expr),
            ExprKind::Fold(fold, binder, value) => self.fold(view, *fold, binder, value.as_deref()),
            ExprKind::Compare { comparison, sides, .. } => {
                self.sides(view, expr, *comparison, sides)
            }
            ExprKind::Caused(both) => self.chain(view, both),
            ExprKind::Apply(Function::Spatial(Spatial::Sees), args) => self.seeing(view, args),
            ExprKind::Apply(Function::Spatial(Spatial::In), args) => self.being_in(view, args),
            ExprKind::Apply(Function::Spatial(Spatial::LineLength), args) => {
                self.line_length(view, &args[0])
            }
            ExprKind::Apply(Function::Spatial(Spatial::Distance), args) => {
                let entities: Vec<_> =
                    args.iter().filter_map(|arg| self.value(view, arg)?.entity()).collect();
                let placed =
                    entities.into_iter().filter(|&it| self.world.area(it, view.at).is_none());
                placed.map(|entity| self.position(view, entity)).collect()
            }
            ExprKind::At(sides) => match self.value(view, &sides[1]).and_then(|it| it.int()) {
                Some(time) if (0..=self.world.now()).contains(&time) => {
                    let at = Stamp::end_of(time).min(self.world.stamp());
                    self.behind(&View { at, ..view.clone() }, &sides[0])
                }
                _ => Vec::new(),
            },
            ExprKind::If(parts) => {
                let taken = if self.holds(view, &parts[0]) { &parts[1] } else { &parts[2] };
                [&parts[0], taken].into_iter().flat_map(|it| self.parts(view, it)).collect()
            }
            kinds::literals!()
            | kinds::names!()
            | kinds::connectives!()
            | ExprKind::Template(_)
            | ExprKind::Now
            | ExprKind::Fact(..)
            | ExprKind::Arithmetic(..)
            | ExprKind::Apply(..)
            | ExprKind::Let(..)
            | ExprKind::Moment(..)
            | ExprKind::Believes(_)
            | ExprKind::Really(_)
            | ExprKind::Concept(..) => {
                let mut children = Vec::new();
                expr.for_each_child(|child| children.push(child));
                children.into_iter().flat_map(|child| self.parts(view, child)).collect()
            }
        }
    }

    /// What was drawn is not kept, so only what it was drawn from can be told.
    fn grounds_of_draw(&mut self, view: &View, expr: &Expr) -> Vec<Finding> {
        match &expr.kind {
            ExprKind::Fold(_, binder, _) => {
                let mut view = view.clone();
                binder.variables.iter().for_each(|variable| view.put(variable.slot, None));
                let tests: Vec<&Expr> = binder.filters.iter().map(|filter| &filter.test).collect();
                self.near_miss(&view, &binder.variables, &tests)
            }
            ExprKind::Let(_, parts) => self.parts(view, &parts[0]),
            ExprKind::If(parts) => {
                let taken = self.foregone(view, &parts[0]).map(|it| &parts[if it { 1 } else { 2 }]);
                [&parts[0]].into_iter().chain(taken).flat_map(|it| self.parts(view, it)).collect()
            }
            ExprKind::At(_) | ExprKind::Believes(_) => Vec::new(),
            kinds::literals!()
            | kinds::names!()
            | kinds::connectives!()
            | kinds::history!()
            | ExprKind::Template(_)
            | ExprKind::Now
            | ExprKind::Fact(..)
            | ExprKind::Arithmetic(..)
            | ExprKind::Compare { .. }
            | ExprKind::Apply(..)
            | ExprKind::Really(_)
            | ExprKind::Concept(..) => {
                let mut children = Vec::new();
                expr.for_each_child(|child| children.push(child));
                children.into_iter().flat_map(|child| self.parts(view, child)).collect()
            }
        }
    }

    /// A few ways of binding the variables that are not known. With none to bind, there are none.
    fn first_bindings(&self, view: &View, expr: &Expr) -> Vec<View> {
        let (open, mut bindings) = (open_slots(view, expr), Vec::new());
        if !open.is_empty() {
            self.begin_search();
            self.any_binding(view, &open, &mut |bound| {
                bindings.push(bound.clone());
                bindings.len() > MOST_SHOWN
            });
        }
        bindings
    }

    /// Each side, with what it would have to be for the comparison to come out the other way.
    fn sides(
        &mut self,
        view: &View,
        whole: &Expr,
        comparison: Comparison,
        sides: &[Expr; 2],
    ) -> Vec<Finding> {
        let (truth, mut findings) = (self.holds(view, whole), Vec::new());
        for (own, other, is_left) in [(&sides[0], &sides[1], true), (&sides[1], &sides[0], false)] {
            let rises = |is_wanted_above: bool| {
                if (is_wanted_above != truth) == is_left { Hope::More } else { Hope::Less }
            };
            let hope = match comparison {
                Comparison::Greater | Comparison::AtLeast => Some(rises(true)),
                Comparison::Less | Comparison::AtMost => Some(rises(false)),
                _ if (comparison == Comparison::Equal) == truth => None,
                _ => self.value(view, other).map(Hope::Is),
            };
            let hope = hope.filter(|_| matches!(bare(own).kind, ExprKind::Fact(..)));
            findings.extend(self.parts(&View { hope, ..view.clone() }, own));
        }
        findings
    }

    /// Why the first few bindings do not meet a condition.
    fn each_binding(&mut self, view: &View, expr: &Expr) -> Vec<Finding> {
        let bindings = self.first_bindings(view, expr);
        let mut findings: Vec<Finding> =
            bindings.iter().take(MOST_SHOWN).flat_map(|bound| self.parts(bound, expr)).collect();
        findings.extend((bindings.len() > MOST_SHOWN).then(|| Finding::plain("(and so on)")));
        findings
    }

    fn occurrences(&mut self, view: &View, question: Question, pattern: &Pattern) -> Vec<Finding> {
        let (wanted, log) = (self.wanted(view, &pattern.terms), self.world.occurrences());
        let mut matches = self.matches(pattern.event, &wanted);
        if matches.is_empty() {
            return match self.asking {
                Asking::Why => self.forgotten_occurrences(pattern.event).into_iter().collect(),
                _ => vec![self.never_asked(pattern.event, &wanted, "")],
            };
        }
        let status = match question {
            Question::Waiting => Some(Status::Waiting),
            Question::Running => Some(Status::Running),
            Question::Suspended => Some(Status::Suspended),
            Question::Done => Some(Status::Done),
            Question::Failed => Some(Status::Failed),
            Question::Times | Question::StartOf | Question::EndOf | Question::Reached(_) => None,
        };
        let answers = |id| status.is_some() && log.status_at(id, view.at).map(|it| it.0) == status;
        let is_true = matches.iter().any(|&id| answers(id));
        matches.retain(|&id| !is_true || answers(id));
        let mut findings = self.left_out(matches.len(), "earlier");
        for &id in &matches[matches.len().saturating_sub(MOST_SHOWN)..] {
            let mut finding = match (self.asking, log[id].status) {
                (Asking::Why, _) | (_, Status::Done) => self.lineage(id, ""),
                _ => self.standing(id, ""),
            };
            if let Question::Reached(state) = question {
                finding.behind.splice(0..0, self.unreached_state(id, state));
            }
            let news = view.mind.map(|mind| (mind, self.world.known_as_of(mind, id, view.at)));
            let ignorance = match news {
                Some((mind, None)) => Some(format!("it is not in {}", self.beliefs(mind))),
                Some((mind, Some(stamp))) if stamp < view.at.min(log[id].ended) => {
                    Some(format!("in {}, it stands as at {}", self.beliefs(mind), time(stamp)))
                }
                _ => None,
            };
            finding.behind.splice(0..0, ignorance.map(Finding::plain));
            findings.push(finding);
        }
        findings
    }

    fn chain(&mut self, view: &View, both: &[Pattern; 2]) -> Vec<Finding> {
        let wanted = both.each_ref().map(|pattern| self.wanted(view, &pattern.terms));
        let [causes, effects] = [0, 1].map(|side| self.matches(both[side].event, &wanted[side]));
        let missing = [causes.is_empty(), effects.is_empty()].iter().position(|is| *is);
        if let Some(side) = missing {
            return vec![self.never_asked(both[side].event, &wanted[side], "")];
        }
        let asking = std::mem::replace(&mut self.asking, Asking::Why);
        let findings = effects.last().map(|&id| self.lineage(id, "")).into_iter().collect();
        self.asking = asking;
        findings
    }

    fn fold(
        &mut self,
        view: &View,
        fold: Fold,
        binder: &Binder,
        body: Option<&Expr>,
    ) -> Vec<Finding> {
        let (mut members, mut deciding, mut count) = (Vec::new(), None, 0);
        let search = self.read(view, |eval| {
            eval.each_binding(binder, Default::default(), |eval| {
                let is_met = body.map_or(Ok(true), |body| eval.test(body))?;
                if matches!(fold, Fold::Any | Fold::All) && is_met == (fold == Fold::Any) {
                    deciding = Some(eval.frame.clone());
                    return Ok(Flow::Stop);
                }
                count += 1;
                members.extend((count <= MOST_NAMED).then(|| eval.frame.clone()));
                Ok(Flow::Next)
            })
        });
        let filters = binder.filters.iter().map(|filter| &filter.test);
        let tests: Vec<&Expr> = filters.chain(body.filter(|_| fold == Fold::Any)).collect();
        let mut view = view.clone();
        for variable in &binder.variables {
            let slot = variable.slot;
            view.put(slot, deciding.as_ref().map(|frame| frame[slot.0 as usize].clone()));
        }
        let name = |frame: &[Value]| {
            let values = binder.variables.iter().map(|variable| {
                let value =
                    self.show().role(&frame[variable.slot.0 as usize], variable.domain.ty());
                if binder.variables.len() == 1 {
                    value
                } else {
                    format!("{} = {value}", variable.name)
                }
            });
            values.collect::<Vec<_>>().join(" with ")
        };
        match deciding {
            _ if search.is_err() => Vec::new(),
            Some(frame) if fold == Fold::Any => {
                let text = format!("it holds for {}", name(&frame));
                vec![
                    self.find(text, |it| {
                        tests.iter().flat_map(|test| it.parts(&view, test)).collect()
                    }),
                ]
            }
            Some(frame) => {
                let text = format!("it does not hold for {}", name(&frame));
                vec![self.find(text, |it| body.map_or(Vec::new(), |body| it.parts(&view, body)))]
            }
            None if fold == Fold::Any || count == 0 => {
                self.near_miss(&view, &binder.variables, &tests)
            }
            None => {
                let mut names: Vec<String> = members.iter().map(|frame| name(frame)).collect();
                names.extend((count > MOST_NAMED).then(|| format!("{} more", count - MOST_NAMED)));
                vec![Finding::plain(format!("it ranges over {}", listed(&names, "and")))]
            }
        }
    }
}
