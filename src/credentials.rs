//! Recognises live credentials in text, by the formats that providers give their keys.

use std::collections::HashSet;
use std::ops::Range;

use memchr::memmem;

/// What issued it, how it starts, and the least and most characters that follow.
type Format = (&'static str, &'static str, usize, usize);

/// No token is shorter.
const SHORTEST: usize = 20;

const FORMATS: &[Format] = &[
    ("an AWS access key", "AKIA", 16, 16),
    ("an AWS access key", "ASIA", 16, 16),
    ("an Anthropic API key", "sk-ant-", 32, 200),
    ("an OpenAI API key", "sk-proj-", 32, 250),
    ("an OpenAI API key", "sk-svcacct-", 32, 250),
    ("an OpenAI API key", "sk-admin-", 32, 250),
    ("an OpenRouter API key", "sk-or-v1-", 64, 64),
    ("an OpenAI API key", "sk-", 48, 48),
    ("a GitHub token", "ghp_", 36, 250),
    ("a GitHub token", "gho_", 36, 250),
    ("a GitHub token", "ghu_", 36, 250),
    ("a GitHub token", "ghs_", 36, 250),
    ("a GitHub token", "ghr_", 36, 250),
    ("a GitHub token", "github_pat_", 50, 250),
    ("a GitLab token", "glpat-", 20, 250),
    ("a Google API key", "AIza", 35, 35),
    ("a Google OAuth secret", "GOCSPX-", 28, 28),
    ("a Slack token", "xoxb-", 24, 250),
    ("a Slack token", "xoxp-", 24, 250),
    ("a Slack token", "xapp-1-", 24, 250),
    ("a Stripe live key", "sk_live_", 20, 250),
    ("a Stripe live key", "rk_live_", 20, 250),
    ("a Stripe webhook secret", "whsec_", 32, 64),
    ("an npm token", "npm_", 36, 36),
    ("a PyPI token", "pypi-AgE", 50, 400),
    ("a RubyGems key", "rubygems_", 48, 48),
    ("a Docker Hub token", "dckr_pat_", 27, 40),
    ("a Hugging Face token", "hf_", 34, 34),
    ("a Groq API key", "gsk_", 52, 52),
    ("an xAI API key", "xai-", 80, 80),
    ("a DigitalOcean token", "dop_v1_", 64, 64),
    ("a Shopify token", "shpat_", 32, 32),
    ("a Supabase token", "sbp_", 40, 40),
    ("a Supabase secret key", "sb_secret_", 22, 64),
    ("a Linear API key", "lin_api_", 40, 40),
    ("a Vault token", "hvs.", 24, 250),
    ("a Tailscale key", "tskey-", 30, 120),
    ("an age private key", "AGE-SECRET-KEY-1", 58, 58),
];

/// As above, for keys that come in several parts, and what joins the parts.
const JOINED_FORMATS: &[(Format, u8)] = &[
    (("a SendGrid API key", "SG.", 66, 66), b'.'),
    (("a Slack webhook", "hooks.slack.com/services/", 40, 80), b'/'),
];

const PLACEHOLDER_WORDS: &[&str] = &[
    "example",
    "sample",
    "placeholder",
    "your",
    "dummy",
    "fake",
    "redacted",
    "changeme",
    "xxxxx",
    "000000",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Credential<'a> {
    /// Such as "a GitHub token".
    pub kind: &'static str,
    /// Enough to tell it from others, on one line.
    pub value: &'a str,
    /// All of it.
    whole: &'a str,
}

pub fn find(text: &str) -> Vec<Credential<'_>> {
    let plain = FORMATS.iter().map(|format| (format, b'_'));
    let formats = plain.chain(JOINED_FORMATS.iter().map(|(format, joint)| (format, *joint)));
    let starts = long_words(text.as_bytes()).flatten().filter(|&start| starts_word(text, start));
    let tokens = starts.flat_map(|start| {
        formats.clone().filter_map(move |(format, joint)| token_at(text, start, format, joint))
    });
    tokens.chain(private_keys(text)).collect()
}

/// For each run of bytes that could hold a token, where in it one could start. Most of a text is
/// jumped over unread.
fn long_words(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let belongs = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'..=b'/');
    let mut next = 0;
    std::iter::from_fn(move || {
        while let Some(gap) = text.get(next..next + SHORTEST)?.iter().rposition(|it| !belongs(it)) {
            next += gap + 1;
        }
        let start = next;
        next += text[start..].iter().take_while(|it| belongs(it)).count();
        Some(start..next - SHORTEST + 1)
    })
}

fn starts_word(text: &str, start: usize) -> bool {
    let before = &text.as_bytes()[..start];
    !before.last().is_some_and(u8::is_ascii_alphanumeric) || before.ends_with(b"\\n")
}

/// `text` with each credential blanked out.
pub fn mask(text: &str) -> String {
    find(text).iter().fold(text.to_owned(), |text, found| text.replace(found.whole, "***"))
}

fn token_at<'a>(text: &'a str, start: usize, format: &Format, joint: u8) -> Option<Credential<'a>> {
    let &(kind, prefix, least, most) = format;
    if text.as_bytes()[start] != prefix.as_bytes()[0] {
        return None;
    }
    let rest = text[start..].strip_prefix(prefix)?;
    let belongs = |byte: &u8| byte.is_ascii_alphanumeric() || [b'_', b'-', joint].contains(byte);
    let length = rest.bytes().take(most + 1).take_while(belongs).count();
    let value = &text[start..start + prefix.len() + length];
    let is_issued = (least..=most).contains(&length) && looks_random(&rest[..length]);
    is_issued.then_some(Credential { kind, value, whole: value })
}

/// Placeholders spell words, repeat themselves or count up; issued keys do none of that.
fn looks_random(body: &str) -> bool {
    let lowercase = body.to_ascii_lowercase();
    let distinct: HashSet<u8> = body.bytes().collect();
    let counts_up = |run: &[u8]| run.windows(2).all(|pair| pair[1] == pair[0] + 1);
    let is_words = body.contains(['_', '-'])
        && body.split(['_', '-']).all(|word| word.len() < 14)
        && (body == lowercase || body == body.to_ascii_uppercase());
    distinct.len() >= 8
        && !is_words
        && !lowercase.as_bytes().windows(8).any(counts_up)
        && !PLACEHOLDER_WORDS.iter().any(|word| lowercase.contains(word))
}

/// A header alone is only a mention: key material must follow it.
fn private_keys(text: &str) -> impl Iterator<Item = Credential<'_>> {
    const SHORTEST_MATERIAL: usize = 40;
    memmem::find_iter(text.as_bytes(), "-----BEGIN ").filter_map(move |start| {
        let (label, rest) = text[start + "-----BEGIN ".len()..].split_once("-----")?;
        let body = rest.split("-----").next().filter(|_| label.contains("PRIVATE KEY"))?;
        let mut runs = body.split(|c: char| !c.is_ascii_alphanumeric() && !"+/".contains(c));
        let value = runs.rfind(|run| run.len() >= SHORTEST_MATERIAL && looks_random(run))?;
        Some(Credential { kind: "a private key", value, whole: body })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Made here, so that no scanner takes this file for a leak.
    fn noise(length: usize) -> String {
        let alphabet = b"Q7WM2ZK5RB3TXH6NC4VJLPDG";
        (0..length).map(|at| char::from(alphabet[at * 7 % alphabet.len()])).collect()
    }

    fn kinds(text: &str) -> Vec<&'static str> {
        find(text).iter().map(|found| found.kind).collect()
    }

    #[test]
    fn every_format_is_found_at_its_length_and_not_below() {
        let formats = FORMATS.iter().chain(JOINED_FORMATS.iter().map(|(format, _)| format));
        for &(kind, prefix, least, _) in formats {
            assert!(
                kinds(&format!("key = '{prefix}{}'", noise(least))).contains(&kind),
                "{prefix}"
            );
            assert!(!kinds(&format!("{prefix}{}", noise(least - 1))).contains(&kind), "{prefix}");
        }
    }

    #[test]
    fn a_token_is_found_wherever_it_stands() {
        let token = format!("AKIA{}", noise(16));
        for lead in ["", "é", "key=", "a/b/", "x_", "line\\n"] {
            for padding in 0..45 {
                let text = format!("{} {lead}{token}", &"one two ".repeat(6)[..padding]);
                assert_eq!(mask(&text), text.replace(&token, "***"));
            }
        }
    }

    #[test]
    fn placeholders_and_identifiers_are_not() {
        for text in [
            format!("AKIA{}", "IOSFODNN7EXAMPLE"),
            format!("ghp_{}", "x".repeat(36)),
            format!("ghp_{}", "abcdefghijklmnopqrstuvwxyz0123456789"),
            format!("sk-ant-{}", "api03-put-the-real-key-in-this-place"),
            format!("npm_{}", "package_config_build_output_folder_2"),
            format!("task-{}", noise(48)),
        ] {
            assert_eq!(kinds(&text), [""; 0], "{text}");
        }
    }

    #[test]
    fn a_private_key_needs_material() {
        let block =
            |label, body| format!("-----BEGIN {label}-----\\n{body}\\n-----END {label}-----");
        assert_eq!(kinds(&block("RSA PRIVATE KEY", noise(64))), ["a private key"]);
        assert!(kinds(&block("RSA PRIVATE KEY", "MIIE...".to_owned())).is_empty());
        assert!(kinds(&block("CERTIFICATE", noise(64))).is_empty());
    }

    #[test]
    fn masking_leaves_the_rest() {
        assert_eq!(mask(&format!("echo ghp_{} > a", noise(36))), "echo *** > a");
    }

    #[test]
    fn every_line_of_a_private_key_is_masked() {
        let block =
            |body: &str| format!("-----BEGIN {0}-----{body}-----END {0}-----", "PRIVATE KEY");
        let lines = format!("\n{}\n{}\n{}\n", noise(64).to_lowercase(), noise(64), noise(12));
        assert_eq!(mask(&block(&lines)), block("***"));
    }
}
