use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};

use miette::miette;

use super::output::{Done, Failure, note};
use super::scenario::ScenarioArgs;
use super::{files, replay};
use crate::api::Run;
use crate::disk::{Clash, Draft, cause};
use crate::ir::write_duration;
use crate::serve::{Host, LONGEST_GAME, Room, Rules, SPEEDS, Site};
use crate::trace::printable;

#[derive(clap::Args)]
#[command(mut_arg("length", |arg| arg.help("Stop the clock after this long, as in 90s or 2h [default: never]")))]
pub(super) struct ServeArgs {
    #[command(flatten)]
    scenario: ScenarioArgs,
    /// The port to listen on [default: any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Simulated seconds to a real one
    #[arg(long, value_name = "X", default_value_t = 1.0, value_parser = speed)]
    speed: f64,
    /// Save the game in this file as it is played; if the file has one, go on from there
    #[arg(long, value_name = "FILE")]
    game: Option<PathBuf>,
    /// Listen on this address of this machine, so that other machines can join
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,
    /// Where players reach the server, if by a name or through a proxy, as in http://room4.local:8000
    #[arg(long, value_name = "URL", value_parser = Site::parse)]
    url: Option<Site>,
}

/// The terminal and the files of a game.
struct Console<'a> {
    scenario: &'a ScenarioArgs,
    file: Option<&'a File>,
}

/// A game's file, locked for as long as this lives.
struct GameFile {
    file: File,
    /// The file that it replaced. A server that opened that one just before must not get its lock.
    _replaced: File,
}

fn speed(text: &str) -> Result<f64, String> {
    let (least, most) = SPEEDS.into_inner();
    let speed = text.trim_end_matches(['x', '×']).parse().ok().filter(|it| SPEEDS.contains(it));
    speed.ok_or(format!("write a number from {least} to {most}"))
}

pub(super) fn run(args: &ServeArgs) -> Done {
    if args.host.is_unspecified() && args.url.is_none() {
        return Err(Failure::Usage(format!(
            "error: `--host {}` is no address to put in a link\n  help: add `--url http://NAME:PORT`, \
             or give one of this machine's own addresses\n",
            args.host
        )));
    }
    let scenario = &args.scenario;
    let (compiled, settings) = scenario.open()?;
    let run = replay::begin(compiled, settings)?;
    if let Some(path) = &args.game {
        files::claim(path, &mut scenario.guard(&run.compiled.program).printing())?;
    }
    let listener = listen(args)?;
    let site = args.url.clone().unwrap_or(Site::at(listener.local_addr()?));

    let rules = Rules {
        title: scenario.file.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        opening: scenario.opening(),
        speed: args.speed,
        end: scenario.length.unwrap_or(LONGEST_GAME).min(LONGEST_GAME),
    };
    let (room, game) = match &args.game {
        Some(path) => {
            open_game(path, scenario, rules, run).map(|(room, game)| (room, Some(game)))?
        }
        None => (Room::new(rules, run), None),
    };
    let console = Console { scenario, file: game.as_ref().map(|game| &game.file) };
    ctrlc::set_handler(room.stopper()).map_err(|error| miette!("cannot catch Ctrl-C: {error}"))?;
    note(&format!(
        "Serving {} on {}. Give each player their own link; Ctrl-C stops.\n",
        scenario.file.display(),
        listener.local_addr()?
    ));
    if !args.host.is_loopback() {
        note("Other machines can connect, and nothing is encrypted.\n");
    }
    let time = room.serve(console, listener, site).map_err(|it| miette!("cannot serve: {it}"))?;
    note(&format!("Stopped at {}.\n", write_duration(time)));
    Ok(())
}

fn listen(args: &ServeArgs) -> miette::Result<TcpListener> {
    let address = std::net::SocketAddr::new(args.host, args.port.unwrap_or(0));
    TcpListener::bind(address).map_err(|error| {
        let help = match error.kind() {
            io::ErrorKind::AddrNotAvailable => "`--host` takes an address of this machine",
            _ => "give another `--port`, or none",
        };
        miette!(help = help, "cannot listen on {address}: {}", error.kind())
    })
}

/// Goes on from the file's game, or starts one in it. The file is changed only once all is well.
fn open_game(
    path: &Path,
    scenario: &ScenarioArgs,
    rules: Rules,
    run: Run,
) -> Done<(Room, GameFile)> {
    let unwritten = |error: io::Error| files::unwritten(path, cause(&error));
    let old =
        OpenOptions::new().read(true).append(true).create(true).open(path).map_err(unwritten)?;
    let metadata = old.metadata().map_err(unwritten)?;
    if !metadata.is_file() {
        return Err(files::unwritten(path, "a game needs a plain file").into());
    }
    lock(&old, path)?;
    let program = &run.compiled.program;
    let (room, text) = if metadata.len() > 0 {
        let (saved, text) = replay::read(&old, path)?;
        replay::check_opening(&saved, path, scenario, program)?;
        let room = Room::resumed(rules, run, saved.moves).map_err(|it| replay::misfit(path, it))?;
        (room, text.trim_end().to_owned() + "\n")
    } else {
        let header = rules.opening.line(program);
        (Room::new(rules, run), header)
    };
    let draft = Draft::beside(path).map_err(unwritten)?;
    let file = draft.file().try_clone().map_err(unwritten)?;
    lock(&file, path)?;
    draft.commit_with(text.as_bytes()).map_err(unwritten)?;
    Ok((room, GameFile { file, _replaced: old }))
}

/// The system lifts the lock when the server ends, however it ends.
fn lock(file: &File, path: &Path) -> miette::Result<()> {
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(files::refused(path, &Clash::InUse)),
        // A file system that has no locks can still hold a game.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(()),
    }
}

impl Host for Console<'_> {
    fn open(&mut self) -> Result<Run, String> {
        let run = self.scenario.open().and_then(|(it, settings)| replay::begin(it, settings));
        run.map_err(|failure| without_colour(&failure.text()))
    }

    /// After a failure nothing more is added, so that the file stays a true beginning of the game.
    fn record(&mut self, lines: &str) -> io::Result<()> {
        let Some(mut file) = self.file.take() else { return Ok(()) };
        file.write_all(lines.as_bytes())?;
        self.file = Some(file);
        Ok(())
    }

    /// The game goes on even if nobody reads its links.
    fn announce(&mut self, name: &str, link: &str) {
        writeln!(io::stdout(), "{link}  {}", printable(name, " ")).ok();
    }

    fn warn(&mut self, words: &str) {
        note(&format!("{words}\n"));
    }
}

/// Each escape sequence for a colour ends at its `m`.
fn without_colour(text: &str) -> String {
    let mut parts = text.split('\x1b');
    let first = parts.next();
    first.into_iter().chain(parts.filter_map(|part| Some(part.split_once('m')?.1))).collect()
}
