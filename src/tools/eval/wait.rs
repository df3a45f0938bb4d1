//! How long a busy server asks to be left alone.

use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;
use serde_json::Value;

/// From OpenAI's `retry-after-ms`, the standard `Retry-After`, or `retryDelay` in the body of Gemini's error.
pub fn asked(headers: &HeaderMap, body: &[u8], now: SystemTime) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let until = |date| {
        Some(
            httpdate::parse_http_date(date)
                .ok()?
                .duration_since(now)
                .unwrap_or_default(),
        )
    };
    let precise = header("retry-after-ms")
        .and_then(seconds)
        .map(|wait| wait / 1000);
    let standard = header("retry-after").and_then(|value| seconds(value).or_else(|| until(value)));
    precise.or(standard).or_else(|| retry_delay(body))
}

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.parse().ok()?).ok()
}

fn retry_delay(body: &[u8]) -> Option<Duration> {
    let body: Value = serde_json::from_slice(body).ok()?;
    // The error may be the one item of a list.
    let details = body.get(0).unwrap_or(&body)["error"]["details"].as_array()?;
    details
        .iter()
        .find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn millis(headers: &[(&'static str, &str)], body: &str) -> Option<u128> {
        let headers = headers
            .iter()
            .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()))
            .collect();
        let now = httpdate::parse_http_date("Mon, 04 Jan 2027 12:00:00 GMT").unwrap();
        asked(&headers, body.as_bytes(), now).map(|wait| wait.as_millis())
    }

    #[test]
    fn each_way_of_asking_is_heard() {
        assert_eq!(millis(&[("retry-after", "2")], ""), Some(2000));
        assert_eq!(
            millis(&[("retry-after", "2"), ("retry-after-ms", "1500")], ""),
            Some(1500)
        );
        assert_eq!(
            millis(&[("retry-after", "Mon, 04 Jan 2027 12:00:07 GMT")], ""),
            Some(7000)
        );
        assert_eq!(
            millis(&[("retry-after", "Mon, 04 Jan 2027 11:00:00 GMT")], ""),
            Some(0)
        );
        assert_eq!(
            millis(&[], r#"[{"error":{"details":[{},{"retryDelay":"3.5s"}]}}]"#),
            Some(3500)
        );
        assert_eq!(millis(&[("retry-after", "-1")], "busy"), None);
    }
}
