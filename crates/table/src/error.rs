//! Refusals of bad input.

use std::fmt::{self, Display};

/// Why an input was refused, in words for the person who wrote it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(pub String);

/// A value, or why its input was refused.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// The same refusal, after the name of the file or key that it concerns.
    pub fn within(self, place: impl Display) -> Self {
        Self(format!("{place}: {}", self.0))
    }

    /// The same refusal, followed by a sentence of advice.
    pub fn advising(self, advice: impl Display) -> Self {
        let stop = if self.0.ends_with('?') { "" } else { "." };
        Self(format!("{}{stop} {advice}", self.0))
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// Returns an [`Error`] with a formatted message.
#[macro_export]
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::Error(format!($($message)*)).into()) };
}

/// Returns an [`Error`] with a formatted message unless a condition holds.
#[macro_export]
macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            $crate::refuse!($($message)*);
        }
    };
}

/// The refusal of a name that is not among the `known` ones, with the nearest if one is near.
pub fn unknown(what: &str, name: &str, known: &[&str]) -> Error {
    const SHOWN: usize = 40;
    let start = |name: &str| String::from_iter(name.chars().take(100)).to_lowercase();
    let likeness = |other: &str| strsim::jaro_winkler(&start(name), &start(other));
    let nearest = known.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let advice = match nearest {
        Some(nearest) if likeness(nearest) > 0.75 => format!("did you mean `{nearest}`?"),
        _ if known.len() > SHOWN => format!("the choices begin {}", known[..SHOWN].join(", ")),
        _ => format!("the choices are {}", known.join(", ")),
    };
    Error(format!("unknown {what} `{name}`; {advice}"))
}
