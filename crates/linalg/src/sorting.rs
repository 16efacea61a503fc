//! Sorting by a number.
//!
//! The standard library's sort is large, and is compiled again for each closure that it is handed. Some thirty
//! copies of it took seconds of the build, so here it sorts positions, and the items follow those.

/// Sorts items by a number of each, from the least, as [`f64::total_cmp`] orders them. Equal ones keep their order.
pub fn sort_by_number<T>(items: &mut [T], number: impl Fn(&T) -> f64) {
    for (a, b) in swaps_that_sort(items.len(), &|position| number(&items[position])) {
        items.swap(a, b);
    }
}

/// Sorts numbers in that order.
pub fn sort(numbers: &mut [f64]) {
    numbers.sort_unstable_by(f64::total_cmp);
}

fn swaps_that_sort(count: usize, number: &dyn Fn(usize) -> f64) -> Vec<(usize, usize)> {
    let numbers = Vec::from_iter((0..count).map(number));
    // Where the item for each place has to come from.
    let mut sources = Vec::from_iter(0..count);
    sources.sort_by(|&a, &b| numbers[a].total_cmp(&numbers[b]));

    let mut swaps = Vec::new();
    for first in 0..count {
        // The first item of a cycle is handed along it, and each place on the way gets its own.
        let mut place = first;
        while sources[place] != first {
            let source = std::mem::replace(&mut sources[place], place);
            swaps.push((place, source));
            place = source;
        }
        sources[place] = place;
    }
    swaps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_short_list_is_sorted_as_the_standard_library_sorts_it() {
        const NUMBERS: [f64; 4] = [f64::NAN, 2.0, -0.5, f64::NEG_INFINITY];
        for length in 0..=6 {
            for digits in 0..1_usize << (2 * length) {
                let number = |&position: &usize| NUMBERS[digits >> (2 * position) & 3];
                let mut found = Vec::from_iter(0..length);
                let mut wanted = found.clone();
                sort_by_number(&mut found, number);
                wanted.sort_by(|a, b| number(a).total_cmp(&number(b)));
                assert_eq!(found, wanted);
            }
        }
    }
}
