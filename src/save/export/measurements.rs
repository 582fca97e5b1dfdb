//! What has been recorded and measured.

use super::Exporter;
use crate::engine::model::measurements::{Label, Reading, Real, SavedMeasurements};
use crate::save::sections as saved;

impl Exporter<'_> {
    pub(super) fn measurements(&self, all: SavedMeasurements) -> saved::Measurements {
        let SavedMeasurements { warmup, numbers, counts, gauges } = all;
        let name = |id| self.names.measures[id].clone();
        let mut section = saved::Measurements { warmup, ..saved::Measurements::default() };
        for (series, values) in numbers {
            let (name, values) = (name(series.measure), values.clone());
            match &series.key {
                None => section.records.push((name, values)),
                Some(key) => {
                    section.keyed_records.push(saved::KeyedRecord { name, key: label(key), values })
                }
            }
        }
        section.counts.extend(counts.iter().map(|(series, counts)| saved::Counts {
            name: name(series.measure),
            key: series.key.as_ref().map(label),
            counts: counts.iter().map(|(value, count)| (label(value), *count)).collect(),
        }));
        let begun = gauges.iter().filter(|(_, gauge)| gauge.has_begun);
        section.measures.extend(begun.map(|(id, gauge)| saved::Gauge {
            name: name(*id),
            reading: gauge.reading.as_ref().map(reading),
            since: gauge.since,
            held: gauge.held.iter().map(|(value, length)| (reading(value), *length)).collect(),
        }));
        section
    }
}

fn label(label: &Label) -> saved::Label {
    (label.order, label.text.clone())
}

fn reading(reading: &Reading) -> saved::Reading {
    match reading {
        Reading::Number(Real(number)) => saved::Reading::Number(*number),
        Reading::Category(category) => saved::Reading::Category(label(category)),
    }
}
