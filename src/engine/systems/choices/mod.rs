//! `choose`: by chance, by a map, or by a player.

pub(crate) mod players;
pub(crate) mod transcript;

use super::Engine;
use crate::engine::kernel::keys::ThreadKey;
use crate::engine::model::journal::{Heading, Note};
use crate::engine::model::reasons::Reason;
use crate::engine::model::thread::{Source, Task, Thread, Wait};
use crate::ir::{Chooser, Expr, Label, MapId, Op, Program};
use crate::source::{Code, Diagnostic, Span};
use crate::world::{Eval, Flow, Frame, Outcome, Value, World};

/// The most arms that one choice may have, once its `for`s are written out.
const MAX_ARMS: usize = 100_000;

/// An arm that is open, with the values of its variables.
pub(crate) struct Arm {
    position: usize,
    pub label: Value,
    frame: Frame,
}

pub(crate) struct Choice<'a> {
    pub chooser: &'a Chooser,
    labels: Vec<&'a Label>,
    span: Span,
}

impl<'a> Choice<'a> {
    /// The choice that a thread has come to.
    pub fn of(
        program: &'a Program,
        event: Option<crate::ir::EventId>,
        thread: &Thread,
    ) -> Option<Choice<'a>> {
        if let Source::Task(_, Task::Choice(transition)) = thread.source {
            let transition = &program.events[event?].net.as_ref()?.transitions[transition];
            let labels =
                transition.branches.iter().filter_map(|branch| branch.label.as_ref()).collect();
            return Some(Choice {
                chooser: transition.chooser.as_ref()?,
                labels,
                span: transition.span,
            });
        }
        let instruction =
            &program.scripts[thread.script?].instructions[thread.pc.checked_sub(1)?];
        let Op::Choose { chooser, arms } = &instruction.op else { return None };
        Some(Choice {
            chooser,
            labels: arms.iter().map(|(label, _)| label).collect(),
            span: instruction.span,
        })
    }

    pub fn open_arms(
        &self,
        program: &Program,
        world: &World,
        thread: &Thread,
    ) -> Outcome<Vec<Arm>> {
        let (mut frame, mut arms) = (thread.frame.clone(), Vec::new());
        let mut eval = Eval::new(program, world, &mut frame).believed_by(thread.viewer);
        for (position, label) in self.labels.iter().enumerate() {
            eval.each_binding(&label.binder, self.span, |eval| {
                arms.push(Arm {
                    position,
                    label: eval.value(&label.value)?,
                    frame: eval.frame.clone(),
                });
                if arms.len() > MAX_ARMS {
                    return Err(Diagnostic::error(
                        Code::TOO_MUCH,
                        self.span,
                        format!("this choice has more than {MAX_ARMS} arms"),
                    ));
                }
                Ok(Flow::Next)
            })?;
        }
        arms.retain(|arm| {
            if matches!(self.chooser, Chooser::Chance) {
                arm.label.number() > Some(0.0)
            } else {
                !arm.label.is_none()
            }
        });
        Ok(arms)
    }
}

pub(crate) fn choice_of<'a>(engine: &Engine<'a>, key: ThreadKey) -> Option<Choice<'a>> {
    let thread = engine.state.threads().get(key)?;
    Choice::of(
        engine.program,
        thread.owner().map(|owner| engine.state.lives()[owner].event),
        thread,
    )
}

pub(crate) fn choose(engine: &mut Engine, key: ThreadKey) -> Outcome {
    let Some(choice) = choice_of(engine, key) else { return Ok(()) };
    let mut arms = choice.open_arms(engine.program, engine.world, &engine.state.threads()[key])?;
    if arms.is_empty() {
        return engine.fail_step(key, Reason::NoArm(choice.span, engine.situation_of(key)));
    }
    let chosen = match choice.chooser {
        Chooser::Chance => choose_by_chance(engine, key, &arms, &choice),
        Chooser::Map(map, args) => {
            let Some(chosen) = choose_by_map(engine, key, (*map, args), &arms, choice.span)? else {
                return Ok(());
            };
            chosen
        }
        Chooser::Player(player) => {
            let Value::Entity(agent) = engine.eval(key).value(player)? else {
                return engine.fail_for_none(key, player);
            };
            if engine.systems.players.is_attended() {
                engine.set_wait(key, Wait::Choosing(agent));
                players::ask_player(engine, key, agent, &arms);
                return Ok(());
            }
            let chosen = (engine
                .state
                .kernel
                .streams
                .draw(engine.world.entities()[agent].stream.named("choice"))
                * arms.len() as f64) as usize;
            engine.trace().answer(key, agent, &arms[chosen].label);
            chosen
        }
    };
    take_arm(engine, key, arms.swap_remove(chosen));
    Ok(())
}

fn choose_by_chance(engine: &mut Engine, key: ThreadKey, arms: &[Arm], choice: &Choice) -> usize {
    let weight = |arm: &Arm| arm.label.number().unwrap_or(0.0);
    let total: f64 = arms.iter().map(weight).sum();
    let mut left = engine.state.kernel.streams.draw(engine.state.threads()[key].stream) * total;
    let chosen = arms.iter().position(|arm| {
        left -= weight(arm);
        left < 0.0
    });
    let chosen = chosen.unwrap_or(arms.len() - 1);
    let odds = weight(&arms[chosen]) / total;
    engine.trace().chance(key, arms[chosen].position, choice.labels.len(), odds);
    chosen
}

/// Gives the arm whose concept is highest, or `None` if the step has failed.
fn choose_by_map(
    engine: &mut Engine,
    key: ThreadKey,
    (map, args): (MapId, &[Expr]),
    arms: &[Arm],
    span: Span,
) -> Outcome<Option<usize>> {
    let values = engine.eval(key).values(args)?;
    if let Some(missing) = values.iter().position(Value::is_none) {
        return engine.fail_for_none(key, &args[missing]).map(|()| None);
    }
    let decision = engine.eval(key).decide(map, &values, span)?;
    let concept = |arm: &Arm| arm.label.int().unwrap_or(0) as usize;
    let is_higher = |a: usize, b: usize| {
        decision.values[concept(&arms[a])] > decision.values[concept(&arms[b])]
    };
    let chosen =
        (0..arms.len()).fold(0, |best, next| if is_higher(next, best) { next } else { best });
    engine.trace().decision(key, map, &decision, concept(&arms[chosen]));
    Ok(Some(chosen))
}

/// Sends a thread down an arm.
fn take_arm(engine: &mut Engine, key: ThreadKey, arm: Arm) {
    if let Some(choice) = choice_of(engine, key) {
        engine.trace().note_step(key, Heading::Step(choice.span), Note::Chose(arm.position));
        if let Chooser::Player(_) = choice.chooser {
            engine.trace().note_answer(choice.labels[arm.position].value.span);
        }
    }
    let thread = &engine.state.threads()[key];
    let (step, source) = (thread.current_step(engine.program), thread.source);
    let net = thread.owner().and_then(|owner| engine.event_of(owner).net.as_ref());
    engine.set_frame(key, arm.frame);
    if let (Source::Task(owner, Task::Choice(transition)), Some(net)) = (source, net) {
        let script = net.transitions[transition].branches[arm.position].tasks;
        engine.switch_task(
            key,
            Source::Task(owner, Task::Branch(transition, arm.position)),
            script,
        );
    } else if let Some(Op::Choose { arms, .. }) = step.map(|step| &step.op) {
        engine.set_pc(key, arms[arm.position].1);
    }
}
