//! The tools that only look: at the phones, a screen, or the catalog.

use std::fmt::Write;

use serde_json::{Map, Value, json};
use tapline_host::device::{Device, Scene, Suggester};
use tapline_host::model::catalog::{ArgRole, ToolSpec, Trait};
use tapline_host::model::quoting::{describe, is_quotable, quote};
use tapline_host::model::tools::screenshots::{Picture, PictureError};
use tapline_host::model::{Catalog, Origin};
use tapline_host::policy::Verdict;

use crate::Server;
use crate::reply::{Refusal, Reply};
use crate::secrets::Grants;
use crate::tools::{ListCatalog, OnPhone};
use crate::turns::Turn;

const MAX_ELEMENTS: usize = 200;
const MAX_LABEL_CHARS: usize = 200;
/// Once a conversation has more than 20 pictures, Anthropic refuses all of it for one past 2,000 px.
/// Most of its models scale a picture down to this anyway.
const MAX_PICTURE_SIDE: u32 = 1568;

impl Server {
    pub(crate) async fn list_phones(&self) -> Reply {
        let mut listing =
            json!({ "default": self.default_phone, "simulated": ["sim", "sim:NAME"] });
        match self.host.attached_phones().await {
            Ok(phones) => listing["attached"] = json!(phones),
            Err(error) => listing["adb_error"] = self.grants.text(&error.to_string()).into(),
        }
        Reply::json(&listing)
    }

    pub(crate) async fn read_screen(&self, on: OnPhone, turn: &Turn) -> Result<Reply, Refusal> {
        turn.wait().await?;
        let phone = self.phone(on.phone.as_deref()).await?;
        self.screen_in_words(phone.as_ref(), &self.grants).await.map(Reply::words)
    }

    pub(crate) async fn screen_in_words(
        &self,
        phone: &dyn Device,
        grants: &Grants,
    ) -> Result<String, Refusal> {
        Ok(in_words(&grants.scene(&self.look(phone, "observe_screen").await?)))
    }

    pub(crate) async fn screenshot(&self, on: OnPhone, turn: &Turn) -> Result<Reply, Refusal> {
        turn.wait().await?;
        let phone = self.phone(on.phone.as_deref()).await?;
        let check = async || match self.look(phone.as_ref(), "screenshot").await? {
            scene if self.grants.shows_any(&scene) => {
                Err(Refusal::new("no picture is given of this screen, which shows a secret"))
            }
            _ => Ok(()),
        };
        check().await?;
        let png = phone.screenshot().await?;
        // The screen may have changed meanwhile.
        check().await?;
        let png = scaled(png).map_err(|why| Refusal::new(format!("the screenshot: {why}")))?;
        Ok(Reply { png: Some(png), ..Reply::default() })
    }

    /// The real screen, if policy lets `tool` read it without asking. A look starts no run, so it
    /// neither fills the store nor counts as a use of the phone.
    async fn look(&self, phone: &dyn Device, tool: &str) -> Result<Scene, Refusal> {
        let scene = phone.look().await?;
        let ruling = self.host.judge_look(tool, &scene, Origin::Mcp);
        match ruling.verdict {
            Verdict::Allow => Ok(scene),
            Verdict::Ask => Err(Refusal::new(format!(
                "this screen needs an approval ({}); ask for one by giving `{tool}` to call_tool",
                ruling.reason
            ))),
            _ => {
                Err(Refusal::new(format!("policy forbids reading this screen: {}", ruling.reason)))
            }
        }
    }
}

fn scaled(png: Vec<u8>) -> Result<Vec<u8>, PictureError> {
    let picture = Picture::decode(&png)?;
    let (width, height) = picture.size();
    if width.max(height) <= MAX_PICTURE_SIDE {
        return Ok(png);
    }
    picture.shrunk(MAX_PICTURE_SIDE).encode()
}

pub(crate) fn list_catalog(catalog: &Catalog, asked: ListCatalog) -> Result<Reply, Refusal> {
    let Some(name) = asked.tool else {
        let (rare, common): (Vec<&ToolSpec>, Vec<&ToolSpec>) =
            catalog.tools().partition(|tool| tool.has(Trait::Specialized));
        let lines = common.iter().map(|tool| {
            // What only a test script sets is left to the tool's own entry.
            let usual = tool.args.iter().filter(|arg| arg.portable || arg.role != ArgRole::Tuning);
            let own = usual.map(|arg| (arg.name.to_owned(), arg.required));
            let selectors =
                tool.selectors.iter().map(|it| (format!("{}SELECTOR", it.prefix), it.required));
            let args = own
                .chain(selectors)
                .map(|(name, is_needed)| name + if is_needed { "" } else { "?" });
            let args = args.collect::<Vec<_>>().join(", ");
            format!("{}({args}), {} risk: {}", tool.name, tool.risk, tool.summary)
        });
        let rare: Vec<_> = rare.iter().map(|tool| tool.name).collect();
        let rest = format!("For test scripts (give `tool` for more): {}", rare.join(", "));
        return Ok(Reply::words(lines.chain([rest]).collect::<Vec<_>>().join("\n")));
    };
    let tool = catalog.find(&name).ok_or_else(|| {
        let meant = catalog.did_you_mean(&name);
        let hint = meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
        Refusal::new(format!("the catalog has no tool `{name}`{hint}"))
    })?;
    Ok(Reply::json(&json!({
        "name": tool.name, "summary": tool.summary, "risk": tool.risk, "args": tool.arguments_schema(),
    })))
}

/// One element a line. All that comes from the phone is a JSON string, so it cannot forge a line.
fn in_words(scene: &Scene) -> String {
    let mut words = format!("app {}", quote(scene.package(), MAX_LABEL_CHARS));
    if let Some(title) = &scene.foreground().window_title {
        let _ = write!(words, ", window {}", quote(title, MAX_LABEL_CHARS));
    }
    if scene.keyboard().is_shown() {
        words += ", keyboard up";
    }
    let suggester = Suggester::new(scene).quoting_only(|label| is_quotable(label, MAX_LABEL_CHARS));
    let mut shown = scene.elements().filter(|it| it.is_notable() && it.is_shown());
    for element in shown.by_ref().take(MAX_ELEMENTS) {
        let selector = suggester.selector_for(element);
        let fields: Map<_, _> =
            selector.fields().map(|(key, it)| (key.to_owned(), it.into())).collect();
        let _ = write!(words, "\n{} {}", describe(element, MAX_LABEL_CHARS), Value::from(fields));
    }
    if let left_out @ 1.. = shown.count() {
        let _ = write!(
            words,
            "\n{left_out} more elements are not listed; `find_element` searches all."
        );
    }
    words
}

#[cfg(test)]
mod tests {
    use super::{Picture, scaled};

    fn size_after_scaling(width: u32, height: u32) -> (u32, u32) {
        let mut png = Vec::new();
        let mut writer = png::Encoder::new(&mut png, width, height).write_header().unwrap();
        writer.write_image_data(&vec![0; (width * height) as usize]).unwrap();
        writer.finish().unwrap();
        Picture::decode(&scaled(png).unwrap()).unwrap().size()
    }

    #[test]
    fn a_large_screenshot_is_scaled_and_keeps_its_shape() {
        assert_eq!(size_after_scaling(1120, 2240), (784, 1568));
        assert_eq!(size_after_scaling(2240, 1120), (1568, 784));
        assert_eq!(size_after_scaling(720, 1280), (720, 1280));
    }
}
