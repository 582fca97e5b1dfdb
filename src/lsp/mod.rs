//! The language server. It answers from the compiler's index of names, and reaches files only
//! through a [`Host`].

mod analysis;
mod completion;
mod describe;
mod diagnostics;
mod formatting;
mod glossary;
mod hover;
mod navigation;
mod places;
mod rename;
mod symbols;
mod transport;
mod users;
mod workspace;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use gen_lsp_types as lsp;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::source::Loader;
pub(crate) use transport::connect;
use workspace::Workspace;

/// Diagnostics wait for a pause this long, so that a burst of keys is checked once.
const PAUSE: Duration = Duration::from_millis(40);

/// What the server needs of the machine.
pub(crate) trait Host: Loader {
    /// The paths of the scenarios in a folder and those below it.
    fn scenarios_in(&self, folder: &str) -> Vec<String>;

    /// Where an editor can open a library that is built in, such as `std.human`.
    fn library_path(&self, name: &str) -> String;

    /// Makes sure that a library's text is at its path.
    fn unpack_library(&self, name: &str, text: &str) -> std::io::Result<()>;
}

pub(crate) enum Ending {
    /// The editor said `shutdown`, and then `exit`.
    Orderly,
    /// It left without `shutdown`.
    Abrupt,
    /// It did not begin as the protocol says, or has stopped listening.
    Broken(String),
}

type Answer = Result<Value, (ErrorCode, String)>;

pub(crate) fn serve(connection: &Connection, host: &dyn Host) -> Ending {
    let (id, greeting) = match connection.initialize_start() {
        Ok(request) => request,
        Err(error) => return Ending::Broken(error.to_string()),
    };
    let mut workspace = Workspace::new(host, folders_of(&greeting));
    let mut published = diagnostics::Published::default();
    let mut outbox: Vec<Message> = vec![Response::new_ok(id, introduction()).into()];
    let (mut is_stale, mut is_shut_down) = (false, false);
    loop {
        if outbox.drain(..).any(|message| connection.sender.send(message).is_err()) {
            return Ending::Broken("the editor has stopped listening".to_owned());
        }
        let received = match is_stale {
            true => connection.receiver.recv_timeout(PAUSE).map_err(|error| error.is_timeout()),
            false => connection.receiver.recv().map_err(|_| false),
        };
        match received {
            Ok(Message::Request(request)) => {
                let id = request.id.clone();
                let was_shut_down = is_shut_down;
                is_shut_down |= request.method == "shutdown";
                let answer = match was_shut_down {
                    true => Err((ErrorCode::InvalidRequest, "the server is shut down".to_owned())),
                    false => guarded(|| answer(&mut workspace, request)).unwrap_or_else(fault),
                };
                outbox.push(Message::Response(match answer {
                    Ok(result) => Response { id, response_result: Ok(result) },
                    Err((code, message)) => Response::new_err(id, code as i32, message),
                }));
            }
            Ok(Message::Notification(news)) if news.method == "exit" => break,
            Ok(Message::Notification(news)) if news.method == "initialized" => {
                outbox.extend(watch_files(&greeting));
            }
            Ok(Message::Notification(news)) => {
                is_stale |= guarded(|| take_in(&mut workspace, news)).flatten().is_some();
            }
            Ok(Message::Response(_)) => {}
            Err(is_pause) if is_pause => {
                is_stale = false;
                let changes = guarded(|| published.update(&mut workspace)).unwrap_or_default();
                let method = "textDocument/publishDiagnostics";
                outbox.extend(changes.iter().map(|it| Notification::new(method.into(), it).into()));
            }
            Err(_) => break,
        }
    }
    if is_shut_down { Ending::Orderly } else { Ending::Abrupt }
}

/// The answer to `initialize`.
fn introduction() -> Value {
    const INCREMENTAL: u8 = 2;
    let capabilities = json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": { "openClose": true, "change": INCREMENTAL, "save": true },
        "completionProvider": { "triggerCharacters": ["."] },
        "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "documentHighlightProvider": true,
        "renameProvider": { "prepareProvider": true },
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
        "documentFormattingProvider": true,
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
        "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
    });
    let server = json!({ "name": "evt", "version": env!("CARGO_PKG_VERSION") });
    json!({ "capabilities": capabilities, "serverInfo": server })
}

fn folders_of(greeting: &Value) -> Vec<String> {
    let mut folders = paths_of(&greeting["workspaceFolders"]);
    if folders.is_empty() {
        folders.extend(greeting["rootUri"].as_str().map(places::path_of));
    }
    folders
}

fn paths_of(folders: &Value) -> Vec<String> {
    let uris = folders.as_array().into_iter().flatten().filter_map(|it| it["uri"].as_str());
    uris.map(places::path_of).collect()
}

/// Asks to hear of files that other programs change, if the editor can tell.
fn watch_files(greeting: &Value) -> Option<Message> {
    let watching = &greeting["capabilities"]["workspace"]["didChangeWatchedFiles"];
    let registration = json!({
        "id": "files",
        "method": "workspace/didChangeWatchedFiles",
        "registerOptions": { "watchers": [{ "globPattern": "**/*.{evt,csv,tsv,geojson,json}" }] },
    });
    let params = json!({ "registrations": [registration] });
    let request = Request::new(0.into(), "client/registerCapability".to_owned(), params);
    (watching["dynamicRegistration"] == true).then(|| request.into())
}

/// A fault in evt costs one answer, and not the author's session.
fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

fn fault() -> Answer {
    Err((ErrorCode::InternalError, "evt has a fault, which the server's log shows".to_owned()))
}

fn answer(workspace: &mut Workspace, Request { method, params, .. }: Request) -> Answer {
    match method.as_str() {
        "shutdown" => Ok(Value::Null),
        "textDocument/completion" => reply(completion::complete(workspace, &read(params)?)),
        "textDocument/hover" => reply(hover::hover(workspace, &read(params)?)),
        "textDocument/signatureHelp" => reply(hover::signature(workspace, &read(params)?)),
        "textDocument/definition" => reply(navigation::definition(workspace, &read(params)?)),
        "textDocument/references" => reply(navigation::references(workspace, &read(params)?)),
        "textDocument/documentHighlight" => {
            reply(navigation::highlights(workspace, &read(params)?))
        }
        "textDocument/prepareRename" => refusable(rename::prepare(workspace, &read(params)?)),
        "textDocument/rename" => refusable(rename::rename(workspace, &read(params)?)),
        "textDocument/documentSymbol" => reply(symbols::of_document(workspace, &read(params)?)),
        "workspace/symbol" => reply(symbols::search(workspace, &read(params)?)),
        "textDocument/formatting" => reply(formatting::edits(workspace, &read(params)?)),
        "textDocument/codeAction" => reply(diagnostics::fixes(workspace, &read(params)?)),
        _ => Err((ErrorCode::MethodNotFound, format!("evt does not answer `{method}`"))),
    }
}

fn read<P: DeserializeOwned>(params: Value) -> Result<P, (ErrorCode, String)> {
    serde_json::from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))
}

fn reply(result: impl Serialize) -> Answer {
    serde_json::to_value(result).map_err(|error| (ErrorCode::InternalError, error.to_string()))
}

fn refusable(result: Result<impl Serialize, String>) -> Answer {
    reply(result.map_err(|reason| (ErrorCode::RequestFailed, reason))?)
}

/// Gives nothing if the news changes nothing.
fn take_in(workspace: &mut Workspace, Notification { method, params }: Notification) -> Option<()> {
    match method.as_str() {
        "textDocument/didOpen" => {
            workspace.open(read::<lsp::DidOpenTextDocumentParams>(params).ok()?.text_document)
        }
        "textDocument/didChange" => workspace.change(read(params).ok()?),
        "textDocument/didClose" => workspace
            .close(&read::<lsp::DidCloseTextDocumentParams>(params).ok()?.text_document.uri),
        "textDocument/didSave" | "workspace/didChangeWatchedFiles" => workspace.forget_disk(),
        "workspace/didChangeWorkspaceFolders" => {
            let [added, removed] = ["added", "removed"].map(|it| paths_of(&params["event"][it]));
            workspace.change_folders(added, &removed);
        }
        _ => return None,
    }
    Some(())
}
