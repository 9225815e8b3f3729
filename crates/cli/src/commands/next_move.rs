//! The commands that take an unfinished run further.

use tapline_host::model::{Run, WaitReason, Waiting};

use super::Context;

/// The lines that say how to go on with an unfinished run. The last one is the command, which ends
/// in `resume` and its `flags`.
pub(crate) fn next_move(context: &Context, run: &Run, flags: &str) -> Option<String> {
    if run.status.has_ended() {
        return None;
    }
    let resume = context.command("resume", &run.id) + flags;
    let Some(waiting) = run.open_question() else {
        return Some(format!("to go on: {resume}"));
    };
    let line = |(case, command): (Option<&str>, String)| {
        let then =
            if waiting.secret.is_some() { flags.to_owned() } else { format!(" && {resume}") };
        format!("{}: {command}{then}", case.unwrap_or("to go on"))
    };
    Some(answers(context, &run.id, waiting).into_iter().map(line).collect::<Vec<_>>().join("\n"))
}

/// The commands that answer a question. Each but the usual one comes with the case that it is for.
pub(crate) fn answers(
    context: &Context,
    run_id: &str,
    waiting: &Waiting,
) -> Vec<(Option<&'static str>, String)> {
    // The number keeps a command that is given late, or twice, from deciding the next question.
    let command = |verb, rest: &str| {
        format!("{} --question {}{rest}", context.command(verb, run_id), waiting.number)
    };
    match (&waiting.secret, waiting.reason) {
        (Some(name), _) => {
            vec![(None, format!("{} -p {name}=VALUE", context.command("resume", run_id)))]
        }
        (_, WaitReason::Input) => vec![(None, command("answer", " VALUE"))],
        (_, WaitReason::Approval) => {
            vec![(Some("to refuse"), command("deny", "")), (None, command("approve", ""))]
        }
        _ => vec![
            (Some("if it did not happen"), command("resolve", " --not-done")),
            (Some("if it happened"), command("resolve", " --done")),
        ],
    }
}
