//! One page's WebSocket: frames go out as fast as the page takes them, and requests come in.
//!
//! A ping follows each frame. While too many are unanswered, no more frames are taken from the game, which
//! then makes none for this page. So a slow page costs nothing, and catches up in one step.

use std::future::poll_fn;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::Sender;
use std::task::Poll;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use tokio::io::AsyncWriteExt;
use tokio::sync::mpsc::{self, Receiver};
use tokio::time::{Instant, timeout, timeout_at};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::protocol::{self, CloseFrame, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message};

use super::allowance::{Allowance, Rate};
use super::gate::Gate;
use super::{Event, Pass};

const MOST_MESSAGE_BYTES: usize = 8 << 10;
/// Answers to pings count, and there are ten a second.
const MESSAGES: Rate = Rate { burst: 60.0, a_second: 30.0 };
const MOST_FRAMES_IN_FLIGHT: u64 = 10;
const LONGEST_SILENCE: Duration = Duration::from_secs(30);
pub(super) const FAREWELL: Duration = Duration::from_secs(1);

/// The game has let the page go. It does not connect again by itself.
const DISMISSED: CloseCode = CloseCode::Library(4000);

/// The server is stopping. The page waits for it to come back.
const STOPPED: CloseCode = CloseCode::Library(4001);

static VISITORS: AtomicU64 = AtomicU64::new(0);

struct Socket {
    stream: WebSocketStream<TokioIo<Upgraded>>,
    frames: Receiver<String>,
    sent: u64,
    confirmed: u64,
    last_heard: Instant,
    allowance: Allowance,
}

enum Turn {
    Heard(Option<Result<Message, Error>>),
    Made(Option<String>),
}

pub(super) async fn attend(
    stream: TokioIo<Upgraded>,
    pass: Pass,
    gate: &Gate,
    events: Sender<Event>,
) {
    let config = WebSocketConfig::default()
        .read_buffer_size(MOST_MESSAGE_BYTES)
        .max_message_size(Some(MOST_MESSAGE_BYTES))
        .max_frame_size(Some(MOST_MESSAGE_BYTES));
    let (outbox, frames) = mpsc::channel(1);
    let mut socket = Socket {
        stream: WebSocketStream::from_raw_socket(stream, protocol::Role::Server, Some(config))
            .await,
        frames,
        sent: 0,
        confirmed: 0,
        last_heard: Instant::now(),
        allowance: Allowance::new(MESSAGES),
    };
    let visitor = VISITORS.fetch_add(1, Ordering::Relaxed);
    // These fail only when the game has ended, and the process with it.
    events.send(Event::Joined(visitor, pass, outbox)).ok();
    let code = loop {
        match socket.take_turn().await {
            Ok(Some(request)) => drop(events.send(Event::Asked(visitor, request))),
            Ok(None) => {}
            Err(code) => break code,
        }
    };
    if gate.is_closed() {
        // The process ends once every page has left, so this one has to be told first.
        timeout(FAREWELL, socket.close(STOPPED)).await.ok();
        events.send(Event::Left(visitor)).ok();
    } else {
        events.send(Event::Left(visitor)).ok();
        timeout(FAREWELL, socket.close(code)).await.ok();
    }
}

impl Socket {
    /// Sends a frame or reads a message. An error says why the socket is to close.
    async fn take_turn(&mut self) -> Result<Option<super::Request>, CloseCode> {
        let deadline = self.last_heard + LONGEST_SILENCE;
        let has_room = self.sent - self.confirmed < MOST_FRAMES_IN_FLIGHT;
        let turn = poll_fn(|context| match self.stream.poll_next_unpin(context) {
            Poll::Pending if has_room => self.frames.poll_recv(context).map(Turn::Made),
            heard => heard.map(Turn::Heard),
        });
        match timeout_at(deadline, turn).await.or(Err(CloseCode::Away))? {
            Turn::Heard(Some(Ok(message))) => self.read(message),
            Turn::Heard(Some(Err(Error::Capacity(_)))) => Err(CloseCode::Size),
            Turn::Heard(_) => Err(CloseCode::Protocol),
            Turn::Made(None) => Err(DISMISSED),
            Turn::Made(Some(frame)) => match timeout_at(deadline, self.write(frame)).await {
                Ok(Ok(())) => Ok(None),
                _ => Err(CloseCode::Away),
            },
        }
    }

    async fn write(&mut self, frame: String) -> Result<(), Error> {
        self.sent += 1;
        self.stream.feed(Message::text(frame)).await?;
        self.stream.send(Message::Ping(self.sent.to_be_bytes().to_vec().into())).await
    }

    fn read(&mut self, message: Message) -> Result<Option<super::Request>, CloseCode> {
        self.last_heard = Instant::now();
        match message {
            _ if !self.allowance.spend() => Err(CloseCode::Policy),
            Message::Text(text) => {
                serde_json::from_str(&text).map(Some).or(Err(CloseCode::Invalid))
            }
            Message::Pong(count) => {
                let count = count[..].try_into().map_or(0, u64::from_be_bytes);
                self.confirmed = count.clamp(self.confirmed, self.sent);
                Ok(None)
            }
            Message::Ping(_) => Ok(None),
            Message::Close(_) => Err(CloseCode::Normal),
            Message::Binary(_) | Message::Frame(_) => Err(CloseCode::Unsupported),
        }
    }

    /// Bytes that are left unread would reset the connection, and the reason could be lost.
    async fn close(mut self, code: CloseCode) {
        self.stream.close(Some(CloseFrame { code, reason: "".into() })).await.ok();
        self.stream.get_mut().shutdown().await.ok();
        tokio::io::copy(self.stream.get_mut(), &mut tokio::io::sink()).await.ok();
    }
}
