//! Files that hold secrets, known by their names alone.

mod survey;

use std::path::Path;

pub use survey::below;

use crate::text::listed;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `.env` and its variants.
    Env,
    /// A private key or a key store. A `.pem` file may turn out to hold only certificates.
    Key,
    /// A tool's or a cloud's saved login, or data in a folder named `secrets`.
    Credentials,
    /// Settings such as `.npmrc`, which hold a token only sometimes.
    Settings,
    /// Safe to read, but it decides who is trusted: a certificate or `authorized_keys`.
    Trust,
}

/// No real file: it stands for what the environment, a keychain, a vault or a cloud hands out.
pub const STORE: &str = "/dev/secret-store";

const NAMES: &[(Kind, &str)] = &[
    (Kind::Env, ".env .dev.vars"),
    (Kind::Key, "secring.gpg"),
    (
        Kind::Credentials,
        "credentials.json .credentials.json .git-credentials .netrc _netrc .pgpass .pypirc \
         .vault-token .vault_pass .htpasswd .s3cfg .boto .dockercfg .secrets kubeconfig \
         credentials.tfrc.json application_default_credentials.json serviceaccountkey.json \
         secrets.json secrets.yaml secrets.yml secrets.toml .secrets.toml kaggle.json \
         .databrickscfg key.properties keystore.properties oauth_creds.json .mylogin.cnf \
         settings-security.xml gcp-key.json",
    ),
    (Kind::Settings, ".npmrc .envrc .my.cnf .terraformrc .renviron .sentryclirc"),
    (Kind::Trust, "authorized_keys authorized_keys2"),
];

const EXTENSIONS: &[(Kind, &str)] = &[
    (Kind::Env, "env"),
    (Kind::Key, "pem key p12 pfx p8 ppk jks keystore kdbx"),
    (Kind::Trust, "crt"),
];

/// Logins that have an ordinary name, by their folder.
const SAVED_LOGINS: &[(&str, &str)] = &[
    (".aws", "credentials"),
    (".azure", "accesstokens.json msal_token_cache.json service_principal_entries.json"),
    (".cargo", "credentials credentials.toml"),
    (".codex", "auth.json"),
    (".config", "hub"),
    (".composer", "auth.json"),
    (".dbt", "profiles.yml"),
    (".docker", "config.json"),
    (".fly", "config.yml"),
    (".gem", "credentials"),
    (".kube", "config"),
    (".supabase", "access-token"),
    ("age", "keys.txt"),
    ("com.vercel.cli", "auth.json"),
    ("containers", "auth.json"),
    ("doctl", "config.yaml"),
    ("etc", "shadow gshadow master.passwd"),
    ("gcloud", "credentials.db access_tokens.db"),
    ("gh", "hosts.yml"),
    ("github-copilot", "apps.json hosts.json"),
    ("huggingface", "token stored_tokens"),
    ("rclone", "rclone.conf"),
];

/// A part of a name that marks a file as one to copy and fill in.
const TEMPLATE_PARTS: &str = "example examples sample samples template templates tmpl tpl skel";
/// Words that do so only at the end: `default.key` is a key.
const TEMPLATE_ENDINGS: &str = "dist default defaults schema";
const SAFE_TO_PUBLISH: &str = "pub enc encrypted gpg age sops";

/// `.env.ts` and `secrets/manager.py` are about secrets, and hold none.
const CODE_AND_PROSE: &str = "astro bash c cc cjs cpp cs css cts dart ex exs go h hpp html java js \
                              jsx kt lua md mdx mjs mts nix php proto ps1 py pyc pyi rb rs rst \
                              scala sh snap sql svelte swift tf ts tsx vue zig";

const DATA: &str = "cfg conf ini json properties secret token toml txt xml yaml yml";

/// Whether the name marks a secrets file, in any letter case. Templates do not count.
pub fn is_secret(path: &Path) -> bool {
    kind(path).is_some()
}

pub fn kind(path: &Path) -> Option<Kind> {
    let name = lowercase_name(path)?;
    let name = without_backup_suffix(&name);
    let folder = path.parent().and_then(lowercase_name).unwrap_or_default();
    let extension = name.rsplit_once('.').map(|(_, extension)| extension);
    let look_up = |table: &[(Kind, &str)], word| {
        table.iter().find(|(_, words)| listed(words, word)).map(|(kind, _)| *kind)
    };
    if let Some(kind) = look_up(NAMES, name) {
        // A Helm chart, a CI workflow or a translation of this name only refers to secrets.
        let mut above = path.ancestors().skip(1).take(2).filter_map(lowercase_name);
        let refers = name.starts_with("secrets.")
            && (listed("templates workflows", &folder)
                || above.any(|it| listed("locales i18n", &it)));
        return (!refers).then_some(kind);
    }
    let kind = if SAVED_LOGINS.iter().any(|(up, names)| *up == folder && listed(names, name)) {
        Kind::Credentials
    } else if [".env.", ".env-", ".env_", ".dev.vars."].iter().any(|start| name.starts_with(start))
    {
        Kind::Env
    } else if is_ssh_key(name, &folder) || folder == "private-keys-v1.d" {
        Kind::Key
    } else if let Some(kind) = extension.and_then(|extension| look_up(EXTENSIONS, extension)) {
        kind
    } else if is_cloud_key(name)
        || name.contains(".secrets.")
        || name == "environ" && path.starts_with("/proc")
        || path.starts_with(STORE)
        || path.parent().is_some_and(|it| it.ends_with(".aws/sso/cache"))
        || is_data_in_secrets_folder(name, extension, &folder, path)
    {
        Kind::Credentials
    } else {
        return None;
    };
    let harmless = is_template(path)
        || extension.is_some_and(|it| listed(CODE_AND_PROSE, it) || listed(SAFE_TO_PUBLISH, it));
    (!harmless).then_some(kind)
}

/// Whether the name is that of a file to copy and fill in, such as `.env.example`.
pub fn is_template(path: &Path) -> bool {
    lowercase_name(path).is_some_and(|name| {
        name.split(['.', '-', '_']).any(|part| listed(TEMPLATE_PARTS, part))
            || name.rsplit('.').next().is_some_and(|ending| listed(TEMPLATE_ENDINGS, ending))
    })
}

/// Whether a file or folder is named as one of a test suite or a demonstration.
pub fn is_named_for_tests(path: &Path) -> bool {
    let words = "test tests testing testdata fixture fixtures spec specs mock mocks e2e example \
                 examples sample samples demo dummy fake ci";
    lowercase_name(path).is_some_and(|name| name.split(['.', '-', '_']).any(|it| listed(words, it)))
}

fn lowercase_name(path: &Path) -> Option<String> {
    Some(path.file_name()?.to_string_lossy().to_ascii_lowercase())
}

fn without_backup_suffix(name: &str) -> &str {
    let suffixes = ["~", ".bak", ".backup", ".old", ".orig", ".save"];
    suffixes.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name)
}

fn is_ssh_key(name: &str, folder: &str) -> bool {
    let usual = ["_rsa", "_dsa", "_ecdsa", "_ed25519"].iter().any(|algorithm| {
        name.strip_prefix("id").is_some_and(|rest| rest.starts_with(algorithm))
            || name.strip_suffix("_key").is_some_and(|rest| rest.ends_with(algorithm))
    });
    let not_keys = ["config", "known_hosts", "allowed_signers", "environment", "rc", "."];
    usual
        || folder == ".ssh"
            && !not_keys.iter().any(|start| name.starts_with(start))
            && !name.ends_with("config")
}

fn is_cloud_key(name: &str) -> bool {
    let starts = ["client_secret", "service-account", "service_account"];
    name.strip_suffix(".json").is_some_and(|stem| {
        starts.iter().any(|start| stem.starts_with(start))
            || stem.contains("firebase-adminsdk")
            || ["-credentials", "_credentials", "-service-account"]
                .iter()
                .any(|end| stem.ends_with(end))
    })
}

fn is_data_in_secrets_folder(
    name: &str,
    extension: Option<&str>,
    folder: &str,
    path: &Path,
) -> bool {
    let is_vault = |folder: &str| matches!(folder, "secrets" | ".secrets");
    // One level more covers `secrets/production/`, and not a whole project that lives in one.
    let above = || path.ancestors().nth(2).and_then(lowercase_name).is_some_and(|it| is_vault(&it));
    let project_files = "readme license makefile dockerfile build package.json tsconfig.json \
                         cargo.toml pyproject.toml kustomization.yaml requirements.txt";
    (is_vault(folder) || above())
        && extension.is_none_or(|extension| listed(DATA, extension))
        && !listed(project_files, name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_known_in_any_letter_case() {
        let names = ".env .ENV.Local api/.env.production prod.env .env.bak .env~ tls/server.KEY \
                     default.key .ssh/id_rsa .ssh/work keys/id_ed25519_ci \
                     ssh_host_rsa_key .aws/credentials \
                     .kube/config secrets/db_password secrets/prod/api.json client_secret_1.json";
        for name in names.split(' ') {
            assert!(is_secret(Path::new(name)), "{name}");
        }
    }

    #[test]
    fn templates_code_and_public_keys_are_not() {
        let names = ".env.example .env.local.sample example.env .env.d.ts env.js .environment \
                     .ssh/id_rsa.pub .ssh/config .ssh/known_hosts docs/secrets.md keyboard.ts \
                     secrets/manager.py secrets/README.md secrets/.gitkeep secrets/a/b/c.json \
                     secrets/package.json templates/secrets.yaml locales/en/secrets.json .env.dist \
                     credentials.example.json credentials .aws/config";
        for name in names.split(' ') {
            assert!(!is_secret(Path::new(name)), "{name}");
        }
    }
}
