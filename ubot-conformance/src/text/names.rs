//! Suggests the name that a user probably meant.

/// Longer than any name of ours, and a bound on the quadratic comparison.
const MAX_COMPARED_CHARACTERS: usize = 200;

/// The candidate most like `word`, in any letter case.
pub(crate) fn nearest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let word: String = word.chars().take(MAX_COMPARED_CHARACTERS).collect();
    let word = word.to_lowercase();
    candidates.into_iter().min_by_key(|candidate| {
        let candidate = candidate.to_lowercase();
        // A part of a name, such as a check's without its family, is nearer than any misspelling.
        let is_part = candidate.contains(&word);
        (!is_part, strsim::osa_distance(&word, &candidate))
    })
}

/// A sentence to append to an error, with a space before it, or nothing without candidates.
pub(crate) fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    nearest(word, candidates).map_or_else(String::new, |name| format!(" The nearest is `{name}`."))
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn finds_misspelt_and_partial_names() {
        let names = ["strict", "settings", "time_limit_seconds"];
        assert_eq!(nearest("STIRCT", names), Some("strict"));
        assert_eq!(nearest("time", names), Some("time_limit_seconds"));
        assert_eq!(nearest("x", []), None);
    }
}
