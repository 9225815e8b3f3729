//! Test phones behind a real adb server.
//!
//! Each phone speaks adb's transport protocol on a loopback port. Its command lines run in mksh,
//! Android's shell, where `input`, `uiautomator` and the rest are this program under other names:
//! they hand their arguments back to the rig, which answers as Android would.
//!
//! The rig runs on threads of its own, so its methods are plain blocking calls.
//!
//! ```no_run,ignore-windows
//! use tapline_rig::{Moment, Rig, Setup};
//!
//! let rig = Rig::start()?;
//! let phone = rig.add_sim(Setup { api: 30, ..Setup::default() })?;
//!
//! let trap = phone.trap(Moment::AfterAction);
//! let mut client = rig.adb(&phone).args(["shell", "input tap 400 2000"]).spawn()?;
//! trap.wait()?;
//! phone.drop_connection();
//! client.wait()?;
//! assert_eq!(phone.sim()?.state().screen, "bills/sign_in");
//! # anyhow::Ok(())
//! ```
#![cfg(unix)]
#![allow(clippy::print_stderr)]

mod android;
mod faults;
mod files;
mod frame;
mod framework;
mod phone;
mod server;
mod service;
mod shell;
mod stand_in;
mod sync;
mod transport;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use tapline_sim::{Handset, RecordedPhone, SimPhone};
use tempfile::TempDir;
use tokio::net::{TcpListener, UnixListener};
use tokio::runtime::{Handle, Runtime};

pub use self::android::helper::HELPER_ACTION;
pub use self::faults::{Link, Moment, Trap};
use self::files::Files;
use self::framework::FrameworkHandset;
pub use self::framework::{Framework, FrameworkBuild};
use self::phone::Kind;
pub use self::phone::{Phone, Setup};
pub use self::server::AdbServer;
pub use self::stand_in::run_as_stand_in;

/// An isolated adb server and its phones. Dropping it ends them and removes their files.
pub struct Rig {
    phones: Mutex<Vec<Arc<Phone>>>,
    server: AdbServer,
    runtime: Handle,
    _threads: Threads,
    xtask: PathBuf,
    dir: TempDir,
}

impl Rig {
    /// Starts a server with no phones, from within the xtask program. It needs `adb` and `mksh`.
    pub fn start() -> Result<Self> {
        // Android's init reaps orphans at once. A container's may not, and `kill -0` would find them.
        #[cfg(target_os = "linux")]
        nix::sys::prctl::set_child_subreaper(true)?;
        let dir = tempfile::Builder::new().prefix("rig-").tempdir()?;
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
        let (runtime, _threads) = (runtime.handle().clone(), Threads(Some(runtime)));
        let (server, xtask) =
            (AdbServer::start(Path::new("adb"), dir.path())?, env::current_exe()?);
        Ok(Self { phones: Mutex::default(), server, runtime, _threads, xtask, dir })
    }

    /// Attaches a new simulated phone.
    pub fn add_sim(&self, setup: Setup) -> Result<Arc<Phone>> {
        let sim = SimPhone::new("rig");
        self.add(Box::new(sim.clone()), Kind::Simulated(sim), setup)
    }

    /// Attaches a phone that plays the dumps in `dir`.
    pub fn add_recorded(&self, dir: &Path, setup: Setup) -> Result<Arc<Phone>> {
        self.add(Box::new(RecordedPhone::open("rig", dir)?), Kind::Recorded, setup)
    }

    /// Attaches the phone in `framework`, made as new. It is API 35, whatever `setup` says. The rig
    /// that had that JVM before must have been dropped.
    pub fn add_framework(&self, framework: &Arc<Framework>, setup: Setup) -> Result<Arc<Phone>> {
        framework.reset()?;
        let handset = Box::new(FrameworkHandset(Arc::clone(framework)));
        let setup = Setup { api: framework::API, ..setup };
        self.add(handset, Kind::Framework(Arc::clone(framework)), setup)
    }

    fn add(&self, handset: Box<dyn Handset>, kind: Kind, setup: Setup) -> Result<Arc<Phone>> {
        ensure!((24..=36).contains(&setup.api), "the rig knows API levels 24 to 36");
        let _context = self.runtime.enter();
        let listener = listen_on_loopback()?;
        let address = listener.local_addr()?;
        let files = Files::create(self.dir.path().join(address.port().to_string()), &self.xtask)?;
        let socket = UnixListener::bind(files.socket()).context("cannot listen for stand-ins")?;

        let phone = Arc::new(Phone::new(address.to_string(), handset, kind, files, setup));
        tokio::spawn(transport::listen(listener, Arc::clone(&phone)));
        tokio::spawn(stand_in::listen(socket, Arc::clone(&phone)));
        lock(&self.phones).push(Arc::clone(&phone));
        self.attach(&phone)?;
        Ok(phone)
    }

    /// Has the server connect to `phone` afresh, as it would to one just plugged into USB. Left
    /// alone, it retries a lost phone every few seconds.
    pub fn attach(&self, phone: &Phone) -> Result<()> {
        self.server.connect(phone.serial(), phone.link().state_in_adb())
    }

    /// Attaches `phone` at a second port too, and returns that serial.
    pub fn add_address(&self, phone: &Arc<Phone>) -> Result<String> {
        let _context = self.runtime.enter();
        let listener = listen_on_loopback()?;
        let serial = listener.local_addr()?.to_string();
        tokio::spawn(transport::listen(listener, Arc::clone(phone)));
        self.server.connect(&serial, phone.link().state_in_adb())?;
        Ok(serial)
    }

    /// Kills the adb server.
    pub fn kill_server(&self) {
        self.server.kill();
    }

    /// Starts the server again on the same port. It has forgotten the phones: see
    /// [`attach`](Self::attach).
    pub fn restart_server(&self) -> Result<()> {
        self.server.restart()
    }

    /// The variables that lead a client to this server, and to no other.
    pub fn env(&self) -> Vec<(&'static str, String)> {
        self.server.client_env()
    }

    /// The `adb` command, aimed at `phone`.
    pub fn adb(&self, phone: &Phone) -> Command {
        let mut adb = Command::new("adb");
        adb.envs(self.env()).args(["-s", phone.serial()]);
        adb
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.server.kill();
        lock(&self.phones).iter().for_each(|phone| phone.power_off());
    }
}

/// Takes a free port. It must be called inside the runtime's context.
fn listen_on_loopback() -> Result<TcpListener> {
    let listener = std::net::TcpListener::bind("127.0.0.1:0")?;
    listener.set_nonblocking(true)?;
    Ok(TcpListener::from_std(listener)?)
}

/// A runtime that may be dropped anywhere, even inside another.
struct Threads(Option<Runtime>);

impl Drop for Threads {
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
