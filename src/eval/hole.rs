//! Text that cannot be known.

pub fn as_wildcards(text: &str) -> String {
    text.to_owned()
}
