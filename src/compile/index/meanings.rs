//! What a name means among those that can stand where it does.

use super::super::Compiler;
use super::super::symbols::{Callable, Global, Layer};
use super::{Among, Meaning};
use crate::ir::{ActionId, BuiltIn, EnumId, EventId, EventKind, Type, TypeId};
use crate::source::{FileId, Span};
use crate::syntax::ast::Name;
use crate::syntax::{Kind, composed};

pub(super) const SPEECH: [&str; 2] = ["say", "tell"];

fn at(kind: Kind, origin: Span, ty: Option<Type>) -> Meaning {
    Meaning { kind, origin: Some(origin).filter(|span| *span != Span::default()), ty }
}

fn built_in(kind: Kind, ty: Option<Type>) -> Meaning {
    Meaning { kind, origin: None, ty }
}

impl Compiler<'_> {
    pub(super) fn meaning(&self, name: &str, among: Among, layer: Layer) -> Option<Meaning> {
        let (symbols, program) = (&*self.symbols, &*self.program);
        match among {
            Among::Types(layer) => {
                let (ty, origin) = symbols.types.entry(name, layer)?;
                Some(at(
                    if matches!(ty, Type::Enum(_)) { Kind::Enum } else { Kind::Type },
                    origin,
                    None,
                ))
            }
            Among::Values(wanted) => self.value(name, wanted, layer),
            Among::Params => self.global(name, layer).filter(|it| it.kind == Kind::Param),
            Among::Members(id) => self.member_of(id, name),
            Among::Attributes(Type::Entity(owner)) => {
                let (table, origin) = self.find_attribute(owner, name)?;
                Some(at(Kind::Attribute, origin, Some(program.tables[table].value)))
            }
            Among::Attributes(owner) => (owner == Type::Point && matches!(name, "x" | "y"))
                .then(|| built_in(Kind::Attribute, Some(Type::NUMBER))),
            Among::Functions => self.function(name, layer),
            Among::Changes => self.callable(name, layer).filter(|it| it.kind == Kind::Relation),
            Among::Events | Among::Steps => {
                self.callable(name, layer).filter(|it| matches!(it.kind, Kind::Event | Kind::Net))
            }
            Among::Maps => self.callable(name, layer).filter(|it| it.kind == Kind::Map),
            Among::Norms => {
                let (norm, origin) = symbols.rules.entry(name, layer)?;
                norm.map(|_| at(Kind::Rule, origin, None))
            }
            Among::Roles(event) => {
                let role = program.events[event].roles.iter().find(|role| role.name == name)?;
                Some(at(Kind::Role, role.span, Some(role.ty)))
            }
            Among::NormVariables(norm) => self.introduced(Kind::Variable, norm.0, name),
            Among::States(net) => self.state(net, name),
            Among::Concepts(map) => {
                let concept = &program.maps[map].concepts[*symbols.concepts[map].get(name)?];
                Some(at(Kind::Concept, concept.span, Some(Type::NUMBER)))
            }
            Among::Actions(agent) => self.action_of(agent, name, layer),
            Among::AllActions => Some(self.action(*symbols.actions.get(name)?.first()?)),
            Among::Bodies => Some(at(Kind::Body, symbols.bodies.entry(name, layer)?.1, None)),
            Among::Motions => Some(at(Kind::Motion, symbols.motions.entry(name, layer)?.1, None)),
            Among::Shared(kind) => self.introduced(kind, 0, name),
            Among::Words(words) => words.contains(&name).then(|| built_in(Kind::Keyword, None)),
        }
    }

    /// The choice that `value_named` makes.
    fn value(&self, name: &str, wanted: Type, layer: Layer) -> Option<Meaning> {
        let other = self.variable(name).or_else(|| self.global(name, layer));
        let namesakes = self.symbols.members.get(name).into_iter().flatten();
        let visible = namesakes.filter(|(.., declared_in)| *declared_in <= layer);
        let members: Vec<Meaning> =
            visible.filter_map(|&(id, ..)| self.member_of(id, name)).collect();
        let all = || other.iter().chain(&members).copied();
        all().find(|it| it.ty == Some(wanted)).or(all().next()).or_else(|| self.row(name))
    }

    fn variable(&self, name: &str) -> Option<Meaning> {
        let value = self.scope.find(name)?;
        // `self`, `index` and `asker` are bound at some other name.
        let is_written = composed(self.program.sources.text(value.span)) == name;
        let declared = self.index.as_ref()?.mentions.get(&value.span).filter(|_| is_written);
        Some(match declared {
            Some(declared) => at(declared.kind, value.span, Some(value.ty)),
            None => built_in(Kind::Variable, Some(value.ty)),
        })
    }

    fn global(&self, name: &str, layer: Layer) -> Option<Meaning> {
        Some(match self.symbols.globals.entry(name, layer)? {
            (Global::Param(id), origin) => {
                at(Kind::Param, origin, Some(self.program.params[id].ty))
            }
            (Global::Named(id), origin) => {
                at(Kind::Entity, origin, Some(self.named(id, origin).ty))
            }
        })
    }

    fn row(&self, name: &str) -> Option<Meaning> {
        let (group, _) = (*self.symbols.rows.get(name)?)?;
        let ty = Some(Type::Entity(self.program.setup.named[group].ty));
        Some(Meaning { ty, ..self.introduced(Kind::Entity, 0, name)? })
    }

    fn member_of(&self, id: EnumId, name: &str) -> Option<Meaning> {
        Some(Meaning { ty: Some(Type::Enum(id)), ..self.introduced(Kind::Member, id.0, name)? })
    }

    fn introduced(&self, kind: Kind, owner: u32, name: &str) -> Option<Meaning> {
        let origin = self.index.as_ref()?.origins.get(&(kind, owner, name.to_owned()))?;
        Some(at(kind, *origin, None))
    }

    fn callable(&self, name: &str, layer: Layer) -> Option<Meaning> {
        let (callable, origin) = self.symbols.callables.entry(name, layer)?;
        let (kind, ty) = match callable {
            Callable::Relation(table) => (Kind::Relation, Some(self.program.tables[table].value)),
            Callable::Define(_) => {
                (Kind::Define, self.index.as_ref()?.mentions.get(&origin).and_then(|it| it.ty))
            }
            Callable::Event(id) if self.program.events[id].kind == EventKind::Net => {
                (Kind::Net, None)
            }
            Callable::Event(_) => (Kind::Event, None),
            Callable::Map(_) => (Kind::Map, None),
        };
        Some(at(kind, origin, ty))
    }

    /// An event has no value, so it does not hide a built-in function.
    fn function(&self, name: &str, layer: Layer) -> Option<Meaning> {
        let declared = self.callable(name, layer);
        let has_value = |it: &Meaning| matches!(it.kind, Kind::Relation | Kind::Define);
        let is_built_in = BuiltIn::names().any(|known| known == name);
        declared
            .filter(has_value)
            .or(is_built_in.then(|| built_in(Kind::Function, None)))
            .or(declared)
    }

    fn state(&self, net: EventId, name: &str) -> Option<Meaning> {
        let position = *self.symbols.states.get(&(net, name.to_owned()))?;
        let first_named = self.program.events[net].net.as_ref()?.states[position].span;
        Some(match name {
            "start" | "end" => built_in(Kind::State, None),
            _ => self.introduced(Kind::State, net.0, name).unwrap_or(at(
                Kind::State,
                first_named,
                None,
            )),
        })
    }

    fn action_of(&self, agent: TypeId, name: &str, layer: Layer) -> Option<Meaning> {
        let library = self.symbols.libraries.first().filter(|_| layer == Layer::Library);
        let span = Span::new(library.copied().unwrap_or(FileId(0)), 0, 0);
        let found = self.find_action(agent, &Name { text: name.to_owned(), span });
        let speech = SPEECH.contains(&name).then(|| built_in(Kind::Action, None));
        found.map(|id| self.action(id)).or(speech)
    }

    fn action(&self, id: ActionId) -> Meaning {
        at(Kind::Action, self.program.actions[id].span, None)
    }
}
