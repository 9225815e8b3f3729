use super::*;

#[test]
fn every_usual_spelling_is_read() {
    for (text, plain) in [
        ("42", "42"),
        (" +007 ", "7"),
        (".5", "0.5"),
        ("5.", "5"),
        ("1.234", "1.234"),
        ("1.5e3", "1500"),
        ("$1,234.50", "1234.50"),
        ("42,50 €", "42.50"),
        ("1 234,50", "1234.50"),
        ("1\u{202F}234,567\u{A0}€", "1234.567"),
        ("1.234,50", "1234.50"),
        ("1.234.567", "1234567"),
        ("1,234,567", "1234567"),
        ("0,125", "0.125"),
        ("0.125 €", "0.125"),
        ("1234,567", "1234.567"),
        ("CHF 1’234.50", "1234.50"),
        ("₹1,23,456.78", "123456.78"),
        ("12,34,567", "1234567"),
        ("$1,234", "1234"),
        ("-£12,500", "-12500"),
        ("R$ 1.234,56", "1234.56"),
        ("$5.00 USD", "5.00"),
        ("Rs.50", "50"),
        ("$.50", "0.50"),
        ("99 kr.", "99"),
        ("-$5", "-5"),
        ("$-5", "-5"),
        ("\u{2212} 5,00 €", "-5.00"),
        ("5.00-", "-5.00"),
        ("(5.00)", "-5.00"),
        ("($5)", "-5"),
        ("\u{200F}١٬٢٣٤٫٥٦٧", "1234.567"),
        ("１２円", "12"),
    ] {
        assert_eq!(Number::parse(text).as_ref().map(Number::as_str), Ok(plain), "{text}");
    }
}

#[test]
fn an_ambiguous_number_is_refused_with_both_readings() {
    for (text, one, other) in [
        ("1,234", "1234", "1.234"),
        ("-123,456", "-123456", "-123.456"),
        ("1,789 €", "1789", "1.789"),
        ("€1,789", "1789", "1.789"),
        ("R$5,499", "5499", "5.499"),
        ("1.234 €", "1.234", "1234"),
        ("$1.234", "1.234", "1234"),
        ("(1,234)", "-1234", "-1.234"),
        ("(5)", "-5", "5"),
    ] {
        let ambiguous = NumberError::Ambiguous(one.into(), other.into());
        assert_eq!(Number::parse(text).err(), Some(ambiguous), "{text}");
    }
}

#[test]
fn anything_but_one_number_is_refused() {
    let texts = "|$|NaN|inf|1e999|0x10|15%|50¢|$5K|5 M€|5 MIL|20 DR|INV-1001|Total $5|5-6|--5|-(5.00)|\
        (5.00|5.-|5,-|25.12.2026|12:30|1,23,4|1,2,345|12 34|1,234 567|1.234,567.8|01,234.5|1\n234|½|5²";
    for text in texts.split('|') {
        assert_eq!(Number::parse(text).err(), Some(NumberError::NotANumber), "{text}");
    }
}

#[test]
fn a_known_decimal_mark_settles_doubt_and_refuses_the_other_spelling() {
    let read = |text, mark| Number::parse_with(text, mark).map(|number| number.to_f64());
    assert_eq!(read("1,234", DecimalMark::Dot), Ok(1234.0));
    assert_eq!(read("1,234", DecimalMark::Comma), Ok(1.234));
    assert_eq!(read("1.234", DecimalMark::Comma), Ok(1234.0));
    assert_eq!(read("42.50", DecimalMark::Comma), Err(NumberError::NotANumber));
    assert_eq!(read("42,50", DecimalMark::Dot), Err(NumberError::NotANumber));
}

#[test]
fn numbers_compare_by_all_their_digits() {
    let compare =
        |left, right| Number::parse(left).unwrap().compare(&Number::parse(right).unwrap());
    for (low, high) in [
        ("9,007,199,254,740,992", "9007199254740993"),
        ("40817810099910004312.00", "40817810099910004313"),
        ("9.99", "10"),
        ("0.45", "0.5"),
        ("-10", "-9.99"),
        ("-0.01", "0"),
    ] {
        assert_eq!([compare(low, high), compare(high, low)], [Ordering::Less, Ordering::Greater]);
    }
    for (one, same) in [("-0.00", "0"), ("007", "7.0"), ("1.5e3", "$1,500.00")] {
        assert_eq!(compare(one, same), Ordering::Equal, "{one}");
    }
}
