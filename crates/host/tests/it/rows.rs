//! Rows as people save them.

use serde_json::{Value, json};
use tapline_host::{HostError, RowOptions, Rows};

use crate::office::{Office, assert_says};

const CLEAN: &str = "full_name,code\nZoë,007\n\"a, \"\"b\"\"\",1.50\n";

fn read_with(file: impl AsRef<[u8]>, options: RowOptions) -> Result<Rows, HostError> {
    let office = Office::new(file);
    let parameters = json!([{ "name": "full_name" }, { "name": "code", "default": "0" },
        { "name": "direction", "default": "forward" }, { "name": "pin", "secret": true }]);
    let steps = json!([
        { "id": "type", "tool": "type_text", "args": { "text": "{full_name} {code} {pin}" } },
        { "id": "scroll", "tool": "scroll", "args": { "direction": "{direction}" } }]);
    Rows::read(&office.path("rows.csv"), &office.plan("flow", parameters, steps).workflow, &options)
}

fn read(file: impl AsRef<[u8]>) -> Result<Rows, HostError> {
    read_with(file, RowOptions::default())
}

fn values(rows: &Rows) -> Value {
    json!(rows.iter().map(|row| row.variables()).collect::<Vec<_>>())
}

fn identities(rows: &Rows) -> Vec<String> {
    rows.iter().map(|row| row.identity()).collect()
}

#[test]
fn every_way_to_save_a_file_gives_the_same_rows() {
    let utf16 = |order: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{FEFF}{CLEAN}").encode_utf16().flat_map(order).collect()
    };
    let texts = [
        format!("\u{FEFF}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",,\n\n , ,\n"),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace("full_name,code", " Full Name , CODE"),
        format!("Code\nExported on 1 May; by me\n\n{CLEAN}"),
        "sep=;\nfull_name;code\nZoë;007\n\"a, \"\"b\"\"\";1.50\n".to_owned(),
        "full_name\tcode\nZoë\t007\na, \"b\"\t1.50\n".to_owned(),
        "code, full_name\n \"007\", Zoë \n1.50,\"a, \"\"b\"\"\"\n".to_owned(),
    ];
    let clean = read(CLEAN).unwrap();
    let expected =
        json!([{ "code": "007", "full_name": "Zoë" }, { "code": "1.50", "full_name": "a, \"b\"" }]);
    assert_eq!(values(&clean), expected);
    let files = texts.map(String::into_bytes).into_iter();
    for file in files.chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]) {
        let shown = String::from_utf8_lossy(&file).into_owned();
        let rows = read(file).expect(&shown);
        assert_eq!(
            (values(&rows), identities(&rows)),
            (expected.clone(), identities(&clean)),
            "{shown}"
        );
    }
}

#[test]
fn another_encoding_must_be_named() {
    let file = b"full_name\nZo\xEB\n";
    assert_says(read(file).err().unwrap(), "--encoding");
    assert_says(read(b"f\0u\0l\0l\0").err().unwrap(), "--encoding");
    let named = |label: &str| read_with(file, RowOptions::default().encoding(Some(label.into())));
    assert_eq!(values(&named("latin1").unwrap()), json!([{ "full_name": "Zoë" }]));
    assert_says(named("klingon").err().unwrap(), "knows no `klingon`");
}

#[test]
fn rows_have_a_spreadsheets_numbers_and_blank_cells_give_no_value() {
    let rows =
        read("Title\r\n\r\nfull_name,code,city\r\n\"two\r\nlines\",,Oslo\r\n\r\n\" B \"\r\n")
            .unwrap();
    assert_eq!(rows.iter().map(|row| row.number()).collect::<Vec<_>>(), [4, 6]);
    assert_eq!(values(&rows), json!([{ "full_name": "two\nlines" }, { "full_name": " B " }]));
    assert_says(rows.remarks().join("\n"), "row 3 is the header");
    assert_says(rows.remarks().join("\n"), "no parameter takes `city`");
}

#[test]
fn twins_differ_and_a_key_outlasts_the_other_cells() {
    let twins = identities(&read("full_name\nA\nA\n").unwrap());
    assert_ne!(twins[0], twins[1]);
    let keyed =
        |file| identities(&read_with(file, RowOptions::default().key(Some("id".into()))).unwrap());
    assert_eq!(keyed("ID,full_name\n1,A\n"), keyed("full_name,id\nB,1\n"));
}

#[test]
fn a_doubtful_file_is_refused_with_its_cause() {
    for (file, cause) in [
        ("\n\n", "the file is empty"),
        ("Zoë,007\n", "no header names a parameter"),
        ("full_name|code\nA|1\n", "did you mean `full_name`?"),
        ("code\n1\n", "there is no column for `full_name`"),
        ("full_name,cdoe\nA,1\n", "the column `cdoe`; did you mean `code`?"),
        ("full_name,Code (new)\nA,1\n", "did you mean `code`?"),
        ("full_name,PIN\nA,1234\n", "`PIN` is a secret"),
        ("full_name,Full Name\nA,B\n", "two columns"),
        ("full_name,code,\nA,1,50\n", "row 2 has 3 cells, but the header has 2"),
        ("full_name,code\n\"A,1\nB,2\n", "row 2 opens a quote"),
        ("full_name,code\n\"A,1\nB,2\n\"C\",3\n", "row 2 opens a quote"),
        ("code,full_name,city\n1, \"A, B\"\n", "row 2 has a space before an opening quote"),
        ("full_name\nA\nFull name\nB\n", "row 3 repeats the header"),
        ("Full name,code\nA,1\n,2\n", "row 3, column `Full name`: the cell is blank"),
        ("full_name,Direction\nA,\nB,sideways\n", "row 3, column `Direction`: step `scroll`"),
    ] {
        assert_says(read(file).err().expect(file), cause);
    }
    for (file, cause) in [
        ("full_name\nA\n", "there is no column `id`"),
        ("id,full_name\n,A\n", "row 2, column `id`: the key is blank"),
        ("id,full_name\n1,A\n2,B\n1,C\n", "row 4, column `id`: row 2 has the key `1` too"),
    ] {
        let options = RowOptions::default().key(Some("id".into()));
        assert_says(read_with(file, options).err().expect(file), cause);
    }
    let shared = RowOptions::default().shared([("code".to_owned(), json!("1"))].into());
    assert_says(read_with(CLEAN, shared).err().unwrap(), "`code` has a column and is also given");
}

#[test]
fn a_file_past_a_limit_is_refused() {
    assert_says(
        read(format!("full_name\n{}", "a\n".repeat(1_000_001))).err().unwrap(),
        "1,000,000 rows",
    );
    assert_says(
        read(format!("full_name\n{}", "a".repeat(2 << 20))).err().unwrap(),
        "limit of 1 MiB",
    );
    assert_says(
        read(format!("full_name\n{}a", ",".repeat(20_000))).err().unwrap(),
        "16,384 columns",
    );
}
