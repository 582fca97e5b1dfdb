//! The loop of the games' thread: it listens to the pages, and ticks.

use std::collections::HashSet;
use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::gate::{Gate, Site};
use super::socket::FAREWELL;
use super::{Event, Host, Outbox, Pass, Request, http};

pub(super) const TICK: Duration = Duration::from_millis(100);

/// What is served: one game, or a class with a game for each learner.
pub(crate) trait Venue {
    /// Gives out its links, before any page is let in.
    fn open(&mut self, gate: &Gate, host: &mut impl Host) -> io::Result<()>;

    fn join(&mut self, visitor: u64, pass: Pass, outbox: Outbox);

    fn ask(&mut self, visitor: u64, request: Request, gate: &Gate, host: &mut impl Host);

    fn leave(&mut self, visitor: u64);

    /// Moves the clock on, and sends each page a frame.
    fn tick(&mut self, elapsed: Duration, gate: &Gate, host: &mut impl Host) -> io::Result<()>;

    /// Saves, lets every page go, and says which those were.
    fn close(&mut self, host: &mut impl Host) -> HashSet<u64>;
}

pub(crate) struct Server {
    sender: Sender<Event>,
    events: Receiver<Event>,
}

impl Server {
    pub fn new() -> Server {
        let (sender, events) = mpsc::channel();
        Server { sender, events }
    }

    /// A function that makes [`Server::serve`] return.
    pub fn stopper(&self) -> impl Fn() + Send + use<> {
        let events = self.sender.clone();
        move || drop(events.send(Event::Stop))
    }

    pub fn serve(
        self,
        venue: &mut impl Venue,
        host: &mut impl Host,
        listener: TcpListener,
        site: Site,
    ) -> io::Result<()> {
        let gate = Arc::new(Gate::new(site, listener.local_addr()?.ip()));
        // A page that has been waiting for the server must find that its link works.
        venue.open(&gate, host)?;
        http::spawn(listener, gate.clone(), self.sender.clone())?;
        let mut last_tick = Instant::now();
        let mut next_tick = last_tick;
        while self.listen_until(next_tick, venue, &gate, host) {
            let now = Instant::now();
            next_tick = (next_tick + TICK).max(now + TICK / 2);
            venue.tick(now - std::mem::replace(&mut last_tick, now), &gate, host)?;
        }
        gate.close();
        self.see_off(venue.close(host));
        Ok(())
    }

    /// Deals with all that comes by then, and says whether to go on. However late it is, it listens for a moment.
    fn listen_until(
        &self,
        deadline: Instant,
        venue: &mut impl Venue,
        gate: &Gate,
        host: &mut impl Host,
    ) -> bool {
        let latest = deadline.max(Instant::now()) + TICK / 2;
        let time_left = || deadline.saturating_duration_since(Instant::now());
        while let Ok(event) = self.events.recv_timeout(time_left()) {
            match event {
                Event::Joined(visitor, pass, outbox) => venue.join(visitor, pass, outbox),
                Event::Asked(visitor, request) => venue.ask(visitor, request, gate, host),
                Event::Left(visitor) => venue.leave(visitor),
                Event::Stop => return false,
            }
            if Instant::now() > latest {
                break;
            }
        }
        true
    }

    /// Waits a moment for each page to be told that the server has stopped.
    fn see_off(&self, mut staying: HashSet<u64>) {
        let deadline = Instant::now() + FAREWELL;
        while !staying.is_empty()
            && let Some(time_left) = deadline.checked_duration_since(Instant::now())
            && let Ok(event) = self.events.recv_timeout(time_left)
        {
            if let Event::Left(visitor) = event {
                staying.remove(&visitor);
            }
        }
    }
}
