//! Counts the words of a text.

const COMMON: [&str; 6] = ["the", "a", "of", "and", "to", "in"];

fn is_common(word: &str) -> bool {
    COMMON.iter().any(|each| each.eq_ignore_ascii_case(word))
}

pub fn count_keywords(text: &str) -> usize {
    text.split_whitespace()
        .filter(|word| !is_common(word))
        .count()
}

pub fn longest_word(text: &str) -> Option<&str> {
    text.split_whitespace().max_by_key(|word| word.len())
}
