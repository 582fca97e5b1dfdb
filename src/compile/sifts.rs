//! Lowers sifts.

use super::Compiler;
use super::binders::{MAX_VARIABLES, join, mask};
use super::kinds::variable_role;
use crate::ir::{
    Domain, Event, EventId, EventKind, Expr, ExprKind, Id, Mask, Recall, Sift, SiftLine, Slot,
    TableId, Type, Variable,
};
use crate::source::{Code, Span};
use crate::syntax::ast::{self, Headed, Spanned};

impl Code {
    const STRAY_UNLESS: Code = Code(237);
    const UNBOUND: Code = Code(238);
}

type Declared = Headed<Spanned<ast::SiftLine>>;

impl Compiler<'_> {
    pub(super) fn declare_sift(&mut self, sift: &Declared) -> EventId {
        self.check_distinct(sift.params.iter().map(|param| &param.name));
        self.check_count(sift.params.iter().map(|param| param.name.span), "variables");
        let params = sift.params.iter().take(MAX_VARIABLES);
        let roles = params.map(|it| variable_role(&it.name, self.sifted_type(it))).collect();
        // Nobody sees it happen. Whoever knows of all its events knows of it.
        let event = Event { kind: EventKind::Sift, roles, covert: true, ..Event::default() };
        self.add_event(&sift.name, event)
    }

    fn sifted_type(&mut self, variable: &ast::Variable) -> Type {
        let (ty, span) = (self.type_named(&variable.ty.name), variable.ty.name.span);
        if variable.range.is_some() || variable.ty.optional {
            let message = "a variable of a sift has a plain type";
            self.refuse(Code::MISPLACED, span, message, "narrow it with `where`");
        } else if matches!(ty, Type::Point | Type::Area | Type::Destination) {
            let message = format!("a sift cannot tell stories apart by {}", self.describe(ty));
            self.refuse(Code::WRONG_TYPE, span, message, "write `_` for it in the lines");
        }
        ty
    }

    pub(super) fn lower_sift(&mut self, id: EventId, written: &Declared, span: Span) {
        let event = self.program.events[id].clone();
        self.bind_roles(&event);
        let (mut lines, mut bound, mut seen) = (Vec::new(), 0, Vec::new());
        let (errors, mut is_whole) = (self.errors.len(), !self.is_damaged(span));
        for line in &written.clauses {
            let call = match &line.node {
                ast::SiftLine::Match(call) | ast::SiftLine::Unless(call) => call,
                ast::SiftLine::Narrate(text) => {
                    self.once(&mut seen, "`narrate`", line.span);
                    let text = self.narration(text);
                    self.program.events[id].narration_varies =
                        text.find(&Expr::varies_its_words).is_some();
                    self.program.events[id].narration = Some(text);
                    continue;
                }
            };
            let is_unless = matches!(line.node, ast::SiftLine::Unless(_));
            let line = self.sift_line(&event, call, is_unless, is_whole.then_some(bound));
            is_whole &= line.is_some() && self.errors.len() == errors;
            bound |= line.as_ref().filter(|_| !is_unless).map_or(0, |line| line.variables);
            lines.extend(line);
        }
        let tests = self.filters_of(&written.params);
        if !is_whole {
            return;
        }
        self.check_lines(written, &lines, span);
        for member in lines.iter().flat_map(|line| &line.alternatives) {
            let sifts = &mut self.program.events[member.event].sifted_by;
            sifts.extend((sifts.last() != Some(&id)).then_some(id));
        }
        let binder = join(self.free_variables(&event, bound), tests);
        self.program.events[id].sift = Some(Sift { lines, binder });
    }

    /// `bound` has the variables of the lines above, unless one of those is at fault.
    fn sift_line(
        &mut self,
        sift: &Event,
        call: &ast::Call,
        is_unless: bool,
        bound: Option<Mask>,
    ) -> Option<SiftLine> {
        let pattern = self.pattern(call)?;
        let slots: Vec<Slot> = (0..sift.roles.len() as u32).map(Slot).collect();
        let (alone, others): (Vec<&Expr>, Vec<&Expr>) =
            pattern.terms.iter().flatten().partition(|term| term.variable().is_some());
        let variables = alone.iter().fold(0, |all, term| all | mask(term, &slots));
        for term in others {
            self.forbid_random(term, "a sift");
            let unbound = bound.map_or(0, |bound| mask(term, &slots) & !(bound | variables));
            if let Some(role) = sift.roles.get(unbound.trailing_zeros() as usize) {
                let message = format!("`{}` has no value yet in this line", role.name);
                let help = "a variable gets its value where it stands alone, in this line or an earlier one";
                self.refuse(Code::UNBOUND, term.span, message, help);
            }
        }
        let alternatives = self.program.alternatives(&pattern);
        Some(SiftLine { is_unless, pattern, alternatives, variables, span: call.span })
    }

    fn check_lines(&mut self, written: &Declared, lines: &[SiftLine], span: Span) {
        if lines.is_empty() {
            self.lacks(
                span,
                &written.name,
                "lines",
                "list the events of the story, in their order",
            );
        }
        self.check_count(lines.iter().map(|line| line.span), "lines");
        for line in lines.first().into_iter().chain(lines.last()).filter(|line| line.is_unless) {
            let message = "`unless` has to stand between two other lines";
            let help = "for what has never happened, give a variable `where not done(...)`";
            self.refuse(Code::STRAY_UNLESS, line.span, message, help);
        }
    }

    /// The variables that no line binds, which run through their types.
    fn free_variables(&mut self, sift: &Event, bound: Mask) -> Vec<Variable> {
        let mut variables = Vec::new();
        for (position, role) in sift.roles.iter().enumerate().filter(|(at, _)| bound & 1 << at == 0)
        {
            match Domain::of(role.ty) {
                Some(domain) => variables.push(Variable {
                    name: role.name.clone(),
                    span: role.span,
                    slot: Slot::from_index(position),
                    domain,
                    range: None,
                    shortcuts: Vec::new(),
                }),
                None if role.ty == Type::Unknown => {}
                None => {
                    let message = format!("no line gives `{}` a value", role.name);
                    let help = "let it stand alone in a line that is not an `unless`";
                    self.refuse(Code::UNBOUND, role.span, message, help);
                }
            }
        }
        variables
    }

    /// Who knows of a story depends on who knows of each of its events, so a horizon has to keep those.
    pub(super) fn note_what_sifts_rest_on(&mut self) {
        let program = &mut *self.program;
        let given = program.setup.named.iter().flat_map(|it| it.rows.iter().chain([&it.values]));
        let mut given = given.chain(program.types.iter().map(|ty| &ty.defaults)).flatten();
        let has_players = given.any(|(table, value)| {
            *table == TableId::PLAYER && !matches!(value.kind, ExprKind::Bool(false))
        });
        let is_asked = |(id, event): &(EventId, &Event)| {
            program.past_reads.of_event(*id) >= Recall::Knowledge
                || (has_players && event.narration.is_some())
        };
        let mut pending: Vec<EventId> =
            program.events.entries().filter(is_asked).map(|it| it.0).collect();
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(id) = pending.pop() {
            let steps = program.events[id].sift.iter().flat_map(Sift::steps);
            for member in steps.flat_map(|(_, line)| &line.alternatives) {
                program.past_reads.note_event(member.event, Recall::Everything);
                pending.extend(seen.insert(member.event).then_some(member.event));
            }
        }
    }
}
