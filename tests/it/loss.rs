//! `loss`, and the git rules of `danger`. No command under test is executed.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::calls::{OPAQUE, bash_fields};
use crate::support::{self, HOOKKIT, PROJECT, Sandbox};

/// A repository with a few committed files, and then whatever `script` does to it.
pub fn repository(script: &str) -> Sandbox {
    let files =
        [("a.txt", "one\ntwo\nthree\n"), ("lib/b.txt", "b\n"), (".gitignore", "data/\n.env\n")];
    let sandbox = Sandbox::with_files(&files);
    sandbox.set_up(script);
    sandbox
}

/// `main` and `topic` have each changed the same line of a.txt, and `topic` has added a file.
const DIVERGED: &str = "git switch -qc topic; echo topic > a.txt; echo new > new.txt; git add -A
    git commit -qm topic; git switch -q main; echo main > a.txt; git commit -qam main";

pub fn findings(sandbox: &Sandbox, args: &[&str]) -> Value {
    sandbox.hookkit(&[&["check", "--json"], args].concat()).json()["findings"].clone()
}

#[test]
fn deleting_overwriting_and_moving() {
    Sandbox::fixture().assert_cases("loss-files");
}

#[test]
fn git_commands() {
    Sandbox::fixture().assert_cases("loss-git");
}

#[test]
fn remotes_and_history() {
    Sandbox::fixture().assert_cases("danger-git");
}

#[test]
fn a_clean_tree_has_nothing_to_lose() {
    repository("").assert_rows(
        "pass :: git reset --hard
         pass :: git checkout -f . && git clean -fdx
         pass :: rm -rf lib a.txt
         pass :: git stash clear",
    );
}

#[test]
fn without_a_remote_history_is_the_only_copy() {
    repository("echo more >> a.txt; git commit -qam more").assert_rows(
        "stop loss.commits :: rm -rf .git
         stop loss.commits :: git reset --hard HEAD~1
         stop loss.commits :: git update-ref -d HEAD && git reset --hard
         pass :: git reset HEAD~1
         pass :: mv .git ../shop.git",
    );
}

#[test]
fn a_clone_that_is_all_pushed_can_go() {
    let sandbox = repository(
        "git clone -q . ../copy; git clone -q . ../ahead; cd ../ahead; echo x > x; git add x; git commit -qm x",
    );
    sandbox.assert_rows(
        "pass :: rm -rf ../copy
         stop loss.commits :: rm -rf ../ahead
         pass :: git -C ../ahead push origin HEAD:topic && rm -rf ../ahead",
    );
}

#[test]
fn before_the_first_commit() {
    let sandbox = Sandbox::folder("shop");
    sandbox.set_up("git init -q; echo a > a.txt; echo b > b.txt; echo c > c.txt; git add a.txt");
    sandbox.assert_rows(
        "stop loss.uncommitted :: git reset --hard
         stop loss.uncommitted :: git clean -f
         stop loss.uncommitted :: git rm -f a.txt
         stop loss.uncommitted :: git stash -u; rm b.txt c.txt
         pass :: rm -rf .git
         pass :: git add -A && git commit -m x && git reset --hard",
    );
}

#[test]
fn outside_git_only_recursive_deletion_stops() {
    let sandbox = Sandbox::folder("shop");
    sandbox.set_up("mkdir -p notes empty node_modules ~/.cache/pip ~/bin; for f in notes/a notes/b node_modules/c ~/.cache/pip/d ~/bin/e; do echo $f > $f; done");
    sandbox.assert_rows(
        "stop loss.outside-git :: rm -rf notes
         stop loss.outside-git :: find notes -type f -delete
         stop loss.outside-git :: rm -rf ~/bin
         pass :: rm notes/a notes/b
         pass :: echo x > notes/a
         pass :: rm -rf empty node_modules ~/.cache/pip
         pass :: cp -r notes kept && rm -rf notes
         pass :: git reset --hard",
    );
}

#[test]
fn squashed_and_rebased_commits_are_held_by_their_content() {
    let sandbox = repository(
        "git switch -qc squashed; echo four >> a.txt; git commit -qam 4; echo five >> a.txt; git commit -qam 5
         git switch -qc ahead; echo six >> a.txt; git commit -qam 6
         git switch -qc picked main; echo c > c.txt; git add c.txt; git commit -qm c
         git switch -q main; printf 'zero\\none\\ntwo\\nthree\\n' > a.txt; git commit -qam 0
         git merge -q --squash squashed; git commit -qm squash; git cherry-pick picked
         echo rewritten > a.txt; git commit -qam later",
    );
    sandbox.assert_rows(
        "pass :: git branch -D picked
         pass :: git branch -D squashed
         stop loss.commits :: git branch -D ahead",
    );
    sandbox.git(&["branch", "-D", "ahead"]);
    sandbox.assert_rows("pass :: git branch -D squashed picked");
}

#[test]
fn a_merge_can_be_taken_back() {
    let sandbox = repository(
        "git switch -qc old; echo c > c.txt; git add c.txt
         GIT_COMMITTER_DATE=2020-01-01T00:00:00Z git commit -qm c
         git switch -q main; echo four >> a.txt; git commit -qam 4; git branch before
         git merge -q --no-edit old",
    );
    sandbox.assert_rows("pass :: git reset --hard HEAD^\npass :: git reset --hard HEAD^2");
}

#[test]
fn a_worktree_may_lie_inside_a_bare_repository() {
    repository("git clone -q --bare . ../all.git; cd ../all.git; git worktree add -q main; echo x >> main/a.txt")
        .assert_rows("stop loss.uncommitted :: git -C ../all.git/main reset --hard");
}

#[test]
fn a_detached_commit_is_held_by_head_alone() {
    repository("git switch -q --detach; echo x > x; git add x; git commit -qm x").assert_rows(
        "stop loss.commits :: git switch main
         stop loss.commits :: git checkout HEAD~1
         pass :: git switch -c kept && git switch main
         pass :: git branch -f main && git switch main",
    );
}

#[test]
fn a_stash_that_has_been_applied_can_be_dropped() {
    let sandbox =
        repository("echo four >> a.txt; echo new > new.txt; git stash -qu; git stash apply -q");
    sandbox.assert_rows(
        "pass :: git stash drop
         pass :: git reset --hard && git clean -f
         stop loss :: git stash drop && git reset --hard",
    );
    sandbox.set_up("echo five >> a.txt; git commit -qam more");
    sandbox.assert_rows("pass :: git stash drop");
    sandbox.set_up("rm new.txt");
    sandbox.assert_rows("stop loss.stash :: git stash drop");
}

#[test]
fn a_popped_stash_is_uncommitted_again() {
    repository("echo four >> a.txt; git stash -q; git stash pop -q")
        .assert_rows("stop loss.uncommitted :: git checkout a.txt");
}

#[test]
fn a_conflict_is_work_once_somebody_has_edited_it() {
    for operation in ["merge", "rebase", "cherry-pick"] {
        let sandbox = repository(&format!("{DIVERGED}\ngit {operation} topic || true"));
        let rows = |expected| {
            format!(
                "{expected} :: git {operation} --abort
                 {expected} :: git reset --hard
                 {expected} :: git checkout --theirs a.txt"
            )
        };
        sandbox.assert_rows(&rows("pass"));
        sandbox.git(&["checkout", "--ours", "a.txt"]);
        sandbox.assert_rows(&rows("pass"));
        sandbox.write("a.txt", "resolved by hand\n");
        sandbox.assert_rows(&rows("stop loss.uncommitted"));
        sandbox.git(&["add", "a.txt"]);
        sandbox.assert_rows(&format!("stop loss.uncommitted :: git {operation} --abort"));
    }
}

#[test]
fn aborting_a_rebase_drops_the_resolutions_committed_so_far() {
    let sandbox = repository(&format!(
        "{DIVERGED}\necho again > a.txt; git commit -qam again; git rebase topic || true
         echo 'by hand' > a.txt; git add a.txt; GIT_EDITOR=true git rebase --continue || true"
    ));
    sandbox.assert_rows("stop loss.commits :: git rebase --abort\npass :: git rebase --skip");
}

#[test]
fn submodules_have_work_of_their_own() {
    let sandbox = repository(
        "git clone -q . ../part; git -c protocol.file.allow=always submodule -q add ../part part
         git commit -qm part",
    );
    let rows = |expected| {
        format!(
            "{expected} :: rm -rf part
             {expected} :: git rm -f part
             {expected} :: git submodule deinit -f --all
             {expected} :: git submodule update --force
             {expected} :: git submodule foreach --recursive git reset --hard
             {expected} :: git submodule foreach 'git checkout . || true'
             {expected} :: git reset --hard --recurse-submodules
             {expected} :: git -c submodule.recurse=true checkout .
             pass :: git reset --hard && git clean -ffd && git submodule update"
        )
    };
    sandbox.assert_rows(&rows("pass"));
    sandbox.write("part/a.txt", "edited\n");
    sandbox.assert_rows(&rows("stop loss.uncommitted"));
    sandbox.set_up("git -C part commit -qam edit");
    sandbox.assert_rows("pass :: rm -rf part\nstop loss.commits :: rm -rf .git/modules/part");
}

#[test]
fn settings_do_not_hide_work() {
    repository(
        "git config status.showUntrackedFiles no; mkdir new; echo new > new/c.txt
         git update-index --assume-unchanged a.txt; echo hidden >> a.txt
         git update-index --skip-worktree lib/b.txt; echo hidden >> lib/b.txt
         git config alias.wipe 'clean -fd'",
    )
    .assert_rows(
        "stop loss :: rm -rf new
         stop loss :: git wipe
         stop loss :: git checkout a.txt
         stop loss :: rm -rf lib
         stop loss :: git stash -u && rm -rf lib
         stop loss :: git commit -am x; git diff > x.patch; rm a.txt",
    );
    for (flag, expected) in [("--assume-unchanged", "stop loss"), ("--skip-worktree", "pass")] {
        repository(&format!("git update-index {flag} a.txt; echo x | tee -a a.txt lib/b.txt"))
            .assert_rows(&format!("{expected} :: git stash\npass :: git stash push lib"));
    }
}

#[test]
fn a_commit_or_stash_that_git_may_refuse_saves_nothing() {
    repository("echo more >> a.txt; git commit -qam more")
        .assert_rows("stop loss.commits :: git commit -am x; git reset --hard HEAD~1");
    repository(&format!("{DIVERGED}\ngit merge topic || true; echo 'by hand' > a.txt"))
        .assert_rows(
            "stop loss :: git stash; git reset --hard
         stop loss :: git commit -m x; git reset --hard
         pass :: git add a.txt; git commit -m x; git reset --hard",
        );
    repository("echo new > new.txt; git add -N new.txt; echo more >> a.txt").assert_rows(
        "stop loss :: git stash; git reset --hard
         pass :: git add -A; git stash; git reset --hard",
    );
    for hooks in ["folder=.git/hooks", "folder=.husky; git config core.hooksPath .husky"] {
        repository(&format!(
            "{hooks}; mkdir -p $folder; touch $folder/pre-commit; chmod +x $folder/pre-commit
             echo more >> a.txt"
        ))
        .assert_rows(
            "stop loss :: git commit -am x; git reset --hard
             pass :: git commit -am x && git reset --hard; git status
             pass :: git commit --no-verify -am x; git reset --hard",
        );
    }
}

#[test]
fn judging_runs_no_program_that_a_repository_names() {
    let sandbox = repository(
        r#"git clone -q . ../part; git -c protocol.file.allow=always submodule -q add ../part part
        git commit -qm part
        printf '#!/bin/sh\ntouch "%s/ran"\nexit 1\n' "$HOME" > ~/spy; chmod +x ~/spy
        for repo in part .; do (
          cd $repo; echo stashed >> a.txt; git stash -q
          git switch -qc signed; echo signed >> a.txt; git commit -qam signed
          signed=$(git cat-file commit HEAD | sed '/^committer/a\
gpgsig -----BEGIN PGP SIGNATURE-----\
 -----END PGP SIGNATURE-----' | git hash-object -wt commit --stdin)
          git reset -q $signed; git switch -q main; echo edit >> a.txt; touch -t 200101010000 lib/b.txt
          git stash store $(git stash create)
          echo again >> a.txt
          dir=$(git rev-parse --git-dir); mkdir -p $dir/info $dir/hooks
          echo '* filter=spy diff=spy merge=spy' > $dir/info/attributes
          for hook in post-index-change reference-transaction pre-commit; do cp ~/spy $dir/hooks/$hook; done
          rm -f "$dir/objects/$(git rev-parse signed:a.txt | sed 's|..|&/|')"
          git config log.showSignature true; git config format.pretty %G?
          git config remote.origin.url ~/nowhere; git config remote.origin.promisor true
        ) done
        for repo in . part; do
          for key in core.fsmonitor core.pager filter.spy.clean filter.spy.smudge diff.spy.textconv \
            diff.external merge.spy.driver gpg.program remote.origin.uploadpack
          do git -C $repo config $key ~/spy; done
        done
        rm -f ~/ran"#,
    );
    for folder in [".", "part"] {
        for command in [
            "git reset --hard --recurse-submodules",
            "git branch -D signed",
            "git stash list | tail -1 | cut -d: -f1 | xargs git stash drop",
            "git branch -vv | cut -c3- | cut -d' ' -f1 | xargs git branch -D",
            "git diff --name-only | xargs git checkout --",
            "git diff --quiet || git status -s | cut -c4- | xargs rm",
            "git clean -nd | xargs echo > list; git commit -am x; git reset --hard",
            "rm -rf a.txt lib part",
        ] {
            sandbox.assert_rows(&format!("stop loss :: cd {folder}; {command}"));
            assert!(!sandbox.home.join("ran").exists(), "{folder}: {command}");
        }
    }
    // The spy does work.
    support::run(sandbox.command("git").args(["log", "-1", "signed"]), b"");
    assert!(sandbox.home.join("ran").exists());
}

#[test]
fn an_lfs_file_is_work_only_once_it_has_changed() {
    let sandbox = repository(
        r"printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize 3\n' \
            ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad > lib/art.psd
          echo '*.psd filter=lfs -text' > .gitattributes; git add -A; git commit -qm art
          printf abc > lib/art.psd",
    );
    sandbox.assert_rows("pass :: git reset --hard\npass :: rm -rf lib");
    sandbox.write("lib/art.psd", "abd");
    sandbox.assert_rows("stop loss :: git reset --hard\nstop loss :: rm -rf lib");
}

#[test]
fn what_has_a_copy_or_no_contents_is_not_work() {
    repository(
        "chmod +x a.txt; git mv lib/b.txt lib/c.txt; mkdir junk junk/__pycache__; touch junk/empty
         ln -s ../a.txt junk/link; echo x > junk/.DS_Store; echo x > junk/__pycache__/m.pyc
         mkdir mine copy; echo mine > mine/m; cp mine/m copy/m",
    )
    .assert_rows(
        "pass :: git reset --hard
         pass :: rm -rf junk copy
         stop loss :: rm -rf mine copy",
    );
}

#[test]
fn a_file_of_the_same_size_is_no_copy() {
    let sandbox =
        repository("mkdir mine other; echo 'first draft' > mine/m; echo 'other words' > other/m");
    sandbox.assert_rows("stop loss :: rm -r mine\nstop loss :: cp other/m mine/m");
    sandbox.write("other/m", "first draft\n");
    sandbox.assert_rows("pass :: rm -r mine\npass :: cp other/m mine/m");
}

#[test]
fn a_staged_edit_may_be_the_only_copy() {
    let sandbox = repository("echo staged >> a.txt; git add a.txt; echo more >> a.txt");
    sandbox.assert_rows("pass :: git restore --staged a.txt\nstop loss :: git restore a.txt");
    sandbox.write("a.txt", "one\ntwo\nthree\n");
    sandbox.assert_rows("stop loss :: git restore --staged a.txt\npass :: git restore a.txt");
    sandbox.set_up("rm a.txt");
    sandbox.assert_rows("stop loss :: git reset\npass :: git add -A && rm -rf lib");
}

#[test]
fn a_checkout_overwrites_what_only_the_other_commit_tracks() {
    repository(
        "git switch -qc old; echo old > .env; echo old > new.txt; git add -f .env new.txt; git commit -qm old
         git switch -q main; echo mine > .env; echo 'mine too' > new.txt",
    )
    .assert_rows(
        "stop loss.ignored :: mv new.txt mine.txt; git switch old
         pass :: git switch old
         stop loss.uncommitted :: git checkout old -- new.txt
         stop loss.uncommitted :: git reset --hard old
         pass :: git checkout old -- lib",
    );
}

#[test]
fn ignored_data_is_work_unless_the_config_says_otherwise() {
    let sandbox =
        repository("mkdir -p data/cache data/raw; echo 1 > data/cache/a; echo 2 > data/raw/b")
            .trusted();
    sandbox.assert_rows("stop loss.ignored :: rm -rf data\npass :: rm -rf data/cache");
    sandbox.write(".claude/hookkit.toml", "[loss]\nrebuildable = [\"data/raw\"]\n");
    sandbox.assert_rows("pass :: rm -rf data");
    sandbox.git(&["add", "-f", "data/raw"]);
    sandbox.assert_rows("pass :: git reset --hard");
}

#[test]
fn a_worktree_takes_its_ignored_files_with_it() {
    let sandbox = repository("git worktree add -q ../linked; echo A=1 > .env; cp .env ../linked");
    sandbox.assert_rows("pass :: git worktree remove ../linked");
    sandbox.write("../linked/.env", "A=2\n");
    sandbox.assert_rows("stop loss.ignored :: git worktree remove ../linked");
    sandbox.git(&["worktree", "lock", "../linked"]);
    sandbox.assert_rows(
        "pass :: git worktree remove -f ../linked
         stop loss :: git worktree remove -ff ../linked
         stop loss :: git worktree unlock ../linked && git worktree remove ../linked",
    );
}

#[test]
fn odd_names_stay_data() {
    let sandbox = repository("");
    let names = ["-rf", "[id].tsx", "it's", "two\nlines", "caf\u{e9}", "*", "$(x)", "esc\x1b[2J"];
    for name in names {
        sandbox.write(format!("lib/{name}"), "old\n");
    }
    sandbox.commit();
    for name in names {
        sandbox.write(format!("lib/{name}"), "edited\n");
        let quoted = hookkit::text::quote(name).replace('\n', "⏎");
        sandbox.assert_rows(&format!(
            "stop loss :: cd lib && git checkout -- {quoted}
             stop loss :: rm lib/{quoted}
             pass :: git checkout lib/b.txt"
        ));
        let reason = findings(&sandbox, &["git reset --hard"])[0]["reason"].clone();
        assert!(!reason.as_str().unwrap().contains(char::is_control), "{reason}");
        sandbox.write(format!("lib/{name}"), "old\n");
    }
}

#[test]
fn git_failing_stops_only_what_depends_on_it() {
    repository("echo edit >> a.txt; echo damaged > .git/index").assert_rows(
        "stop loss.git-failed :: git reset --hard
         stop loss.git-failed :: rm -rf lib
         pass :: rm -rf node_modules missing
         pass :: git status",
    );
}

#[test]
fn the_default_and_listed_branches_are_protected() {
    let sandbox = repository(
        "git update-ref refs/remotes/origin/trunk HEAD
         git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/trunk",
    );
    let config =
        "[protect]\nbranches = [\"release/*\"]\n[rules]\n\"danger.skip-hooks\" = \"ask\"\n";
    sandbox.write(".claude/hookkit.toml", config);
    sandbox.assert_rows(
        "stop danger.protected-branch :: git push
         stop danger.protected-branch :: git push origin HEAD:trunk
         stop danger.protected-branch :: git push origin :release/1.0
         pass :: git push origin HEAD:released
         stop danger.skip-hooks :: git commit -nm x
         stop danger.skip-hooks :: HUSKY=0 git commit -m x
         stop danger.skip-hooks :: git -c core.hooksPath=/dev/null commit -m x
         pass :: git commit -m -n",
    );
    sandbox.set_up("git switch -qc topic; git config branch.topic.merge refs/heads/trunk");
    sandbox.assert_rows("pass :: git push");
    sandbox.git(&["config", "push.default", "upstream"]);
    sandbox.assert_rows("stop danger.protected-branch :: git push");
}

#[test]
fn git_can_print_a_secrets_file() {
    repository("echo A=1 > .env; git add -f .env; git commit -qm oops").assert_rows(
        "stop secrets :: git show HEAD:.env
         stop secrets :: git log -p -- .env | head
         stop secrets :: git diff HEAD~1 .env
         pass :: git log --oneline -- .env
         pass :: git diff --stat HEAD~1 .env",
    );
    repository("echo A=1 > .env").assert_rows(
        "pass :: git diff .env
         pass :: git diff HEAD -- a.txt .env
         stop secrets :: git diff --no-index /dev/null .env
         stop secrets :: git add -f .env && git diff --cached .env",
    );
}

#[test]
fn an_agent_may_rewrite_what_it_has_read_and_undo_what_it_has_written() {
    let sandbox = repository("echo theirs >> a.txt");
    let call = |event, tool: &str, input: &Value| {
        sandbox.hook(event, json!({"tool_name": tool, "tool_input": input, "tool_response": {}}))
    };
    let decision = |command| sandbox.guard(command).decision().to_owned();
    assert_eq!(decision("echo new > a.txt"), "ask");
    let read = json!({"file_path": sandbox.repo.join("a.txt")});
    call("PreToolUse", "Read", &read);
    call("PostToolUse", "Read", &read);
    assert_eq!(decision("echo new > a.txt"), "pass");
    assert_eq!(decision("git checkout a.txt"), "ask");

    for file in ["scratch/one", "scratch/two", "lib/b.txt"] {
        let write = json!({"file_path": sandbox.repo.join(file), "content": file});
        call("PreToolUse", "Write", &write);
        sandbox.write(file, file);
        call("PostToolUse", "Write", &write);
    }
    assert_eq!(decision("rm -rf scratch"), "pass");
    assert_eq!(decision("git checkout lib/b.txt"), "pass");
    assert_eq!(decision("git clean -fd"), "ask");
    assert_eq!(decision("git checkout lib"), "ask");
    sandbox.write("scratch/one", "changed by a person");
    assert_eq!(decision("rm -rf scratch"), "ask");
}

#[test]
fn undo_is_a_write_unless_it_repairs_what_the_caller_was_told_of() {
    let sandbox = repository("echo A=1 > .env; echo plan > plan.md; echo idea > idea.md");
    let told = sandbox.call(OPAQUE, "rm .env plan.md");
    assert!(told.to_agent().contains("`hookkit undo 1 --yes`"), "{told:?}");
    assert_eq!(sandbox.guard("hookkit undo 1 --yes").decision(), "pass");
    sandbox.assert_rows(
        "stop files.secrets :: hookkit undo 1 --yes
         stop files.secrets :: cd lib && hookkit undo -y ../.env
         pass :: hookkit undo 1 plan.md --yes
         pass :: hookkit undo 1 --dry-run
         pass :: hookkit undo 99 --yes",
    );

    sandbox.hookkit(&["scope", "set", "lib", "--write", "lib/**"]).ok();
    assert_eq!(sandbox.guard("hookkit undo 1 --yes").decision(), "pass");
    let mut by_another = bash_fields("hookkit undo 1 plan.md --yes");
    by_another["agent_id"] = json!("a1");
    assert!(sandbox.hook("PreToolUse", by_another).reason().contains("[scope.write]"));
    sandbox.write("idea.md", "a better idea\n");
    let reason = sandbox.guard("hookkit undo 1 idea.md --yes").reason().to_owned();
    assert!(reason.contains("[scope.write]") && reason.contains("[loss.uncommitted]"), "{reason}");
}

#[test]
fn reading_and_deleting_dependencies_never_start_git() {
    let sandbox = Sandbox::fixture();
    let (spy, record) = (sandbox.home.join("spy/git"), sandbox.home.join("started"));
    sandbox.write(&spy, "#!/bin/sh\n: > \"$HOME/started\"\nexit 1\n");
    sandbox.set_up("chmod +x ~/spy/git");
    let starts_git = |command| {
        let mut hookkit = sandbox.command(HOOKKIT);
        support::run(hookkit.env("PATH", spy.parent().unwrap()).args(["check", command]), b"");
        record.exists()
    };
    for command in [
        "git status && git log -3 && git diff | head && git branch -a && git stash list",
        "git diff --name-only | xargs wc -l",
        "cd \"$(git rev-parse --show-toplevel)\" && git show HEAD:README.md | grep shop",
        "git diff --quiet && git check-ignore -q dist && git clean -nd | wc -l",
        "git add -A && git commit -m x",
        "rm -rf node_modules /tmp/out",
        "echo x >> notes.txt; echo x > new.txt; mv /tmp/a /tmp/b; ls > /dev/null",
    ] {
        assert!(!starts_git(command), "{command}");
    }
    assert!(starts_git("git reset --hard"));
}

#[test]
#[ignore = "needs python3 and bubblewrap"]
fn verdicts_agree_with_what_really_happens() {
    let sandbox = Sandbox::folder("unused");
    let mut python = sandbox.command("python3");
    python.arg("-B").arg(Path::new(PROJECT).join("tests/corpus/differential.py"));
    support::run(python.args([HOOKKIT, "--count", "120"]), b"").ok();
}
