//! A save: a scenario's text, and a run of it twice over.
//!
//! The *image* is a dump of this build's structures, which goes on to the byte. The *snapshot* is by
//! name. It serves any other build, and an edited scenario.

pub(crate) mod envelope;
pub(crate) mod evtc;
mod migration;
mod portable;
mod supplement;

use migration::{Migration, Misfit, retire, retired_events};
use serde::{Deserialize, Serialize, Serializer};

use crate::base::stack::with_room;
use crate::compile::{Compiled, Snippet};
use crate::engine::{Run, Settings, Transcript};
use crate::ir::Time;
use crate::save::envelope::{Kind, MAX_BYTES, Refusal, seal};
use crate::save::evtc::Sources;
use crate::save::portable::{RetiredEvent, Snapshot};
use crate::save::supplement::Supplement;
use crate::source::{Diagnostic, SourceMap};

/// Format 1, after the header. In format 2 a [`Transcript`] comes before it, and a supplement ends its snapshot.
#[derive(Serialize, Deserialize)]
struct Save<'a> {
    sources: Sources,
    /// Each is `name=value`.
    params: Vec<String>,
    retired: Vec<RetiredEvent>,
    #[serde(serialize_with = "in_one_piece")]
    snapshot: &'a [u8],
    seal: u64,
    #[serde(serialize_with = "in_one_piece")]
    image: &'a [u8],
}

/// How a save is to go on. What is not given stays as it was saved.
#[derive(Default)]
pub(crate) struct Resumption {
    pub scenario: Option<Compiled>,
    pub seed: Option<u64>,
    pub params: Vec<String>,
    pub horizon: Option<Time>,
    pub megabytes: Option<u32>,
    /// A PO file's name and content.
    pub translation: Option<(String, Vec<u8>)>,
    pub is_traced: bool,
    pub is_attended: bool,
}

pub(crate) struct Resumed {
    pub compiled: Compiled,
    pub run: Run,
    /// A line for each thing that was dropped or restarted.
    pub losses: Vec<String>,
}

/// Why a save cannot go on.
pub(crate) enum Fault {
    Refused(Refusal),
    /// It has this seed, and another was asked for.
    Seed(u64),
    Compile(Vec<Diagnostic>, SourceMap),
    Run(Box<Diagnostic>, SourceMap),
}

#[derive(Debug, thiserror::Error)]
#[error("the run is too large to save: a save holds {} GB at most", MAX_BYTES >> 30)]
pub(crate) struct TooLarge;

impl From<Refusal> for Fault {
    fn from(refusal: Refusal) -> Fault {
        Fault::Refused(refusal)
    }
}

fn in_one_piece<S: Serializer>(bytes: &&[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

pub(crate) fn write(compiled: &Compiled, run: &Run) -> Result<Vec<u8>, TooLarge> {
    let encode = || {
        let snapshot = postcard::to_stdvec(&migration::snapshot(run, &compiled.program))?;
        let image = postcard::to_stdvec(&(compiled.program.depth, run))?;
        let mut save = Save {
            sources: Sources::of(compiled),
            params: run.settings.param_texts.clone(),
            retired: retired_events(&compiled.program),
            snapshot: &snapshot,
            seal: 0,
            image: &image,
        };
        save.seal = save.right_seal()?;
        Kind::Save.write(&(run.transcript(), save))
    };
    with_room(compiled.program.depth, encode)
        .ok()
        .filter(|bytes| bytes.len() <= MAX_BYTES)
        .ok_or(TooLarge)
}

pub(crate) fn read(bytes: &[u8], mut asked: Resumption) -> Result<Resumed, Fault> {
    let (transcript, mut save): (Transcript, Save) = match Kind::Save.version_of(bytes) {
        Some(1) => {
            (Transcript { is_partial: true, ..Transcript::default() }, Kind::Save.read(bytes)?)
        }
        _ => Kind::Save.read(bytes)?,
    };
    save.sources.check()?;
    if save.right_seal() != Ok(save.seal) {
        // Only the very build that wrote an image can read it.
        save.image = &[];
    }
    let is_carried = asked.scenario.is_some();
    let scenario = asked.scenario.take();
    let (same, edited) = match scenario {
        Some(scenario) if Sources::of(&scenario).has_text_of(&save.sources) => {
            (Some(scenario), None)
        }
        edited => (None, edited),
    };
    let old = same.map_or_else(|| save.compile(), Ok)?;
    let params = || save.params.iter().chain(&asked.params);
    let depths = edited.iter().chain([&old]).map(|it| it.depth_with(params()));
    let depth = depths.fold(save.depth(), usize::max);
    with_room(depth, || resume(&save, transcript, old, edited, asked, is_carried))
}

fn resume(
    save: &Save,
    transcript: Transcript,
    mut old: Compiled,
    edited: Option<Compiled>,
    asked: Resumption,
    is_carried: bool,
) -> Result<Resumed, Fault> {
    let pristine = old.clone();
    old.program.depth = old.program.depth.max(save.depth());
    save.retired.iter().for_each(|event| retire(&mut old.program, event));

    let is_edited = edited.is_some() || !asked.params.iter().all(|it| save.has_param(it));
    let image = (!is_edited).then(|| save.image()).flatten();
    let mut resumed =
        match image.filter(|run| asked.horizon.is_none_or(|it| run.settings.horizon == Some(it))) {
            Some(run) => Resumed { compiled: asked.translated(old)?, run, losses: Vec::new() },
            None => {
                save.carry(&old, asked.translated(edited.unwrap_or(pristine))?, &asked, is_edited)?
            }
        };
    if let Some(loss) = resumed.losses.first().filter(|_| !is_edited && !is_carried) {
        return Err(Refusal::Damaged(format!("it does not fit its own scenario ({loss})")).into());
    }
    let Resumed { compiled, run, .. } = &mut resumed;
    if asked.seed.is_some_and(|seed| seed != run.world.seed()) {
        return Err(Fault::Seed(run.world.seed()));
    }
    *run.transcript_mut() = transcript;
    (run.settings.is_traced, run.settings.megabytes) = (asked.is_traced, asked.megabytes);
    run.attend(&compiled.program, asked.is_attended)
        .map_err(|error| Fault::Run(Box::new(error), compiled.program.sources.clone()))?;
    Ok(resumed)
}

impl Resumption {
    fn translated(&self, mut compiled: Compiled) -> Result<Compiled, Fault> {
        let Some((name, po)) = &self.translation else { return Ok(compiled) };
        match crate::lang::translate(&mut compiled.program, name, po) {
            Ok(_) => Ok(compiled),
            Err(errors) => Err(Fault::Compile(errors, compiled.program.sources.clone())),
        }
    }
}

impl Save<'_> {
    fn right_seal(&self) -> postcard::Result<u64> {
        let lists = postcard::to_stdvec(&(&self.params, &self.retired))?;
        Ok(seal(self.sources.parts().chain([&lists, self.snapshot, self.image])))
    }

    /// The run as it was.
    fn image(&self) -> Option<Run> {
        let (depth, run) = postcard::take_from_bytes(self.image).ok()?;
        with_room(depth, || postcard::from_bytes(run).ok())
    }

    /// The depth that the image starts with. Steps from outside may have made it more than the scenario's.
    fn depth(&self) -> usize {
        postcard::from_bytes(self.image).unwrap_or(0)
    }

    fn compile(&self) -> Result<Compiled, Fault> {
        let (compiled, mut diagnostics) = self.sources.compile();
        diagnostics.retain(Diagnostic::is_error);
        if diagnostics.is_empty() {
            Ok(compiled)
        } else {
            Err(Fault::Compile(diagnostics, compiled.program.sources.clone()))
        }
    }

    fn read_snapshot(&self) -> Option<(Snapshot, Supplement)> {
        match postcard::take_from_bytes(self.snapshot).ok()? {
            (snapshot, []) => Some((snapshot, Supplement::default())),
            (snapshot, rest) => match postcard::take_from_bytes(rest).ok()? {
                (supplement, []) => Some((snapshot, supplement)),
                _ => None,
            },
        }
    }

    fn has_param(&self, text: &str) -> bool {
        self.params.iter().any(|own| own == text)
    }

    fn carry(
        &self,
        old: &Compiled,
        mut new: Compiled,
        asked: &Resumption,
        is_edited: bool,
    ) -> Result<Resumed, Fault> {
        let Some((snapshot, supplement)) = self.read_snapshot() else {
            return Err(Refusal::damaged("its run cannot be read").into());
        };
        let horizon = asked.horizon.or(snapshot.horizon);
        if horizon.is_some_and(|length| !(0..=crate::ir::END_OF_TIME).contains(&length)) {
            return Err(Refusal::damaged("its horizon is out of range").into());
        }
        let mut settings = Settings {
            seed: snapshot.seed,
            is_traced: asked.is_traced,
            horizon,
            megabytes: asked.megabytes,
            ..Settings::default()
        };
        let mut losses = Vec::new();
        for text in &self.params {
            if set_param(&mut settings, &mut new, Snippet { origin: "<param>", text }).is_err() {
                losses.push(format!(
                    "dropped the setting `{text}`: there is no such param, or it has another type"
                ));
            }
        }
        for text in &asked.params {
            set_param(&mut settings, &mut new, Snippet { origin: "<param>", text })
                .map_err(|errors| Fault::Compile(errors, new.program.sources.clone()))?;
        }
        let carry = Migration {
            snapshot: &snapshot,
            supplement: &supplement,
            old: &old.program,
            is_edited,
        };
        match carry.into_run(&mut new.program, settings) {
            Ok((run, more)) => Ok(Resumed { compiled: new, run, losses: [losses, more].concat() }),
            Err(Misfit::Nonsense(what)) => Err(Refusal::Damaged(what).into()),
            Err(Misfit::Run(error)) => Err(Fault::Run(Box::new(error), new.into_program().sources)),
        }
    }
}

/// Gives a param a value, in place of any that it had been given, and keeps its text for a save.
pub(crate) fn set_param(
    settings: &mut Settings,
    compiled: &mut Compiled,
    snippet: Snippet,
) -> Result<(), Vec<Diagnostic>> {
    let (id, value) = compiled.setting(snippet)?;
    if let Some(earlier) = settings.params.iter().position(|(param, _)| *param == id) {
        settings.params.remove(earlier);
        settings.param_texts.remove(earlier);
    }
    settings.params.push((id, value));
    settings.param_texts.push(snippet.text.to_owned());
    Ok(())
}
