//! Just enough HTTP for the u2 server: one request per connection, and bodies of a stated length.

use crate::AdbError;
use crate::link::{ANSWER_TOO_LARGE, COMMAND_TIME, Link, MAX_ANSWER_BYTES};

pub(super) const PORT: u16 = 9008;
const MAX_HEAD_BYTES: usize = 8 << 10;

/// Sends `json` to `target`, such as `GET /ping`, and returns the body of the response. The status
/// is of no use: this server reports its errors with 200.
pub(super) async fn request(link: &Link, target: &str, json: &str) -> Result<Vec<u8>, AdbError> {
    // Without a charset, the server reads the body as ASCII.
    let request = format!(
        "{target} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\
         Content-Type: application/json; charset=utf-8\r\nContent-Length: {}\r\n\r\n{json}",
        json.len()
    );
    let mut socket = link.open(&format!("tcp:{PORT}")).await?;
    link.attend(COMMAND_TIME, async {
        socket.send(request.as_bytes()).await?;
        let mut response = Vec::new();
        while response.len() <= MAX_ANSWER_BYTES {
            response.extend(socket.receive().await?);
            if let Some(body) = complete_body(&response) {
                return Ok(body.to_vec());
            }
        }
        Err(ANSWER_TOO_LARGE)
    })
    .await
}

fn complete_body(response: &[u8]) -> Option<&[u8]> {
    let head_length =
        response.windows(4).take(MAX_HEAD_BYTES).position(|end| end == b"\r\n\r\n")?;
    let (head, body) = response.split_at(head_length + 4);
    let mut headers = str::from_utf8(head).ok()?.lines().filter_map(|line| line.split_once(':'));
    let (_, length) = headers.find(|(name, _)| name.eq_ignore_ascii_case("content-length"))?;
    body.get(..length.trim().parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_response_is_complete_only_with_all_of_its_body() {
        let response = b"HTTP/1.1 200 OK \r\ncontent-LENGTH: 4\r\n\r\npong";
        assert_eq!(complete_body(response), Some(&b"pong"[..]));
        assert!((0..response.len()).all(|cut| complete_body(&response[..cut]).is_none()));
    }
}
