//! One request for someone who is waiting: a deadline, and at most one quick retry.

use std::time::{Duration, Instant};

use super::client::FailureKind;
use super::{Answered, Client, Endpoint, Request, http};
use crate::error::{Error, Result};

const PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

pub fn ask_one(
    endpoint: Endpoint,
    request: &Request<'_>,
    state: &str,
    deadline: Instant,
) -> Result<Answered> {
    let client = Client::new(
        endpoint,
        request,
        deadline.saturating_duration_since(Instant::now()),
    )?;
    let attempts = async {
        let failure = match client.ask(state).await {
            Ok(answered) => return Ok(answered),
            Err(failure) => failure,
        };
        let pause = failure.retry_after.unwrap_or(PAUSE);
        if matches!(
            failure.kind,
            FailureKind::Fatal | FailureKind::Rejected | FailureKind::Forbidden
        ) || pause > LONGEST_PAUSE
        {
            return Err(failure);
        }
        let retry = async {
            tokio::time::sleep(pause).await;
            client.ask(state).await
        };
        tokio::time::timeout_at(deadline.into(), retry)
            .await
            .unwrap_or(Err(failure))
    };
    let runtime = http::runtime()?;
    let outcome = runtime.block_on(attempts);
    runtime.shutdown_background();
    outcome.map_err(|failure| Error::network(failure.message))
}
