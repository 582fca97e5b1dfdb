//! What `record` steps have given, and how long each `measure` has had each value.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use crate::engine::part::{Part, Size};
use crate::ir::{MeasureId, Program, Time, Type};
use crate::trace::series_name;
use crate::world::{Roots, Show, Value, World};

#[derive(Clone)]
pub(crate) struct Measurements {
    /// Nothing is measured before this time.
    warmup: Time,
    /// The numbers that have been recorded. No list is empty.
    numbers: BTreeMap<SeriesId, Vec<f64>>,
    /// How often each enum member or text has been recorded.
    counts: BTreeMap<SeriesId, BTreeMap<Label, u64>>,
    /// One for each `measure`.
    gauges: BTreeMap<MeasureId, Gauge>,
    /// The earliest time at which a gauge is due.
    next_due: Time,
}

/// The values that are summed up together: those of one name and, if it is recorded `by` something, one key.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SeriesId {
    pub measure: MeasureId,
    pub key: Option<Label>,
}

/// A key, or a value that is counted. It is kept in words, so it outlives an entity and is the same in all runs.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Label {
    /// Numbers sort by size, and members as they are declared. All else has 0 here, and sorts by its text.
    pub order: i64,
    pub text: String,
}

/// The state of one `measure`.
#[derive(Clone, Default)]
pub(crate) struct Gauge {
    /// The present value, and when it was taken. Time in which the value is `none` counts for nothing.
    pub reading: Option<Reading>,
    pub since: Time,
    /// How long each value was held before that.
    pub held: BTreeMap<Reading, Time>,
    /// Whether it has been read at all.
    pub has_begun: bool,
    /// When its expression has to be evaluated again.
    due: Time,
    is_subscribed: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reading {
    Number(Real),
    Category(Label),
}

/// A finite number, with the total order that a key of a map needs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Real(pub f64);

/// All that one series holds.
pub(crate) enum Series<'a> {
    /// In the order in which they were recorded.
    Recorded(&'a [f64]),
    /// Each value of a `measure` with its milliseconds, in ascending order.
    Held(Vec<(f64, u64)>),
    /// Each enum member or text with its count or, for a `measure`, its milliseconds.
    Categories(Vec<(Label, u64)>),
}

impl Measurements {
    pub fn new(program: &Program) -> Measurements {
        let watched = program.measures.entries().filter(|(_, measure)| measure.watched.is_some());
        let gauges: BTreeMap<_, _> = watched.map(|(id, _)| (id, Gauge::default())).collect();
        Measurements {
            warmup: 0,
            numbers: BTreeMap::new(),
            counts: BTreeMap::new(),
            next_due: if gauges.is_empty() { Time::MAX } else { 0 },
            gauges,
        }
    }

    /// Nothing has been measured yet, and nothing will be before `warmup`.
    pub fn starting_at(program: &Program, warmup: Time) -> Measurements {
        let mut measurements = Measurements { warmup, ..Measurements::new(program) };
        measurements.gauges.values_mut().for_each(|gauge| gauge.due = warmup);
        measurements.next_due = measurements.next_due.max(warmup);
        measurements
    }

    pub fn warmup(&self) -> Time {
        self.warmup
    }

    pub fn record(&mut self, series: SeriesId, reading: Reading) {
        match reading {
            Reading::Number(Real(number)) => self.numbers.entry(series).or_default().push(number),
            Reading::Category(label) => self.add_count(series, label, 1),
        }
    }

    pub fn add_count(&mut self, series: SeriesId, label: Label, count: u64) {
        *self.counts.entry(series).or_default().entry(label).or_default() += count;
    }

    pub fn restore_numbers(&mut self, series: SeriesId, numbers: Vec<f64>) {
        if !numbers.is_empty() {
            self.numbers.insert(series, numbers);
        }
    }

    /// The gauge stays due, so it subscribes and looks at the world as the loaded run settles.
    pub fn restore_gauge(
        &mut self,
        measure: MeasureId,
        (reading, since): (Option<Reading>, Time),
        held: BTreeMap<Reading, Time>,
    ) {
        if let Some(gauge) = self.gauges.get_mut(&measure) {
            *gauge = Gauge { reading, since, held, has_begun: true, ..*gauge };
        }
    }

    /// When a gauge is next due. That is `Time::MAX` if none is.
    #[inline]
    pub fn next_due(&self) -> Time {
        self.next_due
    }

    pub fn due_at(&self, now: Time) -> Vec<MeasureId> {
        self.gauges.iter().filter(|(_, gauge)| gauge.due <= now).map(|(id, _)| *id).collect()
    }

    /// Makes a gauge due, since something that it reads has changed.
    pub fn mark_stale(&mut self, measure: MeasureId, now: Time) {
        if let Some(gauge) = self.gauges.get_mut(&measure) {
            gauge.due = now.max(self.warmup);
            self.next_due = self.next_due.min(gauge.due);
        }
    }

    /// Says whether a gauge has yet to subscribe to what it reads, and takes it that it now does.
    pub fn subscribe(&mut self, measure: MeasureId) -> bool {
        let gauge = self.gauges.get_mut(&measure);
        gauge.is_some_and(|gauge| !std::mem::replace(&mut gauge.is_subscribed, true))
    }

    /// Gives a gauge its value from `now` on, which time alone does not change before `due`. Says whether it is new.
    pub fn set(
        &mut self,
        measure: MeasureId,
        reading: Option<Reading>,
        now: Time,
        due: Time,
    ) -> bool {
        let Some(gauge) = self.gauges.get_mut(&measure) else { return false };
        let is_new = !gauge.has_begun || gauge.reading != reading;
        if is_new {
            let earlier = std::mem::replace(&mut gauge.reading, reading);
            if let Some(earlier) = earlier.filter(|_| now > gauge.since) {
                *gauge.held.entry(earlier).or_default() += now - gauge.since;
            }
            (gauge.since, gauge.has_begun) = (now, true);
        }
        gauge.due = due;
        self.next_due = self.gauges.values().map(|gauge| gauge.due).min().unwrap_or(Time::MAX);
        is_new
    }

    /// Every series that holds something, in the order of their ids.
    pub fn series(&self, now: Time) -> BTreeMap<SeriesId, Series<'_>> {
        let numbers =
            self.numbers.iter().map(|(id, values)| (id.clone(), Series::Recorded(values)));
        let counts = self.counts.iter().map(|(series, counts)| {
            (series.clone(), Series::Categories(counts.clone().into_iter().collect()))
        });
        let gauges = self.gauges.iter().filter_map(|(&measure, gauge)| {
            Some((SeriesId { measure, key: None }, gauge.series(now)?))
        });
        numbers.chain(counts).chain(gauges).collect()
    }
}

impl Gauge {
    fn series(&self, now: Time) -> Option<Series<'static>> {
        let mut held = self.held.clone();
        if let Some(reading) = self.reading.clone().filter(|_| now > self.since) {
            *held.entry(reading).or_default() += now - self.since;
        }
        let (mut numbers, mut categories) = (Vec::new(), Vec::new());
        for (reading, length) in held {
            match reading {
                Reading::Number(Real(number)) => numbers.push((number, length.unsigned_abs())),
                Reading::Category(label) => categories.push((label, length.unsigned_abs())),
            }
        }
        if !numbers.is_empty() {
            return Some(Series::Held(numbers));
        }
        (!categories.is_empty()).then_some(Series::Categories(categories))
    }
}

/// The mean of values that each have a weight. They are in ascending order, and there is at least one.
pub(crate) fn weighted_mean(values: &[(f64, u64)]) -> f64 {
    // Scaling by a power of two is exact, and keeps the sum finite, since a run has fewer milliseconds than this.
    const SCALE: f64 = (1_u64 << 43) as f64;
    let sum: f64 = values.iter().map(|&(value, weight)| value * (weight as f64 / SCALE)).sum();
    let total: u64 = values.iter().map(|(_, weight)| weight).sum();
    let ends = values.first().zip(values.last());
    ends.map_or(0.0, |(least, most)| (sum / (total as f64 / SCALE)).clamp(least.0, most.0))
}

impl SeriesId {
    /// `wait`, or `wait.minor`.
    pub fn name(&self, program: &Program) -> String {
        series_name(program, self.measure, self.key.as_ref().map(|key| key.text.as_str()))
    }

    /// The series that are known before a run: the plain ones, and one for each member of an enum that is a key.
    pub fn foreseen(program: &Program) -> Vec<SeriesId> {
        let mut all = Vec::new();
        for (id, measure) in program.measures.entries() {
            all.extend(measure.has_plain_series.then_some(SeriesId { measure: id, key: None }));
            let keys = measure.key.into_iter().flat_map(|ty| Label::all_of(program, ty));
            all.extend(keys.map(|key| SeriesId { measure: id, key: Some(key) }));
        }
        all
    }
}

impl Label {
    pub fn of(show: Show, value: &Value, ty: Type) -> Label {
        let text = match value {
            Value::Text(text) => text.original().to_string(),
            _ => show.value(value, ty),
        };
        let order = match ty {
            Type::Text | Type::Entity(_) => 0,
            _ => value.ordinal().unwrap_or(i64::MAX),
        };
        Label { order, text }
    }

    /// Every value of an enum or a `Bool`. Those of any other type cannot be listed.
    pub fn all_of(program: &Program, ty: Type) -> Vec<Label> {
        let texts = match ty {
            Type::Enum(id) => program.enums[id].members.clone(),
            Type::Bool => vec!["false".to_owned(), "true".to_owned()],
            _ => Vec::new(),
        };
        (0..).zip(texts).map(|(order, text)| Label { order, text }).collect()
    }
}

impl Reading {
    /// `none` is no reading.
    #[inline]
    pub fn of(show: Show, value: &Value, ty: Type) -> Option<Reading> {
        match ty {
            _ if value.is_none() => None,
            Type::Enum(_) | Type::Text => Some(Reading::Category(Label::of(show, value, ty))),
            // Adding zero turns -0 into 0, so that equal numbers are one key.
            _ => value.number().map(|number| Reading::Number(Real(number + 0.0))),
        }
    }

    /// The bytes that it takes beyond its own size.
    pub fn text_length(&self) -> usize {
        if let Reading::Category(label) = self { label.text.len() } else { 0 }
    }
}

impl Eq for Real {}

impl Ord for Real {
    fn cmp(&self, other: &Real) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Real {
    fn partial_cmp(&self, other: &Real) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

pub(crate) struct SavedMeasurements<'a> {
    pub warmup: Time,
    pub numbers: &'a BTreeMap<SeriesId, Vec<f64>>,
    pub counts: &'a BTreeMap<SeriesId, BTreeMap<Label, u64>>,
    pub gauges: &'a BTreeMap<MeasureId, Gauge>,
}

impl Part for Measurements {
    type Saved<'a> = SavedMeasurements<'a>;

    fn saved(&self) -> SavedMeasurements<'_> {
        let Measurements { warmup, numbers, counts, gauges, next_due: _ } = self;
        SavedMeasurements { warmup: *warmup, numbers, counts, gauges }
    }

    fn roots(&self, _: Show, _: &mut Roots) {}

    fn forget(&mut self, _: &World) {}

    fn size(&self) -> Size {
        const ENTRY: usize = 96;
        let numbers: usize = self.numbers.values().map(Vec::len).sum();
        let keys = self.numbers.keys().chain(self.counts.keys()).flat_map(|series| &series.key);
        let labels = keys.chain(self.counts.values().flat_map(BTreeMap::keys));
        let readings = self.gauges.values().flat_map(|gauge| gauge.held.keys());
        let texts = labels.map(|label| label.text.len()).chain(readings.map(Reading::text_length));
        let bytes = 16 * numbers + texts.map(|length| ENTRY + length).sum::<usize>();
        Size { measurements: bytes as u64, ..Size::default() }
    }
}
