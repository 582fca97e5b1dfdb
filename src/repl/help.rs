use crate::source::did_you_mean;

const COMMANDS: &[(&str, &str)] = &[
    ("EXPRESSION", "its value, as in `ann believes vase in study`"),
    ("find BINDER", "all that match, as in `find p: Person where p in hall`"),
    (":run [DURATION]", "run that long, or until nothing more can happen (an hour at most)"),
    (
        ":run until C [within DURATION]",
        "run until a condition holds, an event begins or a rule fires",
    ),
    (":step [N]", "run to the next instant in which something happens"),
    (":back [DURATION|to TIME]", "go back in time; alone, it undoes the last command"),
    (":why P", "the causes of an event, a rule's firing or a value"),
    (":whynot [P]", "what is in the way of an event, a rule or a condition"),
    (":set CHANGES", "change the world, as in `:set ann.money += 5`"),
    (
        ":start EVENT",
        "ask for an event; `cancel`, `spawn`, `remove`, `narrate`, `let` and `var` work too",
    ),
    (
        ":answer [LABEL|KEY|WORDS]",
        "answer a choice or take an offer, and finish the `:run`; alone, the menu",
    ),
    (":as [AGENT]", "read that agent's beliefs, or reality again"),
    (":queue AGENT", "the agent's events by rank, and why each waits"),
    (":plan [AGENT]", "the agent's goals and plans, or the director's"),
    (
        ":trace [N|story|on|off]",
        "the trace so far, its last lines or the story; show or hide it as it comes",
    ),
    (":panels [AGENT]", "what that agent's panels show, or those of every player"),
    (":measures", "what has been recorded and measured so far"),
    (":save FILE", "save the run as it stands"),
    (":load FILE", "go on from a save; `:reload` then carries it over to the files as they are"),
    (":reload", "read the files again, and play your steps again up to the present"),
    (":restart", "read the files again, and start at 0s"),
    (":help", "this list"),
    (":quit", "leave; so does Ctrl-D. Ctrl-C stops a long `:run`"),
];

pub(super) fn lines() -> impl Iterator<Item = String> {
    COMMANDS.iter().map(|(usage, meaning)| format!("{usage:<32}{meaning}"))
}

pub(crate) fn command_names() -> impl Iterator<Item = &'static str> {
    COMMANDS
        .iter()
        .filter_map(|(usage, _)| usage.split(' ').next())
        .filter(|name| name.starts_with(':'))
}

/// The message for a line that starts with a command's bare name.
pub(super) fn lacks_colon(word: &str) -> Option<String> {
    let name = match word {
        "?" | "h" => "help",
        "exit" | "q" => "quit",
        _ => word,
    };
    let command = command_names().find(|command| command[1..] == *name)?;
    Some(format!("error: a command starts with a colon: type `{command}`"))
}

pub(super) fn unknown(command: &str) -> String {
    let hint = did_you_mean(command, command_names().collect::<Vec<_>>());
    format!(
        "error: there is no command `{command}`; {}",
        hint.as_deref().unwrap_or("`:help` lists them")
    )
}
