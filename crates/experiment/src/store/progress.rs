//! Saved progress as bytes: a signature, the format's number, a checksum, and the state.

use montecarlo::State;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const SIGNATURE: &[u8] = b"gtdmc state\n";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Progress {
    /// Of the experiment and its models.
    pub fingerprint: String,
    /// The time that the state has taken so far.
    pub seconds: f64,
    pub state: State,
}

impl Progress {
    pub fn encode(&self) -> Vec<u8> {
        let body = postcard::to_stdvec(self).expect("a state is plain data");
        [SIGNATURE, &FORMAT.to_le_bytes(), &Sha256::digest(&body), &body].concat()
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
        let damaged = || "its saved state is damaged".to_string();
        let (format, rest) = bytes
            .strip_prefix(SIGNATURE)
            .and_then(<[u8]>::split_first_chunk)
            .ok_or_else(damaged)?;
        let format = u32::from_le_bytes(*format);
        if format != FORMAT {
            return Err(format!(
                "its saved state has format {format}, and this gtdmc reads format {FORMAT}; use a newer gtdmc"
            ));
        }
        let checked = rest
            .split_at_checked(Sha256::output_size())
            .filter(|(sum, body)| **sum == *Sha256::digest(body));
        checked.and_then(|(_, body)| postcard::from_bytes(body).ok()).ok_or_else(damaged)
    }
}
