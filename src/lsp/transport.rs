//! Carries messages to and from the editor. One that cannot be read is answered with an error, and passed over.
//!
//! The transport of `lsp-server` ends the session at such a message, so it is not used.

use std::io::{self, BufRead, Read, Write};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use lsp_server::{Connection, ErrorCode, Message};
use serde_json::{Value, json};

/// A greater length is taken for a damaged header, since waiting for the body would swallow all that follows.
const MAX_MESSAGE_BYTES: u64 = 1 << 28;

/// The thread that is returned ends when the connection has been dropped and all its messages are written.
pub(crate) fn connect(
    mut input: impl BufRead + Send + 'static,
    output: impl Write + Send + 'static,
) -> (Connection, JoinHandle<io::Result<()>>) {
    let (server, Connection { sender, receiver }) = Connection::memory();
    let output = Arc::new(Mutex::new(output));
    let refusals = output.clone();
    // Nobody waits for this thread, since the editor may keep its end open after `exit`.
    thread::spawn(move || {
        while let Ok(Some(body)) = next_body(&mut input) {
            let is_heard = match message_in(&body) {
                Ok(message) => message.is_none_or(|message| sender.send(message).is_ok()),
                Err(refusal) => send(&refusals, &refusal).is_ok(),
            };
            if !is_heard {
                break;
            }
        }
    });
    let writer = thread::spawn(move || {
        receiver.into_iter().try_for_each(|message| {
            message.write(&mut *output.lock().unwrap_or_else(PoisonError::into_inner))
        })
    });
    (server, writer)
}

/// `lsp-server` has no type for a response whose id is null.
fn send(output: &Mutex<impl Write>, response: &Value) -> io::Result<()> {
    let (text, mut output) =
        (response.to_string(), output.lock().unwrap_or_else(PoisonError::into_inner));
    write!(output, "Content-Length: {}\r\n\r\n{text}", text.len())?;
    output.flush()
}

/// Skips whatever comes before a header that gives a length. `None` at the end of the input.
fn next_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    loop {
        let mut bytes = Vec::new();
        if input.by_ref().take(MAX_MESSAGE_BYTES).read_until(b'\n', &mut bytes)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&bytes).to_ascii_lowercase();
        // After a length that was too short, the rest of that body comes first on the line.
        if let Some((_, digits)) = line.rsplit_once("content-length:") {
            length = digits.trim().parse().ok().filter(|length| *length <= MAX_MESSAGE_BYTES);
        } else if let Some(length) = length.filter(|_| line.trim().is_empty()) {
            let mut body = Vec::new();
            input.by_ref().take(length).read_to_end(&mut body)?;
            return Ok(Some(body));
        }
    }
}

/// The error is the response to send. A response of the editor's gives nothing, since the server waits for none.
fn message_in(body: &[u8]) -> Result<Option<Message>, Value> {
    let text = without_lone_surrogates(&String::from_utf8_lossy(body));
    let json: Value = serde_json::from_str(&text)
        .map_err(|error| refusal(&Value::Null, ErrorCode::ParseError, &error.to_string()))?;
    let has = |key| json.get(key).is_some();
    if !has("method") && (has("result") || has("error")) {
        return Ok(None);
    }
    let id = json["id"].clone();
    let message = match id {
        _ if !json.is_object() => return Err(refusal(&id, ErrorCode::InvalidRequest, "no object")),
        Value::Null => serde_json::from_value(json).map(Message::Notification),
        _ => serde_json::from_value(json).map(Message::Request),
    };
    message.map(Some).map_err(|error| refusal(&id, ErrorCode::InvalidRequest, &error.to_string()))
}

fn refusal(id: &Value, code: ErrorCode, reason: &str) -> Value {
    let message = format!("evt cannot read this message: {reason}");
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code as i32, "message": message } })
}

/// An editor's text may hold half of an emoji, which a `String` cannot. U+FFFD is as long in
/// UTF-16, so the document stays open with every position in its place.
fn without_lone_surrogates(json: &str) -> String {
    const ESCAPE: usize = r"\ud83d".len();
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix(r"\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        mended += &rest[..at];
        rest = &rest[at..];
        let length = match (unit(rest), rest.get(ESCAPE..).and_then(unit)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => 2 * ESCAPE,
            (Some(0xd800..=0xdfff), _) => {
                mended.push(char::REPLACEMENT_CHARACTER);
                rest = &rest[ESCAPE..];
                continue;
            }
            _ if rest.starts_with(r"\\") => 2,
            _ => 1,
        };
        mended += &rest[..length];
        rest = &rest[length..];
    }
    mended + rest
}
