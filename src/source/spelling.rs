//! Words for hints.

/// The candidate that `name` is most likely a slip for. Nothing far-fetched is offered.
pub(crate) fn closest<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    const LONGEST: usize = 64;
    let length = name.chars().count();
    if length > LONGEST {
        return None;
    }
    let allowed = if length < 3 { 0 } else { (length + 1) / 3 };
    let lower = name.to_lowercase();
    let near_in_length = |other: &&str| other.chars().count().abs_diff(length) <= allowed;
    candidates
        .into_iter()
        .filter(|other| *other != name)
        .filter(near_in_length)
        .map(|other| (strsim::osa_distance(&lower, &other.to_lowercase()), other))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, other)| other)
}

pub(crate) fn did_you_mean<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    closest(name, candidates).map(|other| format!("did you mean `{other}`?"))
}

/// The word that a hint from [`did_you_mean`] offers.
pub(crate) fn spelling_in(hint: &str) -> Option<&str> {
    hint.strip_prefix("did you mean `")?.strip_suffix("`?").filter(|word| !word.contains('`'))
}

/// "a", "a or b", "a, b or c".
pub(crate) fn listed(items: &[String], conjunction: &str) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [rest @ .., last] => format!("{} {conjunction} {last}", rest.join(", ")),
    }
}

/// "1 file", "2 files".
pub(crate) fn counted(count: impl std::fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::closest;

    #[test]
    fn hints_scale_with_length() {
        assert_eq!(closest("own", ["owns", "town_hall"]), Some("owns"));
        assert_eq!(closest("DOLL", ["Doll"]), Some("Doll"));
        assert_eq!(closest("bobby", ["bob"]), Some("bob"));
        assert_eq!(closest("x", ["y"]), None);
        assert_eq!(closest("river", ["money"]), None);
    }
}
