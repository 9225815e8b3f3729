//! Reading a report back.

use std::collections::BTreeMap;

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::Event;

/// The attributes of each `tag` in `markup`, in order.
pub(crate) fn tags(markup: &str, tag: &str) -> Vec<BTreeMap<String, String>> {
    let read = |(start, _)| {
        let (Event::Start(tag) | Event::Empty(tag)) =
            Reader::from_str(&markup[start..]).read_event().unwrap()
        else {
            panic!("no tag at {start}");
        };
        let text = |raw: &str| unescape(raw).unwrap().into_owned();
        let attributes = tag.html_attributes().map(Result::unwrap);
        attributes.map(|found| (text(found.key.as_ref()), text(&found.value))).collect()
    };
    markup.match_indices(&format!("<{tag} ")).map(read).collect()
}

/// The values of one attribute, on each `tag` that has it.
pub(crate) fn values(markup: &str, tag: &str, attribute: &str) -> Vec<String> {
    tags(markup, tag).into_iter().filter_map(|mut found| found.remove(attribute)).collect()
}

/// What stands between each `start` and the next `end`, unescaped.
pub(crate) fn texts(markup: &str, start: &str, end: &str) -> Vec<String> {
    let parts = markup.split(start).skip(1);
    parts.map(|rest| unescape(rest.split_once(end).unwrap().0).unwrap().into_owned()).collect()
}
