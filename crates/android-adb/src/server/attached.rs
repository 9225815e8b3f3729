//! The server's list of phones.

use serde::Serialize;

use crate::AdbError;

const STATES: &[&str] = &[
    "device",
    "offline",
    "unauthorized",
    "authorizing",
    "connecting",
    "no permissions",
    "bootloader",
    "recovery",
    "rescue",
    "sideload",
    "detached",
    "host",
];

/// A phone that the adb server knows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Attached {
    /// The name that picks it.
    pub serial: String,
    /// Its state as adb names it: `device` if it can be used, else `offline`, `unauthorized`, ...
    pub state: String,
    /// Its model, if it has told it.
    pub model: Option<String>,
}

impl Attached {
    /// Whether it can be used, and if not, why.
    pub fn ready(&self) -> Result<(), AdbError> {
        let serial = self.serial.clone();
        Err(match self.state.as_str() {
            "device" => return Ok(()),
            "unauthorized" | "authorizing" => AdbError::Unauthorized(serial),
            "offline" | "connecting" | "detached" => AdbError::Offline(serial),
            "no permissions" => AdbError::NoPermissions(serial),
            state => AdbError::NotBooted { serial, state: state.to_owned() },
        })
    }

    /// Reads a line of `host:devices-l`. Both a serial and a state can hold spaces.
    pub(super) fn parse(line: &str) -> Option<Self> {
        let line = line.replace(['\t', ';'], " ") + " ";
        let known =
            STATES.iter().filter_map(|state| Some((line.find(&format!(" {state} "))?, *state)));
        let (serial, state) = match known.min() {
            Some((at, state)) => (line[..at].trim(), state),
            None => {
                let mut words = line.split_whitespace();
                (words.next()?, words.next()?)
            }
        };
        let model = line.split_whitespace().find_map(|word| word.strip_prefix("model:"));
        Some(Self {
            serial: serial.to_owned(),
            state: state.to_owned(),
            model: model.map(|model| model.replace('_', " ")),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn serials_and_states_may_hold_spaces() {
        for (line, serial, state) in [
            ("A1     device usb:1-1 product:p model:Fone_2 device:d", "A1", "device"),
            ("adb-A1 (2)._adb-tls._tcp offline", "adb-A1 (2)._adb-tls._tcp", "offline"),
            ("A1  no permissions (is the device in udev?) usb:1-1", "A1", "no permissions"),
            ("A1\tdreaming", "A1", "dreaming"),
        ] {
            let phone = Attached::parse(line).unwrap();
            assert_eq!((phone.serial.as_str(), phone.state.as_str()), (serial, state));
        }
        assert_eq!(Attached::parse(""), None);
    }
}
