//! What each kind of expression reads. Every question about that is answered from here.

use super::{
    Binder, BuiltIn, Domain, Expr, ExprKind, Function, MapId, Pattern, Spatial, TableId, Terms,
    Testimony, Topic, Type,
};

/// What one part of an expression reads for itself, apart from the parts inside it.
#[derive(Clone, Copy)]
pub(crate) enum Input<'e> {
    Nothing,
    Clock,
    /// Whether the entities that it stands for are still there.
    Existence,
    /// What entities are called.
    Names,
    Fact(TableId, &'e [Expr]),
    /// What a function reads about its arguments.
    Function(Reads, &'e [Expr]),
    /// Which entities there are for a fold to run through. The value is the one that is folded.
    Population(&'e Binder, Option<&'e Expr>),
    /// Occurrences, which others know of by seeing their lead.
    Occurrences(&'e Pattern),
    /// Something that changes only with the signals whose arguments match the terms.
    Signals(Topic, &'e Terms),
    /// What has been told, or how a belief came about.
    Testimony(&'e Testimony),
    /// All that a cognitive map reads.
    Map(MapId, &'e [Expr]),
    /// The parts inside it, as they were or will be.
    OtherTime,
    Beliefs {
        agent: &'e Expr,
        value: &'e Expr,
    },
    Reality(&'e Expr),
}

/// What a function reads about its arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reads {
    Nothing,
    /// The area of the first.
    Area,
    /// Where each is, has been or is going.
    Positions,
    /// The position of the first, and the area of the second.
    Containment,
    /// Their positions, and the walls between them.
    Sight,
    /// The line at the first.
    Line,
    /// What the first is doing, and whether it is a principal.
    Conduct,
    /// The angles of the first one's joints.
    Pose,
}

impl Reads {
    /// Whether it can change as bodies move, with no signal to say so.
    pub fn is_continuous(self) -> bool {
        match self {
            Reads::Positions | Reads::Containment | Reads::Sight | Reads::Line | Reads::Pose => {
                true
            }
            Reads::Nothing | Reads::Area | Reads::Conduct => false,
        }
    }
}

impl Function {
    pub fn reads(self) -> Reads {
        match self {
            Function::Spatial(Spatial::In) => Reads::Containment,
            Function::Spatial(Spatial::Position | Spatial::Facing) => Reads::Positions,
            Function::Performing(_) => Reads::Conduct,
            Function::Angle(_) => Reads::Pose,
            // Only its row in the table of built-ins can give a program one of these.
            Function::Spatial(_) | Function::Random(_) | Function::Principal => {
                BuiltIn::of(self).map_or(Reads::Nothing, |(_, reads)| reads)
            }
            Function::Pure(_)
            | Function::Clock(_)
            | Function::Text(_)
            | Function::Narrow(_)
            | Function::Is(_)
            | Function::Member
            | Function::InGroup
            | Function::IsNone => Reads::Nothing,
        }
    }
}

impl Expr {
    pub fn input(&self) -> Input<'_> {
        use ExprKind as Kind;
        let has_name =
            |part: &Expr| matches!(part.ty, Type::Entity(_) | Type::Group(_) | Type::Destination);
        match &self.kind {
            // What a condition's history comes to can change as time passes, though the condition stays as it is.
            Kind::Now | Kind::History(_) => Input::Clock,
            Kind::Testimony(testimony) => Input::Testimony(testimony),
            Kind::Slot(_) | Kind::Named(_) | Kind::Apply(Function::Member, _) => Input::Existence,
            Kind::Template(parts) if parts.iter().any(has_name) => Input::Names,
            Kind::Fact(table, keys) => Input::Fact(*table, keys),
            Kind::Apply(function, args) => Input::Function(function.reads(), args),
            Kind::Fold(_, binder, value) => Input::Population(binder, value.as_deref()),
            Kind::Occurrences(_, pattern) => Input::Occurrences(pattern),
            // A cause comes first, so only its effect can change the answer.
            Kind::Caused(both) => Input::Signals(Topic::Event(both[1].event), &both[1].terms),
            Kind::Breached(norm, terms) => Input::Signals(Topic::Breach(*norm), terms),
            Kind::Moment(topic, terms) => Input::Signals(*topic, terms),
            Kind::Concept(map, _, args) => Input::Map(*map, args),
            Kind::At(_) => Input::OtherTime,
            Kind::Believes(parts) => Input::Beliefs { agent: &parts[0], value: &parts[1] },
            Kind::Really(inner) => Input::Reality(inner),
            Kind::None
            | Kind::Bool(_)
            | Kind::Int(_)
            | Kind::Number(_)
            | Kind::Text(_)
            | Kind::Template(_)
            | Kind::Param(_)
            | Kind::Arithmetic(..)
            | Kind::Compare { .. }
            | Kind::Not(_)
            | Kind::And(_)
            | Kind::Or(_)
            | Kind::If(_)
            | Kind::Let(..) => Input::Nothing,
        }
    }

    /// Whether this part's own value depends on the state of a run, given that its entities are there.
    pub fn reads_the_world(&self) -> bool {
        match self.input() {
            Input::Nothing | Input::Existence | Input::Reality(_) => false,
            Input::Function(reads, _) => reads != Reads::Nothing,
            Input::Population(binder, _) => {
                binder.variables.iter().any(|it| matches!(it.domain, Domain::Entities(_)))
            }
            Input::Clock
            | Input::Names
            | Input::Fact(..)
            | Input::Occurrences(_)
            | Input::Signals(..)
            | Input::Testimony(_)
            | Input::Map(..)
            | Input::OtherTime
            | Input::Beliefs { .. } => true,
        }
    }
}
