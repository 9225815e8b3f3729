//! Copying a file to the phone.

use std::time::{Duration, SystemTime};

use tapline_device::DeviceError;
use tokio::io::{AsyncRead, AsyncReadExt};

use super::Link;
use crate::AdbError;
use crate::socket::Socket;

const CHUNK_BYTES: usize = 64 << 10;
const PUSH_TIME: Duration = Duration::from_secs(30 * 60);
const REGULAR_FILE: u32 = 0o100_644;

impl Link {
    /// Writes `content` to `path`. Missing parent folders are created.
    pub(crate) async fn push(
        &self,
        content: impl AsyncRead + Unpin,
        path: &str,
    ) -> Result<(), DeviceError> {
        let socket = self.open("sync:").await?;
        let copied = self.attend(PUSH_TIME, send_file(socket, content, path)).await?;
        copied.map_err(|why| DeviceError::Failed(format!("copying to {path} failed: {why}")))
    }
}

/// The inner error is the file's, at either end; the outer one is the connection's.
async fn send_file(
    mut socket: Socket,
    mut content: impl AsyncRead + Unpin,
    path: &str,
) -> Result<Result<(), String>, AdbError> {
    socket.send(&message(b"SEND", format!("{path},{REGULAR_FILE}").as_bytes())).await?;
    let mut chunk = vec![0; CHUNK_BYTES];
    loop {
        match content.read(&mut chunk).await {
            Ok(0) => break,
            Ok(length) => socket.send(&message(b"DATA", &chunk[..length])).await?,
            Err(error) => return Ok(Err(error.to_string())),
        }
    }
    let modified = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() as u32;
    socket.send(&[*b"DONE", modified.to_le_bytes()].concat()).await?;

    let (verdict, length) = (socket.word().await?, u32::from_le_bytes(socket.word().await?));
    match (&verdict, u16::try_from(length)) {
        (b"OKAY", _) => Ok(Ok(())),
        (b"FAIL", Ok(length)) => Ok(Err(socket.text(length).await?)),
        _ => Err(AdbError::Garbled),
    }
}

fn message(id: &[u8; 4], data: &[u8]) -> Vec<u8> {
    [id, &(data.len() as u32).to_le_bytes(), data].concat()
}
