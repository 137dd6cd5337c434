//! The preview's HTTP: the page, its orders, and news of saved files.

use std::convert::Infallible;
use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::secret::Secret;
use super::studio::{Answer, Studio};
use super::watch::Saves;

type Response = hyper::Response<Full<Bytes>>;

const HTML: &str = "text/html; charset=utf-8";
const CSS: &str = "text/css; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";
const JSON: &str = "application/json";
const FILES: &[(&str, &str, &str)] = &[
    ("/", HTML, include_str!("page/index.html")),
    ("/page.css", CSS, include_str!("page/page.css")),
    ("/camera.js", SCRIPT, include_str!("page/camera.js")),
    ("/controls.js", SCRIPT, include_str!("page/controls.js")),
    ("/dom.js", SCRIPT, include_str!("page/dom.js")),
    ("/flags.js", SCRIPT, include_str!("page/flags.js")),
    ("/gestures.js", SCRIPT, include_str!("page/gestures.js")),
    ("/history.js", SCRIPT, include_str!("page/history.js")),
    ("/main.js", SCRIPT, include_str!("page/main.js")),
    ("/server.js", SCRIPT, include_str!("page/server.js")),
    ("/session.js", SCRIPT, include_str!("page/session.js")),
    ("/sun.js", SCRIPT, include_str!("page/sun.js")),
    ("/vectors.js", SCRIPT, include_str!("page/vectors.js")),
    ("/widgets.js", SCRIPT, include_str!("page/widgets.js")),
    ("/wording.js", SCRIPT, include_str!("page/wording.js")),
];
/// The page loads nothing from elsewhere, and no other page may frame it.
const POLICY: &str =
    "default-src 'self'; img-src blob: data:; connect-src 'self' blob:; frame-ancestors 'none'";
const LONGEST_ORDER: usize = 1 << 20;
/// A question about saves is answered after this long even if there was none, before a browser
/// gives up on it.
const PATIENCE: Duration = Duration::from_secs(25);

pub struct Site {
    pub port: u16,
    pub secret: Secret,
    pub studio: Studio,
    pub changes: watch::Receiver<Saves>,
}

/// Serves until the process ends.
pub fn serve(listener: TcpListener, site: &Arc<Site>) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(async {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                // Out of file descriptors, until a connection closes.
                sleep(Duration::from_millis(100)).await;
                continue;
            };
            stream.set_nodelay(true).ok();
            let site = site.clone();
            let service = service_fn(move |request| {
                let site = site.clone();
                async move { Ok::<_, Infallible>(site.respond(request).await) }
            });
            let mut http = http1::Builder::new();
            http.timer(TokioTimer::new());
            tokio::spawn(http.serve_connection(TokioIo::new(stream), service));
        }
    })
}

impl Site {
    /// Another site can point a name of its own at this machine, or post to it from its own page.
    fn is_own(&self, request: &Request<Incoming>) -> bool {
        let header = |name| Some(request.headers().get(name)?.to_str().unwrap_or_default());
        let host = header(header::HOST).unwrap_or_default();
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        ["127.0.0.1", "localhost"].contains(&name)
            && port.parse() == Ok(self.port)
            && header(header::ORIGIN).is_none_or(|it| it.strip_prefix("http://") == Some(host))
    }

    async fn respond(&self, request: Request<Incoming>) -> Response {
        let path = (self.is_own(&request)).then(|| self.secret.admit(request.uri().path()));
        let Some(path) = path.flatten() else {
            return refusal(
                StatusCode::FORBIDDEN,
                "the preview answers only at the whole address that it printed when it started",
            );
        };
        let file = FILES.iter().find(|file| file.0 == path);
        match (request.method(), path, file) {
            (&Method::GET | &Method::HEAD, _, Some(&(_, kind, text))) => response(kind, text),
            (&Method::GET, "/setup", _) => data(&self.studio.setup),
            (&Method::GET, "/saves", _) => self.saves(request.uri().query()).await,
            (&Method::POST, "/draw", _) => self.draw(request).await,
            (_, "/setup" | "/saves" | "/draw", _) | (.., Some(_)) => refusal(
                StatusCode::METHOD_NOT_ALLOWED,
                "that is not how to ask for this",
            ),
            _ => refusal(StatusCode::NOT_FOUND, "there is no such page"),
        }
    }

    /// Waits until the count of saves is not the one in `after=N`.
    async fn saves(&self, query: Option<&str>) -> Response {
        let after = query.and_then(|it| it.strip_prefix("after=")?.parse().ok());
        let mut changes = self.changes.clone();
        let saved = changes.wait_for(|saves| Some(saves.all) != after);
        timeout(PATIENCE, saved).await.ok();
        data(&json!({ "saves": self.changes.borrow().all }))
    }

    async fn draw(&self, request: Request<Incoming>) -> Response {
        // A browser asks leave before it sends this type to another origin, and gets none.
        let kind = request.headers().get(header::CONTENT_TYPE);
        if !kind.is_some_and(|it| it.as_bytes().starts_with(JSON.as_bytes())) {
            return refusal(StatusCode::UNSUPPORTED_MEDIA_TYPE, "an order is JSON");
        }
        let body = Limited::new(request.into_body(), LONGEST_ORDER);
        let Ok(body) = body.collect().await else {
            return refusal(StatusCode::PAYLOAD_TOO_LARGE, "an order is at most 1 MiB");
        };
        let order = match serde_json::from_slice(&body.to_bytes()) {
            Ok(order) => order,
            Err(cause) => {
                let why = format!("the order is malformed: {cause}");
                return refusal(StatusCode::BAD_REQUEST, &why);
            }
        };
        match self.studio.ask(order).await {
            Answer::Shown(shown) => data(&shown),
            Answer::File(bytes) => response("application/octet-stream", bytes),
            Answer::Failed(why) => refusal(StatusCode::UNPROCESSABLE_ENTITY, &why),
            Answer::Stale => refusal(StatusCode::CONFLICT, "a later order took its place"),
        }
    }
}

fn response(kind: &'static str, body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Full::new(body.into()));
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    response
        .headers_mut()
        .extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

fn data(value: &Value) -> Response {
    response(JSON, value.to_string())
}

fn refusal(status: StatusCode, why: &str) -> Response {
    let mut response = response("text/plain; charset=utf-8", why.to_owned());
    *response.status_mut() = status;
    response
}
