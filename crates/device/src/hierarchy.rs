//! Reading the XML that `uiautomator dump` and the u2 server print.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::{Node, Rect, Scene};

/// The largest dump that is read.
pub const MAX_DUMP_BYTES: usize = 32 << 20;
/// The most nodes that a dump may hold.
pub const MAX_NODES: usize = 100_000;
/// The deepest that a dump's nodes may nest.
pub const MAX_DEPTH: usize = 1_000;

/// Why a dump could not be read. An unreadable screen is never taken for an empty one.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DumpError {
    /// There is no `<hierarchy>` element.
    #[error("there is no screen hierarchy in it")]
    NoDocument,
    /// The document stops before its end.
    #[error("the screen hierarchy is cut short")]
    Truncated,
    /// The document holds no node.
    #[error("the screen hierarchy has no window")]
    NoWindow,
    /// The document is not well-formed.
    #[error("the screen hierarchy is malformed at byte {0}")]
    Malformed(u64),
    /// The document is past the limit that this names.
    #[error("the screen is past the limit of {0}")]
    TooLarge(&'static str),
}

impl Scene {
    /// Reads a UI hierarchy. Status lines and stack traces around the document are skipped.
    pub fn from_dump(output: &str) -> Result<Self, DumpError> {
        if output.len() > MAX_DUMP_BYTES {
            return Err(DumpError::TooLarge("32 MiB"));
        }
        let start = ["<displays", "<hierarchy"].iter().filter_map(|tag| output.find(tag)).min();
        let mut windows = read_windows(&output[start.ok_or(DumpError::NoDocument)?..])?;
        let active = windows.iter().enumerate().rev().max_by_key(|(_, window)| window.rank());
        let (active, _) = active.ok_or(DumpError::NoWindow)?;
        windows[..=active].rotate_right(1);
        Ok(Self::new(windows.into_iter().flat_map(|window| window.nodes)))
    }
}

struct Window {
    marked_active: bool,
    nodes: Vec<(usize, Node)>,
}

impl Window {
    /// Dumps of several windows list them in no useful order, and seldom mark the active one.
    fn rank(&self) -> Option<(bool, bool, i64)> {
        let (_, root) = self.nodes.first()?;
        Some((self.marked_active, root.belongs_to_app(), root.bounds.area()))
    }
}

fn read_windows(document: &str) -> Result<Vec<Window>, DumpError> {
    let mut reader = Reader::from_str(document);
    let mut windows: Vec<Window> = Vec::new();
    let mut marked_active = false;
    let (mut open_tags, mut depth, mut count) = (0_usize, 0_usize, 0_usize);
    loop {
        let event = reader.read_event().map_err(|error| match error {
            quick_xml::Error::Syntax(_) => DumpError::Truncated,
            _ => DumpError::Malformed(reader.error_position()),
        })?;
        let malformed = DumpError::Malformed(reader.buffer_position());
        match &event {
            Event::Start(tag) | Event::Empty(tag) => {
                let opens = usize::from(matches!(event, Event::Start(_)));
                if tag.name().as_ref() == "window" {
                    let active = tag.try_get_attribute("active").map_err(|_| malformed)?;
                    marked_active = active.is_some_and(|active| active.value == "true");
                } else if tag.name().as_ref() == "node" {
                    if depth == 0 {
                        windows.push(Window { marked_active, nodes: Vec::new() });
                    }
                    let node = read_node(tag).ok_or(malformed)?;
                    if let Some(window) = windows.last_mut() {
                        window.nodes.push((depth, node));
                    }
                    count += 1;
                    if count > MAX_NODES {
                        return Err(DumpError::TooLarge("100,000 nodes"));
                    } else if depth >= MAX_DEPTH {
                        return Err(DumpError::TooLarge("1,000 levels"));
                    }
                    depth += opens;
                }
                open_tags += opens;
            }
            Event::End(tag) => {
                open_tags = open_tags.saturating_sub(1);
                depth = depth.saturating_sub(usize::from(tag.name().as_ref() == "node"));
            }
            Event::Eof => return Err(DumpError::Truncated),
            _ => continue,
        }
        if open_tags == 0 {
            return Ok(windows);
        }
    }
}

fn read_node(tag: &BytesStart<'_>) -> Option<Node> {
    let mut node = Node::default();
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.ok()?;
        let value: &str = &attribute.value;
        let flag = value == "true";
        match attribute.key.as_ref() {
            "text" => node.text = unescape(value),
            "content-desc" => node.content_description = unescape(value),
            "hint" => node.hint = Some(unescape(value)),
            "resource-id" => node.view_id = unescape(value),
            "class" => node.class_name = unescape(value),
            "package" => node.package = unescape(value),
            "bounds" => node.bounds = Rect::parse(value).unwrap_or_default(),
            "index" => node.index = value.parse().ok(),
            "drawing-order" => node.drawing_order = value.parse().ok(),
            "enabled" => node.enabled = flag,
            "clickable" => node.clickable = flag,
            "long-clickable" => node.long_clickable = flag,
            "scrollable" => node.scrollable = flag,
            "checkable" => node.checkable = flag,
            "checked" => node.checked = flag,
            "focusable" => node.focusable = flag,
            "focused" => node.focused = flag,
            "selected" => node.selected = flag,
            "password" => node.password = flag,
            _ => {}
        }
    }
    Some(node)
}

/// Phones write references that XML forbids, such as an emoji as two surrogates, and raw line
/// breaks that XML would turn into spaces. So this goes through UTF-16 and keeps what it can.
fn unescape(raw: &str) -> String {
    let mut parts = raw.split('&');
    let first = parts.next().unwrap_or_default();
    if first.len() == raw.len() {
        return raw.to_owned();
    }
    let mut units: Vec<u16> = first.encode_utf16().collect();
    for part in parts {
        let reference =
            part.split_once(';').and_then(|(name, rest)| Some((code_point(name)?, rest)));
        let (code, rest) = reference.unwrap_or((u32::from('&'), part));
        match u16::try_from(code) {
            Ok(unit) => units.push(unit),
            Err(_) => {
                let wide = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
                units.extend_from_slice(wide.encode_utf16(&mut [0; 2]));
            }
        }
        units.extend(rest.encode_utf16());
    }
    String::from_utf16_lossy(&units)
}

fn code_point(name: &str) -> Option<u32> {
    match name.strip_prefix('#') {
        Some(number) => match number.strip_prefix(['x', 'X']) {
            Some(hex) => u32::from_str_radix(hex, 16).ok(),
            None => number.parse().ok(),
        },
        None => quick_xml::escape::resolve_xml_entity(name)?.chars().next().map(u32::from),
    }
}
