//! What agents tell each other and doubt, and the questions about that and about a condition's history.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::{Binder, EventId, Expr, ExprKind, Pattern, Slot, TableId, Terms, Time, Topic, Type};
use crate::source::Span;

/// What a claim is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Matter {
    Fact(TableId),
    /// Whether an event has been done.
    Deed(EventId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Tense {
    Present,
    /// The fact had the value at a time.
    Past,
    /// It had some other value then.
    PastDenial,
}

/// Something that can be told, or a pattern for it, in which `None` is `_`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Claim {
    pub matter: Matter,
    /// A fact's keys, or a deed's roles.
    pub args: Terms,
    /// For a deed, it is whether that was done. For a position, it may be a place.
    pub value: Option<Expr>,
    pub tense: Tense,
    pub time: Option<Expr>,
}

/// `source`, `learned` or `told`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Testimony {
    pub question: TestimonyQuestion,
    pub listener: Option<Expr>,
    pub teller: Option<Expr>,
    pub claim: Claim,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum TestimonyQuestion {
    Source,
    Learned,
    Told,
}

/// `ever`, `how_long` or `last_time`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct History {
    pub question: HistoryQuestion,
    pub condition: Expr,
    /// From when and to when. `last_time` has none.
    pub period: Option<[Expr; 2]>,
    /// The variables that the condition reads and does not bind.
    pub variables: Vec<Slot>,
    /// The kinds of history that the condition rests on in reality.
    pub topics: Vec<Topic>,
    /// Its address tells this condition from all others, even from those of later queries.
    #[serde(skip)]
    pub identity: Arc<()>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum HistoryQuestion {
    Ever,
    HowLong,
    LastTime,
}

/// The hearer is its first variable, and the speaker its second.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Doubt {
    pub name: String,
    pub span: Span,
    /// All its variables, with no condition.
    pub variables: Binder,
    /// With none, it covers all that is said.
    pub subject: Option<Claim>,
    /// The variables that a telling does not fix, with the whole condition.
    pub condition: Binder,
}

/// What a horizon has to keep for the questions of this module.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct MemoryReads {
    /// What `told` asks about.
    pub told: IndexSet<Matter, FxBuildHasher>,
    /// What `source` and `learned` ask about.
    pub sourced: IndexSet<TableId, FxBuildHasher>,
    /// How far back the history functions read each topic. [`Topic::Motion`] stands for sight and beliefs too.
    pub replayed: IndexMap<Topic, Time, FxBuildHasher>,
}

impl Matter {
    /// The signals that tell a watcher that something has been said of it.
    pub fn topic(self) -> Topic {
        match self {
            Matter::Fact(table) => Topic::Table(table),
            Matter::Deed(event) => Topic::Event(event),
        }
    }

    /// The moment at which a claim about it is heard.
    pub fn moment(self, tense: Tense) -> Topic {
        match (self, tense) {
            (Matter::Fact(table), Tense::Present) => Topic::Hears(table),
            (Matter::Fact(table), _) => Topic::HearsOfPast(table),
            (Matter::Deed(event), _) => Topic::HearsOfDeed(event),
        }
    }
}

impl Claim {
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.args.iter().flatten().chain(&self.value).chain(&self.time)
    }

    /// The pattern of its deed, if it is of one.
    pub fn deed(&self) -> Option<Pattern> {
        let Matter::Deed(event) = self.matter else { return None };
        Some(Pattern { event, terms: self.args.clone() })
    }

    /// The same, said of another deed.
    pub fn with_deed(&self, Pattern { event, terms }: Pattern) -> Claim {
        Claim { matter: Matter::Deed(event), args: terms, ..self.clone() }
    }

    /// The terms that match the moment of its hearing, after the listener and the teller.
    pub fn into_terms(self, span: Span) -> Terms {
        let mut terms: Terms = std::iter::once(self.value).chain(self.args).collect();
        if self.tense != Tense::Present {
            let kind = ExprKind::Bool(self.tense == Tense::PastDenial);
            terms.extend([self.time, Some(Expr { kind, ty: Type::Bool, span })]);
        }
        terms
    }

    /// The inverse of [`Claim::into_terms`]. Gives `None` for any other kind of moment.
    pub fn of_moment(topic: Topic, terms: &[Option<Expr>]) -> Option<Claim> {
        let (value, rest) = terms.split_first()?;
        let (matter, args, tense, time) = match (topic, rest) {
            (Topic::Hears(table), _) => (Matter::Fact(table), rest, Tense::Present, None),
            (Topic::HearsOfDeed(event), _) => (Matter::Deed(event), rest, Tense::Present, None),
            (Topic::HearsOfPast(table), [args @ .., time, Some(denial)]) => {
                let is_denial = matches!(denial.kind, ExprKind::Bool(true));
                let tense = if is_denial { Tense::PastDenial } else { Tense::Past };
                (Matter::Fact(table), args, tense, time.clone())
            }
            _ => return None,
        };
        Some(Claim { matter, args: args.to_vec(), value: value.clone(), tense, time })
    }
}

impl Testimony {
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.listener.iter().chain(&self.teller).chain(self.claim.expressions())
    }
}

impl History {
    /// How long before `now` it may read.
    pub fn reach(&self) -> Time {
        let is_nested =
            self.condition.find(&|it| matches!(it.kind, ExprKind::History(_))).is_some();
        let from = self.period.as_ref().filter(|_| !is_nested).map(|[from, _]| &from.kind);
        if let Some(ExprKind::Arithmetic(super::Operator::Subtract, sides)) = from
            && let (ExprKind::Now, ExprKind::Int(length)) = (&sides[0].kind, &sides[1].kind)
        {
            return (*length).max(0);
        }
        Time::MAX
    }
}

impl MemoryReads {
    pub fn note_replay(&mut self, topic: Topic, reach: Time) {
        let known = self.replayed.entry(topic).or_insert(reach);
        *known = reach.max(*known);
    }

    /// A thing is where its holder is, so its whereabouts have two sources.
    pub fn note_source(&mut self, table: TableId) {
        self.sourced.insert(table);
        self.sourced.extend((table == TableId::POS).then_some(TableId::HOLDER));
    }
}
