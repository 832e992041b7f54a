//! A loopback server for one run of a hook. It answers as scripted, and keeps what it was asked.

use std::io;
use std::sync::{Arc, Mutex, PoisonError};

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio::task::JoinHandle;

use crate::error::{Error, Result};
use crate::model::wire::{self, Received};

const MAX_REQUEST_BYTES: usize = 64 << 20;
const REQUESTS_KEPT: usize = 16;

/// What the server does with every request.
#[derive(Debug, Clone)]
pub(crate) enum Script {
    /// It replies with this body.
    Reply(Arc<str>),
    /// It refuses, because the recording has no answer for the call.
    NoAnswer,
    Fault(Fault),
}

/// A way in which real servers fail.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fault {
    ServerError,
    TooManyRequests,
    Stall,
    Malformed,
}

impl Fault {
    pub(crate) const ALL: [Self; 4] = [
        Self::ServerError,
        Self::TooManyRequests,
        Self::Stall,
        Self::Malformed,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::ServerError => "500",
            Self::TooManyRequests => "429",
            Self::Stall => "stall",
            Self::Malformed => "malformed",
        }
    }
}

#[derive(Debug)]
struct Shared {
    script: Script,
    requests: Mutex<Vec<Received>>,
}

/// It serves until it is dropped.
#[derive(Debug)]
pub(crate) struct Server {
    pub url: String,
    shared: Arc<Shared>,
    task: JoinHandle<io::Result<()>>,
}

impl Server {
    pub(crate) fn start(runtime: &Runtime, script: Script) -> Result<Self> {
        let cannot_listen = |cause: io::Error| {
            Error::network(format!("cannot listen on loopback: {cause}")).caused_by(cause)
        };
        let listener = runtime
            .block_on(TcpListener::bind("127.0.0.1:0"))
            .map_err(cannot_listen)?;
        let address = listener.local_addr().map_err(cannot_listen)?;
        let shared = Arc::new(Shared {
            script,
            requests: Mutex::default(),
        });
        let app = axum::Router::new()
            .fallback(axum::routing::post(respond))
            .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
            .with_state(shared.clone());
        Ok(Self {
            url: format!("http://{address}"),
            shared,
            task: runtime.spawn(axum::serve(listener, app).into_future()),
        })
    }

    pub(crate) fn take_requests(&self) -> Vec<Received> {
        let requests = self.shared.requests.lock();
        std::mem::take(&mut requests.unwrap_or_else(PoisonError::into_inner))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn respond(State(shared): State<Arc<Shared>>, body: Bytes) -> Response {
    if let Ok(mut requests) = shared.requests.lock()
        && requests.len() < REQUESTS_KEPT
    {
        requests.push(Received::parse(&body));
    }
    match &shared.script {
        Script::Reply(body) => json(StatusCode::OK, body.to_string()),
        Script::NoAnswer => error(
            StatusCode::BAD_REQUEST,
            "no answer is recorded for this call",
        ),
        Script::Fault(Fault::ServerError) => {
            error(StatusCode::INTERNAL_SERVER_ERROR, "a made-up outage")
        }
        Script::Fault(Fault::TooManyRequests) => {
            let refusal = error(StatusCode::TOO_MANY_REQUESTS, "a made-up rate limit");
            ([(header::RETRY_AFTER, "2")], refusal).into_response()
        }
        Script::Fault(Fault::Malformed) => json(StatusCode::OK, "{\"cut\": {\"".into()),
        Script::Fault(Fault::Stall) => std::future::pending().await,
    }
}

fn error(status: StatusCode, text: &str) -> Response {
    json(status, wire::error_reply(text))
}

fn json(status: StatusCode, body: String) -> Response {
    (status, [(header::CONTENT_TYPE, "application/json")], body).into_response()
}
