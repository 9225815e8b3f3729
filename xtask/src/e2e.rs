//! `cargo xtask e2e`: the real binary on an emulator, an attached phone or the rig.

mod bench;
mod connecting;
mod crate_alone;
mod driver;
mod emulator;
mod framework;
mod obstacles;
mod packages;
mod resuming;
mod rig_itself;
mod scripted;
mod secrets;
mod settings;
mod targets;
mod tools;
mod typing;

use std::env;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::Result;
use tapline_rig::Setup;

use self::bench::{Bench, Check, Kit};
use self::emulator::{Emulator, Sdk};
use self::settings::Target;
use crate::rig::Frameworks;
use crate::suite::{Suite, workers};
use crate::user::succeeds;

const DRIVERS: [&str; 2] = ["stock", "u2"];
/// How many framework phones run at once. Each takes a core to start, and half a gigabyte.
const JVMS: usize = 4;

/// The arguments of `cargo xtask e2e`.
#[derive(Debug, clap::Args)]
pub struct E2e {
    /// The API level of the emulator to create.
    #[arg(long, default_value_t = 34, group = "phone")]
    api: u32,
    /// Use this attached phone. Its airplane mode gets switched, so attach it by USB.
    #[arg(long, group = "phone")]
    serial: Option<String>,
    /// Use the rig, and add the cases that need its faults. It needs adb and mksh.
    #[arg(long, group = "phone")]
    rig: bool,
    /// Use the rig's framework phone, which runs the helper. It also needs JDK 17 and Maven.
    #[arg(long, group = "phone")]
    framework: bool,
    /// Run only the cases whose names hold this.
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
}

impl E2e {
    /// Runs the suite, and shuts down whatever it started.
    pub fn run(self) -> Result<ExitCode> {
        let only = self.only.as_deref();
        if self.rig {
            return Ok(on_rig(&Kit::gather()?).only(only).run(workers()));
        } else if self.framework {
            let (kit, frameworks) = (Kit::without_u2()?, Frameworks::build()?);
            return Ok(framework::suite(&kit, &frameworks)?.only(only).run(JVMS));
        } else if let Some(serial) = self.serial {
            let target = Target { adb: adb_to_use(), env: users_own_server(), serial };
            // With the user's own home folder, so that a new server has the key that the phone knows.
            succeeds(Command::new(&target.adb).arg("start-server"))?;
            target.shell("true")?;
            return Ok(on_android(&Kit::gather()?, &target).only(only).run(1));
        }
        let (sdk, kit) = (Sdk::find(self.api)?, Kit::gather()?);
        let emulator = Emulator::boot(&sdk)?;
        Ok(on_android(&kit, emulator.target()).only(only).run(1))
    }
}

fn adb_to_use() -> PathBuf {
    let in_sdk = emulator::sdk_root().map(|sdk| sdk.join("platform-tools/adb"));
    in_sdk.filter(|adb| adb.is_file()).unwrap_or_else(|| "adb".into())
}

fn users_own_server() -> Vec<(&'static str, String)> {
    let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
    let host = variable("ANDROID_ADB_SERVER_ADDRESS").unwrap_or_else(|| "127.0.0.1".into());
    let port = variable("ANDROID_ADB_SERVER_PORT").unwrap_or_else(|| "5037".into());
    let socket = variable("ADB_SERVER_SOCKET").unwrap_or_else(|| format!("tcp:{host}:{port}"));
    vec![("ADB_SERVER_SOCKET", socket)]
}

fn on_android<'a>(kit: &'a Kit, target: &'a Target) -> Suite<'a> {
    let mut suite = Suite::default();
    for driver in ["stock", "u2", "helper"] {
        for (name, check) in settings::CASES {
            let user = move || kit.user(target.env.clone(), &target.serial, driver);
            suite.add(format!("{driver}: settings: {name}"), move || check(&user()?, target));
        }
    }
    suite
}

fn on_rig(kit: &Kit) -> Suite<'_> {
    let mut suite = Suite::default();
    let mut add = |api: u32, driver: &'static str, topic: &str, cases: &[(&str, Check)]| {
        for &(name, check) in cases {
            let name = format!("API {api}, {driver}: {topic}: {name}");
            suite.add(name, move || check(&Bench::new(kit, api, driver)?));
        }
    };
    for api in [26, 30, 34] {
        for driver in DRIVERS {
            add(api, driver, "targets", targets::CASES);
            add(api, driver, "typing", typing::CASES);
            add(api, driver, "obstacles", obstacles::CASES);
        }
    }
    for (api, driver) in [(26, "stock"), (34, "u2")] {
        add(api, driver, "tools", tools::CASES);
        add(api, driver, "secrets", secrets::CASES);
        add(api, driver, "resuming", resuming::CASES);
    }
    for (api, driver) in [(26, "stock"), (30, "stock"), (34, "u2")] {
        add(api, driver, "scripted", scripted::CASES);
    }
    add(30, "u2", "driver", driver::CASES);
    add(34, "auto", "driver", driver::WITHOUT_THE_HELPER);
    add(34, "stock", "connecting", connecting::CASES);
    add(34, "stock", "the adb crate alone", crate_alone::CASES);

    for (api, driver) in [26, 30, 34].into_iter().flat_map(|api| DRIVERS.map(|it| (api, it))) {
        for (name, check) in settings::CASES {
            suite.add(format!("API {api}, {driver}: settings: {name}"), move || {
                let bench = Bench::new(kit, api, driver)?;
                let (adb, serial) = ("adb".into(), bench.phone.serial().into());
                check(&bench.user, &Target { adb, env: bench.rig.env(), serial })
            });
        }
    }
    for api in [26, 34] {
        for (name, check) in packages::CASES {
            let setup = Setup { api, user: packages::USER, ..Setup::default() };
            suite.add(format!("API {api}, stock: packages: {name}"), move || {
                check(&Bench::with_setup(kit, setup, "stock")?)
            });
        }
    }
    for (name, check) in rig_itself::cases() {
        suite.add(format!("the rig itself: {}", name.replace('_', " ")), check);
    }
    suite
}
