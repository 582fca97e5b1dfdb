//! `--play` and `--answers`: a run that stops at each new menu.
//!
//! A game is its seed and its answers, so the answers file is all that is needed to play it again.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::Arc;

use miette::miette;

use super::files;
use super::interrupt;
use super::output::{Done, Failure, note};
use super::scenario::{Ending, ScenarioArgs};
use crate::exec::{Possibility, Run, Settings};
use crate::ir::{Program, Stock, Time};
use crate::repl::{find_answer, find_typed, menu_lines};
use crate::trace::{Record, printable};
use crate::world::{Outcome, World};

const HEADER: &str = "# evt-answers 1";
/// The answer that lets time pass.
const WAIT: &str = "(wait)";

pub(super) struct Game<'a> {
    path: Option<&'a Path>,
    /// The file's text, with the answers that have been given since.
    text: String,
    /// The answers in the file that are still to be used, each with its line.
    script: VecDeque<(usize, String)>,
    is_live: bool,
    /// The last menu on which the file's next answer was looked for in vain.
    missed_menu: Vec<String>,
    /// Each answer so far with its time, as it would be typed under its menu.
    pub taken: Vec<(Time, String)>,
}

pub(super) type Sink<'a> = &'a mut dyn FnMut(&World, &mut Vec<Record>) -> Done;
type Finder = for<'m> fn(&'m [Possibility], &str) -> Option<&'m Possibility>;

enum Answer {
    Take(Possibility),
    Wait,
    Leave,
}

impl<'a> Game<'a> {
    /// A live game may start a new file.
    pub fn open(path: Option<&'a Path>, is_live: bool, seed: u64) -> Done<Game<'a>> {
        let mut game = Game {
            path,
            text: format!("{HEADER}\n# seed {seed}\n"),
            script: VecDeque::new(),
            is_live,
            missed_menu: Vec::new(),
            taken: Vec::new(),
        };
        let Some(path) = path.filter(|path| !is_live || path.exists()) else { return Ok(game) };
        let (mut sources, name) = (crate::source::SourceMap::default(), path.display().to_string());
        let file = sources
            .add_bytes(&name, &files::read(path)?)
            .map_err(|error| Failure::of(&[error], &sources))?;
        game.text = sources.file(file).text.trim_end().to_owned() + "\n";
        for (number, line) in
            game.text.lines().map(str::trim).enumerate().filter(|(_, line)| !line.is_empty())
        {
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["#", "evt-answers", version] if version != "1" => {
                    return Err(miette!(
                        help = "use a newer evt",
                        "`{name}` is in format {version}, which this evt does not know"
                    )
                    .into());
                }
                ["#", "seed", own] if own != seed.to_string() => {
                    return Err(miette!(
                        help = format!("add `--seed {own}`"),
                        "`{name}` is a game with seed {own}, not {seed}"
                    )
                    .into());
                }
                _ if line.starts_with('#') => {}
                _ => game.script.push_back((number + 1, line.to_owned())),
            }
        }
        Ok(game)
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
            run.step(program, limit).map_err(|error| Failure::of(&[error], &program.sources))?;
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
        let mut passed = None;
        loop {
            sink(&run.world, &mut run.records)?;
            outcome.map_err(fault)?;
            if interrupt::has_come() {
                return Ok(Ending::Interrupted);
            }
            let menu = run.menu(program).map_err(fault)?;
            let labels: Vec<Arc<str>> = menu.iter().map(|it| it.label.clone()).collect();
            let next = run.next_time();
            // A menu that has been passed over comes back when it changes, or is all that is left.
            let shown = (run.questions(), labels, next.is_some());
            let is_new = !menu.is_empty() && passed.as_ref() != Some(&shown);
            let answer = if is_new {
                self.answer(program, run, &menu, next.is_some())?
            } else {
                Answer::Wait
            };
            passed = matches!(answer, Answer::Wait).then_some(shown);
            outcome = match (answer, next) {
                (Answer::Take(possibility), _) => {
                    self.taken.push((run.now(), written(&menu, &possibility, find_typed)));
                    run.act_on(program, &possibility)
                }
                (Answer::Wait, Some(time)) if time <= limit => run.step(program, limit),
                (Answer::Wait, Some(_)) => return Ok(Ending::CutShort),
                (Answer::Wait, None) => return Ok(Ending::Quiet),
                (Answer::Leave, None) if menu.iter().all(Possibility::is_offer) => {
                    return Ok(Ending::Quiet);
                }
                (Answer::Leave, _) => return Ok(Ending::Unanswered),
            };
        }
    }

    fn unused_answer(&self) -> Option<String> {
        let (line, answer) = self.script.iter().find(|(_, answer)| answer != WAIT)?;
        let name = self.path?.display();
        Some(format!("{name}:{line}: the run ended with no use for the answer `{answer}`"))
    }

    fn answer(
        &mut self,
        program: &Program,
        run: &Run,
        menu: &[Possibility],
        can_wait: bool,
    ) -> Done<Answer> {
        let has_choice = menu.iter().any(|possibility| !possibility.is_offer());
        let Some((line, text)) = self.script.front().cloned() else {
            return if self.is_live {
                self.ask(program, run, menu, can_wait)
            } else {
                Ok(if has_choice { Answer::Leave } else { Answer::Wait })
            };
        };
        let answer = match find_answer(menu, &text) {
            _ if text == WAIT => Answer::Wait,
            Some(possibility) => Answer::Take(possibility.clone()),
            // A file that was written by hand need not wait out each offer.
            None if !has_choice => {
                self.missed_menu = menu_lines(program, run, menu);
                return Ok(Answer::Wait);
            }
            None => {
                let (help, name) = (
                    menu_lines(program, run, menu).join("\n"),
                    self.path.unwrap_or(Path::new("")).display(),
                );
                return Err(miette!(
                    help = help,
                    "{name}:{line}: `{text}` is no answer to the choice at this point"
                )
                .into());
            }
        };
        self.script.pop_front();
        self.missed_menu.clear();
        Ok(answer)
    }

    fn ask(
        &mut self,
        program: &Program,
        run: &Run,
        menu: &[Possibility],
        can_wait: bool,
    ) -> Done<Answer> {
        note(&format!("\n{}\n", menu_lines(program, run, menu).join("\n")));
        let words =
            |stock| printable(&program.translation.stock(stock, &[&menu.len().to_string()]), " ");
        let (answer, line) = loop {
            note(&(words(if can_wait { Stock::AnswerOrWait } else { Stock::AnswerOrLeave }) + " "));
            let line = interrupt::read_line()
                .map_err(|error| miette!("cannot read an answer: {error}"))?;
            let Some(bytes) = line else {
                note("\n");
                return Ok(Answer::Leave);
            };
            let typed = encoding_rs::UTF_8.decode(&bytes).0.trim().to_owned();
            note(&if io::stdin().is_terminal() { "\n".to_owned() } else { format!("{typed}\n") });
            match find_typed(menu, &typed) {
                Some(possibility) => {
                    break (
                        Answer::Take(possibility.clone()),
                        written(menu, possibility, find_answer),
                    );
                }
                None if typed == "q" => return Ok(Answer::Leave),
                None if typed.is_empty() && can_wait => break (Answer::Wait, WAIT.to_owned()),
                None => note(&(words(Stock::NoSuchAnswer) + "\n")),
            }
        };
        self.text += &(line + "\n");
        if let Some(path) = self.path {
            files::replace(path, self.text.as_bytes())
                .map_err(|error| miette!("cannot write `{}`: {}", path.display(), error.kind()))?;
        }
        Ok(answer)
    }
}

/// A label outlives a change to the scenario, so a number is written only where the label would be misread.
fn written(menu: &[Possibility], possibility: &Possibility, find: Finder) -> String {
    let (label, is_it) = (&*possibility.label, |found: &Possibility| found == possibility);
    let is_plain = label == label.trim()
        && !label.is_empty()
        && !label.starts_with('#')
        && !label.contains(char::is_control)
        && label != WAIT;
    if is_plain && find(menu, label).is_some_and(is_it) {
        label.to_owned()
    } else {
        (1 + menu.iter().position(is_it).unwrap_or(0)).to_string()
    }
}
