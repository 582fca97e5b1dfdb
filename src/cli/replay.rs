//! `--game` and `--answers`: play a game again.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use miette::miette;

use super::files::with_line_feeds;
use super::game::Game;
use super::interrupt;
use super::output::{Done, Failure, note};
use super::scenario::{Ending, ScenarioArgs};
use crate::api;
use crate::compile::Compiled;
use crate::engine::{Run, Settings};
use crate::ir::{Program, Time};
use crate::serve::{Misfit, SavedGame, checksum};
use crate::trace::Record;
use crate::world::Show;

const MOST_BYTES: u64 = 256 << 20;

/// A game of either kind, for a command that only looks at it.
#[derive(clap::Args)]
pub(super) struct ReplayArgs {
    /// Replay the answers of a game that `evt run --play` has saved
    #[arg(long, value_name = "FILE", conflicts_with = "game")]
    answers: Option<PathBuf>,
    #[command(flatten)]
    served: ServedArgs,
}

#[derive(clap::Args)]
pub(super) struct ServedArgs {
    /// Replay a game that `evt serve` has saved, as far as it went or as `--for` says
    #[arg(long, value_name = "FILE")]
    game: Option<PathBuf>,
}

impl ReplayArgs {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.answers.iter().chain(self.served.file())
    }

    /// As [`ScenarioArgs::play`], with the game's answers or moves if there is one.
    pub fn play(
        &self,
        scenario: &ScenarioArgs,
        program: &Program,
        settings: Settings,
        mut sink: impl FnMut(Show, &mut Vec<Record>) -> Done,
    ) -> Done<(Run, Ending)> {
        let Some(path) = &self.answers else {
            return self.served.play(scenario, program, settings, sink);
        };
        Game::open(Some(path), false, program, &settings)?
            .play(scenario, program, settings, &mut sink)
    }
}

impl ServedArgs {
    pub fn file(&self) -> Option<&PathBuf> {
        self.game.as_ref()
    }

    /// As [`ScenarioArgs::play`], with the game's moves if there is one.
    pub fn play(
        &self,
        scenario: &ScenarioArgs,
        program: &Program,
        settings: Settings,
        mut sink: impl FnMut(Show, &mut Vec<Record>) -> Done,
    ) -> Done<(Run, Ending)> {
        let Some(path) = &self.game else { return scenario.play(program, settings, sink) };
        let (game, _) = read(&File::open(path).map_err(|error| unread(path, &error))?, path)?;
        check_opening(&game, path, scenario, program)?;
        let moves = game.moves;
        let end = scenario.length.unwrap_or(moves.last().map_or(0, |(_, last)| last.t));
        // An author's steps are compiled as they come, which takes the scenario's names.
        let mut run = begin(scenario.open()?.0, settings)?;
        for (line, next) in moves.into_iter().take_while(|(_, next)| next.t <= end) {
            advance(&mut run, next.t, &mut sink)?;
            if interrupt::has_come() {
                break;
            }
            next.repeat(&mut run).map_err(|words| misfit(path, (line, words)))?;
        }
        advance(&mut run, end, &mut sink)?;
        Ok((
            run.into_core(),
            if interrupt::has_come() { Ending::Interrupted } else { Ending::AsAsked },
        ))
    }
}

/// Starts a run whose choices wait for answers.
pub(super) fn begin(compiled: Compiled, settings: Settings) -> Done<api::Run> {
    let settings = Settings { is_traced: true, is_attended: true, ..settings };
    let mut core = Run::new(&compiled.program, settings);
    core.begin(&compiled.program).map_err(|it| Failure::of(&[it], &compiled.program.sources))?;
    Ok(api::Run::of(compiled, core))
}

fn advance(
    run: &mut api::Run,
    time: Time,
    sink: &mut impl FnMut(Show, &mut Vec<Record>) -> Done,
) -> Done {
    loop {
        let show = Show { program: &run.compiled.program, world: &run.core.world };
        sink(show, &mut run.core.records)?;
        if let Some(error) = run.error() {
            return Err(Failure::Input(format!("{error}\n")));
        }
        if run.core.now() >= time || interrupt::has_come() {
            return Ok(());
        }
        let length = run.core.next_time().map_or(time, |next| next.min(time)) - run.core.now();
        // The run keeps its error, for when its last records have been taken.
        run.advance(Duration::from_millis(length.unsigned_abs())).ok();
    }
}

/// The game in a file, and the file's text.
pub(super) fn read(file: &File, path: &Path) -> Done<(SavedGame, String)> {
    let mut bytes = Vec::new();
    // A pipe has no length, so the read is bounded as well.
    let length = file.metadata().map_err(|error| unread(path, &error))?.len();
    if length <= MOST_BYTES {
        file.take(MOST_BYTES + 1).read_to_end(&mut bytes).map_err(|error| unread(path, &error))?;
    }
    if length.max(bytes.len() as u64) > MOST_BYTES {
        return Err(miette!("`{}` is larger than {} MB", path.display(), MOST_BYTES >> 20).into());
    }
    let text = with_line_feeds(&encoding_rs::UTF_8.decode(&bytes).0);
    let (game, text) = SavedGame::read(&text).map_err(|it| misfit(path, it))?;
    Ok((game, text.to_owned()))
}

/// Refuses a game that did not begin as these options would begin it.
pub(super) fn check_opening(
    game: &SavedGame,
    path: &Path,
    scenario: &ScenarioArgs,
    program: &Program,
) -> Done {
    let name = path.display();
    if !game.opening.is_like(&scenario.opening()) {
        let help = format!("give it just these: {}", game.opening.options());
        return Err(miette!(help = help, "`{name}` is a game that began with other options").into());
    }
    if game.scenario.is_some_and(|sum| sum != checksum(program)) {
        note(&format!(
            "warning: the scenario has changed since `{name}` began, so the game may go differently\n"
        ));
    }
    Ok(())
}

fn unread(path: &Path, error: &std::io::Error) -> miette::Report {
    miette!("cannot read `{}`: {}", path.display(), error.kind())
}

pub(super) fn misfit(path: &Path, (line, words): Misfit) -> miette::Report {
    miette!("{}:{line}: {words}", path.display())
}
