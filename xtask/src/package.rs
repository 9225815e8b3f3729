//! `cargo xtask package`: the packages as a stranger gets them. The binary is installed from them,
//! by `--git` and from a wheel, and single crates and the manual's programs are used from projects
//! outside the checkout.

mod wheel;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};

use crate::binary::{Binary, cargo, isolated, target_dir, workspace};
use crate::suite::Suite;
use crate::user::{User, succeeds};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const UNPUBLISHED: [&str; 4] = ["tapline-fuzz", "tapline-rig", "tapline-tests", "tapline-xtask"];
const TOKIO: &str = r#"tokio = { version = "1", features = ["macros", "rt"] }"#;

/// A crate, and the dependency that a project needs beside it to run its front page's example.
const USED_ALONE: [(&str, &str); 3] =
    [("tapline-schema", ""), ("tapline-android-adb", TOKIO), ("tapline-runner", TOKIO)];

/// The crates that the programs of `docs/crates.md` use.
const IN_THE_MANUAL: [&str; 5] =
    ["tapline-android-adb", "tapline-host", "tapline-runner", "tapline-schema", "tapline-store"];

/// Packages the workspace, and tries each way of using the result.
pub fn run() -> Result<ExitCode> {
    let outside = tempfile::tempdir()?;
    let outside = outside.path();
    let patches = &unpack(outside)?;
    let mut suite = Suite::default();
    suite.add("install from the packages".to_owned(), || {
        let package = outside.join(format!("tapline-{VERSION}"));
        install(outside, "from-packages", |install| {
            install.arg("--path").arg(&package).arg("--config").arg(patches)
        })
    });
    suite.add("install by --git".to_owned(), || {
        let url = format!("file://{}", workspace().display());
        install(outside, "by-git", |install| install.args(["--locked", "--git", &url, "tapline"]))
    });
    suite.add("install the wheel".to_owned(), || wheel::install_and_use(outside));
    for (name, beside) in USED_ALONE {
        suite.add(format!("use {name} alone"), move || use_alone(outside, patches, name, beside));
    }
    suite.add("follow docs/crates.md", || follow_the_manual(patches));
    Ok(suite.run(1))
}

/// Unpacks every package into `outside`, and returns a cargo configuration that makes them stand
/// in for a registry's.
fn unpack(outside: &Path) -> Result<PathBuf> {
    let mut package = cargo();
    package.args(["package", "--workspace", "--allow-dirty", "--no-verify"]);
    succeeds(package.args(UNPUBLISHED.iter().flat_map(|name| ["--exclude", name])))?;
    let mut patches = String::from("[patch.crates-io]\n");
    for entry in fs::read_dir(target_dir().join("package"))? {
        let path = entry?.path();
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(name) = file.strip_suffix(&format!("-{VERSION}.crate")) {
            succeeds(Command::new("tar").arg("-xmf").arg(&path).current_dir(outside))?;
            patches.push_str(&format!(
                "{name}.path = {:?}\n",
                outside.join(format!("{name}-{VERSION}"))
            ));
        }
    }
    fs::write(outside.join("patches.toml"), patches)?;
    Ok(outside.join("patches.toml"))
}

/// A debug build in a shared folder: the point is what the packages hold, not the optimiser.
fn outside_cargo(folder: &Path) -> Command {
    let mut command = cargo();
    command.current_dir(folder).env("CARGO_TARGET_DIR", target_dir().join("outside"));
    command.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_INCREMENTAL", "0");
    command
}

fn install(outside: &Path, name: &str, from: impl Fn(&mut Command) -> &mut Command) -> Result<()> {
    let root = outside.join(name);
    succeeds(from(outside_cargo(outside).args(["install", "--debug", "--root"]).arg(&root)))?;
    let (tapline, empty) = (root.join("bin/tapline"), tempfile::tempdir()?);
    let advice = succeeds(isolated(&tapline, empty.path()).arg("init"))?.stdout;
    let suggested = advice
        .lines()
        .find_map(|line| line.trim().strip_prefix("tapline "))
        .context("init suggests no run")?;
    succeeds(isolated(&tapline, empty.path()).args(suggested.split(' ')))?.says(&["completed"])
}

/// The project's only content is the crate's own front page.
fn use_alone(outside: &Path, patches: &Path, name: &str, beside: &str) -> Result<()> {
    let source = fs::read_to_string(outside.join(format!("{name}-{VERSION}/src/lib.rs")))?;
    let front_page: Vec<_> = source.lines().map_while(|line| line.strip_prefix("//!")).collect();
    let project = outside.join(format!("uses-{name}"));
    test_page(&project, patches, &front_page.join("\n"), &[name], beside)
}

/// Compiles the programs of `docs/crates.md`, and runs the first between the page's two commands.
fn follow_the_manual(patches: &Path) -> Result<()> {
    let binary = Binary::find()?;
    let reader = User::new(&binary)?;
    reader.tapline(&["init"])?.exits(0)?;
    let page = fs::read_to_string(workspace().join("docs/crates.md"))?;
    test_page(reader.home(), patches, &page, &IN_THE_MANUAL, TOKIO)?;
    reader.tapline(&["runs"])?.exits(0)?.says(&["completed"])
}

/// Runs the examples in `page` as the doctests of a new project, which depends on `ours`.
fn test_page(
    project: &Path,
    patches: &Path,
    page: &str,
    ours: &[&str],
    beside: &str,
) -> Result<()> {
    let mut manifest =
        String::from("[package]\nname = \"stranger\"\nedition = \"2024\"\n[dependencies]\n");
    manifest.extend(ours.iter().map(|name| format!("{name} = \"{VERSION}\"\n")));
    fs::create_dir_all(project.join("src"))?;
    fs::write(project.join("Cargo.toml"), manifest + beside)?;
    fs::write(project.join("src/lib.rs"), format!("#![doc = {page:?}]"))?;

    let mut test = outside_cargo(project);
    test.env("TAPLINE_HOME", project).arg("--config").arg(patches).args(["test", "--doc"]);
    ensure!(!succeeds(&mut test)?.stdout.contains(" 0 passed"), "the page has no example");
    Ok(())
}
