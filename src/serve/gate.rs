//! Decides who gets in: by the name that a request uses, the page that it comes from, and its token.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use hyper::header::{HOST, ORIGIN, UPGRADE};
use hyper::http::uri::Authority;
use hyper::{Method, Request, StatusCode, Uri};

use super::Pass;
use super::allowance::{Allowance, Rate};

/// For each link. A whole class may share an address, so requests with a token are not counted by that.
const REQUESTS: Rate = Rate { burst: 20.0, a_second: 2.0 };
/// For the link that a whole class opens at once.
const ARRIVALS: Rate = Rate { burst: 500.0, a_second: 20.0 };
/// For all requests that are refused, which can then crowd out nobody who has a token.
const REFUSALS: Rate = Rate { burst: 50.0, a_second: 10.0 };

/// Where people reach the server, as in `http://127.0.0.1:7411`.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    origin: String,
    host: String,
}

pub(crate) struct Gate {
    site: Site,
    bound: IpAddr,
    /// Its keys are hashed with a secret, so the time that a look-up takes says nothing of them.
    passes: Mutex<HashMap<String, (Pass, Allowance)>>,
    refusals: Mutex<Allowance>,
    is_closed: AtomicBool,
}

/// Its words are the same for every game.
pub(super) type Refusal = (StatusCode, &'static str);

const TOO_MANY: Refusal = (StatusCode::TOO_MANY_REQUESTS, "Too many requests. Try again shortly.");

impl Site {
    pub fn parse(url: &str) -> Result<Site, &'static str> {
        const FORM: &str = "write it as http://NAME:PORT or https://NAME, with no path";
        let url: Uri = url.to_ascii_lowercase().parse().map_err(|_| FORM)?;
        let (Some(scheme), Some(authority)) = (url.scheme_str(), url.authority()) else {
            return Err(FORM);
        };
        let usual_port = match scheme {
            "http" => ":80",
            "https" => ":443",
            _ => return Err(FORM),
        };
        if url.path() != "/" || url.query().is_some() || authority.as_str().contains('@') {
            return Err(FORM);
        }
        // A browser leaves the usual port out of an origin.
        let name = authority.as_str().strip_suffix(usual_port).unwrap_or(authority.as_str());
        Ok(Site { origin: format!("{scheme}://{name}"), host: authority.host().to_owned() })
    }

    pub fn at(address: SocketAddr) -> Site {
        Site { origin: format!("http://{address}"), host: "localhost".to_owned() }
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Gate {
    pub fn new(site: Site, bound: IpAddr) -> Gate {
        let refusals = Mutex::new(Allowance::new(REFUSALS));
        Gate { site, bound, passes: Mutex::default(), refusals, is_closed: AtomicBool::new(false) }
    }

    /// Lets the holder of a token in from now on, and gives the link that has it.
    pub fn issue(&self, pass: Pass, token: String) -> String {
        let rate = if matches!(pass, Pass::Entrance) { ARRIVALS } else { REQUESTS };
        let link = format!("{}/?token={token}", self.site.origin);
        locked(&self.passes).insert(token, (pass, Allowance::new(rate)));
        link
    }

    /// Notes that the server is stopping, so that each page that is let go is told why.
    pub fn close(&self) {
        self.is_closed.store(true, Ordering::SeqCst);
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed.load(Ordering::SeqCst)
    }

    pub fn admit<Body>(&self, request: &Request<Body>) -> Result<Pass, Refusal> {
        let checked = self.check_source(request).and_then(|()| check_form(request));
        let pass = checked.and_then(|()| self.pass_of(request));
        match pass {
            Ok((pass, true)) => Ok(pass),
            Err(refusal) if locked(&self.refusals).spend() => Err(refusal),
            _ => Err(TOO_MANY),
        }
    }

    fn check_source<Body>(&self, request: &Request<Body>) -> Result<(), Refusal> {
        let header = |name| {
            let mut values = request.headers().get_all(name).iter();
            let only = values.next().filter(|_| values.next().is_none());
            Some(only?.to_str().ok()?.to_ascii_lowercase())
        };
        let Some(host) = header(HOST).filter(|host| self.answers_to(host)) else {
            return Err((StatusCode::FORBIDDEN, "This server does not answer to that name."));
        };
        // A browser sends no origin when it follows a link, and always does when it opens a socket.
        let needs_origin = [ORIGIN, UPGRADE].iter().any(|it| request.headers().contains_key(it));
        let is_own = |origin: String| {
            origin == self.site.origin || origin.strip_prefix("http://") == Some(&host)
        };
        if needs_origin && !header(ORIGIN).is_some_and(is_own) {
            return Err((StatusCode::FORBIDDEN, "Only this server's own page may connect."));
        }
        Ok(())
    }

    /// Any other name may be a stranger's that has been pointed at this machine.
    fn answers_to(&self, host: &str) -> bool {
        let Some(authority) = host.parse::<Authority>().ok().filter(|_| !host.contains('@')) else {
            return false;
        };
        let (name, address) = (authority.host(), authority.host().trim_matches(['[', ']']).parse());
        name == "localhost"
            || name == self.site.host
            || address.is_ok_and(|address: IpAddr| address.is_loopback() || address == self.bound)
    }

    /// Whose token it has, and whether that is within its allowance.
    fn pass_of<Body>(&self, request: &Request<Body>) -> Result<(Pass, bool), Refusal> {
        let mut fields = request.uri().query().unwrap_or_default().split('&');
        let token = fields.find_map(|field| field.strip_prefix("token=")).unwrap_or_default();
        match locked(&self.passes).get_mut(token) {
            Some((pass, allowance)) => Ok((pass.clone(), allowance.spend())),
            None => Err((
                StatusCode::FORBIDDEN,
                "This link is incomplete or out of date. Ask for a new one.",
            )),
        }
    }
}

fn check_form<Body>(request: &Request<Body>) -> Result<(), Refusal> {
    if request.method() != Method::GET {
        Err((StatusCode::METHOD_NOT_ALLOWED, "Only GET is served."))
    } else if request.uri().path() != "/" {
        Err((StatusCode::NOT_FOUND, "There is no such page."))
    } else {
        Ok(())
    }
}
