//! What may stand beside a number without changing its value.
//!
//! Only what is listed counts, since any other word may: `5 MIL`, `50¢`, `20 DR`, `INV-1001`.

use super::fold;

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

/// Whether `c` is the sign of some money.
pub fn is_currency(c: char) -> bool {
    // The range is Unicode's block of currency symbols, which has `€`, `₹` and `₩`.
    "$¢£¤¥฿৳֏﷼＄￥".contains(c) || ('\u{20A0}'..='\u{20CF}').contains(&c)
}

/// Whether `word` names some money, as `$`, `US$`, `USD` and `Rs.` do.
pub fn is_currency_word(word: &str) -> bool {
    let is_in = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    // A cent is a hundredth, so its sign changes the value.
    match word.strip_suffix(|c| is_currency(c) && c != '¢') {
        Some(country) => country.is_empty() || is_in(COUNTRIES, country),
        None => is_in(CODES, word) || is_in(WORDS, word.strip_suffix('.').unwrap_or(word)),
    }
}

/// The currency words of one label, folded. Only its written form tells `TOP 42` from "Top 42".
#[derive(Default)]
pub(super) struct Currencies(Vec<String>);

impl Currencies {
    pub(super) fn of(written: &str) -> Self {
        let words = written.split(|c| !is_of_word(c)).filter(|word| !word.is_empty());
        let mut words: Vec<_> = words.filter(|word| is_currency_word(word)).map(fold).collect();
        words.sort();
        Self(words)
    }

    /// A part of the folded label, without the currency that it ends with.
    pub(super) fn strip_end<'t>(&self, text: &'t str) -> Option<&'t str> {
        let text = text.trim_end();
        let rest = text.trim_end_matches(is_of_word);
        if self.has(&text[rest.len()..]) { Some(rest) } else { text.strip_suffix(is_currency) }
    }

    /// The same, for the currency that it starts with.
    pub(super) fn strip_start<'t>(&self, text: &'t str) -> Option<&'t str> {
        let text = text.trim_start();
        let rest = text.trim_start_matches(is_of_word);
        let word = &text[..text.len() - rest.len()];
        if self.has(word) { Some(rest) } else { text.strip_prefix(is_currency) }
    }

    fn has(&self, word: &str) -> bool {
        self.0.binary_search_by(|known| known.as_str().cmp(word)).is_ok()
    }
}

fn is_of_word(c: char) -> bool {
    c.is_alphabetic() || is_currency(c) || matches!(c, '.' | '/')
}
