/// Whole milliseconds: a duration, or a time as the duration since the start.
pub(crate) type Time = i64;

/// The last time that a run can reach, a little over 139 years in. Whatever falls due later never does.
pub(crate) const END_OF_TIME: Time = (1 << 42) - 2;

pub(crate) const TIME_UNITS: [(&str, Time); 5] =
    [("d", 86_400_000), ("h", 3_600_000), ("min", 60_000), ("s", 1_000), ("ms", 1)];

/// A duration as an author would write it: `250ms`, `4.5s`, `1h30min`.
pub(crate) fn write_duration(duration: Time) -> String {
    let mut text = String::from(if duration < 0 { "-" } else { "" });
    let mut left = duration.unsigned_abs();
    if (1..1_000).contains(&left) {
        return format!("{text}{left}ms");
    }
    for (unit, size) in &TIME_UNITS[..3] {
        let size = size.unsigned_abs();
        if left >= size {
            text += &format!("{}{unit}", left / size);
            left %= size;
        }
    }
    if left > 0 || duration == 0 {
        text += &format!("{}s", left as f64 / 1_000.0);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::write_duration;

    #[test]
    fn durations_read_as_they_are_written() {
        let written = [0, 250, 4_500, 90_000, 5_400_000, -86_400_001].map(write_duration);
        assert_eq!(written, ["0s", "250ms", "4.5s", "1min30s", "1h30min", "-1d0.001s"]);
    }
}
