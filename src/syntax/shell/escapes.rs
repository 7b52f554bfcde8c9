//! The backslash escapes of `$'…'`, `printf` and `echo -e`.

/// Replaces each escape with what it stands for. An unknown one stays as written.
pub fn decode(text: &str) -> String {
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend_from_slice(plain.as_bytes());
        rest = decode_one(escape, &mut bytes).unwrap_or_else(|| {
            bytes.push(b'\\');
            escape
        });
    }
    bytes.extend_from_slice(rest.as_bytes());
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Decodes the escape whose backslash came just before `text`, and returns what follows it.
fn decode_one<'a>(text: &'a str, out: &mut Vec<u8>) -> Option<&'a str> {
    let letter = *text.as_bytes().first()?;
    let after = text.get(1..)?;
    let (value, rest) = match letter {
        b'a' => (0x07, after),
        b'b' => (0x08, after),
        b't' => (0x09, after),
        b'n' => (0x0a, after),
        b'v' => (0x0b, after),
        b'f' => (0x0c, after),
        b'r' => (0x0d, after),
        b'e' | b'E' => (0x1b, after),
        b'\\' | b'\'' | b'"' | b'?' => (letter.into(), after),
        b'c' => (u32::from(after.as_bytes().first()? & 0x1f), after.get(1..)?),
        b'0'..=b'7' => number(text, 8, 3)?,
        b'x' => number(after, 16, 2)?,
        b'u' | b'U' => {
            let (value, rest) = number(after, 16, if letter == b'u' { 4 } else { 8 })?;
            out.extend_from_slice(char::from_u32(value)?.encode_utf8(&mut [0; 4]).as_bytes());
            return Some(rest);
        }
        _ => return None,
    };
    out.push(value as u8);
    Some(rest)
}

fn number(text: &str, radix: u32, most_digits: usize) -> Option<(u32, &str)> {
    let length = text.chars().take(most_digits).take_while(|digit| digit.is_digit(radix)).count();
    let (digits, rest) = text.split_at(length);
    Some((u32::from_str_radix(digits, radix).ok()?, rest))
}
