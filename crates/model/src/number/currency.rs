//! What a currency tells of the number beside it.

/// Whether the text `before` the digits shows that a comma in them groups thousands. Where these
/// symbols stand alone and touch the digits, an amount has no three decimals after a comma. The
/// euro is not among them: fuel costs `€1,789` a litre.
pub(super) fn implies_decimal_dot(before: &str) -> bool {
    let symbol = before.trim_matches(['+', '-', '(']);
    ["$", "£", "¥", "￥", "₹", "₩", "₪", "₱", "₦", "฿"].contains(&symbol)
}
