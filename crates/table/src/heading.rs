//! What the heading of a column says of it.

/// A heading's words in lower case, less any unit in brackets: `NextState (id)` has `next` and `state`.
/// A prime is a `p`, so `s'` is `sp`.
pub fn words(heading: &str) -> Vec<String> {
    let heading = heading.split(['(', '[', '（']).next().unwrap_or_default();
    let mut spaced = String::new();
    let mut was_lower = false;
    for letter in heading.replace(['\'', '’', '′'], "p").chars() {
        if was_lower && letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
        was_lower = letter.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// Whether a heading is one of some keys, which are in lower case and have no spaces.
pub fn is_any(heading: &str, keys: &[&str]) -> bool {
    keys.contains(&words(heading).concat().as_str())
}

/// Whether any of a heading's words is one of these.
pub fn has_any(heading: &str, wanted: &[&str]) -> bool {
    words(heading).iter().any(|word| wanted.contains(&word.as_str()))
}

/// Whether a column tells rows apart, and measures nothing. pandas calls an index `Unnamed: 0` once
/// it has saved it and read it back.
pub fn is_id(heading: &str) -> bool {
    has_any(heading, &["id", "idx", "unnamed"])
        || is_any(heading, &["name", "stateindex", "rowindex"])
        || heading == "#"
}

/// Whether a column says that it is only for people.
pub fn is_remark(heading: &str) -> bool {
    has_any(heading, &["note", "notes", "remark", "remarks", "comment", "comments", "description"])
}

/// Whether a row or a column says that it sums the others.
pub fn is_total(heading: &str) -> bool {
    let keys =
        ["total", "totals", "grandtotal", "rowtotal", "columntotal", "sum", "all", "overall"];
    is_any(heading, &keys)
}
