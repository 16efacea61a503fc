//! The header of a `.npy` file, which says how to read the numbers after it.
//!
//! It is a dictionary in Python's syntax, and for an array of numbers its values have no nesting. The crates
//! that read `.npy` parse any literal, in a time that grows exponentially with its depth, and need a C compiler.

use std::io::Read;

use table::{Error, Result, refuse, require};
use winnow::ascii::{digit1, multispace0};
use winnow::combinator::{alt, delimited, opt, separated, separated_pair, terminated};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::take_until;

const MAGIC: &[u8] = b"\x93NUMPY";

/// What a header says.
pub(crate) struct Header {
    /// The type of each number, such as `<f8` for a little-endian float of eight bytes.
    pub dtype: String,
    /// Whether the first axis runs fastest, and not the last.
    pub is_fortran: bool,
    pub shape: Vec<usize>,
}

impl Header {
    /// Reads up to the first number.
    pub fn read(bytes: &mut dyn Read) -> Result<Self> {
        let text = text(bytes)?;
        require!(
            !text.contains("'descr': ["),
            "its dtype has named fields; save a plain array, with .astype(float)"
        );
        let entries = dictionary.parse(text.trim()).unwrap_or_default();
        let value = |key| entries.iter().find(|entry| entry.0 == key).map(|entry| &entry.1);
        match (value("descr"), value("fortran_order"), value("shape")) {
            (
                Some(Value::Text(dtype)),
                Some(&Value::Truth(is_fortran)),
                Some(Value::Lengths(shape)),
            ) => Ok(Self { dtype: dtype.to_string(), is_fortran, shape: shape.clone() }),
            _ => refuse!("it is damaged: its header does not give a dtype, an order and a shape"),
        }
    }
}

/// The header of a `.npy` file of little-endian doubles, whose last axis runs fastest.
pub fn npy_header(shape: &[u64]) -> Vec<u8> {
    /// NumPy starts the numbers on a multiple of this, so that they can be mapped into memory.
    const ALIGNMENT: usize = 64;
    const VERSION: [u8; 2] = [1, 0];
    let lengths = String::from_iter(shape.iter().map(|length| format!("{length}, ")));
    let text = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({lengths}), }}");
    let before = MAGIC.len() + VERSION.len() + size_of::<u16>();
    let length = (before + text.len() + 1).next_multiple_of(ALIGNMENT) - before;
    let padded = format!("{text:0$}\n", length - 1);
    [MAGIC, &VERSION, &(length as u16).to_le_bytes(), padded.as_bytes()].concat()
}

/// The dictionary, which comes after the magic bytes, a version and its own length.
fn text(bytes: &mut dyn Read) -> Result<String> {
    let mut next = |count: usize| {
        let mut part = vec![0; count];
        let cut_short = |error| Error(format!("its header is damaged or cut short: {error}"));
        bytes.read_exact(&mut part).map(|()| part).map_err(cut_short)
    };
    require!(next(MAGIC.len())? == MAGIC, "it is no NumPy array of numbers");
    let size_of_length = match next(2)?[..] {
        [1, 0] => 2,
        [2 | 3, 0] => 4,
        _ => refuse!("its header has an unknown version; save it again with numpy.save"),
    };
    let length = next(size_of_length)?.iter().rfold(0, |sum, &byte| sum << 8 | usize::from(byte));
    require!(length < 1 << 16, "it is damaged: its header claims over 64 KiB");
    Ok(String::from_utf8_lossy(&next(length)?).into())
}

#[derive(Clone)]
enum Value<'a> {
    Text(&'a str),
    Truth(bool),
    Lengths(Vec<usize>),
}

type Parsed<T> = winnow::Result<T, EmptyError>;

fn dictionary<'a>(input: &mut &'a str) -> Parsed<Vec<(&'a str, Value<'a>)>> {
    let entry = separated_pair(quoted, mark(':'), value);
    delimited(mark('{'), list(entry), mark('}')).parse_next(input)
}

fn value<'a>(input: &mut &'a str) -> Parsed<Value<'a>> {
    // Python 2 could write an L after an integer.
    let length = terminated(digit1.parse_to::<usize>(), opt('L'));
    alt((
        quoted.map(Value::Text),
        "True".value(Value::Truth(true)),
        "False".value(Value::Truth(false)),
        delimited(mark('('), list(length), mark(')')).map(Value::Lengths),
    ))
    .parse_next(input)
}

fn quoted<'a>(input: &mut &'a str) -> Parsed<&'a str> {
    let within = |quote: char| delimited(quote, take_until(0.., quote), quote);
    alt((within('\''), within('"'))).parse_next(input)
}

/// Items with commas between them, and perhaps one after the last.
fn list<'a, T>(
    item: impl Parser<&'a str, T, EmptyError>,
) -> impl Parser<&'a str, Vec<T>, EmptyError> {
    terminated(separated(0.., item, mark(',')), opt(mark(',')))
}

/// A punctuation mark, with any space around it.
fn mark<'a>(mark: char) -> impl Parser<&'a str, char, EmptyError> {
    delimited(multispace0, mark, multispace0)
}
