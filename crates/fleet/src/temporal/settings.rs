//! Temporal's usual settings, less what its SDK would pass over in silence.

use std::fs;

use temporalio_client::{ClientOptions, ConnectionOptions, TlsOptions};
use temporalio_common::envconfig::{ClientConfigProfile, DataSource, load_client_config_profile};

use crate::FleetError;

pub(super) fn load() -> Result<(ConnectionOptions, ClientOptions), FleetError> {
    let profile = load_client_config_profile(Default::default(), None);
    let options = profile.map_err(|error| error.to_string()).and_then(options);
    options.map_err(|why| FleetError::Invalid(format!("Temporal's settings: {why}")))
}

fn options(mut profile: ClientConfigProfile) -> Result<(ConnectionOptions, ClientOptions), String> {
    let tls = profile.tls.clone().unwrap_or_default();
    let is_tls_off = tls.disabled == Some(true);
    if tls.disable_host_verification && !is_tls_off {
        return Err("host verification cannot be disabled; set TEMPORAL_TLS_SERVER_NAME to the \
                    name in the server's certificate"
            .to_owned());
    }
    for source in [tls.server_ca_cert, tls.client_cert, tls.client_key] {
        if let Some(DataSource::Path(path)) = source.filter(|_| !is_tls_off) {
            fs::read(&path).map_err(|error| format!("{path}: {error}"))?;
        }
    }
    // The SDK's own default begins with `http://`.
    profile.address.get_or_insert_with(|| "localhost:7233".to_owned());
    let client = ClientOptions::new(profile.namespace.as_deref().unwrap_or("default")).build();
    let mut connection = ConnectionOptions::try_from(profile).map_err(|error| error.to_string())?;

    // The scheme alone decides whether the connection is encrypted.
    match connection.target.scheme() {
        "https" if is_tls_off => return Err("TLS is off, but the address has https://".to_owned()),
        "https" => _ = connection.tls_options.get_or_insert_with(TlsOptions::default),
        scheme if connection.tls_options.is_some() => {
            return Err(format!(
                "an API key or a TLS setting asks for TLS, but the address has {scheme}://; drop \
                 that, or set TEMPORAL_TLS=false to send everything in clear"
            ));
        }
        _ => {}
    }
    Ok((connection, client))
}

#[cfg(test)]
mod tests {
    #![allow(clippy::unwrap_used)]

    use temporalio_common::envconfig::LoadClientConfigProfileOptions;

    use super::*;

    /// Whether the connection is encrypted, or why there is none.
    fn read(settings: &str) -> Result<bool, String> {
        let pairs = settings.split(' ').filter_map(|pair| pair.split_once('='));
        let env = pairs.map(|(name, value)| (format!("TEMPORAL_{name}"), value.into())).collect();
        let no_file = LoadClientConfigProfileOptions::builder().disable_file(true).build();
        let (connection, _) = options(load_client_config_profile(no_file, Some(&env)).unwrap())?;
        assert_eq!(connection.target.scheme() == "https", connection.tls_options.is_some());
        Ok(connection.tls_options.is_some())
    }

    #[test]
    fn tls_is_used_when_anything_asks_for_it() {
        for settings in ["TLS=true", "API_KEY=k", "ADDRESS=https://127.0.0.1:1"] {
            assert_eq!(read(settings), Ok(true), "{settings}");
        }
        for settings in ["", "ADDRESS=http://127.0.0.1:1 API_KEY=k TLS=false"] {
            assert_eq!(read(settings), Ok(false), "{settings}");
        }
    }

    #[test]
    fn a_setting_that_cannot_hold_is_refused() {
        for (settings, cause) in [
            ("ADDRESS=http://127.0.0.1:1 TLS=true", "has http://"),
            ("ADDRESS=http://127.0.0.1:1 API_KEY=k", "has http://"),
            ("ADDRESS=grpc://127.0.0.1:1 TLS_SERVER_NAME=a", "has grpc://"),
            ("ADDRESS=https://127.0.0.1:1 TLS=false", "has https://"),
            ("TLS_DISABLE_HOST_VERIFICATION=true", "cannot be disabled"),
            ("TLS_SERVER_CA_CERT_PATH=absent.pem", "absent.pem"),
        ] {
            assert!(read(settings).unwrap_err().contains(cause), "{settings}");
        }
    }
}
