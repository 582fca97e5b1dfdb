//! Keeps a game to the wall clock, and sends each page its frames.

mod recording;
mod requests;

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::desk::Desk;
use super::game::Game;
use super::gate::{Gate, Site};
use super::moves::{Misfit, Move, Opening};
use super::screen::{Pace, Reply, Screen, State};
use super::{Event, Host, Role, http};
use crate::animate::live::Bodies;
use crate::api::Run;
use crate::ir::Time;
use recording::Recorded;

const TICK: Duration = Duration::from_millis(100);
/// A run that falls further behind than this goes on from where it is, and makes no sprint.
const LONGEST_ARREARS: Duration = Duration::from_secs(2);
/// The game's file is told the time this often.
const RECORDING_PERIOD: Duration = Duration::from_secs(10);
const MOST_PAGES_A_LINK: usize = 4;

/// How a game is to be served.
pub(crate) struct Rules {
    pub title: String,
    pub opening: Opening,
    pub speed: f64,
    /// When its clock stops.
    pub end: Time,
}

pub(crate) struct Room {
    rules: Rules,
    game: Game,
    bodies: Bodies,
    /// `Waiting`, `Running` or `Paused`.
    wish: State,
    /// Simulated milliseconds that are due, and have not been played.
    owed: f64,
    has_told_fault: bool,
    recorded: Recorded,
    visitors: BTreeMap<u64, Visitor>,
    links: HashMap<Role, String>,
    events: (Sender<Event>, Receiver<Event>),
}

struct Visitor {
    role: Role,
    outbox: tokio::sync::mpsc::Sender<String>,
    screen: Screen,
    desk: Desk,
    replies: Vec<Reply>,
}

impl Room {
    pub fn new(rules: Rules, run: Run) -> Room {
        Room::with(rules, Game::new(run))
    }

    /// Goes on from the moves of a saved game, which its file has already.
    pub fn resumed(rules: Rules, run: Run, moves: Vec<(usize, Move)>) -> Result<Room, Misfit> {
        Ok(Room::with(rules, Game::replayed(run, moves)?))
    }

    fn with(rules: Rules, game: Game) -> Room {
        Room {
            recorded: Recorded::all_of(&game),
            rules,
            game,
            bodies: Bodies::default(),
            wish: State::Waiting,
            owed: 0.0,
            has_told_fault: false,
            visitors: BTreeMap::new(),
            links: HashMap::new(),
            events: mpsc::channel(),
        }
    }

    /// A function that makes [`Room::serve`] return.
    pub fn stopper(&self) -> impl Fn() + Send + use<> {
        let events = self.events.0.clone();
        move || drop(events.send(Event::Stop))
    }

    /// Gives the time that the game had reached.
    pub fn serve(
        mut self,
        mut host: impl Host,
        listener: TcpListener,
        site: Site,
    ) -> io::Result<Time> {
        let gate = Arc::new(Gate::new(site, listener.local_addr()?.ip()));
        http::spawn(listener, gate.clone(), self.events.0.clone())?;
        self.game.update_menus();
        let (mut last_tick, mut last_recording) = (Instant::now(), Instant::now());
        let mut next_tick = last_tick;
        while self.listen_until(next_tick, &mut host) {
            let now = Instant::now();
            next_tick = (next_tick + TICK).max(now + TICK / 2);
            self.advance(now - std::mem::replace(&mut last_tick, now));
            self.report_fault(&mut host);
            self.issue_links(&gate, &mut host)?;
            self.send_frames();
            if now - last_recording >= RECORDING_PERIOD {
                last_recording = now;
                self.record(&mut host);
            }
        }
        self.record(&mut host);
        Ok(self.game.now())
    }

    /// Deals with all that comes by then, and says whether to go on. However late it is, it listens for a moment.
    fn listen_until(&mut self, deadline: Instant, host: &mut impl Host) -> bool {
        let latest = deadline.max(Instant::now()) + TICK / 2;
        let time_left = || deadline.saturating_duration_since(Instant::now());
        while let Ok(event) = self.events.1.recv_timeout(time_left()) {
            match event {
                Event::Joined(number, role, outbox) => self.welcome(number, role, outbox),
                Event::Asked(number, request) => self.heed(number, request, host),
                Event::Left(number) => drop(self.visitors.remove(&number)),
                Event::Stop => return false,
            }
            if Instant::now() > latest {
                break;
            }
        }
        true
    }

    /// A link's oldest page makes way, since it is most likely one whose connection has died.
    fn welcome(&mut self, number: u64, role: Role, outbox: tokio::sync::mpsc::Sender<String>) {
        let mut others = self.visitors.iter().rev().filter(|(_, other)| other.role == role);
        if let Some((&oldest, _)) = others.nth(MOST_PAGES_A_LINK - 1) {
            self.visitors.remove(&oldest);
        }
        let (screen, desk) = Default::default();
        self.visitors.insert(number, Visitor { role, outbox, screen, desk, replies: Vec::new() });
    }

    fn issue_links(&mut self, gate: &Gate, host: &mut impl Host) -> io::Result<()> {
        let show = self.game.show();
        let players = self.game.seats.iter().map(|(label, seat)| {
            (Role::Player(label.clone()), show.name(seat.agent, show.world.stamp()))
        });
        for (role, name) in std::iter::once((Role::Author, "Author".to_owned())).chain(players) {
            if let Entry::Vacant(vacant) = self.links.entry(role) {
                let link = gate
                    .issue(vacant.key().clone())
                    .map_err(|it| io::Error::other(it.to_string()))?;
                host.announce(&name, &link);
                vacant.insert(link);
            }
        }
        Ok(())
    }

    fn taken_seats(&self) -> HashSet<String> {
        let label = |visitor: &Visitor| match &visitor.role {
            Role::Player(label) => Some(label.clone()),
            Role::Author => None,
        };
        self.visitors.values().filter_map(label).collect()
    }

    fn advance(&mut self, elapsed: Duration) {
        if self.wish == State::Running {
            let due = |time: Duration| time.as_secs_f64() * 1_000.0 * self.rules.speed;
            self.owed = (self.owed + due(elapsed)).min(due(LONGEST_ARREARS) + 1.0);
            let (before, deadline) = (self.game.now(), Instant::now() + TICK);
            let limit = (before + self.owed as Time).min(self.rules.end);
            self.game.advance_to(limit, || Instant::now() < deadline);
            self.owed -= (self.game.now() - before) as f64;
        } else if self.wish == State::Waiting && !self.visitors.is_empty() {
            let taken = self.taken_seats();
            if self.game.seats.keys().all(|label| taken.contains(label)) {
                self.wish = State::Running;
            }
        }
        if !self.visitors.is_empty() {
            self.game.update_menus();
        }
    }

    fn report_fault(&mut self, host: &mut impl Host) {
        if let Some(fault) = self.game.fault().filter(|_| !self.has_told_fault) {
            host.warn(&fault.to_string());
        }
        self.has_told_fault = self.game.fault().is_some();
    }

    fn state(&mut self) -> State {
        if self.game.fault().is_some() {
            State::Stopped
        } else if self.game.now() >= self.rules.end {
            State::Ended
        } else if self.wish == State::Running && self.game.is_over() {
            State::Over
        } else {
            self.wish
        }
    }

    /// Every page gets a frame at every tick, so that their timing tells nothing.
    fn send_frames(&mut self) {
        let (pace, taken) =
            (Pace { state: self.state(), speed: self.rules.speed }, self.taken_seats());
        let Room { game, bodies, links, rules, visitors, .. } = self;
        let about = |label: &str| {
            let link = links.get(&Role::Player(label.to_owned())).cloned().unwrap_or_default();
            (link, taken.contains(label))
        };
        visitors.retain(|_, visitor| {
            let seat = match &visitor.role {
                Role::Author => None,
                Role::Player(label) if game.seats.contains_key(label) => Some(&game.seats[label]),
                Role::Player(_) => return false,
            };
            if let Ok(room) = visitor.outbox.try_reserve() {
                let mut frame = visitor.screen.frame((game, &rules.title, pace), seat, bodies);
                frame.replies = std::mem::take(&mut visitor.replies);
                frame.desk = seat.is_none().then(|| visitor.desk.update(game, about));
                room.send(serde_json::to_string(&frame).unwrap_or_default());
            }
            true
        });
    }
}
