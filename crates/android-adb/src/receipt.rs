//! Receipts: how an action is sent at most once, and how its fate is learnt afterwards.
//!
//! A receipt is a file on the phone that is only appended to, and whose first line decides:
//!
//! ```text
//! fenced                  the action has not run, and never will
//! started PID KIND        the shell or helper PID has the right to run it...
//! done STATUS             ...and has finished; its output is in a file beside the receipt
//! ```

mod script;
mod verdict;

use tapline_device::{Delivery, DeviceError, Ticket};

use self::script::{NOT_CLAIMED, Scripts};
use crate::AdbError;
use crate::command::{Command, FAILED_MIDWAY, Kind};
use crate::link::{COMMAND_TIME, Link, MAX_LINE_BYTES};

/// Runs `command`, unless its ticket is spent.
pub(crate) async fn deliver(
    link: &Link,
    command: &Command,
    ticket: &Ticket,
) -> Result<Delivery, DeviceError> {
    let scripts = Scripts::new(ticket)?;
    let inline = scripts.act(command);
    // adbd logs command lines, and adb limits their length. Neither is true of stdin.
    let (line, stdin) = if ticket.secret || inline.len() > MAX_LINE_BYTES {
        (scripts.act_from_stdin(command), command.code.as_str())
    } else {
        (inline, "")
    };
    let finished = link.run_once(&line, stdin, command.allowed).await.map_err(in_doubt)?;
    match finished.status {
        NOT_CLAIMED => Ok(Delivery::NotSent),
        0 if let Some(delivery) = verdict::of_act(command.kind, &finished.stdout()) => Ok(delivery),
        // The shell itself was killed, perhaps before it claimed the ticket.
        _ => settle(link, ticket).await,
    }
}

/// Holds the ticket while `action` is carried out by other means than the shell.
pub(crate) async fn deliver_by(
    link: &Link,
    action: impl Future<Output = Result<Delivery, AdbError>>,
    ticket: &Ticket,
) -> Result<Delivery, DeviceError> {
    let mut holder = link.shell(&Scripts::new(ticket)?.hold()).await.map_err(in_doubt)?;
    if !link.attend(COMMAND_TIME, holder.first_output()).await.map_err(in_doubt)? {
        return Ok(Delivery::NotSent);
    }
    let delivery = action.await.map_err(in_doubt)?;
    let status = if matches!(delivery, Delivery::Sent(_)) { 0 } else { FAILED_MIDWAY };
    link.attend(COMMAND_TIME, holder.finish(&format!("{status}\n"))).await.map_err(in_doubt)?;
    Ok(delivery)
}

/// Where the helper is to keep the ticket's receipt.
pub(crate) fn path(ticket: &Ticket) -> Result<String, DeviceError> {
    Ok(Scripts::new(ticket)?.path())
}

/// What became of an action that the helper has ended with this status and output.
pub(crate) fn of_helper(status: i32, output: &str) -> Delivery {
    if status == i32::from(NOT_CLAIMED) {
        return Delivery::NotSent;
    }
    verdict::of_finished(Kind::Android, status, output)
}

/// Fences the ticket if it is unused, and tells what became of its action.
pub(crate) async fn settle(link: &Link, ticket: &Ticket) -> Result<Delivery, DeviceError> {
    let finished = link.run(&Scripts::new(ticket)?.settle()).await.map_err(in_doubt)?;
    match finished.status {
        0 => Ok(verdict::of_settle(&finished.stdout(), ticket)),
        status => Err(DeviceError::Lost(format!("reading a receipt ended with status {status}"))),
    }
}

/// Once a command may have left, every other error would claim that nothing happened.
pub(crate) fn in_doubt(error: AdbError) -> DeviceError {
    DeviceError::Lost(error.to_string())
}
