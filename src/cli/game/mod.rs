//! `--play` and `--answers`: a run that stops at each new menu.
//!
//! A game is its seed and its answers, so the answers file is all that is needed to play it again.

mod answers_file;
mod resuming;

use std::io::{self, IsTerminal};
use std::path::Path;

use miette::miette;

use super::interrupt;
use super::output::{Done, Failure, note};
use super::scenario::{Ending, ScenarioArgs};
use crate::engine::{PassedMenu, Run, Settings};
use crate::ir::{Program, Stock, Time};
use crate::repl::{LEAVE, Menu, Reading, WAIT};
use crate::serve::next_look;
use crate::trace::{Record, printable};
use crate::world::{Outcome, Show};
use answers_file::AnswersFile;
use resuming::Progress;

#[derive(Clone)]
pub(super) struct Game<'a> {
    file: AnswersFile<'a>,
    is_live: bool,
    /// The last menu on which the file's next answer was looked for in vain.
    missed_menu: Vec<String>,
    /// Where to stop before the time is up.
    goal: Option<Progress>,
    /// Each answer so far with its time, as it would be typed under its menu.
    pub taken: Vec<(Time, String)>,
}

pub(super) type Sink<'a> = &'a mut dyn FnMut(Show, &mut Vec<Record>) -> Done;

enum Answer {
    /// A position in the menu, and the line of the file that names it.
    Take(usize, String),
    /// The player lets time pass.
    Wait,
    /// Time passes for want of an answer, which leaves no mark in the transcript.
    None,
    Leave,
}

impl<'a> Game<'a> {
    /// A live game may start a new file.
    pub fn open(
        path: Option<&'a Path>,
        is_live: bool,
        program: &Program,
        settings: &Settings,
    ) -> Done<Game<'a>> {
        let file = match path {
            Some(path) if !is_live || path.exists() => AnswersFile::read(path, program, settings)?,
            _ => AnswersFile::new(path, settings),
        };
        Ok(Game { file, is_live, missed_menu: Vec::new(), goal: None, taken: Vec::new() })
    }

    /// Plays a new run for as long as the options say.
    pub fn play(
        &mut self,
        scenario: &ScenarioArgs,
        program: &Program,
        settings: Settings,
        sink: Sink,
    ) -> Done<(Run, Ending)> {
        let mut run = Run::new(program, Settings { is_attended: true, ..settings });
        let begun = run.begin(program);
        self.play_on(scenario, program, run, begun, sink)
    }

    /// As `play`, for a run that has begun. If that went wrong, the sink still gets its records.
    pub fn play_on(
        &mut self,
        scenario: &ScenarioArgs,
        program: &Program,
        mut run: Run,
        begun: Outcome,
        sink: Sink,
    ) -> Done<(Run, Ending)> {
        let limit = scenario.limit(&run);
        let ending = self.play_until(program, &mut run, begun, limit, sink)?;
        match self.unused_answer().filter(|_| ending != Ending::Interrupted) {
            // Part of a game may be all that is wanted.
            Some(words) if ending == Ending::CutShort && scenario.length.is_some() => {
                note(&format!("warning: {words}\n"));
            }
            Some(words) if self.missed_menu.is_empty() => return Err(miette!("{words}").into()),
            Some(words) => {
                return Err(miette!(help = self.missed_menu.join("\n"), "{words}").into());
            }
            None => {}
        }
        let ending = match ending {
            Ending::Quiet | Ending::CutShort if scenario.length.is_some() => Ending::AsAsked,
            ending => ending,
        };
        if matches!(ending, Ending::AsAsked | Ending::CutShort) {
            let outcome = self.pass_time(program, &mut run, limit, sink)?;
            outcome.map_err(|error| Failure::of(&[error], &program.sources))?;
        }
        Ok((run, ending))
    }

    fn play_until(
        &mut self,
        program: &Program,
        run: &mut Run,
        mut outcome: Outcome,
        limit: Time,
        sink: Sink,
    ) -> Done<Ending> {
        let fault = |error| Failure::of(&[error], &program.sources);
        let mut passed = run.transcript().passed.clone();
        loop {
            sink(Show { program, world: &run.world }, &mut run.records)?;
            outcome.map_err(fault)?;
            if interrupt::has_come() || self.goal == Some(Progress::of(run)) {
                return Ok(Ending::Interrupted);
            }
            let (menu, next) = (Menu::of(program, run).map_err(fault)?, run.next_time());
            // A menu that has been passed over comes back when it changes, or is all that is left.
            let labels = menu.lines.iter().map(|line| line.label.clone()).collect();
            let shown = PassedMenu { questions: run.questions(), labels, can_wait: next.is_some() };
            let mut answer = Answer::None;
            if passed.as_ref() != Some(&shown) {
                run.transcript_mut().passed = None;
                if !menu.lines.is_empty() {
                    answer = self.answer(program, run, &menu, shown.can_wait)?;
                }
            }
            if matches!(answer, Answer::Wait) {
                run.transcript_mut().pass(shown.clone());
            }
            passed = matches!(answer, Answer::Wait | Answer::None).then_some(shown);
            outcome = match (answer, next) {
                (Answer::Take(position, line), _) => {
                    self.taken.push((run.now(), menu.written(position, Reading::Typed)));
                    let outcome = menu.take(position, program, run);
                    run.transcript_mut().add_spelling(line);
                    outcome
                }
                (Answer::Leave, None) if !menu.has_choice() => return Ok(Ending::Quiet),
                (Answer::Leave, _) => return Ok(Ending::Unanswered),
                (_, Some(time)) if time <= limit => self.pass_time(program, run, limit, sink)?,
                (_, Some(_)) => return Ok(Ending::CutShort),
                (_, None) => return Ok(Ending::Quiet),
            };
        }
    }

    /// Goes to the next instant in which something is due, or to `limit`. On the way, live players look round.
    fn pass_time(
        &self,
        program: &Program,
        run: &mut Run,
        limit: Time,
        sink: Sink,
    ) -> Done<Outcome> {
        while self.is_live
            && run.next_time().is_some_and(|next| next_look(run.now()) < next.min(limit))
        {
            let outcome = run.step(program, next_look(run.now()));
            if outcome.is_err() || interrupt::has_come() {
                return Ok(outcome);
            }
            sink(Show { program, world: &run.world }, &mut run.records)?;
        }
        Ok(run.step(program, limit))
    }

    fn unused_answer(&self) -> Option<String> {
        let (line, answer) = self.file.unused.iter().find(|(_, answer)| answer != WAIT)?;
        let place = self.file.place(*line);
        Some(format!("{place}: the run ended with no use for the answer `{answer}`"))
    }

    fn answer(
        &mut self,
        program: &Program,
        run: &Run,
        menu: &Menu,
        can_wait: bool,
    ) -> Done<Answer> {
        let Some((line, text)) = self.file.unused.front().cloned() else {
            return match self.is_live {
                true => self.ask(program, run, menu, can_wait),
                false if menu.has_choice() => Ok(Answer::Leave),
                false => Ok(Answer::None),
            };
        };
        let answer = match menu.find(&text, self.file.reading()) {
            _ if text == WAIT => Answer::Wait,
            Some(position) => Answer::Take(position, text),
            // A file that was written by hand need not wait out each offer.
            None if !menu.has_choice() => {
                self.missed_menu = menu.text(program, run);
                return Ok(Answer::None);
            }
            None => {
                let (help, place) = (menu.text(program, run).join("\n"), self.file.place(line));
                return Err(miette!(
                    help = help,
                    "{place}: `{text}` is no answer to the choice at this point"
                )
                .into());
            }
        };
        self.file.unused.pop_front();
        self.missed_menu.clear();
        Ok(answer)
    }

    fn ask(&mut self, program: &Program, run: &Run, menu: &Menu, can_wait: bool) -> Done<Answer> {
        let text = menu.text(program, run).join("\n");
        let (prompt, reminder) = if menu.is_lettered {
            (letter_prompt(menu, can_wait), text.clone())
        } else {
            let last = menu.lines.len().to_string();
            let words = |stock| printable(&program.translation.stock(stock, &[&last]), " ");
            let prompt = if can_wait { Stock::AnswerOrWait } else { Stock::AnswerOrLeave };
            (words(prompt), words(Stock::NoSuchAnswer))
        };
        note(&format!("\n{text}\n"));
        let (answer, line) = loop {
            note(&format!("{prompt} "));
            let Some(typed) = read_answer()? else { return Ok(Answer::Leave) };
            match menu.find(&typed, Reading::Typed) {
                Some(position) => {
                    let line = menu.written(position, self.file.reading());
                    break (Answer::Take(position, line.clone()), line);
                }
                None if typed == LEAVE => return Ok(Answer::Leave),
                None if typed.is_empty() && can_wait => break (Answer::Wait, WAIT.to_owned()),
                None => note(&format!("{reminder}\n")),
            }
        };
        self.file.push(&line);
        self.file.write()?;
        Ok(answer)
    }
}

/// It names only keys, so it needs no translation.
fn letter_prompt(menu: &Menu, can_wait: bool) -> String {
    let keys = match &menu.keys[..] {
        [first, .., last] => format!("{first}-{last}"),
        keys => keys.concat(),
    };
    format!("[{keys}, {}]:", if can_wait { "Enter" } else { LEAVE })
}

/// There is none at the end of the input, or after Ctrl-C.
fn read_answer() -> miette::Result<Option<String>> {
    let line = interrupt::read_line().map_err(|error| miette!("cannot read an answer: {error}"))?;
    let typed = line.map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.trim().to_owned());
    // A terminal has shown what was typed already.
    let echo = typed.as_deref().filter(|_| !io::stdin().is_terminal());
    note(&format!("{}\n", echo.unwrap_or_default()));
    Ok(typed)
}
