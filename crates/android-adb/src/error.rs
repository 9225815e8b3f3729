//! What can go wrong between this process and a phone.

use std::io;
use std::time::Duration;

use tapline_device::DeviceError;

/// Why adb could not reach a phone. A message gives the cause, then after `; ` what to do about it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AdbError {
    /// No server is running, and there is no `adb` program to start one.
    #[error(
        "adb is not installed; install Android's platform-tools, and put adb on PATH or set \
         ANDROID_HOME"
    )]
    NotInstalled,
    /// This is not an address that adb would accept.
    #[error(
        "`{0}` is not an adb server's address; write tcp:PORT, tcp:HOST:PORT or \
         localfilesystem:PATH, and check ADB_SERVER_SOCKET and ANDROID_ADB_SERVER_PORT"
    )]
    BadAddress(String),
    /// No server answers.
    #[error("no adb server answers at {address} ({reason}); run `adb start-server` there")]
    #[non_exhaustive]
    NoServer {
        /// Where it was sought.
        address: String,
        /// What happened instead.
        reason: String,
    },
    /// The server knows no phone.
    #[error("no phone is attached; plug one in and turn on USB debugging, or start an emulator")]
    NoPhone,
    /// No phone was named, and there are these.
    #[error("several phones are attached ({}); choose one with -d SERIAL", .0.join(", "))]
    SeveralPhones(Vec<String>),
    /// The server knows no phone with this serial.
    #[error("phone {0} is not attached; plug it in, or pick a serial from `tapline devices`")]
    UnknownSerial(String),
    /// A phone on the network did not take the connection.
    #[error("phone {serial} cannot be reached ({reason}); check its address and its debugging")]
    #[non_exhaustive]
    Unreachable {
        /// Its address.
        serial: String,
        /// What the server said.
        reason: String,
    },
    /// The phone with this serial does not trust this computer yet.
    #[error("phone {0} is unauthorized; unlock it and accept \"Allow USB debugging?\"")]
    Unauthorized(String),
    /// The phone with this serial is listed, but does not talk to the server.
    #[error("phone {0} is offline; plug it in again, or run `adb reconnect offline`")]
    Offline(String),
    /// This user may not open the USB device with this serial.
    #[error(
        "this user has no permissions for phone {0}; add a udev rule for it, join the plugdev \
         group, and plug it in again"
    )]
    NoPermissions(String),
    /// The phone is in a mode that runs no apps, such as `recovery`.
    #[error("phone {serial} is in {state} mode; start Android on it")]
    #[non_exhaustive]
    NotBooted {
        /// Its serial.
        serial: String,
        /// Its state, as adb names it.
        state: String,
    },
    /// No answer came in this time.
    #[error("no answer came over adb within {0:?}; check that the phone has not frozen")]
    TimedOut(Duration),
    /// The connection ended in mid-exchange, for this reason.
    #[error("the connection to the phone broke ({0}); check its cable or network")]
    Disconnected(String),
    /// The server or the phone turned a request down with these words.
    #[error("adb answered `{0}`; check that the phone is connected and runs Android 7 or later")]
    Rejected(String),
    /// A command died on every try, having printed this.
    #[error("a command keeps being killed on the phone ({0}); restart the phone")]
    Killed(String),
    /// The answer was not in adb's protocol.
    #[error("the answer is not in adb's protocol; check what listens at the adb server's address")]
    Garbled,
    /// A request or an answer is past the limit that this names.
    #[error("an exchange with the phone is past the limit of {0}")]
    TooLarge(&'static str),
}

impl AdbError {
    pub(crate) fn disconnected(error: io::Error) -> Self {
        Self::Disconnected(error.to_string())
    }

    /// Names the cause behind the server's refusal to select the phone `serial`.
    pub(crate) fn about_phone(self, serial: &str) -> Self {
        let Self::Rejected(said) = &self else { return self };
        let says = |words: &[&str]| words.iter().any(|word| said.contains(word));
        let serial = serial.to_owned();
        if says(&["not found"]) {
            Self::UnknownSerial(serial)
        } else if says(&["unauthorized", "still authorizing"]) {
            Self::Unauthorized(serial)
        } else if says(&["offline", "still connecting"]) {
            Self::Offline(serial)
        } else if says(&["permissions"]) {
            Self::NoPermissions(serial)
        } else {
            self
        }
    }
}

impl From<AdbError> for DeviceError {
    fn from(error: AdbError) -> Self {
        match error {
            AdbError::BadAddress(_) | AdbError::Killed(_) | AdbError::TooLarge(_) => {
                Self::Failed(error.to_string())
            }
            _ => Self::Lost(error.to_string()),
        }
    }
}
