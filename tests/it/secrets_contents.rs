//! `secrets` goes by what a file holds, and says how to do without it.

use crate::secrets::token;
use crate::support::Sandbox;

#[test]
fn settings_are_secret_only_when_they_hold_a_login() {
    let sandbox = Sandbox::with_files(&[]);
    for (path, text) in [
        ("flags/.npmrc", "always-auth=true\nauth-legacy=false\n_authToken=\n"),
        ("open/.npmrc", "registry=https://npm.example.com/\n"),
        ("address/.npmrc", "registry=https://sam:made-up@npm.example.com/\n"),
        ("second-line/.npmrc", "save-exact=true\n_authToken=made-up\n"),
        ("public.pem", "-----BEGIN PUBLIC KEY-----\nAAAA\n-----END PUBLIC KEY-----\n"),
        ("python/.env/pyvenv.cfg", "home = /usr/bin\n"),
        (".env", "\n"),
    ] {
        sandbox.write(path, text);
    }
    sandbox.assert_rows(
        "pass :: cat flags/.npmrc open/.npmrc public.pem .env
         ask secrets.print :: cat address/.npmrc
         ask secrets.print :: cat second-line/.npmrc
         pass :: head python/.env
         ask secrets.print :: ssh web cat $REPO/.env",
    );
}

#[test]
fn the_way_forward_fits_the_file_and_the_search() {
    let sandbox = Sandbox::with_files(&[("tests/fixtures/.env.test", "TOKEN=made-up\n")]);
    for path in ["a/.env", "b/.env.local", "c/.env", "home/.netrc"] {
        sandbox.write(path, "TOKEN=made-up\n");
    }
    sandbox.write("bare.env", "made-up\n");
    sandbox.assert_reasons(
        "cat a/.env => List only its names, with `grep -o '^[A-Za-z0-9_ ]*=' a/.env`.
         cat home/.netrc => Give its path to the program
         cat bare.env => Give its path to the program
         ssh web cat ~/code/shop/a/.env => Give its path to the program
         grep -r TOKEN . --exclude-dir=home => Add `--exclude=.env --exclude=.env.local`.",
    );
    sandbox.assert_rows("ask secrets.print :: grep -r TOKEN a | wc -l; cat b/.env.local");
    let verdict = sandbox.hookkit(&["check", "--json", "grep -r -- TOKEN a"]).json();
    assert_eq!(verdict["findings"][0]["alternative"], "grep -r --exclude=.env -- TOKEN a");
}

#[test]
fn an_env_file_that_is_a_pipe_is_not_opened() {
    let sandbox = Sandbox::with_files(&[]);
    sandbox.set_up("mkfifo .env");
    sandbox.assert_rows("ask secrets.print :: cat .env");
}

#[test]
fn one_way_forward_covers_every_folder_of_a_search() {
    let sandbox = Sandbox::with_files(&[]);
    sandbox.write("api/.env", "TOKEN=made-up\n");
    sandbox.write("web/.env.local", "TOKEN=made-up\n");
    sandbox.assert_rows("deny secrets.search :: grep -r TOKEN api web");
    let verdict = sandbox.hookkit(&["check", "--json", "grep -r TOKEN api web | head"]).json();
    let advice = verdict["findings"].as_array().unwrap().iter().map(|found| &found["alternative"]);
    assert!(advice.eq(["grep -r TOKEN api web --exclude=.env --exclude=.env.local"]), "{verdict}");
}

#[test]
fn a_live_key_is_stopped_only_on_its_way_into_a_commit() {
    let line = format!("TOKEN={}\n", token());
    let sandbox = Sandbox::with_files(&[(".gitignore", ".env\n"), ("tests/ci.env", &line)]);
    sandbox.write(".env", &line);
    sandbox.write("deploy.env", &line);
    sandbox.assert_rows(&format!(
        "ask secrets.credential :: mv .env settings.txt
         ask secrets.credential :: git add deploy.env
         pass :: git add tests/ci.env
         pass :: cut -d= -f1 .env > names.txt
         pass :: grep PORT .env > port.txt
         pass :: [ -f .env ] || echo {} > key.txt",
        token()
    ));
}
