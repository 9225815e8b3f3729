//! What may stand beside a number without changing its value.
//!
//! Only what is listed counts, since any other word may: `5 MIL`, `50¢`, `20 DR`, `INV-1001`.

use tapline_device::text;

/// The codes of ISO 4217 for money in use.
const CODES: &str = "\
    AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP \
    BYN BZD CAD CDF CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP \
    GEL GHS GIP GMD GNF GTQ GYD HKD HNL HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR \
    KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK \
    MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR \
    SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH \
    UGX USD UYU UZS VES VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG";

/// Abbreviations, each of which may end in a dot.
const WORDS: &str =
    "kr Kr zł Kč Ft lei Fr TL Rs Rp RM Ksh KSh S/ đ руб грн лв 円 元 원 ر.س د.إ ج.م";

/// What tells one dollar or yen from another, as in `US$` and `CN¥`.
const COUNTRIES: &str = "A AU C CA CN HK JP MX NT NZ R RD S SG US";

pub(super) fn is_currency(word: &str) -> bool {
    let is_in = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    match word.strip_suffix(is_symbol) {
        Some(country) => country.is_empty() || is_in(COUNTRIES, country),
        None => is_in(CODES, word) || is_in(WORDS, word.strip_suffix('.').unwrap_or(word)),
    }
}

fn is_symbol(c: char) -> bool {
    // A cent is a hundredth, so its sign changes the value.
    text::is_currency(c) && c != '¢'
}

/// Whether the text `before` the digits shows that a comma in them groups thousands. Where these
/// symbols stand alone and touch the digits, an amount has no three decimals after a comma. The
/// euro is not among them: fuel costs `€1,789` a litre.
pub(super) fn implies_decimal_dot(before: &str) -> bool {
    let symbol = before.trim_matches(['+', '-', '(']);
    ["$", "£", "¥", "￥", "₹", "₩", "₪", "₱", "₦", "฿"].contains(&symbol)
}
