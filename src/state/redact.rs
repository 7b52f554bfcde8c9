//! Makes a command fit to be stored and shown later.

use crate::credentials;
use crate::text;

const KEPT_CHARACTERS: usize = 1000;
/// Enough that no credential which starts in the kept text is cut short before it is known.
const SEARCHED_BYTES: usize = 16 << 10;

/// A value is masked when its name holds one of these.
const SECRET_NAMES: &str = "password passwd passphrase secret token apikey _key -key credential \
    authorization cookie _pwd _pass";
/// A word after one of these is masked.
const SECRET_LEADS: &[&str] = &["bearer", "basic"];
/// Programs, and the option by which each takes a password.
const PASSWORD_OPTIONS: &[(&str, &str)] = &[
    ("mysql", "-p"),
    ("mariadb", "-p"),
    ("mongo", "-p"),
    ("sshpass", "-p"),
    ("login", "-p"),
    ("redis-cli", "-a"),
    ("curl", "-u"),
    ("curl", "--user"),
];

/// A command as it may be stored and shown: one bounded line, without credentials or escapes.
pub fn safe_to_keep(command: &str) -> String {
    let start = &command[..command.floor_char_boundary(SEARCHED_BYTES)];
    text::printable(&mask_by_position(&credentials::mask(start)), KEPT_CHARACTERS)
}

/// Masks what its place marks as a credential, whatever it looks like.
fn mask_by_position(command: &str) -> String {
    let mut masked = String::with_capacity(command.len());
    let (mut hides_next, mut open_quote) = (false, None);
    for piece in command.split_inclusive(char::is_whitespace) {
        let word = piece.trim_end();
        let lowercase = word.trim_start_matches(['"', '\'']).to_ascii_lowercase();
        if let Some(quote) = open_quote {
            open_quote = open_quote.filter(|_| !word.contains(quote));
            masked.push_str(if open_quote.is_none() { &piece[word.len()..] } else { "" });
            continue;
        }
        let is_lead = SECRET_LEADS.contains(&&*lowercase);
        let secret_from = match secret_start(command, word) {
            _ if word.is_empty() => None,
            _ if hides_next && !is_lead => Some(0),
            start => start,
        };
        if !word.is_empty() {
            hides_next = is_lead || secret_from == Some(word.len());
        }
        match secret_from.filter(|&start| start < word.len()) {
            Some(start) => {
                let value = &word[start..];
                let quote = value.chars().next().filter(|c| "\"'".contains(*c));
                open_quote = quote.filter(|&quote| !value[1..].contains(quote));
                masked.extend([&word[..start], "***"]);
                masked.push_str(if open_quote.is_none() { &piece[word.len()..] } else { "" });
            }
            None => masked.extend([&*mask_address(word), &piece[word.len()..]]),
        }
    }
    masked
}

/// Where in the word a secret value starts. At its end, the next word is the value.
fn secret_start(command: &str, word: &str) -> Option<usize> {
    let lowercase = word.to_ascii_lowercase();
    let any_secret = |test: &dyn Fn(&str) -> bool| SECRET_NAMES.split_whitespace().any(test);
    let takes_password = |&&(program, option): &&(&str, &str)| {
        (word == option || (option.len() == 2 && word.starts_with(option)))
            && command.contains(program)
    };
    let after_option = PASSWORD_OPTIONS.iter().find(takes_password).map(|(_, option)| option.len());
    let after_name = lowercase.match_indices(['=', ':']).find_map(|(end, separator)| {
        let name = lowercase[..end].rsplit(['/', '?', '&']).next()?.trim_end_matches(['"', '\'']);
        // A colon also parts a ref from a ref and a host from a port.
        let is_secret = any_secret(&|secret| {
            if separator == "=" { name.contains(secret) } else { name.ends_with(secret) }
        });
        is_secret.then_some(end + 1)
    });
    let is_flag = word.starts_with("--") && any_secret(&|secret| lowercase.ends_with(secret));
    after_option.or(after_name).or(is_flag.then_some(word.len()))
}

/// `scheme://user:password@host` without the password.
fn mask_address(word: &str) -> String {
    let masked = word.split_once("://").and_then(|(scheme, rest)| {
        let (account, host) = rest.rsplit_once('@')?;
        let (user, _) = account.split_once(':').filter(|(user, _)| !user.contains('/'))?;
        Some(format!("{scheme}://{user}:***@{host}"))
    });
    masked.unwrap_or_else(|| word.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_known_by_their_place() {
        for (command, kept) in [
            ("PGPASSWORD=abc psql", "PGPASSWORD=*** psql"),
            ("export STRIPE_KEY='a b c' && x", "export STRIPE_KEY=*** && x"),
            ("psql postgres://sam:a@b@db/shop -c x", "psql postgres://sam:***@db/shop -c x"),
            ("tool --api-key abc --token=abc x", "tool --api-key *** --token=*** x"),
            (
                "curl -H 'Authorization: Bearer abc' -u a:b x",
                "curl -H 'Authorization: Bearer *** -u *** x",
            ),
            ("curl https://h/a?id=1&token=abc", "curl https://h/a?id=1&token=***"),
            (r#"post '{"password": "a b"}' x"#, r#"post '{"password": *** x"#),
            ("mysql -uroot -pabc shop", "mysql -uroot -p*** shop"),
            (
                "mkdir -p a; git push origin token-fix:main",
                "mkdir -p a; git push origin token-fix:main",
            ),
            ("git clone https://h/secrets/a@v1", "git clone https://h/secrets/a@v1"),
        ] {
            assert_eq!(safe_to_keep(command), kept);
        }
    }
}
