//! Type-checks code that was written for the release against today's crates.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::json;

use super::Part;
use super::history::Release;
use crate::binary::{cargo, target_dir, workspace};
use crate::files::files_under;
use crate::user::succeeds;

/// The release's features that add items.
const FEATURES: [(Part, &str, &str); 3] = [
    (Part::Core, "tapline-host", "agent"),
    (Part::Fleet, "tapline-host", "agent"),
    (Part::Fleet, "tapline-fleet", "temporal"),
];

/// What a build with the fleet is made of, with the crate whose imports are in its signatures.
const FLEET_MEMBERS: [&str; 3] = ["tapline", "tapline-fleet", "tapline-host"];

/// Checks the recorded use of every public item.
pub(super) fn check_items(part: Part) -> Result<()> {
    type_check(part, &files_under(&part.items())?)
}

/// Checks the release's integration tests, and the examples in its manual and API docs.
pub(super) fn check_tests(release: &Release) -> Result<()> {
    let mut files = files_under(&release.folder().join("crates"))?;
    // The manual's other pages have only fragments.
    files.push(release.folder().join("docs/crates.md"));
    // The command line has no Rust items, and its tests need its binary.
    files.retain(|file| !file.starts_with(release.folder().join("crates/cli")));

    let mut examples = Vec::new();
    for file in &files {
        let is_manual = file.ends_with("crates.md");
        if is_manual || file.extension().is_some_and(|it| it == "rs") {
            examples.extend(examples_in(&fs::read_to_string(file)?, is_manual));
        }
    }
    ensure!(!examples.is_empty(), "the release has no examples");
    let all_examples = target_dir().join("compat/examples.rs");
    fs::write(&all_examples, examples.concat())?;

    let is_test = |file: &PathBuf| {
        let is_main = file.ends_with("main.rs") && file.iter().any(|part| part == "tests");
        is_main || file.ends_with("tests/it.rs")
    };
    files.retain(is_test);
    files.extend([release.folder().join("tests/it/main.rs"), all_examples]);
    type_check(Part::Core, &files)
}

/// Each example in a Markdown page or in doc comments, as an item that stands alone.
fn examples_in(text: &str, is_manual: bool) -> Vec<String> {
    let mut lines = text.lines().filter_map(|line| {
        let comment = ["//!", "///"].iter().find_map(|mark| line.trim().strip_prefix(mark));
        if is_manual { Some(line.trim()) } else { comment.map(str::trim) }
    });
    let mut examples = Vec::new();
    while let Some(language) = lines.find_map(|line| line.strip_prefix("```")) {
        let block = lines.by_ref().take_while(|line| *line != "```");
        // Rustdoc hides a line that starts with `# `, and compiles it.
        let code: Vec<_> = block.map(|line| line.strip_prefix("# ").unwrap_or(line)).collect();
        if matches!(language, "rust" | "no_run") || (language.is_empty() && !is_manual) {
            examples
                .push(format!("const _: () = {{ let _ = || {{\n{}\n}}; }};\n", code.join("\n")));
        }
    }
    examples
}

/// Checks each of `sources` as a test of a package outside the workspace.
fn type_check(part: Part, sources: &[PathBuf]) -> Result<()> {
    ensure!(!sources.is_empty(), "there is nothing to check");
    let mut manifest = String::from(
        "[workspace]\n[package]\nname = \"old-user\"\nedition = \"2024\"\n\
         [profile.dev]\ndebug = false\n[lints.rust]\nwarnings = \"allow\"\n",
    );
    for (number, source) in sources.iter().enumerate() {
        manifest += &format!("[[test]]\nname = \"old-{number}\"\npath = {}\n", json!(source));
    }
    manifest += &dependencies(part)?;

    let package = target_dir().join("compat").join(part.name());
    fs::create_dir_all(&package)?;
    fs::write(package.join("Cargo.toml"), manifest)?;
    fs::copy(workspace().join("Cargo.lock"), package.join("Cargo.lock"))?;
    let target = if part == Part::Fleet { target_dir().join("fleet") } else { target_dir() };
    let mut check = cargo();
    check.current_dir(package).args(["check", "--quiet", "--tests", "--keep-going"]);
    succeeds(check.arg("--target-dir").arg(target)).map(drop)
}

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Member>,
}

#[derive(Deserialize)]
struct Member {
    name: String,
    dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    req: String,
    path: Option<PathBuf>,
    kind: Option<String>,
    optional: bool,
    uses_default_features: bool,
    features: Vec<String>,
}

/// All that the workspace's members depend on, with the same features. Old tests find their helpers
/// among those, and cargo reuses what it has already built.
fn dependencies(part: Part) -> Result<String> {
    let listed = succeeds(cargo().args(["metadata", "--no-deps", "--format-version", "1"]))?;
    let mut members = serde_json::from_str::<Metadata>(&listed.stdout)?.packages;
    if part == Part::Fleet {
        members.retain(|member| FLEET_MEMBERS.contains(&member.name.as_str()));
    }
    let mut all: Vec<_> = members.into_iter().flat_map(|member| member.dependencies).collect();
    all.retain(|it| it.kind.as_deref() != Some("build") && (!it.optional || it.path.is_some()));
    // The rig and the tests' own library are no part of the product.
    all.retain(|it| !["tapline-rig", "tapline-tests"].contains(&it.name.as_str()));
    all.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(all.chunk_by(|one, other| one.name == other.name).map(|uses| table(part, uses)).collect())
}

/// One table of a manifest, for all the `uses` of one dependency.
fn table(part: Part, uses: &[Dependency]) -> String {
    let Dependency { name, req, path, .. } = &uses[0];
    let own = FEATURES.iter().filter(|(of, package, _)| *of == part && package == name);
    let mut features: BTreeSet<&str> = own.map(|(.., feature)| *feature).collect();
    features.extend(uses.iter().flat_map(|it| &it.features).map(String::as_str));
    let source = match path.as_deref().map(Path::to_string_lossy) {
        Some(path) => format!("path = {}", json!(path)),
        None => format!("version = {}", json!(req)),
    };
    let defaults = uses.iter().any(|it| it.uses_default_features);
    let features = json!(features);
    format!(
        "[dependencies.{name}]\n{source}\ndefault-features = {defaults}\nfeatures = {features}\n"
    )
}
