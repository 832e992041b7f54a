//! A loopback server for one run of a hook. It answers as scripted, and keeps what it was asked.

use std::sync::{Arc, Mutex, PoisonError};

use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

const MAX_REQUEST_BYTES: usize = 64 << 20;
const REQUESTS_KEPT: usize = 16;

#[derive(Debug, Clone)]
pub enum Script {
    /// The `answers` member of the reply.
    Answers(Value),
    /// The recording has none for this call.
    NoAnswer,
    Fault(Fault),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    ServerError,
    TooManyRequests,
    Stall,
    Malformed,
}

impl Fault {
    pub const ALL: [Self; 4] = [
        Self::ServerError,
        Self::TooManyRequests,
        Self::Stall,
        Self::Malformed,
    ];

    pub fn name(self) -> &'static str {
        ["500", "429", "stall", "malformed"][self as usize]
    }
}

#[derive(Debug)]
pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Value>>>,
    task: JoinHandle<std::io::Result<()>>,
}

impl Server {
    pub async fn start(script: Script) -> std::io::Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let (url, requests) = (
            format!("http://{}", listener.local_addr()?),
            Arc::<Mutex<Vec<Value>>>::default(),
        );
        let log = requests.clone();
        let handler = move |body: Bytes| async move {
            if let Ok(mut log) = log.lock()
                && log.len() < REQUESTS_KEPT
            {
                log.push(serde_json::from_slice(&body).unwrap_or_default());
            }
            let (status, body) = reply(script).await;
            let wait = (status == StatusCode::TOO_MANY_REQUESTS).then_some([("retry-after", "2")]);
            (status, [("content-type", "application/json")], wait, body)
        };
        let app = axum::Router::new()
            .fallback(axum::routing::post(handler))
            .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES));
        Ok(Self {
            url,
            requests,
            task: tokio::spawn(axum::serve(listener, app).into_future()),
        })
    }

    pub fn take_requests(&self) -> Vec<Value> {
        std::mem::take(&mut self.requests.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn reply(script: Script) -> (StatusCode, String) {
    let error = |status: StatusCode, text: &str| (status, json!({"error": text}).to_string());
    match script {
        Script::Answers(answers) => {
            let (usage, metadata) = (
                json!({"input_tokens": 0, "output_tokens": 0}),
                json!({"reasoning": "off", "elapsed_ms": 0}),
            );
            (StatusCode::OK, json!({"model": "guard-eval-replay", "answers": answers, "usage": usage, "metadata": metadata}).to_string())
        }
        Script::NoAnswer => error(
            StatusCode::BAD_REQUEST,
            "no answer is recorded for this call",
        ),
        Script::Fault(Fault::ServerError) => {
            error(StatusCode::INTERNAL_SERVER_ERROR, "a made-up outage")
        }
        Script::Fault(Fault::TooManyRequests) => {
            error(StatusCode::TOO_MANY_REQUESTS, "a made-up rate limit")
        }
        Script::Fault(Fault::Malformed) => (StatusCode::OK, "{\"answers\": {\"".into()),
        Script::Fault(Fault::Stall) => std::future::pending().await,
    }
}
