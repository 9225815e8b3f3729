//! Where the adb server listens.

use std::fmt;
use std::io;
use std::net::IpAddr;

use tokio::net::TcpStream;

use crate::AdbError;
use crate::socket::Socket;

const DEFAULT_PORT: &str = "5037";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Address {
    /// A port on this machine.
    Local(u16),
    /// A port on a host that the user named. Its server is theirs to start, even on loopback.
    Named(String, u16),
    /// A Unix socket.
    #[cfg(unix)]
    File(String),
}

impl Address {
    pub(super) fn parse(spec: &str) -> Result<Self, AdbError> {
        let address = match spec.split_once(':') {
            Some(("tcp", rest)) => {
                let (host, port) = rest.rsplit_once(':').unwrap_or(("", rest));
                port.parse().ok().filter(|port| *port != 0).map(|port| match host {
                    "" | "localhost" => Self::Local(port),
                    _ => Self::Named(host.to_owned(), port),
                })
            }
            #[cfg(unix)]
            Some(("localfilesystem", path)) if !path.is_empty() => {
                Some(Self::File(path.to_owned()))
            }
            _ => None,
        };
        address.ok_or_else(|| AdbError::BadAddress(spec.to_owned()))
    }

    /// Reads adb's own environment variables, in adb's order.
    pub(super) fn from_variables(read: impl Fn(&str) -> Option<String>) -> Result<Self, AdbError> {
        let variable = |name| read(name).filter(|value| !value.is_empty());
        Self::parse(&variable("ADB_SERVER_SOCKET").unwrap_or_else(|| {
            let host = variable("ANDROID_ADB_SERVER_ADDRESS").unwrap_or_default();
            let port = variable("ANDROID_ADB_SERVER_PORT");
            format!("tcp:{host}:{}", port.as_deref().unwrap_or(DEFAULT_PORT))
        }))
    }

    /// Whether adb itself would start a server that is missing here.
    pub(super) fn is_ours_to_start(&self) -> bool {
        !matches!(self, Self::Named(..))
    }

    /// One spelling for all the ways to name a port on this machine.
    pub(super) fn canonical(&self) -> Self {
        match self {
            Self::Named(host, port)
                if bare(host).parse().is_ok_and(|ip: IpAddr| ip.is_loopback()) =>
            {
                Self::Local(*port)
            }
            _ => self.clone(),
        }
    }

    pub(super) async fn connect(&self) -> io::Result<Socket> {
        let stream = match self {
            Self::Local(port) => TcpStream::connect(("127.0.0.1", *port)).await?,
            Self::Named(host, port) => TcpStream::connect((bare(host), *port)).await?,
            #[cfg(unix)]
            Self::File(path) => {
                return tokio::net::UnixStream::connect(path).await.map(Socket::new);
            }
        };
        // With Nagle's algorithm on, a command takes 44 ms instead of half of one.
        stream.set_nodelay(true)?;
        Ok(Socket::new(stream))
    }
}

/// A host without the brackets around an IPv6 address.
fn bare(host: &str) -> &str {
    host.trim_matches(['[', ']'])
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Local(port) => write!(f, "tcp:{port}"),
            Self::Named(host, port) => write!(f, "tcp:{host}:{port}"),
            #[cfg(unix)]
            Self::File(path) => write!(f, "localfilesystem:{path}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(variables: &[(&str, &str)]) -> Result<Address, AdbError> {
        Address::from_variables(|name| {
            variables.iter().find(|(known, _)| *known == name).map(|(_, value)| value.to_string())
        })
    }

    #[test]
    fn the_socket_variable_beats_address_and_port() {
        let (host, port) =
            (("ANDROID_ADB_SERVER_ADDRESS", "lab"), ("ANDROID_ADB_SERVER_PORT", "7"));
        assert_eq!(address(&[("ADB_SERVER_SOCKET", "")]), Ok(Address::Local(5037)));
        assert_eq!(address(&[port]), Ok(Address::Local(7)));
        assert_eq!(address(&[host, port]), Ok(Address::Named("lab".to_owned(), 7)));
        assert_eq!(address(&[host, port, ("ADB_SERVER_SOCKET", "tcp:9")]), Ok(Address::Local(9)));
    }

    #[test]
    fn a_named_loopback_server_is_the_local_one_but_is_not_started() {
        for spec in ["tcp:127.0.0.1:9", "tcp:[::1]:9"] {
            let address = Address::parse(spec).unwrap();
            assert_eq!(address.canonical(), Address::Local(9));
            assert!(!address.is_ours_to_start());
        }
        assert!(Address::parse("tcp:localhost:9").unwrap().is_ours_to_start());
    }

    #[test]
    fn other_spellings_are_refused() {
        for spec in ["", "5037", "tcp:", "tcp:0", "tcp:lab", "tcp:70000", "localfilesystem:"] {
            assert_eq!(Address::parse(spec), Err(AdbError::BadAddress(spec.to_owned())));
        }
    }
}
