//! What has been recorded and measured. A measure that an edit adds or changes starts at the edit.

use std::collections::BTreeMap;

use super::values::{check_counts, may_fit, real, time};
use super::{Importer, Migrated, ensure};
use crate::engine::model::measurements::{Label, Measurements, Reading, Real, SeriesId};
use crate::ir::{Measure, MeasureId, Type};
use crate::save::sections as saved;

pub(super) fn restore(importer: &mut Importer) -> Migrated {
    let saved = &importer.saved.measurements;
    let mut all = Measurements::starting_at(importer.engine.program, time(saved.warmup)?);
    let plain = saved.records.iter().map(|(name, values)| (name, None, values));
    let keyed = saved.keyed_records.iter().map(|it| (&it.name, Some(&it.key), &it.values));
    for (name, key, values) in plain.chain(keyed).filter(|(.., values)| !values.is_empty()) {
        if let Some(series) = series(importer, name, key) {
            all.restore_numbers(series, values.iter().copied().map(real).collect::<Migrated<_>>()?);
        }
    }
    let counts = saved.counts.iter().flat_map(|series| &series.counts);
    check_counts([counts.fold(0, |sum, (_, count)| count.saturating_add(sum))])?;
    for saved::Counts { name, key, counts } in &saved.counts {
        let Some(series) = series(importer, name, key.as_ref()) else { continue };
        let ty = importer.engine.program.measures[series.measure].ty;
        for (value, count) in counts.iter().filter(|(_, count)| *count > 0) {
            all.add_count(series.clone(), label(importer, value, ty), *count);
        }
    }
    saved.measures.iter().try_for_each(|gauge| restore_gauge(importer, gauge, &mut all))?;
    *importer.engine.state.restoring().measurements = all;
    Ok(())
}

/// What a name stood for, and what it stands for now.
fn measures_named<'a>(
    importer: &Importer<'a>,
    name: &str,
) -> Option<(&'a Measure, MeasureId, &'a Measure)> {
    let (old, new) = importer.old.measures.find(name).zip(importer.new.measures.find(name))?;
    Some((&importer.old.program.measures[old], new, &importer.engine.program.measures[new]))
}

/// Where the values of a `record` go, if it still has values and keys of their types.
fn series(importer: &mut Importer, name: &str, key: Option<&saved::Label>) -> Option<SeriesId> {
    let kept = measures_named(importer, name).filter(|(old, _, new)| {
        let keeps_key = old.key.zip(new.key).is_some_and(|(old, new)| may_fit(old, new));
        new.watched.is_none() && may_fit(old.ty, new.ty) && (key.is_none() || keeps_key)
    });
    let Some((_, measure, new)) = kept else {
        let loss =
            format!("dropped the measurements of {name}: they are no longer recorded as they were");
        // All the keys of a name go together, and one line tells of them.
        if !importer.report.losses.contains(&loss) {
            importer.report.losses.push(loss);
        }
        return None;
    };
    Some(SeriesId { measure, key: key.zip(new.key).map(|(key, ty)| label(importer, key, ty)) })
}

fn restore_gauge(
    importer: &mut Importer,
    saved: &saved::Gauge,
    all: &mut Measurements,
) -> Migrated {
    let (name, program) = (&saved.name, importer.engine.program);
    let Some((old, id, new)) = measures_named(importer, name) else {
        let loss = format!("dropped the measurements of {name}: it is no longer a measure");
        importer.report.losses.push(loss);
        return Ok(());
    };
    let is_same = old.watched.zip(new.watched).is_some_and(|(was, is)| {
        let (was, is) = (&importer.old.program.conditions[was].expr, &program.conditions[is].expr);
        may_fit(old.ty, new.ty) && importer.edit.is_written_alike(was, is)
    });
    if !is_same {
        importer.report.losses.push(format!("restarted the measure {name}: it has changed"));
        return Ok(());
    }
    let (mut held, mut total) = (BTreeMap::new(), 0);
    for (value, length) in &saved.held {
        total += time(*length)?;
        ensure(*length > 0 && total <= saved.since, "a measure has lasted longer than its run")?;
        *held.entry(reading(importer, value, new.ty)?).or_default() += length;
    }
    ensure(time(saved.since)? <= importer.engine.world.now(), "a measure runs past its clock")?;
    let reading = saved.reading.as_ref().map(|it| reading(importer, it, new.ty)).transpose()?;
    all.restore_gauge(id, (reading, saved.since), held);
    Ok(())
}

fn reading(importer: &Importer, saved: &saved::Reading, ty: Type) -> Migrated<Reading> {
    Ok(match saved {
        saved::Reading::Number(number) => Reading::Number(Real(real(*number)? + 0.0)),
        saved::Reading::Category(value) => Reading::Category(label(importer, value, ty)),
    })
}

/// An enum's member takes its new place. One that is gone keeps its values, and sorts last.
fn label(importer: &Importer, (order, text): &saved::Label, ty: Type) -> Label {
    let Type::Enum(id) = ty else { return Label { order: *order, text: text.clone() } };
    let position = importer.engine.program.enums[id].members.iter().position(|it| it == text);
    Label { order: position.map_or(i64::MAX, |it| it as i64), text: text.clone() }
}
