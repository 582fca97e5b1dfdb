//! Does what the pages ask.

use super::Room;
use crate::animate::live::Bodies;
use crate::ir::write_duration;
use crate::serve::game::Game;
use crate::serve::screen::{Reply, State};
use crate::serve::{Host, Request, Role, SPEEDS};
use crate::why::Asking;

const MOST_UNSENT_REPLIES: usize = 16;
const STEPS: [&str; 5] = ["set", "start", "cancel", "spawn", "remove"];

impl Room {
    pub(super) fn heed(&mut self, number: u64, request: Request, host: &mut impl Host) {
        let Some(role) = self.visitors.get(&number).map(|it| it.role.clone()) else { return };
        let moves = self.game.moves.len();
        let reply = match (role, request) {
            (Role::Player(seat), Request::Answer { number, .. }) => self.answer(&seat, number),
            (Role::Player(_), _) => Some(Reply::Notice("Only the author can do that.".to_owned())),
            (Role::Author, request) => self.obey(request, host),
        };
        if self.game.moves.len() > moves || self.wish == State::Paused {
            self.record(host);
        }
        if let Some(visitor) = self.visitors.get_mut(&number) {
            visitor.replies.extend(reply);
            visitor.replies.truncate(MOST_UNSENT_REPLIES);
        }
    }

    fn answer(&mut self, seat: &str, number: u64) -> Option<Reply> {
        let words = match self.state() {
            State::Running | State::Over => {
                let was_open = self.game.answer(seat, number);
                (!was_open).then_some("That is no longer open.")
            }
            _ => Some("The game is not running."),
        };
        words.map(|words| Reply::Notice(words.to_owned()))
    }

    fn obey(&mut self, request: Request, host: &mut impl Host) -> Option<Reply> {
        match request {
            Request::Answer { number, seat } => {
                return self.answer(&seat.unwrap_or_default(), number);
            }
            Request::Play => self.wish = State::Running,
            Request::Pause => (self.wish, self.owed) = (State::Paused, 0.0),
            Request::Speed { speed } if SPEEDS.contains(&speed) => {
                (self.rules.speed, self.owed) = (speed, self.owed.min(1.0));
            }
            Request::Speed { .. } => {
                let (least, most) = SPEEDS.into_inner();
                return Some(Reply::Error(format!("A speed lies between {least} and {most}.")));
            }
            Request::Enter { text } => return Some(self.enter(text.trim())),
            Request::Reload => return Some(self.reload(host).unwrap_or_else(unchanged)),
            Request::Restart => return Some(self.restart(host).unwrap_or_else(unchanged)),
            Request::Save => return Some(Reply::Game(self.whole_file())),
        }
        None
    }

    fn enter(&mut self, text: &str) -> Reply {
        let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let outcome = match word {
            ":why" if rest.is_empty() => {
                return Reply::Error("`:why` takes an event, a rule or an expression.".to_owned());
            }
            ":why" => self.game.inquire(Asking::Why, rest.trim()),
            ":whynot" => self.game.inquire(Asking::WhyNot, rest.trim()),
            _ if STEPS.contains(&word) && !rest.is_empty() => {
                self.game.perform(text).map(|()| "Done.".to_owned())
            }
            _ => self.game.query(text),
        };
        outcome.map_or_else(|error| Reply::Error(error.to_string()), Reply::Value)
    }

    fn reload(&mut self, host: &mut impl Host) -> Result<Reply, String> {
        let (game, lost) = self.game.played_in(host.open()?);
        if let Some(fault) = game.fault() {
            return Err(fault.to_string());
        }
        self.replace_game(game, host);
        let mut words =
            format!("Reloaded, and played again up to {}.", write_duration(self.game.now()));
        for lost in lost {
            words += &format!("\nLeft out: {}, at {}.", lost.words(), write_duration(lost.t));
        }
        Ok(Reply::Value(words))
    }

    fn restart(&mut self, host: &mut impl Host) -> Result<Reply, String> {
        let game = Game::new(host.open()?);
        self.replace_game(game, host);
        Ok(Reply::Value("Started again.".to_owned()))
    }

    fn replace_game(&mut self, mut game: Game, host: &mut impl Host) {
        self.record(host);
        game.follow_on_from(&self.game);
        (self.game, self.bodies, self.owed) = (game, Bodies::default(), 0.0);
        for visitor in self.visitors.values_mut() {
            (visitor.screen, visitor.desk) = Default::default();
        }
        self.write(&self.whole_file(), host);
    }
}

fn unchanged(error: String) -> Reply {
    Reply::Error(format!("{}\nThe game is as it was.", error.trim_end()))
}
