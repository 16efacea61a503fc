//! What can go wrong.

use std::fmt::{self, Display};

/// Why gtdmc refused an input or could not finish. Its text names the cause.
#[derive(Clone, Debug)]
pub struct Error {
    message: String,
    kind: ErrorKind,
}

/// What a caller can do about an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A setting, a file or an option must be put right.
    BadInput,
    /// Another process is writing the output: wait for it, or choose another.
    OutputInUse,
    /// The output holds what this run would lose: choose another, or set `force`.
    OutputOccupied,
    /// The work itself failed, as on a full disk.
    Failed,
}

/// A value, or why there is none.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// What a caller can do about the error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Whether the input was refused before any work began. If not, the work itself failed.
    pub fn is_bad_input(&self) -> bool {
        self.kind != ErrorKind::Failed
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { message: message.to_string(), kind }
    }

    #[doc(hidden)]
    pub fn input(message: impl Display) -> Self {
        Self::new(ErrorKind::BadInput, message)
    }

    #[doc(hidden)]
    pub fn failure(message: impl Display) -> Self {
        Self::new(ErrorKind::Failed, message)
    }
}

#[doc(hidden)]
impl From<mdp::Error> for Error {
    fn from(refusal: mdp::Error) -> Self {
        Self::input(refusal)
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
