//! An HTTP server on loopback, plain enough to misbehave in any way. Its answers are made up.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use regex::Regex;
use serde_json::{Value, json};

#[derive(Debug, Clone)]
pub struct Request {
    /// How many came before it.
    pub number: usize,
    /// How many were being served when it came, itself included.
    pub in_flight: usize,
    pub at: Instant,
    /// The request line and the headers.
    pub head: String,
    pub body: Value,
}

pub enum Reply {
    /// A status, header lines and a body.
    Http(u16, &'static str, String),
    /// These bytes, and then the connection closes.
    Raw(&'static str),
}

#[derive(Default)]
struct Log {
    requests: Vec<Request>,
    in_flight: usize,
}

pub struct Server {
    pub url: String,
    log: Arc<Mutex<Log>>,
}

pub fn answers(request: &Request, answer: impl Fn(&str) -> Value) -> Reply {
    let names = request.body["questions"].as_object().unwrap().keys();
    let answers: Value = names
        .map(|name| (name.clone(), json!({"type": "noul", "noul": answer(name)})))
        .collect();
    let body = json!({"model": "test-model", "answers": answers, "usage": {"input_tokens": 1000}});
    Reply::Http(200, "X-Wity-Build: b1\r\n", body.to_string())
}

/// Answers that depend on the state alone.
pub fn hashed(request: &Request) -> Reply {
    answers(request, |name| {
        let hash =
            xxhash_rust::xxh3::xxh3_64(format!("{}{name}", request.body["state"]).as_bytes());
        json!(((hash % 1000) as f64 / 1000.0).powi(5))
    })
}

/// A report without what differs between runs: the server's port and its latency.
pub fn steady(report: &str) -> String {
    let port = Regex::new(r"127\.0\.0\.1:\d+").unwrap();
    let latency = Regex::new(r"\d+ ms").unwrap();
    let report = port.replace_all(report, "127.0.0.1:PORT");
    latency.replace_all(&report, "N ms").into_owned()
}

pub fn after(millis: u64, reply: Reply) -> Reply {
    std::thread::sleep(Duration::from_millis(millis));
    reply
}

impl Server {
    pub fn new(respond: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            log: Arc::default(),
        };
        let shared = Arc::new((respond, server.log.clone()));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = shared.clone();
                std::thread::spawn(move || serve(&stream, &shared.0, &shared.1));
            }
        });
        server
    }

    pub fn requests(&self) -> Vec<Request> {
        self.log.lock().unwrap().requests.clone()
    }

    pub fn count(&self) -> usize {
        self.log.lock().unwrap().requests.len()
    }

    pub fn last_state(&self) -> String {
        self.requests().last().unwrap().body["state"]
            .as_str()
            .unwrap()
            .into()
    }
}

fn serve(
    mut stream: &TcpStream,
    respond: &impl Fn(&Request) -> Reply,
    log: &Mutex<Log>,
) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut reader = BufReader::new(stream);
    loop {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            if reader.read_line(&mut head)? == 0 {
                return Ok(());
            }
        }
        let length = head
            .lines()
            .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let mut body = vec![0; length.unwrap_or(0)];
        reader.read_exact(&mut body)?;
        let request = {
            let body = serde_json::from_slice(&body).unwrap_or_default();
            let mut log = log.lock().unwrap();
            log.in_flight += 1;
            let request = Request {
                number: log.requests.len(),
                in_flight: log.in_flight,
                at: Instant::now(),
                head,
                body,
            };
            log.requests.push(request.clone());
            request
        };
        let reply = respond(&request);
        log.lock().unwrap().in_flight -= 1;
        match reply {
            Reply::Raw(bytes) => return stream.write_all(bytes.as_bytes()),
            Reply::Http(status, headers, body) => {
                stream.write_all(
                    format!(
                        "HTTP/1.1 {status} X\r\nContent-Length: {}\r\n{headers}\r\n{body}",
                        body.len()
                    )
                    .as_bytes(),
                )?;
            }
        }
    }
}
