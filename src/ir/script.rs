//! Bodies, as flat lists of instructions.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    ActionId, Binder, Claim, ConditionId, EventId, Expr, ExprKind, MapId, MeasureId, Pattern,
    Population, Slot, TableId, Terms,
};
use crate::source::Span;

/// A place in a script.
pub(crate) type Pc = usize;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Script {
    pub instructions: Vec<Instruction>,
    /// Loop variables that run through a group role, each with that role. They follow its recasting.
    pub members: Vec<(Slot, usize)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Instruction {
    pub op: Op,
    pub span: Span,
    /// Roles that may have been left empty. If one is, the instruction is skipped.
    pub unless_empty: Vec<Slot>,
}

/// An instruction that opens a block runs it in a thread of its own, from the next instruction to
/// the matching `End`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Op {
    Command(Command),
    Act(Act),
    /// Requests an event and awaits it.
    Call(Call),
    Wait(Expr),
    WaitUntil(ConditionId),
    Fail(Expr),
    Jump(Pc),
    JumpUnless(Expr, Pc),
    /// Takes one from the slot, or leaves the loop when nothing is left.
    Countdown(Slot, Pc),
    /// Lists the items in `list`, and sets the slot after it to the first.
    Collect {
        items: Items,
        list: Slot,
    },
    /// Binds the next of the items in `list`, or leaves the loop.
    Next {
        list: Slot,
        variables: Vec<Slot>,
        exit: Pc,
    },
    /// Leaves a loop. That runs in the thread so many branches above this one, which goes on from `exit`.
    Break {
        branches_up: u32,
        exit: Pc,
    },
    Fork {
        branches: Vec<Pc>,
        join: Pc,
    },
    ForkEach {
        items: Items,
        variables: Vec<Slot>,
        join: Pc,
    },
    Try {
        otherwise: Pc,
        join: Pc,
    },
    Within {
        limit: Expr,
        otherwise: Pc,
        join: Pc,
    },
    Queue {
        agent: Expr,
        desk: Expr,
        /// How long the agent stands in the line before it gives up, and goes to `otherwise`.
        limit: Option<Expr>,
        otherwise: Pc,
        join: Pc,
    },
    Achieve {
        goal: ConditionId,
        by: Option<Expr>,
    },
    Choose {
        chooser: Chooser,
        arms: Vec<(Label, Pc)>,
    },
    End,
}

impl Op {
    /// The event that it asks for, whether it awaits that or not.
    pub fn call(&self) -> Option<&Call> {
        if let Op::Call(call) = self { Some(call) } else { self.request().map(|it| &it.call) }
    }

    pub fn act(&self) -> Option<&Act> {
        if let Op::Act(act) = self { Some(act) } else { None }
    }

    /// What it asks for, if it is a `start`.
    pub fn request(&self) -> Option<&Request> {
        if let Op::Command(Command::Start(request)) = self { Some(request) } else { None }
    }
}

/// A step that takes no time. World blocks, tests and the REPL run these too.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Command {
    Set(Vec<Change>),
    /// A `set` that changes variables, and perhaps the world too.
    Assign(Vec<Assignment>, Vec<Change>),
    Start(Request),
    Cancel(Pattern),
    Spawn(Slot, Population),
    Remove(Expr),
    Let(Slot, Expr),
    Record {
        measure: MeasureId,
        key: Option<Expr>,
        value: Expr,
    },
    Say {
        speaker: Expr,
        text: Expr,
        /// The only other agent who perceives it.
        listener: Option<Box<Expr>>,
    },
    /// Its record shares the text, which is worked out again for each reader.
    Narrate(Arc<Expr>),
    Tell {
        speaker: Expr,
        listener: Expr,
        news: News,
    },
    /// With no player, it ends the game for all.
    Finish {
        words: Box<Expr>,
        score: Option<Box<Expr>>,
        player: Option<Box<Expr>>,
    },
}

impl Command {
    /// What it changes in the world, if it is a `set`.
    pub fn changes(&self) -> &[Change] {
        if let Command::Set(changes) | Command::Assign(_, changes) = self { changes } else { &[] }
    }
}

/// A change to a `var`. Each branch has a copy of the variables, and all the copies change together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Assignment {
    pub slot: Slot,
    /// How many branches above this step the variable was declared.
    pub branches_up: u32,
    pub value: Expr,
    /// Whether the value is added to the variable, as with `+=`.
    pub is_added: bool,
    pub span: Span,
    /// Roles that may have been left empty. If one is, the change is skipped.
    pub unless_empty: Vec<Slot>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum News {
    Change(Box<Change>),
    /// All that the speaker believes of an entity.
    About(Expr),
    /// A deed, or a fact at another time.
    Claim(Box<Claim>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Act {
    pub agent: Expr,
    pub action: ActionId,
    pub args: Vec<Expr>,
    pub extent: Extent,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Extent {
    /// Once through, or until it arrives.
    Natural,
    For(Expr),
    Until(ConditionId),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Call {
    pub event: EventId,
    /// One for each role. The director fills those that are `None`.
    pub args: Terms,
    pub span: Span,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Request {
    pub call: Call,
    pub at: Option<Expr>,
    pub booked: bool,
    pub priority: Option<Expr>,
    pub or_similar: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Items {
    Bindings(Binder),
    Group(Expr),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Change {
    pub kind: ChangeKind,
    pub span: Span,
    /// Whose belief changes, outermost first. With nobody, reality does.
    pub believers: Vec<Expr>,
    pub lasting: Option<Expr>,
    /// Roles that may have been left empty. If one is, the change is skipped.
    pub unless_empty: Vec<Slot>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum ChangeKind {
    Assign { table: TableId, keys: Vec<Expr>, value: Expr },
    Add { table: TableId, keys: Vec<Expr>, amount: Expr },
    Put { entity: Expr, place: Expr },
    Each(Binder, Box<Change>),
}

impl Change {
    /// The change inside any `each`.
    pub fn innermost(&self) -> &Change {
        match &self.kind {
            ChangeKind::Each(_, inner) => inner.innermost(),
            _ => self,
        }
    }

    pub fn table(&self) -> TableId {
        match self.innermost().kind {
            ChangeKind::Assign { table, .. } | ChangeKind::Add { table, .. } => table,
            _ => TableId::POS,
        }
    }

    pub fn for_each_expr<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        self.believers.iter().chain(&self.lasting).for_each(&mut *visit);
        match &self.kind {
            ChangeKind::Assign { keys, value, .. }
            | ChangeKind::Add { keys, amount: value, .. } => {
                keys.iter().chain([value]).for_each(visit);
            }
            ChangeKind::Put { entity, place } => [entity, place].into_iter().for_each(visit),
            ChangeKind::Each(binder, inner) => {
                binder.expressions().for_each(&mut *visit);
                inner.for_each_expr(visit);
            }
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Chooser {
    Chance,
    Most,
    Player(Expr, Manner),
    Map(MapId, Vec<Expr>),
}

/// How a player is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Manner {
    Menu,
    Shuffled,
    Typing,
}

impl Chooser {
    pub fn is_typing(&self) -> bool {
        matches!(self, Chooser::Player(_, Manner::Typing))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Label {
    /// A weight, a score, a text, or the position of a decision among its map's concepts. For `else` it is `none`.
    pub value: Expr,
    /// The labels after the first.
    pub others: Vec<Expr>,
    /// The arm stands once for each binding. An `if` is a binder with no variables.
    pub binder: Binder,
    pub is_once: bool,
    pub is_else: bool,
    /// The whole arm.
    pub span: Span,
}

impl Label {
    pub fn values(&self) -> impl Iterator<Item = &Expr> {
        std::iter::once(&self.value).chain(&self.others)
    }

    /// Whether nothing can close its arm, as far as its form shows.
    pub fn is_always_open(&self) -> bool {
        let is_text = matches!(self.value.kind, ExprKind::Text(_) | ExprKind::Template(_));
        let is_bare = self.binder.variables.is_empty() && self.binder.filters.is_empty();
        is_text && is_bare && !self.is_once
    }
}

impl Script {
    pub fn here(&self) -> Pc {
        self.instructions.len()
    }

    pub fn emit(&mut self, op: Op, span: Span) -> Pc {
        self.instructions.push(Instruction { op, span, unless_empty: Vec::new() });
        self.here() - 1
    }

    /// Leaves room for an instruction whose targets are not known yet.
    pub fn reserve(&mut self, span: Span) -> Pc {
        self.emit(Op::End, span)
    }

    pub fn fill(&mut self, reserved: Pc, op: Op) {
        self.instructions[reserved].op = op;
    }
}
