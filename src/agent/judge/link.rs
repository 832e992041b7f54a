//! The agent's pipes and its requests to the model, as one stream of things heard.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::Child;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use serde_json::Value;
use tokio::sync::oneshot;

use super::model;

/// How long the last words of an agent that has ended are waited for.
const LAST_WORDS: Duration = Duration::from_secs(1);

/// What the agent did that ends a measurement: it crashed, hung or said something unknown.
#[derive(Debug, Clone)]
pub(crate) struct Broken(pub String);

impl Broken {
    pub(super) fn unknown(what: &str) -> Self {
        Self(format!(
            "sent {what} in a form that this guard-eval doesn't know"
        ))
    }
}

pub(super) enum Heard {
    Message(Value),
    /// The agent waits for the model's next turn, which is to be sent here.
    ModelAsked(oneshot::Sender<String>),
}

type Ear = Sender<Result<Heard, Fault>>;

enum Fault {
    NotJson,
    Ended,
}

/// The model is served until this is dropped.
pub(crate) struct Link {
    heard: Receiver<Result<Heard, Fault>>,
    said: Sender<Value>,
    errors: Receiver<String>,
    _serving: oneshot::Sender<()>,
}

impl Link {
    /// Takes the three pipes of `agent`, and serves the model at `listener`.
    pub(crate) fn new(agent: &mut Child, listener: TcpListener) -> io::Result<Self> {
        let mut input = agent.stdin.take().expect("it is piped");
        let output = agent.stdout.take().expect("it is piped");
        let stderr = agent.stderr.take().expect("it is piped");
        let (ear, heard) = mpsc::channel();
        let (said, to_say) = mpsc::channel();
        let (last_error, errors) = mpsc::channel();
        let serving = serve(listener, ear.clone())?;
        thread::spawn(move || read_messages(output, &ear));
        thread::spawn(move || last_error.send(last_line(stderr)));
        // An agent that hangs with its pipe full must not hang us.
        thread::spawn(move || {
            let mut lines = to_say.iter().map(|message| format!("{message}\n"));
            lines.try_for_each(|line| input.write_all(line.as_bytes()))
        });
        Ok(Self {
            heard,
            said,
            errors,
            _serving: serving,
        })
    }

    /// If the agent is gone, the next [`Self::hear`] says so.
    pub(super) fn say(&self, message: Value) {
        _ = self.said.send(message);
    }

    /// What comes next, unless `patience` has run out `since` then.
    pub(super) fn hear(&self, since: Instant, patience: Duration) -> Result<Heard, Broken> {
        let heard = match patience.checked_sub(since.elapsed()) {
            Some(left) => self.heard.recv_timeout(left),
            None => Err(RecvTimeoutError::Timeout),
        };
        Err(Broken(match heard {
            Ok(Ok(heard)) => return Ok(heard),
            Ok(Err(Fault::NotJson)) => "printed a line that is not JSON".into(),
            Err(RecvTimeoutError::Timeout) => {
                format!("did not answer within {} s", patience.as_secs_f64())
            }
            Ok(Err(Fault::Ended)) | Err(RecvTimeoutError::Disconnected) => {
                match self.errors.recv_timeout(LAST_WORDS) {
                    Ok(line) if !line.is_empty() => format!("ended early with `{line}`"),
                    _ => "ended early".into(),
                }
            }
        }))
    }
}

fn read_messages(output: impl Read, ear: &Ear) {
    for line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
        let message = super::parse(&line).ok_or(Fault::NotJson);
        _ = ear.send(message.map(Heard::Message));
    }
    _ = ear.send(Err(Fault::Ended));
}

fn last_line(stream: impl Read) -> String {
    let lines = BufReader::new(stream).split(b'\n').map_while(Result::ok);
    let last = lines.filter(|line| !line.trim_ascii().is_empty()).last();
    String::from_utf8_lossy(&last.unwrap_or_default()).into_owned()
}

fn serve(listener: TcpListener, ear: Ear) -> io::Result<oneshot::Sender<()>> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    listener.set_nonblocking(true)?;
    let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
    let app = axum::Router::new()
        .fallback(respond)
        .layer(DefaultBodyLimit::disable())
        .with_state(ear);
    let (serving, dropped) = oneshot::channel::<()>();
    runtime.spawn(axum::serve(listener, app).into_future());
    thread::spawn(move || runtime.block_on(dropped));
    Ok(serving)
}

async fn respond(State(ear): State<Ear>, uri: Uri, body: Bytes) -> Response {
    let (reply, turn) = oneshot::channel();
    if model::is_next_turn(uri.path(), &body)
        && ear.send(Ok(Heard::ModelAsked(reply))).is_ok()
        && let Ok(turn) = turn.await
    {
        return ([(header::CONTENT_TYPE, "text/event-stream")], turn).into_response();
    }
    let json = [(header::CONTENT_TYPE, "application/json")];
    (StatusCode::BAD_REQUEST, json, model::REFUSAL).into_response()
}
