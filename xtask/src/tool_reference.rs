//! `cargo xtask tools`: writes `docs/tools.md` from the catalog. A test fails when it is stale.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use tapline_model::catalog::{Catalog, SelectorSpec, ToolSpec};

use crate::binary::workspace;

const INTRODUCTION: &str = "\
# Tools

<!-- Generated from the catalog by `cargo xtask tools`. -->

A step calls a tool with `args`, and `tapline call TOOL NAME=VALUE` tries one. Risk decides what
[policy](policy.md) asks about. Tools and arguments that [TouchPilot](file-format.md) lacks are marked **+**.

- A blank argument counts as absent. An unknown one is an error.
- A tool waits until its target is the one best match, is enabled, has stopped moving and is not
  covered. To uncover it, it may close the keyboard or scroll.
- With no `expected_state`, a gesture or key press fails unless the screen changes. Set
  `\"expect_change\": false` on the step if it need not.
- Up to Android 14 the stock driver is told no hints, and an empty field reports its hint as its text.
  There a cleared field that still shows text passes, with a note in the result.
- In `type_text`, a line break is the Enter key and a tab is the Tab key.
- On the helper and u2 drivers, a change in a clock or timer label (`9:41`, `12 s`) is no change of the screen.
- [Gestures, lists, fields and apps](checks.md) says how those tools tell that they have worked.
- An argument that takes JSON is written as JSON. Its texts and keys are filled in as data, and a text
  that is one placeholder and nothing else becomes that value, whatever its type.
- [HTTP](http.md) says what `http` gives, and when it is sent again.
- [Settings, files and pictures](phone-state.md) says what the tools for those need and leave behind.
- A model is offered the tools for test scripts, such as `launch_app`, only if `skill_scope` lists them.
- What a tool reads is its step's value, which `save_as` keeps.
";

fn path() -> PathBuf {
    workspace().join("docs/tools.md")
}

/// Writes the page.
pub fn run() -> Result<()> {
    Ok(fs::write(path(), page()?)?)
}

fn page() -> Result<String> {
    let catalog = Catalog::default().with(&tapline_http::HTTP)?;
    let mut page = format!("{INTRODUCTION}\n| Tool | Risk | Does |\n|---|---|---|\n");
    for tool @ ToolSpec { name, risk, summary, .. } in catalog.tools() {
        let shown =
            if has_arguments(tool) { format!("[`{name}`](#{name})") } else { format!("`{name}`") };
        writeln!(page, "| {shown}{} | {risk} | {summary} |", added(tool.portable))?;
    }
    for tool in catalog.tools().filter(|tool| has_arguments(tool)) {
        write!(
            page,
            "\n## {}\n\n| Argument | Value | Default | Means |\n|---|---|---|---|\n",
            tool.name
        )?;
        for selector in tool.selectors {
            writeln!(page, "{}", selector_row(selector))?;
        }
        for arg in tool.args {
            let default = arg.default.map(|default| format!("`{default}`"));
            let default = default.unwrap_or_else(|| required(arg.required).to_owned());
            writeln!(
                page,
                "| `{}`{} | {} | {default} | {} |",
                arg.name,
                added(arg.portable),
                arg.kind,
                arg.summary
            )?;
        }
    }
    Ok(page)
}

fn selector_row(
    SelectorSpec { prefix, summary, required: is_required, .. }: &SelectorSpec,
) -> String {
    let (first, rest) = summary.split_at(1);
    format!(
        "| `{prefix}text`, `{prefix}view_id`, … | [selector](file-format.md#selectors) | {} | {}{rest}. |",
        required(*is_required),
        first.to_uppercase()
    )
}

fn has_arguments(tool: &ToolSpec) -> bool {
    !tool.args.is_empty() || !tool.selectors.is_empty()
}

fn added(portable: bool) -> &'static str {
    if portable { "" } else { " **+**" }
}

fn required(required: bool) -> &'static str {
    if required { "required" } else { "" }
}

#[test]
fn the_page_is_up_to_date() {
    let committed = fs::read_to_string(path()).unwrap().replace("\r\n", "\n");
    assert!(committed == page().unwrap(), "run `cargo xtask tools`");
}
