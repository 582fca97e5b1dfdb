//! The words and the fields of players' answers, and of choices by score.

use serde_json::{Value as Json, json};

use super::fields::Fields;
use super::{Answer, Fit, Score};
use crate::ir::{Type, write_text};
use crate::world::{EntityId, Show, Value};

const SCORES_SHOWN: usize = 8;

pub(super) fn answer_words(
    agent: EntityId,
    label: &str,
    answer: Option<Answer>,
    show: Show,
) -> String {
    let (agent, label) = (show.entity(agent), write_text(label));
    match typed_fit(answer) {
        None => format!("{agent} chooses {label}"),
        Some(Fit::Arm(arm)) => format!("{agent} types {label}, which fits arm {}", arm + 1),
        Some(Fit::Else(_)) => format!("{agent} types {label}, which is left to `else`"),
        Some(Fit::AskedAgain) => format!("{agent} types {label}, which fits no arm"),
    }
}

/// Adds the fields that only a typed answer has.
pub(super) fn list_typing<F: Fields>(answer: Option<Answer>, out: &mut F) -> Result<(), F::Error> {
    let Some(fit) = typed_fit(answer) else { return Ok(()) };
    let arm = match fit {
        Fit::Arm(arm) | Fit::Else(arm) => Some(arm + 1),
        Fit::AskedAgain => None,
    };
    out.put("typing", true)?;
    out.put("arm", arm)?;
    out.put("fits", matches!(fit, Fit::Arm(_)))
}

fn typed_fit(answer: Option<Answer>) -> Option<Fit> {
    answer.filter(|answer| answer.question.is_typing).map(|answer| answer.fit)
}

pub(super) fn score_words(scores: &[Score], winner: usize, show: Show) -> String {
    let name = |Score { arm, binding, .. }: &Score| match binding.as_str() {
        "" => format!("arm {}", arm + 1),
        binding => format!("arm {} for {binding}", arm + 1),
    };
    let mut highest: Vec<&Score> = scores.iter().collect();
    highest.sort_by(|one, other| other.score.total_cmp(&one.score));
    let entry = |it: &&Score| {
        format!("{}: {}", name(it), show.brief(&Value::Number(it.score), Type::NUMBER))
    };
    let mut entries: Vec<String> = highest.iter().take(SCORES_SHOWN).map(entry).collect();
    entries.extend((scores.len() > SCORES_SHOWN).then(|| "…".to_owned()));
    format!("the highest score picks {} ({})", name(&scores[winner]), entries.join(", "))
}

pub(super) fn list_scores<F: Fields>(
    scores: &[Score],
    winner: usize,
    out: &mut F,
) -> Result<(), F::Error> {
    let binding = |it: &Score| Some(it.binding.clone()).filter(|words| !words.is_empty());
    let entry = |it: &Score| json!({ "arm": it.arm + 1, "for": binding(it), "score": it.score });
    out.put("chooser", "most")?;
    out.put("arm", scores[winner].arm + 1)?;
    out.put("for", binding(&scores[winner]))?;
    out.put("scores", scores.iter().map(entry).collect::<Vec<Json>>())
}

pub(super) fn finish_words(
    agent: Option<EntityId>,
    words: &str,
    score: Option<f64>,
    show: Show,
) -> String {
    let whose = agent.map_or(String::new(), |agent| format!(" for {}", show.entity(agent)));
    let score = score.map_or(String::new(), |score| {
        format!(", with a score of {}", show.brief(&Value::Number(score), Type::NUMBER))
    });
    format!("the game is finished{whose}{score}: {}", write_text(words))
}
