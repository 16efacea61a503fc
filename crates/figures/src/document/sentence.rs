//! Words, with names and formulas among them.

/// A sentence, or a few that belong together.
#[derive(Clone, Default)]
pub(crate) struct Sentence(pub Vec<Span>);

#[derive(Clone)]
pub(crate) enum Span {
    /// They may be a user's, so every writer escapes them.
    Words(String),
    /// A name or a command, as it is typed.
    Code(String),
    /// A formula as it is typed, and as mathematics.
    Formula { plain: String, latex: String },
}

impl Sentence {
    /// Words in which a backtick is only a letter.
    pub fn plain(words: impl Into<String>) -> Self {
        Self(vec![Span::Words(words.into())])
    }

    /// A formula between some words.
    pub fn around(before: &str, formula: Span, after: &str) -> Self {
        Self(vec![Span::Words(format!("{before} ")), formula, Span::Words(after.into())])
    }

    /// Its text, given how to write each span.
    pub(super) fn written(&self, span: impl Fn(&Span) -> String) -> String {
        self.0.iter().map(span).collect()
    }
}

/// What stands between two backticks is code, as in the product's messages.
impl From<String> for Sentence {
    fn from(words: String) -> Self {
        if !words.matches('`').count().is_multiple_of(2) {
            return Self::plain(words);
        }
        let span = |(position, part): (usize, &str)| match position % 2 {
            0 => Span::Words(part.into()),
            _ => Span::Code(part.into()),
        };
        Self(words.split('`').enumerate().map(span).collect())
    }
}
