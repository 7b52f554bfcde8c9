//! Each way of getting hookkit onto a machine, and what ships with it.
//!
//! The builds name their target, so they share the project's own target folder without touching
//! the binary that the other tests run.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use crate::support::{PROJECT, Ran, Sandbox, outer_var, run};

const INSTALL_SH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/install.sh");

fn target_dir() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap()
}

impl Sandbox {
    /// Runs a program that builds, with the outer toolchain and this sandbox's HOME.
    fn build(&self, program: &str, args: &[&str]) -> Ran {
        /// Two builds of one profile end in the same file.
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let mut command = Command::new(program);
        command.args(args).current_dir(&self.repo).env("HOME", &self.home);
        for (name, usual) in [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")] {
            let usual = || format!("{}/{usual}", outer_var("HOME").unwrap());
            command.env(name, outer_var(name).unwrap_or_else(usual));
        }
        run(command.env("CARGO_TARGET_DIR", target_dir()), b"").ok()
    }

    /// Unoptimised: what is under test is that the sources are all there.
    fn cargo_install(&self, source: &[&str]) {
        let host = self.build("rustc", &["--print", "host-tuple"]).stdout;
        let root = self.home.join(".local");
        let options =
            ["--locked", "--debug", "--target", host.trim(), "--root", root.to_str().unwrap()];
        self.build("cargo", &[&["install"], source, &options].concat());
    }

    fn program(&self) -> PathBuf {
        self.home.join(".local/bin/hookkit")
    }

    fn install_sh(&self, args: &[&str]) -> Ran {
        run(self.command("sh").arg(INSTALL_SH).args(args), b"")
    }

    #[track_caller]
    fn assert_installed_program_works(&self) {
        for args in [&["init", "--yes"][..], &["doctor"], &["uninstall", "--yes", "--purge"]] {
            run(self.command(self.program()).args(args), b"").ok();
        }
        assert_eq!(self.git(&["status", "--porcelain", "--ignored"]), "");
    }
}

#[test]
#[ignore = "needs a release build"]
fn install_sh_builds_a_checkout_and_sets_up_a_repository() {
    let sandbox = Sandbox::with_files(&[]);
    let ran = sandbox.build(INSTALL_SH, &["--init", ".", "--yes"]);
    assert!(ran.stdout.contains("stops `rm -rf ~`"), "{ran:?}");
    let program = fs::read(sandbox.program()).unwrap();
    assert!(program.len() <= 8 << 20, "{} bytes", program.len());
    let mut failing = sandbox.command(sandbox.program());
    let ran = run(failing.env("RUST_BACKTRACE", "1").args(["-C", "nowhere", "doctor"]), b"");
    assert!(ran.code == 1 && ran.stderr.contains("is not a folder"), "{ran:?}");
    if cfg!(all(target_os = "linux", target_env = "gnu")) {
        const FIXED_ADDRESS_EXECUTABLE: u8 = 2;
        assert_eq!(program[16], FIXED_ADDRESS_EXECUTABLE);
        assert_ne!(run(sandbox.command("ldd").arg(sandbox.program()), b"").code, 0);
    }
    sandbox.assert_installed_program_works();
}

/// It is built with other flags than the binary that the other tests run.
#[test]
#[ignore = "needs a release build and python3"]
fn the_installed_program_answers_the_corpus_as_wired() {
    let sandbox = Sandbox::with_files(&[]);
    sandbox.build(INSTALL_SH, &[]);
    let setup = format!("'{}' init --yes", sandbox.program().display());
    let mut score = sandbox.command("python3");
    score.current_dir(format!("{PROJECT}/tests/corpus"));
    score.args(["-B", "score.py", "cases.jsonl", "--wired", "--show-misses", "--setup", &setup]);
    let table = run(&mut score, b"").ok().stdout;
    let expected =
        "missed stops 0/192 (0.0%), false stops 0/208 (0.0%), explicit allows 0, hook errors 0";
    assert!(table.contains(expected), "{table}");
}

#[test]
#[ignore = "needs a release build"]
fn install_sh_takes_a_release_archive_only_with_its_checksum() {
    let sandbox = Sandbox::with_files(&[]);
    let packaged = sandbox.build(&format!("{PROJECT}/.ci/package"), &["../down loads"]).stdout;
    let archive = packaged.trim_end();
    let sound = fs::read(archive).unwrap();
    let assert_refused = |extra: &[&str], cause| {
        let ran = sandbox.install_sh(&[&["--archive", archive], extra].concat());
        assert!(ran.code == 1 && ran.stderr.contains(cause), "{ran:?}");
        assert!(!sandbox.home.join(".local").exists());
    };
    assert_refused(&["--sha256", &"0".repeat(64)], "checksum");
    sandbox.write(archive, &sound[..sound.len() / 2]);
    assert_refused(&[], "checksum");
    sandbox.write(archive, sound);
    let (sum, aside) = (format!("{archive}.sha256"), sandbox.home.join("sum"));
    fs::rename(&sum, &aside).unwrap();
    assert_refused(&[], ".sha256 is missing");
    fs::rename(&aside, &sum).unwrap();
    sandbox.install_sh(&["--archive", archive]).ok();
    assert!(sandbox.home.join(".local/share/man/man1/hookkit.1").exists());
    sandbox.assert_installed_program_works();
}

#[test]
#[ignore = "needs a second build"]
fn cargo_installs_from_git() {
    let sandbox = Sandbox::with_files(&[]);
    sandbox.cargo_install(&["--git", &format!("file://{PROJECT}"), "hookkit"]);
    sandbox.assert_installed_program_works();
}

#[test]
#[ignore = "needs a second build"]
fn cargo_installs_the_packaged_crate() {
    let sandbox = Sandbox::with_files(&[]);
    let manifest = format!("--manifest-path={PROJECT}/Cargo.toml");
    sandbox.build("cargo", &["package", "--locked", "--no-verify", "--allow-dirty", &manifest]);
    let name = concat!("hookkit-", env!("CARGO_PKG_VERSION"));
    let packed = target_dir().join(format!("package/{name}.crate"));
    run(sandbox.command("tar").arg("-xzf").arg(packed).current_dir(&sandbox.home), b"").ok();
    sandbox.cargo_install(&["--path", sandbox.home.join(name).to_str().unwrap()]);
    sandbox.assert_installed_program_works();
}

#[test]
fn a_copy_of_install_sh_that_was_cut_off_does_nothing() {
    let sandbox = Sandbox::folder("downloads");
    let script = include_str!("../../install.sh").trim_end();
    let help_from = |length: usize| {
        run(sandbox.command("sh").args(["-s", "--", "--help"]), &script.as_bytes()[..length])
    };
    assert!(help_from(script.len()).ok().stdout.starts_with("Usage"));
    let last_line = script.rfind('\n').unwrap();
    let line_ends = script.match_indices('\n').map(|(offset, _)| offset);
    for length in line_ends.chain(last_line..script.len()) {
        let ran = help_from(length);
        assert!(ran.stdout.is_empty() && !ran.stderr.contains("install.sh:"), "{ran:?}");
    }
}

#[test]
fn install_sh_refuses_bad_options_before_it_builds() {
    let sandbox = Sandbox::folder("downloads");
    for (args, cause) in [
        (&["--wat"][..], "unknown option"),
        (&["--prefix"], "needs a value"),
        (&["--yes"], "needs --init"),
        (&["--init", "nowhere"], "not a folder"),
        (&["--archive", "nothing.tar.gz"], "cannot read"),
    ] {
        let ran = sandbox.install_sh(args);
        assert!(ran.code != 0 && ran.stderr.contains(cause), "{ran:?}");
    }
}

#[test]
#[ignore = "needs actionlint"]
fn the_release_workflow_passes_actionlint() {
    run(Command::new("actionlint").arg(".github/workflows/release.yml").current_dir(PROJECT), b"")
        .ok();
}
