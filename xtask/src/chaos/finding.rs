//! The ways in which Tapline can break its promise.

use std::fmt;

use anyhow::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Finding {
    Repeated,
    Lost,
    Astray,
    DamagedStore,
    NeedlessDoubt,
    NeedlessFailure,
    ReceiptsLeft,
}

impl Finding {
    pub(super) const ALL: [Self; 7] = [
        Self::Repeated,
        Self::Lost,
        Self::Astray,
        Self::DamagedStore,
        Self::NeedlessDoubt,
        Self::NeedlessFailure,
        Self::ReceiptsLeft,
    ];

    /// Fails with this finding, unless all is well.
    pub(super) fn unless(self, is_well: bool, evidence: impl fmt::Display) -> Result<()> {
        if is_well { Ok(()) } else { Err(anyhow::anyhow!("{evidence}").context(self)) }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Repeated => "repeated action",
            Self::Lost => "lost action",
            Self::Astray => "stray input",
            Self::DamagedStore => "damaged store",
            Self::NeedlessDoubt => "needless doubt",
            Self::NeedlessFailure => "needless failure",
            Self::ReceiptsLeft => "receipts left",
        })
    }
}
