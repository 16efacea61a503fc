//! The one font, which is built in, and the room that text takes in it.

use std::sync::LazyLock;

use ttf_parser::Face;

/// For a reader of the SVG who lacks the first, the second is about as wide.
pub(super) const FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";

static FACE: LazyLock<Face> =
    LazyLock::new(|| Face::parse(data(), 0).expect("the built-in font is sound"));

pub(super) fn data() -> &'static [u8] {
    dejavu::sans::regular()
}

pub(super) fn width(text: &str, size: u32) -> f64 {
    let em = f64::from(FACE.units_per_em());
    let advance = |letter| FACE.glyph_hor_advance(FACE.glyph_index(letter)?);
    text.chars()
        .map(|letter| advance(letter).map_or(1.0, |units| f64::from(units) / em))
        .sum::<f64>()
        * f64::from(size)
}

/// Lines no wider than `room`. A word is split only if it is wider than a line.
pub(super) fn wrap(text: &str, size: u32, room: f64) -> Vec<String> {
    let mut lines = Vec::new();
    let mut line = String::new();
    for letter in text.chars() {
        line.push(letter);
        while width(line.trim_end(), size) > room && line.chars().count() > 1 {
            let rest = line.split_off(line.rfind(' ').unwrap_or(line.len() - letter.len_utf8()));
            lines.push(std::mem::replace(&mut line, rest.trim_start().into()));
        }
    }
    lines.extend((!line.is_empty()).then_some(line));
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapped_lines_fit_and_lose_nothing() {
        let text = "δ = 0.01 with a_name_that_is_far_too_long_for_one_line.json, and more";
        let lines = wrap(text, 10, 90.0);
        assert!(lines.iter().all(|line| width(line, 10) <= 90.0), "{lines:?}");
        assert_eq!(lines[0], "δ = 0.01 with");
        assert_eq!(lines.concat().replace(' ', ""), text.replace(' ', ""));
    }
}
