//! The frames of adb's shell protocol: a kind, a length and data. Stand-ins get them too.

pub(super) const STDIN: u8 = 0;
pub(super) const STDOUT: u8 = 1;
pub(super) const STDERR: u8 = 2;
pub(super) const EXIT: u8 = 3;
pub(super) const CLOSE_STDIN: u8 = 4;
/// For stand-ins only: a path, a NUL, and what to write there.
pub(super) const FILE: u8 = 100;

pub(super) type Header = [u8; 5];

pub(super) fn encode(kind: u8, data: &[u8]) -> Vec<u8> {
    [&[kind], &length_of(data)[..], data].concat()
}

/// A frame's kind, and the length of its data.
pub(super) fn decode([kind, length @ ..]: Header) -> (u8, u64) {
    (kind, u32::from_le_bytes(length).into())
}

/// A length as adb writes it everywhere.
pub(super) fn length_of(data: &[u8]) -> [u8; 4] {
    u32::try_from(data.len()).unwrap_or(u32::MAX).to_le_bytes()
}
