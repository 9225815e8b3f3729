//! The host's half of the receipt protocol: what the scripts' answers mean.

use tapline_device::{Delivery, Reply, Ticket};

use super::script::{MAX_OUTPUT_BYTES, kind_word};
use crate::command::{FAILED_MIDWAY, Kind};
use crate::output::{excerpt, refusal, sections};

pub(super) fn of_act(kind: Kind, answer: &str) -> Option<Delivery> {
    let (output, status) = answer.strip_suffix('\n')?.rsplit_once('\n')?;
    Some(of_finished(kind, status.parse().ok()?, output))
}

pub(super) fn of_settle(answer: &str, ticket: &Ticket) -> Delivery {
    let unknown = |why: &str| Delivery::Unknown(why.to_owned());
    let [boot_id, liveness, receipt, output] = sections(answer);
    // A reboot can lose a receipt's last writes, or all of it.
    if boot_id.trim() != ticket.receipts.boot_id {
        return unknown("the phone has rebooted since the action was due");
    }
    let claim: Vec<&str> = receipt.lines().next().unwrap_or_default().split(' ').collect();
    let status = receipt.lines().find_map(|line| line.strip_prefix("done ")?.parse().ok());
    match (claim.as_slice(), status) {
        (["fenced"], _) => Delivery::NotSent,
        (["started", _, kind], Some(status)) if *kind != kind_word(Kind::Script) => {
            of_finished(Kind::Android, status, output)
        }
        // The output might hold the secret, so the phone has not kept it.
        (["started", _, _], Some(status)) if ticket.secret => Delivery::Sent(Reply::lost(status)),
        (["started", _, _], Some(status)) => of_finished(Kind::Script, status, output),
        (["started", ..], _) if liveness.trim() == "alive" => Delivery::Running,
        (["started", ..], _) => unknown("its command was killed on the phone"),
        _ => unknown("its receipt is gone from the phone"),
    }
}

pub(super) fn of_finished(kind: Kind, status: i32, output: &str) -> Delivery {
    match (kind, status, refusal(output)) {
        (Kind::Script, ..) if output.len() >= MAX_OUTPUT_BYTES => Delivery::Sent(Reply::new(
            status,
            format!("[only the last 512 KiB are kept]\n{output}"),
        )),
        (Kind::Script, ..) => Delivery::Sent(Reply::new(status, output)),
        (_, FAILED_MIDWAY, cause) => Delivery::Unknown(format!(
            "it failed after it had begun: {}",
            cause.unwrap_or_else(|| excerpt(output))
        )),
        (_, _, Some(cause)) => Delivery::Refused(cause),
        (_, 0, None) => Delivery::Sent(Reply::default()),
        (_, _, None) => Delivery::Unknown(format!(
            "its command ended with status {status}: {}",
            excerpt(output)
        )),
    }
}

#[cfg(test)]
mod tests {
    use tapline_device::Receipts;

    use super::*;
    use crate::output::DIVIDER;

    const XIAOMI: &str = "java.lang.SecurityException: requires INJECT_EVENTS permission\n";

    fn ticket() -> Ticket {
        Receipts::new("folder", "b1").ticket(1)
    }

    fn settled(liveness: &str, receipt: &str, output: &str) -> Delivery {
        of_settle(&["b1\n", liveness, receipt, output].join(&format!("{DIVIDER}\n")), &ticket())
    }

    #[test]
    fn the_first_line_of_a_receipt_decides() {
        assert_eq!(settled("", "fenced\nstarted 7 android\n", ""), Delivery::NotSent);
        let sent = Delivery::Sent(Reply::default());
        assert_eq!(settled("", "started 7 android\nfenced\ndone 0\n", ""), sent);
    }

    #[test]
    fn an_unfinished_action_is_running_only_while_it_lives() {
        assert_eq!(settled("alive\n", "started 7 android\n", ""), Delivery::Running);
        assert!(matches!(settled("", "started 7 android\n", ""), Delivery::Unknown(_)));
    }

    #[test]
    fn a_missing_receipt_or_a_reboot_proves_nothing() {
        assert!(matches!(settled("", "", ""), Delivery::Unknown(why) if why.contains("gone")));
        let fenced_after_reboot = format!("b2\n{DIVIDER}\n{DIVIDER}\nfenced\n{DIVIDER}\n");
        let delivery = of_settle(&fenced_after_reboot, &ticket());
        assert!(matches!(delivery, Delivery::Unknown(why) if why.contains("rebooted")));
    }

    #[test]
    fn a_script_that_holds_a_secret_has_no_output_in_its_receipt() {
        let receipt = format!("b1\n{DIVIDER}\n{DIVIDER}\nstarted 7 script\ndone 0\n{DIVIDER}\n");
        for (secret, reply) in [(false, Reply::new(0, "")), (true, Reply::lost(0))] {
            assert_eq!(of_settle(&receipt, &ticket().with_secret(secret)), Delivery::Sent(reply));
        }
    }

    #[test]
    fn a_refusal_counts_only_if_nothing_came_before_it() {
        assert!(matches!(
            settled("", "started 7 android\ndone 255\n", XIAOMI),
            Delivery::Refused(_)
        ));
        assert!(matches!(
            settled("", "started 7 android\ndone 98\n", XIAOMI),
            Delivery::Unknown(_)
        ));
        assert!(matches!(of_act(Kind::Android, "Killed\n\n137\n"), Some(Delivery::Unknown(_))));
    }

    #[test]
    fn a_scripts_output_and_status_are_its_own() {
        let output = format!("Error: no\n{DIVIDER}\ndone 0");
        let sent = Delivery::Sent(Reply::new(99, &output));
        assert_eq!(settled("", "started 7 script\ndone 99\n", &output), sent);
        assert_eq!(of_act(Kind::Script, &format!("{output}\n99\n")), Some(sent));
    }
}
