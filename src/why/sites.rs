//! The places in a scenario that ask for an event, or take a step.

use crate::ir::{
    Call, EventId, Expr, Instruction, NormId, Pc, Program, Reaction, RuleId, ScriptId, Task,
    Transition,
};
use crate::source::Span;

/// What a script belongs to.
#[derive(Clone, Copy)]
pub(super) enum Owner<'a> {
    Event(EventId),
    /// A net, with a transition and a position among its branches.
    Branch(EventId, &'a Transition, usize),
    Cause(RuleId),
    Otherwise(NormId),
}

#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub owner: Owner<'a>,
    pub script: ScriptId,
    pub pc: Pc,
    pub instruction: &'a Instruction,
}

#[derive(Clone, Copy)]
pub(super) enum Requester<'a> {
    World(&'a Call),
    Step(Step<'a>, &'a Call),
    /// A net's composite state.
    State(EventId, usize, &'a Call),
    /// A phenomenon's own `when`.
    Trigger(RuleId),
    Duty(RuleId, &'a Call),
    /// With the event's weight.
    Ambient(RuleId, &'a Expr, &'a Call),
}

impl Owner<'_> {
    pub fn event(self) -> Option<EventId> {
        match self {
            Owner::Event(event) | Owner::Branch(event, ..) => Some(event),
            Owner::Cause(_) | Owner::Otherwise(_) => None,
        }
    }
}

impl<'a> Requester<'a> {
    pub fn call(self) -> Option<&'a Call> {
        match self {
            Requester::World(call)
            | Requester::Step(_, call)
            | Requester::State(_, _, call)
            | Requester::Duty(_, call)
            | Requester::Ambient(_, _, call) => Some(call),
            Requester::Trigger(_) => None,
        }
    }

    /// What the occurrences that it asks for have as their site.
    pub fn span(self, program: &Program) -> Option<Span> {
        match self {
            Requester::Trigger(rule) => Some(program.rules[rule].span),
            _ => self.call().map(|call| call.span),
        }
    }
}

pub(super) fn steps(program: &Program) -> impl Iterator<Item = Step<'_>> {
    let mut scripts = Vec::new();
    for (id, event) in program.events.entries() {
        scripts.extend(event.script.map(|script| (Owner::Event(id), script)));
        for transition in event.net.iter().flat_map(|net| &net.transitions) {
            for (position, branch) in transition.branches.iter().enumerate() {
                scripts
                    .extend(branch.tasks.map(|it| (Owner::Branch(id, transition, position), it)));
            }
        }
    }
    for (id, rule) in program.rules.entries() {
        if let Reaction::Run(script) = rule.reaction {
            scripts.push((Owner::Cause(id), script));
        }
    }
    for (id, norm) in program.norms.entries() {
        scripts.extend(norm.otherwise.map(|script| (Owner::Otherwise(id), script)));
    }
    scripts.into_iter().flat_map(|(owner, script)| {
        let instructions = program.scripts[script].instructions.iter().enumerate();
        instructions.map(move |(pc, instruction)| Step { owner, script, pc, instruction })
    })
}

/// All that asks for an event by its name. Plans and players are not among them.
pub(super) fn requesters(program: &Program, event: EventId) -> Vec<Requester<'_>> {
    let mut all: Vec<Requester> =
        program.setup.requests.iter().map(|it| Requester::World(&it.call)).collect();
    all.extend(
        steps(program).filter_map(|step| Some(Requester::Step(step, step.instruction.op.call()?))),
    );
    for (id, net) in program.events.entries() {
        for (position, state) in net.net.iter().flat_map(|net| &net.states).enumerate() {
            all.extend(state.composite.as_ref().map(|call| Requester::State(id, position, call)));
        }
    }
    for (id, rule) in program.rules.entries() {
        match rule.reaction {
            Reaction::Begin(phenomenon) if phenomenon == event => all.push(Requester::Trigger(id)),
            Reaction::Oblige(norm) => {
                if let Some(Task::Do(call)) = program.norms[norm].duty.as_ref().map(|it| &it.task) {
                    all.push(Requester::Duty(id, call));
                }
            }
            Reaction::Occupy(ambient) => {
                let choices = program.ambients[ambient].choices.iter();
                all.extend(choices.map(|(weight, call)| Requester::Ambient(id, weight, call)));
            }
            _ => {}
        }
    }
    all.retain(|requester| requester.call().is_none_or(|call| call.event == event));
    all
}
