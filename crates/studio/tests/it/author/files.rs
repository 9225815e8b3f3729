//! Opening and saving files.

use std::fs;

use serde_json::json;

use super::Page;

const TEXT: &str = "{\n  \"version\": 1, \"id\": \"home\", \"title\": \"Hôme\",\n  \"steps\": [{ \"id\": \"go\", \"tool\": \"press_home\" }]\n}\n";

#[test]
fn a_change_made_outside_is_never_overwritten() {
    let page = Page::new("other");
    let path = page.studio.path("home.json");
    fs::write(&path, TEXT).unwrap();
    let version = page.get("file?file=home.json").1["version"].clone();
    let (theirs, mine) = (TEXT.replace("Hôme", "Theirs"), TEXT.replace("Hôme", "Mine"));
    fs::write(&path, &theirs).unwrap();
    assert_ne!(page.get("version?file=home.json").1["version"], version);

    let mut save = json!({ "file": "home.json", "text": mine, "version": version });
    assert_eq!(page.post("save", save.clone()).0, 409);
    assert_eq!(page.post("save", json!({ "file": "home.json", "text": mine })).0, 409);
    save["or_copy"] = true.into();
    assert_eq!(page.post("save", save).1["file"], "home-2.json");
    assert_eq!(fs::read_to_string(&path).unwrap(), theirs);
    assert_eq!(fs::read_to_string(page.studio.path("home-2.json")).unwrap(), mine);
}

#[test]
fn of_two_saves_from_one_version_one_wins() {
    let page = Page::new("other");
    let version = page.ok("save", json!({ "file": "a.json", "text": TEXT }))["version"].clone();
    let save = |title| json!({ "file": "a.json", "text": TEXT.replace("Hôme", title), "version": version });
    let winner = match page.race("save", ["One", "Other"].map(save)) {
        [200, 409] => "One",
        [409, 200] => "Other",
        both => panic!("{both:?}"),
    };
    let saved = fs::read_to_string(page.studio.path("a.json")).unwrap();
    assert_eq!(saved, TEXT.replace("Hôme", winner));
}

#[test]
fn a_file_keeps_its_mark_and_its_line_ends() {
    let windows = |text: &str| format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    type Spelling<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let spellings: [Spelling; 3] = [
        &|text| text.replace('\n', "\r\n").into_bytes(),
        &|text| windows(text).into_bytes(),
        &|text| windows(text).encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    let page = Page::new("other");
    let path = page.studio.path("home.json");
    for spelt in spellings {
        fs::write(&path, spelt(TEXT)).unwrap();
        let (_, opened) = page.get("file?file=home.json");
        assert_eq!(opened["document"]["text"], TEXT);
        let text = format!("// New\n{TEXT}");
        let save = json!({ "file": "home.json", "text": text, "version": opened["version"] });
        let saved = page.ok("save", save);
        assert_eq!(fs::read(&path).unwrap(), spelt(&text));
        assert_eq!(page.get("version?file=home.json").1["version"], saved["version"]);
    }
}

#[test]
fn only_workflows_inside_the_folder_are_listed_read_or_written() {
    let page = Page::new("other");
    let outside = tempfile::tempdir().unwrap();
    let far = outside.path().join("far.json");
    fs::write(&far, TEXT).unwrap();
    for (file, text) in [("home.json", TEXT), ("policy.json", r#"{ "rules": [] }"#), ("a.txt", "")]
    {
        fs::write(page.studio.path(file), text).unwrap();
    }
    let mut refused = vec![("../far.json", 403), (far.to_str().unwrap(), 403), (".x/a.json", 403)];
    refused.extend([("policy.json", 400), ("a.txt", 400)]);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&far, page.studio.path("link.json")).unwrap();
        refused.push(("link.json", 403));
    }
    for (file, status) in refused {
        assert_eq!(page.get(&format!("file?file={file}")).0, status, "{file}");
        assert_eq!(page.post("save", json!({ "file": file, "text": TEXT })).0, status, "{file}");
    }
    let listed = json!([{ "file": "home.json", "format": "workflow", "title": "Hôme" }]);
    assert_eq!(page.get("files").1["files"], listed);
    assert_eq!(page.post("new", json!({ "file": "home" })).0, 409);
}

#[test]
fn every_draft_is_listed() {
    let page = Page::new("other");
    for number in 0..60 {
        let draft = json!({ "file": format!("{number}.json"), "text": "{" });
        assert_eq!(page.post("draft", draft).0, 204);
    }
    assert_eq!(page.get("drafts").1["drafts"].as_array().unwrap().len(), 60);
}

#[test]
fn a_draft_is_kept_apart_from_its_file_until_it_is_removed() {
    let page = Page::new("other");
    let draft = json!({ "file": "home.json", "version": "abc", "text": "{ half" });
    assert_eq!(page.post("draft", draft.clone()).0, 204);
    assert_eq!(page.get("drafts").1["drafts"], json!([draft]));
    assert_eq!(page.get("files").1["files"], json!([]));
    assert_eq!(page.post("draft", json!({ "file": "home.json" })).0, 204);
    assert_eq!(page.get("drafts").1["drafts"], json!([]));
}
