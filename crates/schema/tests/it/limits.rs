//! Files at and past the limits.

use proptest::prelude::*;
use tapline_model::Problem;
use tapline_schema::{Document, MAX_FILE_BYTES, parse_advice, parse_json, parse_trace};

use crate::round_trip::seeded;
use crate::{file, messages, parse};

#[test]
fn each_limit_is_named() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    let keys: String = (0..=10_000).map(|number| format!("\"{number}\":0,")).collect();
    let long =
        format!(r#"{{"id":"a","tool":"tap","args":{{"text":"{}"}}}}"#, "a".repeat((1 << 20) + 1));
    assert!(parse_json("deep.json", nested(64).as_bytes()).is_ok());
    for (text, expected) in [
        (" ".repeat(MAX_FILE_BYTES + 1), "the file is past the limit of 32 MiB"),
        (nested(65), "this is past the limit of 64 levels of nesting"),
        (file("", &"{},".repeat(100_001)), "`steps` is past the limit of 100,000 steps"),
        (format!("{{{keys}}}"), "this object is past the limit of 10,000 keys"),
        (file("", &long), "this text is past the limit of 1 MiB"),
    ] {
        assert_eq!(messages(&parse(&text)), [expected]);
    }
}

#[test]
fn a_flood_of_warnings_hides_no_error() {
    let noisy = |number| format!(r#"{{"id":"s{number}","tool":"wake","zz":1,"zzz":1}},"#);
    let text =
        file("", &((0..6_000).map(noisy).collect::<String>() + r#"{"id":"z","tool":"odd"}"#));
    let document = parse(&text);
    assert_eq!(document.diagnostics().len(), Problem::MAX_REPORTED + 1);

    let rendered = document.render(false);
    let column = text.find("\"odd\"").unwrap() + 1;
    assert!(rendered.contains(&format!("unknown tool `odd`\n --> sample.json:1:{column}\n")));
    assert!(rendered.ends_with("note: at least 9801 more are not shown\n"));
    assert!(rendered.len() < 100_000);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_damaged_file_is_either_usable_or_explained(
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..4usize, r#"[\[\]{}",:\\/0e\-é\n]?"#), 1..4),
    ) {
        let mut bytes = include_bytes!("every_key.json").to_vec();
        for (place, removed, inserted) in edits {
            let start = place.index(bytes.len() - removed);
            bytes.splice(start..start + removed, inserted.bytes());
        }
        let mut document = Document::parse("damaged.json", &bytes);
        prop_assert_eq!(document.workflow().is_none(), document.render(false).contains("error: "));
        document.check_portable();
        prop_assert!(document.has_errors());
        prop_assert!(parse_trace("damaged.json", &bytes).is_err());
        prop_assert!(parse_advice("SKILL.md", "damaged", &bytes).is_err());
    }
}
