//! A string in a payload. JavaScript may cut one in the middle of a character, which `String`
//! refuses, and it may be so large that there is no room for the parser's own copy.

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

#[derive(Debug, Default)]
pub struct Text(pub String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let json = <&RawValue>::deserialize(input)?.get();
        let inside = json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        inside.and_then(unescape).map(Self).ok_or_else(|| Error::custom("expected a string"))
    }
}

fn unescape(mut rest: &str) -> Option<String> {
    let mut text = String::with_capacity(rest.len());
    while let Some(at) = memchr::memchr(b'\\', rest.as_bytes()) {
        text.push_str(&rest[..at]);
        rest = &rest[at..];
        let mut units = Vec::new();
        while let Some(after) = rest.strip_prefix("\\u") {
            let digits;
            (digits, rest) = after.split_at_checked(4)?;
            units.push(u16::from_str_radix(digits, 16).ok()?);
        }
        if units.is_empty() {
            text.push(match rest.as_bytes().get(1)? {
                b'b' => '\x08',
                b'f' => '\x0c',
                b'n' => '\n',
                b'r' => '\r',
                b't' => '\t',
                &other => char::from(other),
            });
            rest = rest.get(2..)?;
        } else {
            text.push_str(&String::from_utf16_lossy(&units));
        }
    }
    Some(text + rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_reads_as_the_parser_does_and_half_a_character_too() {
        let read = |json| serde_json::from_str::<Text>(json).unwrap().0;
        let json = r#""é\"\\u0041\/\b\f\n\r\t\u00e9\ud83d\ude00\\""#;
        assert_eq!(read(json), serde_json::from_str::<String>(json).unwrap());
        assert_eq!(read(r#""a\ud83d\n""#), "a\u{fffd}\n");
    }
}
