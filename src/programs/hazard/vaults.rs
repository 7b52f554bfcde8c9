//! Commands that print a secret which a keychain, a vault or a cloud keeps.

use std::path::Path;

use super::table::{asks_for_help, matches};
use crate::eval::{Extent, Shell};
use crate::programs::options::Options;
use crate::stack::secret_files;
use crate::text::listed;

/// Names, and the patterns of the uses that print one.
const VAULTS: &[(&str, &str)] = &[
    ("gh glab", "auth token, auth status -t|--show-token"),
    ("git", "credential fill"),
    ("security", "find-* -w|-g, dump-keychain -d"),
    ("secret-tool", "lookup"),
    ("gpg gpg2", "--export-secret-keys|--export-secret-subkeys !-o|--output"),
    ("pass gopass", "show !-c|--clip"),
    ("op", "read !-o|--out-file, item get --reveal"),
    ("bw", "get password|item"),
    ("vault bao", "kv get, print token, read secret/*"),
    ("sops", "decrypt !-i|--in-place|--output, -d|--decrypt !-i|--in-place|--output"),
    ("ansible-vault", "view"),
    ("rails", "credentials:show"),
    ("doppler", "secrets $ !--only-names, secrets get, secrets download --no-file"),
    ("infisical", "secrets $, secrets get, export"),
    ("heroku", "config $, auth:token, pg:credentials:url"),
    ("railway", "variables $ !--set"),
    ("supabase", "projects api-keys"),
    ("terraform tofu", "output *password*|*secret|*token|*private_key*"),
    ("fly flyctl", "auth token"),
    (
        "aws",
        "secretsmanager get-secret-value, ssm get-parameter* --with-decryption, \
         configure export-credentials, configure get *secret*|*token, ecr get-login-password",
    ),
    (
        "gcloud",
        "secrets versions access !--out-file, auth ... print-access-token|print-identity-token",
    ),
    ("az", "keyvault secret show, account get-access-token, storage account keys list"),
    (
        "kubectl oc k",
        "get secret|secrets|secret/* -o=yaml|-o=json|-o=*.data*|--output=yaml|--output=json|\
         --output=*.data*, config view --raw",
    ),
];

const VALUED: &str = "-o --output -n --namespace --context --profile --region --project -a --app \
    --service --environment --config";

/// Words in the name of a variable whose value is secret.
const SECRET_NAMES: [&str; 4] = ["KEY", "TOKEN", "SECRET", "PASS"];

/// Prints it as text from a secrets file, so that it is followed like any other.
pub fn print(shell: &mut Shell, name: &str, args: &[String]) {
    let Some((_, uses)) = VAULTS.iter().find(|(names, _)| listed(names, name)) else { return };
    if matches(uses, &Options::parse(args, VALUED)) && !asks_for_help(args, VALUED) {
        let secret = shell.read(&Path::new(secret_files::STORE).join(name));
        shell.print(&secret);
    }
}

/// `docker compose config` prints the file with its variables filled in.
pub fn print_compose_config(shell: &mut Shell, options: &Options) {
    const FILES: [&str; 4] =
        ["compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"];
    const PARTS: &str = "-q --quiet -o --output --services --volumes --networks --images \
        --profiles --hash --variables --no-interpolate --no-env-resolution";
    if options.operands.first() != Some(&"config") || options.has(PARTS) {
        return;
    }
    let named = options.values("-f --file");
    let files = if named.is_empty() { &FILES[..] } else { &named };
    let model: String = files.iter().filter_map(|it| shell.known_text(&shell.path(it))).collect();
    let env = shell.read_operand(options.value("--env-file").unwrap_or(".env"));
    let is_filled_in = |line: &str| {
        line.split_once('=').is_some_and(|(name, _)| {
            let is_used = ["$", "${"].iter().any(|start| model.contains(&format!("{start}{name}")));
            model.contains("env_file") || is_used && SECRET_NAMES.iter().any(|it| name.contains(it))
        })
    };
    if shell.env_lines(&env).lines().any(is_filled_in) {
        let text = shell.narrow(&env, Extent::Derived);
        shell.print(&text);
    }
}
