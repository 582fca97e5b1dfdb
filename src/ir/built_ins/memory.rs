//! The functions about testimony, and about the history of a condition.

use super::{BuiltIn, Form, Special};
use crate::ir::{HistoryQuestion, TestimonyQuestion};

pub(super) static ROWS: &[BuiltIn] = &[
    BuiltIn {
        name: "source",
        usage: "(agent: Agent, FACT): Agent",
        doc: "Who last told the agent, or the agent itself if it saw or took part, or `none`.",
        form: Form::Special(Special::Testimony(TestimonyQuestion::Source)),
    },
    BuiltIn {
        name: "learned",
        usage: "(agent: Agent, FACT): Duration",
        doc: "When the agent had it from its `source`, or `none` if it has believed it from the start.",
        form: Form::Special(Special::Testimony(TestimonyQuestion::Learned)),
    },
    BuiltIn {
        name: "told",
        usage: "(listener: Agent, CLAIM, from: Agent): Bool",
        doc: "Whether the agent has ever been told that, believed or not. `from` may be left out.",
        form: Form::Special(Special::Testimony(TestimonyQuestion::Told)),
    },
    BuiltIn {
        name: "ever",
        usage: "(CONDITION, from: Duration, to: Duration): Bool",
        doc: "Whether the condition held at some time between the two, both included.",
        form: Form::Special(Special::History(HistoryQuestion::Ever)),
    },
    BuiltIn {
        name: "how_long",
        usage: "(CONDITION, from: Duration, to: Duration): Duration",
        doc: "For how long in all the condition held between two times.",
        form: Form::Special(Special::History(HistoryQuestion::HowLong)),
    },
    BuiltIn {
        name: "last_time",
        usage: "(CONDITION): Duration",
        doc: "When the condition last stopped holding: `now` if it holds, and `none` if it never has.",
        form: Form::Special(Special::History(HistoryQuestion::LastTime)),
    },
];
