//! One request for someone who is waiting: a deadline, and at most one quick retry.

use std::time::{Duration, Instant};

use tokio::time::{sleep, timeout_at};

use super::failure::{Failure, Setback};
use super::{Answered, Client, Endpoint, Request, http};
use crate::error::{Error, Result};

const PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// The error's kind is `Input` if the server refused or cut this state, and `Network` for any other failure of the request.
pub(crate) fn ask_one(
    endpoint: Endpoint,
    request: &Request<'_>,
    state: &str,
    deadline: Instant,
) -> Result<Answered> {
    let client = Client::new(endpoint, request)?;
    let runtime = http::runtime()?;
    let outcome = runtime.block_on(ask_at_most_twice(&client, state, deadline));
    // A name lookup that hangs must not keep the process alive.
    runtime.shutdown_background();
    outcome.map_err(|failure| match failure.kind {
        Setback::Rejected | Setback::Forbidden => Error::input(failure.message),
        _ => Error::network(failure.message),
    })
}

async fn ask_at_most_twice(
    client: &Client<'_>,
    state: &str,
    deadline: Instant,
) -> Result<Answered, Failure> {
    let failure = match timeout_at(deadline.into(), client.ask(state)).await {
        Ok(Ok(answered)) => return Ok(answered),
        Ok(Err(failure)) => failure,
        Err(_) => return Err(Failure::new(Setback::TimedOut, "no reply: timed out")),
    };
    let is_final = matches!(
        failure.kind,
        Setback::Fatal | Setback::Rejected | Setback::Forbidden
    );
    let pause = failure.retry_after.unwrap_or(PAUSE);
    if is_final || pause > LONGEST_PAUSE {
        return Err(failure);
    }
    let retry = async {
        sleep(pause).await;
        client.ask(state).await
    };
    match timeout_at(deadline.into(), retry).await {
        Ok(outcome) => outcome,
        // The first failure says more than that time ran out.
        Err(_) => Err(failure),
    }
}
