//! Accepts connections, and answers each with the page, a socket or a refusal.

use std::cell::RefCell;
use std::collections::HashMap;
use std::convert::Infallible;
use std::io;
use std::net::IpAddr;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::Duration;

use hyper::body::Incoming;
use hyper::header::{self, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{LocalSet, spawn_local};
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;

use super::gate::{Gate, Refusal};
use super::page::Pages;
use super::{Event, socket};

const MOST_HEADER_BYTES: usize = 16 << 10;
/// A connection has this long to send its request and to read the answer.
const PATIENCE: Duration = Duration::from_secs(10);
/// For each address. A socket that has been let in no longer counts.
const MOST_CONNECTIONS: usize = 256;
/// When the system has no room for another connection, it is asked again after this long.
const BREATHER: Duration = Duration::from_millis(100);

struct Door {
    gate: Arc<Gate>,
    events: Sender<Event>,
    pages: Pages,
    connections: RefCell<HashMap<IpAddr, usize>>,
}

/// Serves on a thread of its own, for as long as the process lasts.
pub(super) fn spawn(
    listener: std::net::TcpListener,
    gate: Arc<Gate>,
    events: Sender<Event>,
) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    listener.set_nonblocking(true)?;
    let listener = runtime.block_on(async { TcpListener::from_std(listener) })?;
    let serve = move || {
        let door = Door { gate, events, pages: Pages::new(), connections: RefCell::default() };
        LocalSet::new().block_on(&runtime, accept(listener, Rc::new(door)));
    };
    std::thread::Builder::new().name("network".to_owned()).spawn(serve).map(drop)
}

async fn accept(listener: TcpListener, door: Rc<Door>) {
    loop {
        match listener.accept().await {
            Ok((stream, peer)) => drop(spawn_local(door.clone().receive(stream, peer.ip()))),
            Err(_) => tokio::time::sleep(BREATHER).await,
        }
    }
}

impl Door {
    async fn receive(self: Rc<Door>, stream: TcpStream, peer: IpAddr) {
        if self.count(peer, 1) <= MOST_CONNECTIONS {
            stream.set_nodelay(true).ok();
            let service = service_fn(|request| {
                std::future::ready(Ok::<_, Infallible>(self.respond(request)))
            });
            let connection = http1::Builder::new()
                .max_header_size(MOST_HEADER_BYTES)
                .max_buf_size(2 * MOST_HEADER_BYTES)
                .serve_connection(TokioIo::new(stream), service);
            // Whatever goes wrong with a connection concerns nobody else.
            tokio::time::timeout(PATIENCE, connection.with_upgrades()).await.ok();
        }
        self.count(peer, -1);
    }

    fn count(&self, peer: IpAddr, change: isize) -> usize {
        let mut connections = self.connections.borrow_mut();
        let count = connections.remove(&peer).unwrap_or(0).saturating_add_signed(change);
        connections.extend((count > 0).then_some((peer, count)));
        count
    }

    fn respond(&self, mut request: Request<Incoming>) -> Response<String> {
        let pass = match self.gate.admit(&request) {
            Ok(pass) => pass,
            Err(refusal) => return refused(refusal),
        };
        if !request.headers().contains_key(header::UPGRADE) {
            return document(
                StatusCode::OK,
                "text/html; charset=utf-8",
                self.pages.of(&pass).to_owned(),
            );
        }
        let Ok(response) = create_response_with_body(&request, String::new) else {
            return refused((StatusCode::BAD_REQUEST, "That is not a request for a WebSocket."));
        };
        let (upgrade, events) = (hyper::upgrade::on(&mut request), self.events.clone());
        let gate = self.gate.clone();
        spawn_local(async move {
            if let Ok(stream) = upgrade.await {
                socket::attend(TokioIo::new(stream), pass, &gate, events).await;
            }
        });
        response
    }
}

fn refused((status, words): Refusal) -> Response<String> {
    document(status, "text/plain; charset=utf-8", format!("{words}\n"))
}

/// Its address holds a token, so it is not stored, framed or named to another site.
fn document(status: StatusCode, kind: &'static str, body: String) -> Response<String> {
    let mut response = Response::new(body);
    *response.status_mut() = status;
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CONNECTION, "close"),
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CONTENT_SECURITY_POLICY, "frame-ancestors 'none'"),
    ];
    response.headers_mut().extend(headers.map(|(name, it)| (name, HeaderValue::from_static(it))));
    response
}
