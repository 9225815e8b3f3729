//! Starting a missing adb server: the only time that the `adb` program is run.

use std::env;
use std::io::ErrorKind;
use std::iter;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use tokio::process::Command;

use super::address::Address;
use crate::AdbError;
use crate::socket::within;

const START_TIME: Duration = Duration::from_secs(30);

/// Runs `adb start-server`. Its status says little, since another process may have won the race
/// to start one, so the caller finds out by connecting.
pub(super) async fn start_server(address: &Address) -> Result<(), AdbError> {
    for program in places_to_find_adb() {
        let started = Command::new(&program)
            .args(["-L", &address.to_string(), "start-server"])
            // The server outlives this process, and must not hold its pipes open.
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .kill_on_drop(true)
            .spawn();
        let failure = |error| AdbError::NoServer {
            address: address.to_string(),
            reason: format!("{} cannot be run: {error}", program.display()),
        };
        match started {
            Ok(mut adb) => {
                return within(START_TIME, async { adb.wait().await.map(drop).map_err(failure) })
                    .await;
            }
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(failure(error)),
        }
    }
    Err(AdbError::NotInstalled)
}

fn places_to_find_adb() -> Vec<PathBuf> {
    let sdks = ["ANDROID_HOME", "ANDROID_SDK_ROOT"].into_iter().filter_map(env::var_os);
    let in_sdks =
        sdks.filter(|sdk| !sdk.is_empty()).map(|sdk| PathBuf::from(sdk).join("platform-tools/adb"));
    iter::once(PathBuf::from("adb")).chain(in_sdks).collect()
}
