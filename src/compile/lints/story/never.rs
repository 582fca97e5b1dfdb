//! Conditions that nothing brings about, and roles that nothing can fill.
//!
//! What cannot happen only because of something that has been reported is not reported too.

use rustc_hash::{FxHashMap, FxHashSet};

use super::bounds::constant;
use super::circuit::{GIVEN, Gate};
use super::prospects::{Ground, Prospects};
use super::survey::{Doer, Survey};
use crate::ir::{
    Domain, Event, EventId, Expr, IdVec, Mask, Op, Program, Reaction, RequirementKind, Role,
    RoleKind, Rule, TableId, Type, TypeId,
};
use crate::source::{Code, Diagnostic, FileId, Span};

/// Who needs a condition to hold, or an entity to be there.
#[derive(Clone, Copy)]
enum Needer<'a> {
    Event(&'a Event),
    Role(&'a Event, &'a Role),
    Rule(&'a Rule),
    Wait,
}

struct Need<'a> {
    needer: Needer<'a>,
    /// With none, it needs an entity of a type.
    test: Option<&'a Expr>,
    grounds: Vec<(Gate, Ground)>,
}

struct Needs<'a> {
    survey: &'a Survey<'a>,
    prospects: Prospects<'a>,
    all: FxHashMap<Gate, Need<'a>>,
}

pub(super) fn check(survey: &Survey) -> Vec<Diagnostic> {
    let program = survey.program;
    let mut needs = Needs { survey, prospects: Prospects::new(survey), all: FxHashMap::default() };
    let supply = supply(survey);
    let mut warnings = Vec::new();
    for (id, event) in program.events.entries() {
        needs.add_event(id, event);
        if is_of_concern(survey, id) {
            warnings.extend(shortage(program, event, &supply));
        }
    }
    for (id, rule) in program.rules.entries() {
        let gate = needs.add_rule(rule);
        needs.prospects.circuit.wire(gate, needs.prospects.rules[id]);
    }
    for &(doer, instruction) in &survey.steps {
        let is_of_concern = !matches!(doer, Doer::Event(id) if !is_of_concern(survey, id));
        if let (Op::WaitUntil(condition), true) = (&instruction.op, is_of_concern) {
            needs.add_test(Needer::Wait, &program.conditions[*condition].expr);
        }
    }
    warnings.extend(needs.unmet());
    warnings
}

/// A file that is only used may hold more events than this scenario has any need of.
fn is_of_concern(survey: &Survey, event: EventId) -> bool {
    survey.program.events[event].span.file == FileId(0) || survey.requested.contains(&event)
}

fn least_size(role: &Role) -> f64 {
    match &role.size {
        _ if role.kind == RoleKind::Optional => 0.0,
        Some([least, _]) => constant(least).unwrap_or(0.0),
        None => 1.0,
    }
}

impl<'a> Needs<'a> {
    fn add(&mut self, needer: Needer<'a>, test: Option<&'a Expr>, input: Gate) -> Gate {
        let grounds = std::mem::take(&mut self.prospects.grounds);
        let gate = self.prospects.circuit.any(&[input]);
        if gate != GIVEN {
            self.all.insert(gate, Need { needer, test, grounds });
        }
        gate
    }

    fn add_test(&mut self, needer: Needer<'a>, test: &'a Expr) -> Gate {
        let input = self.prospects.test(test, true);
        self.add(needer, Some(test), input)
    }

    fn add_domain(&mut self, needer: Needer<'a>, domain: Domain) -> Gate {
        let input = self.prospects.domain(domain);
        self.add(needer, None, input)
    }

    fn add_event(&mut self, id: EventId, event: &'a Event) {
        let (mut vital, mut all, mut may_be_empty): (_, _, Mask) = (Vec::new(), Vec::new(), 0);
        for (position, role) in event.roles.iter().enumerate() {
            let Some(domain) = Domain::of(role.ty) else { continue };
            let gate = self.add_domain(Needer::Role(event, role), domain);
            all.push(gate);
            if least_size(role) > 0.0 {
                vital.push(gate);
            } else {
                may_be_empty |= 1 << position;
            }
        }
        for requirement in &event.requirements {
            let (needer, roles) = match requirement.kind {
                RequirementKind::Where(role) => {
                    (Needer::Role(event, &event.roles[role]), requirement.roles | 1 << role)
                }
                _ if requirement.roles & may_be_empty != 0 => continue,
                _ => (Needer::Event(event), requirement.roles),
            };
            let test = &self.survey.program.conditions[requirement.condition].expr;
            let gate = self.add_test(needer, test);
            all.push(gate);
            vital.extend((roles & may_be_empty == 0).then_some(gate));
        }
        if !is_of_concern(self.survey, id) {
            all.iter().for_each(|gate| drop(self.all.remove(gate)));
        }
        let begins = self.prospects.circuit.all(&vital);
        self.prospects.circuit.wire(begins, self.prospects.events[id]);
    }

    fn add_rule(&mut self, rule: &'a Rule) -> Gate {
        let mut gates = Vec::new();
        // A phenomenon's roles answer for its variables.
        if !matches!(rule.reaction, Reaction::Begin(_)) {
            for variable in &rule.binder.variables {
                gates.push(self.add_domain(Needer::Rule(rule), variable.domain));
            }
        }
        for filter in &rule.binder.filters {
            gates.push(self.add_test(Needer::Rule(rule), &filter.test));
        }
        self.prospects.circuit.all(&gates)
    }

    /// Goes from causes to their consequences, and takes each need that it reports to be met.
    fn unmet(mut self) -> Vec<Diagnostic> {
        self.prospects.settle();
        let idle = self.survey.writes.iter().rev();
        let idle = idle.filter(|it| !self.prospects.circuit.is_open(self.prospects.doer(it.doer)));
        let idle_writes: FxHashMap<TableId, Span> = idle.map(|it| (it.table, it.span)).collect();
        let (mut warnings, mut reported) = (Vec::new(), FxHashSet::default());
        for set in self.prospects.circuit.shut() {
            for &gate in &set {
                let Some(need) = self.all.get(&gate) else { continue };
                if self.prospects.circuit.is_open(gate) {
                    continue;
                }
                let mut grounds = need.grounds.iter();
                let ground = grounds.find(|(gate, _)| !self.prospects.circuit.is_open(*gate));
                let ground = ground.map(|(_, ground)| *ground);
                let mut warning = need.warning(self.survey, ground);
                if set.len() > 1 {
                    warning = warning.with_note("all that could bring it about has to wait for it");
                    if let Some(Ground::Table(table)) = ground
                        && let Some(&write) = idle_writes.get(&table)
                    {
                        warning = warning.with_related(write, "this cannot happen first");
                    }
                }
                warnings.extend(reported.insert(warning.span).then_some(warning));
                self.prospects.circuit.open(gate);
            }
        }
        warnings
    }
}

impl Need<'_> {
    fn warning(&self, survey: &Survey, ground: Option<Ground>) -> Diagnostic {
        let program = survey.program;
        let (code, place, outcome) = self.needer.words();
        let span = self.test.map_or(place, |test| test.span);
        let reason = match ground {
            Some(Ground::Type(ty)) => format!("there is never any `{}`", program.types[ty].name),
            Some(Ground::Telling(table)) => {
                format!("nobody ever tells of `{}`", program.tables[table].name)
            }
            _ => format!("nothing makes `{}` true", program.sources.quote(span)),
        };
        let warning = Diagnostic::warning(code, span, format!("{outcome}: {reason}"));
        let (declaration, remedy) = match ground {
            Some(Ground::Type(ty)) => {
                (survey.type_spans.get(&ty), "add one to the world, or spawn it")
            }
            Some(Ground::Table(table)) => {
                (survey.table_spans.get(&table), "set it in the world, in an effect or in a step")
            }
            Some(Ground::Telling(_)) => {
                return warning.with_help("`hears` matches only what a `tell` step says outright");
            }
            None => return warning,
        };
        match declaration.filter(|span| !survey.symbols.libraries.contains(&span.file)) {
            Some(&declaration) => warning.with_related(declaration, "declared here").with_help(
                format!("{remedy}; if a host or the REPL does, write `# allow {code}` above its declaration"),
            ),
            None => warning.with_help(remedy),
        }
    }
}

impl Needer<'_> {
    fn words(self) -> (Code, Span, String) {
        match self {
            Needer::Event(event) => {
                (Code::NEVER_TRUE, event.span, format!("`{}` can never begin", event.name))
            }
            Needer::Role(event, role) => {
                let words = format!("the role `{}` of `{}` is never filled", role.name, event.name);
                (Code::NEVER_FILLED, role.span, words)
            }
            Needer::Rule(rule) => {
                let verb = match rule.reaction {
                    Reaction::Run(_) => "fire",
                    Reaction::Begin(_) => "begin by itself",
                    Reaction::Oblige(_) => "oblige anybody",
                    Reaction::Pursue(_) => "be wanted",
                    Reaction::Occupy(_) => "apply",
                };
                (Code::NEVER_TRUE, rule.span, format!("`{}` can never {verb}", rule.name))
            }
            Needer::Wait => (Code::NEVER_TRUE, Span::default(), "this waits in vain".to_owned()),
        }
    }
}

/// The most entities of each type that there can ever be.
fn supply(survey: &Survey) -> IdVec<TypeId, f64> {
    let program = survey.program;
    let mut supply: IdVec<TypeId, f64> = program.types.iter().map(|_| 0.0).collect();
    let named = program.setup.named.iter().map(|population| {
        let count = population.count.as_ref().map_or(Some(1.0), constant);
        (population.ty, count.unwrap_or(f64::INFINITY))
    });
    let spawned = survey.spawns.iter().map(|(_, population)| (population.ty, f64::INFINITY));
    for (ty, count) in named.chain(spawned) {
        program.lineage(ty).for_each(|ty| supply[ty] += count);
    }
    supply
}

/// The director casts distinct entities. The parameters may all be given the same one.
fn shortage(program: &Program, event: &Event, supply: &IdVec<TypeId, f64>) -> Option<Diagnostic> {
    let type_of = |role: &Role| match role.ty {
        Type::Entity(ty) | Type::Group(ty) => Some(ty),
        _ => None,
    };
    let mut cast = event.roles.iter().rev().filter(|it| !it.is_parameter && least_size(it) > 0.0);
    cast.find_map(|role| {
        let ty = type_of(role)?;
        let rivals =
            event.roles.iter().filter(|it| type_of(it).is_some_and(|it| program.is_a(it, ty)));
        let given = rivals.clone().filter(|it| it.is_parameter).map(least_size).fold(0.0, f64::max);
        let needed = given + rivals.filter(|it| !it.is_parameter).map(least_size).sum::<f64>();
        (0.0 < supply[ty] && supply[ty] < needed).then(|| {
            let (code, span, outcome) = Needer::Role(event, role).words();
            let (name, there) = (&program.types[ty].name, supply[ty]);
            let reason = format!("the cast takes {needed} of `{name}`, and the world has {there}");
            Diagnostic::warning(code, span, format!("{outcome}: {reason}"))
                .with_help("nobody is cast in two roles at once, so add more, or ask for fewer")
        })
    })
}
