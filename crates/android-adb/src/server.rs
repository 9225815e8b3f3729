//! The adb server, which knows the phones.

mod address;
mod attached;
mod launch;

use std::env;
use std::fmt;
use std::time::Duration;

use self::address::Address;
pub use self::attached::Attached;
use crate::socket::{Socket, within};
use crate::{AdbError, AdbPhone, Options};

const QUERY_TIME: Duration = Duration::from_secs(10);

/// An adb server. Making one does no I/O, and it displays as its address.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Server {
    address: Address,
}

impl Server {
    /// The server that `adb` would use: the one at `ADB_SERVER_SOCKET`, else at
    /// `ANDROID_ADB_SERVER_ADDRESS` and `ANDROID_ADB_SERVER_PORT`, else on local port 5037.
    pub fn from_env() -> Result<Self, AdbError> {
        Address::from_variables(|name| env::var(name).ok()).map(|address| Self { address })
    }

    /// The server at `tcp:PORT`, `tcp:HOST:PORT` or, on Unix, `localfilesystem:PATH`.
    pub fn at(address: &str) -> Result<Self, AdbError> {
        Address::parse(address).map(|address| Self { address })
    }

    /// Lists the phones. Like `adb`, this starts a missing server unless its host was named.
    pub async fn devices(&self) -> Result<Vec<Attached>, AdbError> {
        let list = match self.query("host:devices-l", QUERY_TIME).await {
            Err(AdbError::NoServer { .. }) if self.address.is_ours_to_start() => {
                launch::start_server(&self.address).await?;
                self.query("host:devices-l", QUERY_TIME).await?
            }
            answer => answer?,
        };
        Ok(list.lines().filter_map(Attached::parse).collect())
    }

    /// The phone with this serial, or else the only one, if it can be used now. A `HOST:PORT`
    /// serial is connected if need be.
    pub async fn phone(
        &self,
        serial: Option<&str>,
        options: Options,
    ) -> Result<AdbPhone, AdbError> {
        let attached = self.devices().await?;
        let serial = match (serial, attached.as_slice()) {
            (Some(serial), _) => serial,
            (None, [only]) => &only.serial,
            (None, []) => return Err(AdbError::NoPhone),
            (None, several) => {
                let serials = several.iter().map(|phone| phone.serial.clone());
                return Err(AdbError::SeveralPhones(serials.collect()));
            }
        };
        match readiness(&attached, serial) {
            Err(AdbError::UnknownSerial(_)) if is_network_address(serial) => {
                self.connect_phone(serial, options.answer_timeout).await?;
                readiness(&self.devices().await?, serial)?;
            }
            readiness => readiness?,
        }
        Ok(self.phone_unchecked(serial, options))
    }

    /// The phone with this serial, whether or not it is there yet. This does no I/O.
    pub fn phone_unchecked(&self, serial: &str, options: Options) -> AdbPhone {
        AdbPhone::new(self.clone(), serial, options)
    }

    /// A name that is the same however the address was spelled.
    pub(crate) fn identity(&self) -> String {
        self.address.canonical().to_string()
    }

    pub(crate) async fn socket(&self) -> Result<Socket, AdbError> {
        self.address.connect().await.map_err(|error| AdbError::NoServer {
            address: self.to_string(),
            reason: error.to_string(),
        })
    }

    /// Makes a fresh connection to a phone on the network.
    pub(crate) async fn reconnect_phone(
        &self,
        serial: &str,
        allowed: Duration,
    ) -> Result<(), AdbError> {
        // While a dead connection is listed, the server only answers "already connected".
        match self.query(&format!("host:disconnect:{serial}"), allowed).await {
            Ok(_) | Err(AdbError::Rejected(_)) => self.connect_phone(serial, allowed).await,
            Err(error) => Err(error),
        }
    }

    async fn connect_phone(&self, serial: &str, allowed: Duration) -> Result<(), AdbError> {
        // The server accepts this request even when it fails: only its words tell.
        let said = self.query(&format!("host:connect:{serial}"), allowed).await?;
        let serial = serial.to_owned();
        if said.starts_with("connected to") || said.starts_with("already connected to") {
            Ok(())
        } else if said.starts_with("failed to authenticate") {
            Err(AdbError::Unauthorized(serial))
        } else {
            Err(AdbError::Unreachable { serial, reason: said })
        }
    }

    async fn query(&self, request: &str, allowed: Duration) -> Result<String, AdbError> {
        within(allowed, async {
            let mut socket = self.socket().await?;
            socket.request(request).await?;
            socket.counted_text().await
        })
        .await
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.address.fmt(f)
    }
}

fn readiness(attached: &[Attached], serial: &str) -> Result<(), AdbError> {
    let listed = attached.iter().find(|phone| phone.serial == serial);
    listed.ok_or_else(|| AdbError::UnknownSerial(serial.to_owned()))?.ready()
}

pub(crate) fn is_network_address(serial: &str) -> bool {
    serial
        .rsplit_once(':')
        .is_some_and(|(host, port)| !host.is_empty() && port.parse::<u16>().is_ok())
}
