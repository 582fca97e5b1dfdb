//! Writes words as a shell has to be given them.

/// The word as it is, or in the quotes of a POSIX shell if it needs them.
pub(super) fn quoted(word: &str) -> String {
    let is_safe =
        |c: char| c.is_alphanumeric() || "=_-+./:,@%".contains(c) || c == std::path::MAIN_SEPARATOR;
    if !word.is_empty() && word.chars().all(is_safe) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
