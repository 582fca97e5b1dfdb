//! What a condition reads, so that only the changes that touch it make it be tried again.

use serde::{Deserialize, Serialize};

use super::{EventId, Expr, NamedId, NormId, Slot, TableId, TypeId};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Condition {
    pub expr: Expr,
    pub reads: Vec<Read>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Read {
    pub topic: Topic,
    /// What is known of each argument of the signals that matter.
    pub args: Vec<ReadArg>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum ReadArg {
    Any,
    Slot(Slot),
    Named(NamedId),
    /// One of a named group, counting from 0.
    Member(NamedId, u32),
    /// The value of a variable's attribute, as in `a.partner`.
    Attribute(Slot, TableId),
}

/// A kind of signal. Each one's comment gives its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Topic {
    /// A fact changed, or somebody's belief in it: its keys.
    Table(TableId),
    /// An occurrence changed its status or its cast: its roles.
    Event(EventId),
    /// A norm was breached: its variables.
    Breach(NormId),
    /// An entity of the type was made, removed or told of: the entity.
    Extent(TypeId),
    /// Where an entity is or will be changed, or how it looks about: the entity.
    Motion,
    /// As `Motion`, but not for each step of a steered walker, who is told only when its outlook changes.
    Footing,
    /// A door opened or shut.
    Walls,
    /// An agent began or ended an action, or became a principal: the agent.
    Conduct,
    /// A line grew or shrank: its desk.
    Line,
    /// The roles.
    Begins(EventId),
    Completes(EventId),
    Fails(EventId),
    /// The witness, then the roles.
    Witnesses(EventId),
    /// The listener, the teller, the value, then the keys.
    Hears(TableId),
    /// As `Hears`, followed by the time and by whether the value is denied.
    HearsOfPast(TableId),
    /// The listener, the teller, whether it was done, then the roles.
    HearsOfDeed(EventId),
    /// The norm's variables.
    Breaches(NormId),
}

impl Topic {
    pub fn is_moment(self) -> bool {
        use Topic::{Begins, Breaches, Completes, Fails, Hears, Witnesses};
        matches!(self, Begins(_) | Completes(_) | Fails(_) | Witnesses(_) | Hears(_) | Breaches(_))
            || matches!(self, Topic::HearsOfPast(_) | Topic::HearsOfDeed(_))
    }
}
