//! What can go wrong.

use std::fmt::{self, Display};

/// Why gtdmc refused an input or could not finish. Its text names the cause.
#[derive(Clone, Debug)]
pub struct Error {
    message: String,
    bad_input: bool,
}

/// A value, or why there is none.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// Whether the input was refused before any work began. If not, the work itself failed.
    pub fn is_bad_input(&self) -> bool {
        self.bad_input
    }

    #[doc(hidden)]
    pub fn input(message: impl Display) -> Self {
        Self { message: message.to_string(), bad_input: true }
    }

    #[doc(hidden)]
    pub fn failure(message: impl Display) -> Self {
        Self { message: message.to_string(), bad_input: false }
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
