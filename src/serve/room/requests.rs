//! Does what the pages ask.

use super::Room;
use crate::api::Error;

use crate::serve::screen::{Reply, State};
use crate::serve::{Host, Request, Role, SPEEDS};
use crate::why::Asking;

const MOST_UNSENT_REPLIES: usize = 16;
const STEPS: [&str; 5] = ["set", "start", "cancel", "spawn", "remove"];

impl Room {
    pub(super) fn heed(&mut self, number: u64, request: Request, host: &mut impl Host) {
        let Some(role) = self.visitors.get(&number).map(|it| it.role.clone()) else { return };

        let reply = match (role, request) {
            (Role::Player(seat), Request::Answer { number, text, .. }) => {
                self.answer(&seat, number, &text)
            }
            (Role::Player(_), _) => Some(Reply::Notice("Only the author can do that.".to_owned())),
            (Role::Author, request) => self.obey(request, host),
        };

        if let Some(visitor) = self.visitors.get_mut(&number) {
            visitor.replies.extend(reply);
            visitor.replies.truncate(MOST_UNSENT_REPLIES);
        }
    }

    fn answer(&mut self, seat: &str, number: u64, typed: &str) -> Option<Reply> {
        let words = match self.state() {
            State::Running | State::Over => {
                let was_open = self.game.answer_with(seat, number, typed);
                if was_open {
                    self.recorder.record(&mut self.game);
                }
                (!was_open).then_some("That is no longer open.")
            }
            _ => Some("The game is not running."),
        };
        words.map(|words| Reply::Notice(words.to_owned()))
    }

    fn obey(&mut self, request: Request, host: &mut impl Host) -> Option<Reply> {
        match request {
            Request::Answer { number, seat, text } => {
                return self.answer(&seat.unwrap_or_default(), number, &text);
            }
            Request::Play => (self.wish, self.proposal) = (State::Running, None),
            Request::Pause => self.pause(),
            Request::Speed { speed } if SPEEDS.contains(&speed) => {
                (self.rules.speed, self.owed) = (speed, self.owed.min(1.0));
            }
            Request::Speed { .. } => {
                let (least, most) = SPEEDS.into_inner();
                return Some(Reply::Error(format!("A speed lies between {least} and {most}.")));
            }
            Request::Enter { text } => return Some(self.enter(text.trim())),
            Request::Reload => return self.reload(host),
            Request::Undo => return self.undo(),
            Request::Decide { number, agrees } => return Some(self.decide(number, agrees)),
            Request::Restart => return Some(self.restart(host)),
            Request::Enrol { .. } | Request::Report { .. } => {
                return Some(Reply::Error("That is for a class's own page.".to_owned()));
            }
            Request::Save => return Some(Reply::Game(self.recorder.download(&mut self.game))),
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
            _ if STEPS.contains(&word) && !rest.is_empty() => self.perform(text),
            _ if crate::syntax::is_narration(text) => self.perform(text),
            _ => self.game.query(text),
        };
        outcome.map_or_else(|error| Reply::Error(error.to_string()), Reply::Value)
    }

    fn perform(&mut self, step: &str) -> Result<String, Error> {
        self.game.perform(step)?;
        // The game that it would put in place lacks this step.
        self.proposal = None;
        self.recorder.record(&mut self.game);
        Ok("Done.".to_owned())
    }
}
