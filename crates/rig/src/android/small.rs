//! The commands that take a few lines each.

use tapline_sim::Event;

use super::{Output, value_of};
use crate::Phone;

/// Past any real pid, so that `kill $(pidof APP)` can reach nothing on the host.
const FIRST_APP_PID: u32 = 5_000_000;
const RELEASES: [&str; 13] =
    ["7.0", "7.1.1", "8.0.0", "8.1.0", "9", "10", "11", "12", "12", "13", "14", "15", "16"];

pub(super) async fn wm(args: &[&str], phone: &Phone) -> Output<'static> {
    let display = phone.display();
    match args {
        ["size"] => {
            Output::lines(format!("Physical size: {}x{}", display.width(), display.height()))
        }
        ["density"] => Output::lines("Physical density: 420"),
        ["dismiss-keyguard"] => {
            phone.send(Event::DismissKeyguard).await.ok();
            Output::silent(0)
        }
        _ => Output::not_simulated("wm", args),
    }
}

pub(super) fn getprop(args: &[&str], phone: &Phone) -> Output<'static> {
    let api = phone.setup.api;
    let release = RELEASES.iter().zip(24..).find(|(_, level)| *level == api);
    let properties = [
        ("ro.build.version.release", release.map_or("", |(release, _)| release)),
        ("ro.build.version.sdk", &api.to_string()),
        ("ro.product.cpu.abi", "x86_64"),
        ("ro.product.device", "simdev"),
        ("ro.product.manufacturer", "Tapline"),
        ("ro.product.model", "Sim Phone"),
        ("ro.product.name", "sim"),
        ("ro.serialno", &format!("RIG{}", phone.serial().replace(['.', ':'], ""))),
        ("sys.boot_completed", "1"),
    ];
    let Some(wanted) = args.first() else {
        return Output::lines(
            properties.map(|(name, value)| format!("[{name}]: [{value}]\n")).concat(),
        );
    };
    let value = properties.iter().find(|(name, _)| name == wanted).map(|(_, value)| value);
    Output::lines(format!("{}\n", value.or(args.get(1)).unwrap_or(&"")))
}

pub(super) fn settings(args: &[&str], phone: &Phone) -> Output<'static> {
    match *args {
        ["--user", _, ref rest @ ..] => settings(rest, phone),
        ["put", namespace, key, value] => {
            phone.system().settings.insert((namespace.into(), key.into()), value.into());
            Output::silent(0)
        }
        ["get", "secure", "android_id"] => {
            let port = phone.serial().rsplit(':').next().unwrap_or_default();
            Output::lines(format!("a1d{port:0>13}"))
        }
        ["get", namespace, key] => {
            let radio = phone.sim().ok().map(|sim| sim.state()).and_then(|state| match key {
                "wifi_on" => Some(state.wifi),
                "bluetooth_on" => Some(state.bluetooth),
                "airplane_mode_on" => Some(state.airplane),
                _ => None,
            });
            let stored = phone.system().settings.get(&(namespace.into(), key.into())).cloned();
            let value = radio.map(|on| u8::from(on).to_string()).or(stored);
            Output::lines(value.as_deref().unwrap_or("null"))
        }
        _ => Output::not_simulated("settings", args),
    }
}

pub(super) async fn screencap(args: &[&str], phone: &Phone) -> Output<'static> {
    let is_path = |arg: &&&str| !arg.starts_with('-') && Some(**arg) != value_of("-d", args);
    let path = args.last().filter(is_path);
    if !args.contains(&"-p") && !path.is_some_and(|path| path.ends_with(".png")) {
        return Output::not_simulated("screencap", args);
    }
    match (phone.handset.screenshot().await, path) {
        (Ok(png), Some(path)) => {
            Output { file: Some((path.to_string(), png)), ..Output::silent(0) }
        }
        (Ok(png), None) => Output { stdout: png, ..Output::silent(0) },
        (Err(_), _) => Output::error(1, "Capturing failed."),
    }
}

/// Prints what there is and exits, as `logcat -d` does.
pub(super) async fn logcat(args: &[&str], phone: &Phone) -> Output<'static> {
    if args.contains(&"-c") {
        phone.system().logcat.clear();
        return Output::silent(0);
    }
    let pid =
        value_of("--pid", args).or_else(|| args.iter().find_map(|it| it.strip_prefix("--pid=")));
    let line = |pid: u32, entry: &str| format!("06-01 09:41:00.000 {pid:5} {pid:5} {entry}\n");
    let mut lines = Vec::new();
    if pid.is_none() && value_of("-b", args) != Some("crash") {
        let system = phone.system();
        lines.extend(system.logcat.iter().map(|(tag, text)| line(1, &format!("I {tag}: {text}"))));
    }
    for (app_pid, package) in processes(phone).await {
        if pid.is_none_or(|pid| pid == app_pid.to_string()) {
            let log = phone.handset.log(&package).await.unwrap_or_default();
            lines.extend(log.lines().map(|brief| line(app_pid, &brief.replacen('/', " ", 1))));
        }
    }
    let count = value_of("-t", args).and_then(|count| count.parse().ok()).unwrap_or(usize::MAX);
    Output::lines(lines[lines.len().saturating_sub(count)..].concat())
}

pub(super) async fn pidof(names: &[&str], phone: &Phone) -> Output<'static> {
    let named =
        processes(phone).await.into_iter().filter(|(_, name)| names.contains(&name.as_str()));
    let pids: Vec<_> = named.map(|(pid, _)| pid.to_string()).collect();
    Output::lines(pids.join(" ")).with_status(pids.is_empty().into())
}

pub(super) async fn ps(phone: &Phone) -> Output<'static> {
    let row = |(pid, name)| format!("shell {pid} 1 0 0 0 0 S {name}\n");
    let rows: String = processes(phone).await.into_iter().map(row).collect();
    Output::lines(format!("USER PID PPID VSZ RSS WCHAN ADDR S NAME\n{rows}"))
}

/// Every app runs until it is force-stopped. The u2 server and the helper have their stand-ins' pids.
async fn processes(phone: &Phone) -> Vec<(u32, String)> {
    let (apps, front) = (phone.apps().await, phone.front().package);
    let helpers = if phone.runs_helper() { phone.record().helpers.clone() } else { Vec::new() };
    let system = phone.system();
    let apps = (FIRST_APP_PID..).zip(apps.into_iter().map(|app| app.package));
    let running = apps.filter(|(_, name)| *name == front || !system.force_stopped.contains(name));
    let servers = system.u2.iter().map(|server| server.pid).chain(helpers);
    running.chain(servers.map(|pid| (pid, "app_process".to_owned()))).collect()
}
