//! A small editor. It counts positions by itself, and shares no code with the server for that.

use std::collections::BTreeMap;
use std::io::BufReader;
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// Only a server that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Editor {
    pub sandbox: Sandbox,
    server: Child,
    inbox: Receiver<Message>,
    /// Counts both requests and versions.
    count: i32,
    texts: BTreeMap<String, String>,
    /// The file that was last typed in, and the place in it.
    cursor: (String, Value),
    published: BTreeMap<String, Value>,
}

pub fn position(text: &str, offset: usize) -> Value {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({ "line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count() })
}

fn offset(text: &str, position: &Value) -> usize {
    let [line, units] = ["line", "character"].map(|it| position[it].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let before: Vec<u16> = text[start..].encode_utf16().take(units).collect();
    start + String::from_utf16(&before).unwrap().len()
}

impl Editor {
    /// An editor with this source open as `main.evt`.
    pub fn with(source: &str) -> Editor {
        let mut editor = Editor::of(Sandbox::new());
        editor.type_in("main.evt", source);
        editor
    }

    pub fn of(sandbox: Sandbox) -> Editor {
        let mut command = sandbox.command(&["lsp"]);
        command.env("XDG_CACHE_HOME", sandbox.path(".cache"));
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, inbox)) =
            (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut output) {
                sender.send(message).ok();
            }
        });
        let (texts, cursor, published) = Default::default();
        let mut editor = Editor { sandbox, server, inbox, count: 0, texts, cursor, published };
        editor.request("initialize", json!({ "rootUri": editor.uri(""), "capabilities": {} }));
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        let path = self.sandbox.path(name).display().to_string();
        let escape = |byte: u8| match byte {
            b' ' | b'#' | b'%' | 128.. => format!("%{byte:02X}"),
            _ => char::from(byte).to_string(),
        };
        format!("file://{}", path.bytes().map(escape).collect::<String>())
    }

    pub fn name(&self, uri: &str) -> String {
        let name = uri.strip_prefix(&self.uri("")).unwrap();
        percent_encoding::percent_decode_str(name).decode_utf8().unwrap().into_owned()
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.to_owned(), params).into());
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn receive(&mut self) -> Message {
        let message = self.inbox.recv_timeout(PATIENCE).unwrap();
        if let Message::Notification(news) = &message {
            self.published
                .insert(self.name(news.params["uri"].as_str().unwrap()), news.params.clone());
        }
        message
    }

    pub fn try_request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        self.count += 1;
        self.send(Request::new(self.count.into(), method.to_owned(), params).into());
        loop {
            if let Message::Response(response) = self.receive() {
                assert_eq!(response.id, self.count.into());
                return response.response_result.map_err(|error| json!(error));
            }
        }
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.try_request(method, params).unwrap()
    }

    /// Asks about the cursor.
    pub fn try_ask(&mut self, method: &str, mut params: Value) -> Result<Value, Value> {
        params["textDocument"] = json!({ "uri": self.uri(&self.cursor.0) });
        params["position"] = self.cursor.1.clone();
        params["range"] = json!({ "start": self.cursor.1, "end": self.cursor.1 });
        self.try_request(method, params)
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.try_ask(method, params).unwrap()
    }

    pub fn hover(&mut self) -> String {
        let hover = self.ask("textDocument/hover", json!({}));
        hover["contents"]["value"].as_str().unwrap_or_default().to_owned()
    }

    /// Opens a file with this text, or sends the one edit that turns its text into this.
    pub fn type_in(&mut self, name: &str, marked: &str) {
        let text = marked.replace('¦', "");
        self.cursor = (name.to_owned(), position(&text, marked.find('¦').unwrap_or(0)));
        self.count += 1;
        let mut document = json!({ "uri": self.uri(name), "version": self.count });
        let Some(old) = self.texts.insert(name.to_owned(), text.clone()) else {
            (document["languageId"], document["text"]) = (json!("evt"), json!(text));
            return self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        };
        let shared = old.chars().zip(text.chars()).take_while(|(a, b)| a == b && *a != '\r');
        let start = shared.map(|(letter, _)| letter.len_utf8()).sum();
        let range = json!({ "start": position(&old, start), "end": position(&old, old.len()) });
        let changes = json!([{ "range": range, "text": text[start..] }]);
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": changes }),
        );
    }

    pub fn close(&mut self, name: &str) {
        self.texts.remove(name);
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    /// Waits for the next news of a file, and gives each diagnostic as `text at fault: message`.
    pub fn diagnostics(&mut self, name: &str) -> Vec<String> {
        while !self.published.contains_key(name) {
            self.receive();
        }
        let news = self.published.remove(name).unwrap();
        let line = |it: &Value| {
            format!("{}: {}", self.text_at(name, &it["range"]), it["message"].as_str().unwrap())
        };
        news["diagnostics"].as_array().unwrap().iter().map(line).collect()
    }

    pub fn text(&self, name: &str) -> String {
        let on_disk = || String::from_utf8(self.sandbox.read(name)).unwrap();
        self.texts.get(name).cloned().unwrap_or_else(on_disk)
    }

    pub fn text_at(&self, name: &str, range: &Value) -> String {
        let text = self.text(name);
        text[offset(&text, &range["start"])..offset(&text, &range["end"])].to_owned()
    }

    /// `file:line text`, with lines from 1.
    pub fn show(&self, location: &Value) -> String {
        let (name, range) = (self.name(location["uri"].as_str().unwrap()), &location["range"]);
        let line = range["start"]["line"].as_u64().unwrap() + 1;
        format!("{name}:{line} {}", self.text_at(&name, range))
    }

    /// A file's text after edits, which come in order.
    pub fn edited(&self, name: &str, edits: &Value) -> String {
        let mut text = self.text(name);
        for edit in edits.as_array().unwrap().iter().rev() {
            let [start, end] = ["start", "end"].map(|it| offset(&text, &edit["range"][it]));
            text.replace_range(start..end, edit["newText"].as_str().unwrap());
        }
        text
    }

    pub fn exit(mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}
