//! `loss` in states of a repository that the fixture is not in. No command under test is executed.

use crate::loss::repository;
use crate::support::Sandbox;

const WIP: &str = "mkdir wip; echo plan > wip/plan; echo idea > wip/idea";
const TOPIC: &str = "git switch -qc topic; echo new > new.txt; git add new.txt; git commit -qm new
    git switch -q main";

fn with_config(config: &str, script: &str) -> Sandbox {
    let sandbox = Sandbox::configured(config, &[("a.txt", "one\n"), (".gitignore", "data/\n")]);
    sandbox.set_up(script);
    sandbox
}

#[test]
fn an_earlier_step_decides_what_follows() {
    Sandbox::fixture().assert_cases("loss-sequences");
}

#[test]
fn the_one_plain_deletion_takes_no_database_and_nothing_unsaved() {
    with_config(
        "[undo]\nmax_file_mb = 1",
        r"mkdir data; echo rows > data/rows.csv; echo pages > shop.duckdb; echo note > note
          printf 'SQLite format 3\0 pages' > store; head -c 1100000 /dev/zero > large
          echo 'rm note' > tidy.sh",
    )
    .assert_rows(
        "pass :: rm data/rows.csv
         pass :: rm note
         stop loss :: rm not*
         stop loss :: sh tidy.sh
         stop loss :: rm shop.duckdb
         stop loss :: rm store
         stop loss :: rm large",
    );
}

#[test]
fn an_agent_may_clear_its_own_files_whatever_git_makes_of_them() {
    let sandbox = repository("");
    for file in ["data/one", "data/two", "staged/one", "staged/two"] {
        sandbox.tool_write(file, file);
    }
    sandbox.git(&["add", "staged"]);
    for command in ["rm -r data", "git rm -f staged/one staged/two"] {
        assert_eq!(sandbox.guard(command).reason(), "");
    }
}

#[test]
fn a_file_that_was_read_may_be_rewritten_but_not_emptied() {
    let sandbox = repository(&format!("{WIP}; echo note > note"));
    sandbox.call("cat note", "true");
    for (command, expected) in [
        ("echo new > note", "pass"),
        ("echo new > draft; mv draft note", "pass"),
        ("cp /tmp/draft note", "pass"),
        (": > note", "ask"),
        ("cp a.txt note", "ask"),
        ("mv wip/plan note; echo new > note", "ask"),
    ] {
        assert_eq!(sandbox.guard(command).decision(), expected, "{command}");
    }
}

#[test]
fn parts_of_gits_folder_hold_the_commits_and_the_stash() {
    with_config(
        "[rules]\nfiles = 'off'\n'loss.ignored' = 'off'",
        "echo 1 >> a.txt; git stash -q; echo 2 >> a.txt; git stash -q; git gc -q
         touch .git/objects/pack/tmp_pack_1 .git/objects/pack/a.lock",
    )
    .assert_rows(
        "stop loss.commits :: rm .git/HEAD
         stop loss.commits :: rm .git/packed-refs
         stop loss.commits :: rm -r .git/refs
         stop loss.commits :: rm -r .git/objects/pack
         stop loss.stash :: rm .git/logs/refs/stash
         pass :: rm .git/logs/HEAD .git/objects
         pass :: rm -r .git/objects/info .git/objects/pack/tmp_pack_1 .git/objects/pack/a.lock",
    );
}

#[test]
fn ignore_rules_count_as_the_call_leaves_them() {
    repository(&format!(
        "echo .env > rules; git add rules; git commit -qm rules; echo A=1 > .env; echo A=2 > lib/.env
         mkdir tools; echo key > tools/.gitignore; echo private > tools/key; {WIP}"
    ))
    .assert_rows(
        "stop loss.ignored :: cp a.txt .gitignore; git clean -f .env
         stop loss.ignored :: echo x > rules; cp rules .gitignore; git clean -f .env
         stop loss.ignored :: git rm .gitignore; git clean -f .env
         stop loss.ignored :: mv .gitignore old; git clean -f .env
         stop loss.ignored :: echo '!.env' > lib/.gitignore; git clean -f lib
         stop loss.uncommitted :: some-tool >> .gitignore; git add -A; rm -r wip
         pass :: cp rules .gitignore; git clean -f .env
         pass :: : > .gitignore; git checkout .gitignore; git clean -f .env
         pass :: : > .gitignore; git stash; git clean -f .env
         stop loss.ignored :: : > .gitignore; git checkout a.txt; git clean -f .env
         stop loss.ignored :: : > .gitignore; git stash -u wip; git clean -f .env
         stop loss.ignored :: : > .gitignore; git restore --staged .gitignore; git clean -f .env
         stop loss.ignored :: : > .gitignore; git commit -am x; git reset --hard; git clean -f .env
         stop loss.ignored :: git clean -fd tools; git clean -fd tools
         stop loss.ignored :: git stash -u; git clean -fd
         stop loss.ignored :: cd tools; git clean -fX
         pass :: cd wip; git clean -fX",
    );
    repository("echo local > notes; echo notes >> .gitignore")
        .assert_rows("stop loss.ignored :: git checkout .gitignore; git clean -f");
}

#[test]
fn git_commits_and_merges_only_when_it_can() {
    let sandbox = repository(&format!("{TOPIC}; {WIP}; echo edit >> a.txt"));
    sandbox.assert_rows(
        "pass :: git commit -m x && rm -r wip
         stop loss :: git commit -am x && rm -r wip
         stop loss :: git add a.txt; git commit -m x && rm -r wip
         stop loss :: git cherry-pick topic && rm -r wip
         stop loss :: git add a.txt; git merge topic && rm -r wip",
    );
    sandbox.set_up("git commit -qam edit");
    sandbox.assert_rows("stop loss :: git merge topic && rm -r wip");
    sandbox.set_up("echo staged >> a.txt; git add a.txt; echo more >> a.txt");
    sandbox.assert_rows(
        "stop loss :: git commit -m x && rm -r wip
         pass :: git merge topic && rm -r wip
         pass :: git rm --cached a.txt && rm -r wip",
    );
    sandbox.git(&["config", "merge.autoStash", "true"]);
    sandbox.assert_rows("stop loss :: git merge topic && rm -r wip");
    sandbox.set_up("git reset -q --hard; git merge -q -s ours --no-commit topic");
    sandbox.assert_rows("stop loss :: git commit -m x && rm -r wip");
}

#[test]
fn a_drop_takes_the_older_stash_when_nothing_was_stashed() {
    let sandbox = repository(&format!("echo older >> a.txt; git stash -q; {WIP}"));
    sandbox.assert_rows(
        "pass :: echo x >> a.txt; git stash; git stash drop
         pass :: rm a.txt; git stash; git stash drop
         stop loss.stash :: echo x >> a.txt; git stash push lib; git stash drop
         stop loss.stash :: echo x >> wip/plan; git stash; git stash drop",
    );
    sandbox.set_up("rm lib/b.txt");
    sandbox.assert_rows("pass :: git stash; git stash drop");
    sandbox.set_up("echo newer >> a.txt");
    sandbox.assert_rows(
        "stop loss.stash :: git stash apply; git stash drop
         pass :: some-tool; git stash apply && git stash drop",
    );
}

#[test]
fn a_worktree_may_hold_the_only_ref_or_the_only_copy() {
    let sandbox =
        repository(&format!("{TOPIC}; git worktree add -q --detach node_modules/look topic"));
    sandbox.assert_rows(
        "pass :: git branch -D topic
         stop loss.commits :: git branch -D topic; git worktree remove node_modules/look",
    );
    repository("git worktree add -q --lock ../side; echo A=1 > ../side/.env")
        .assert_rows("pass :: git worktree remove ../side");
    repository("git worktree add -q ../side; cd ../side; echo 2 >> a.txt; git commit -qam two")
        .assert_rows(
            "pass :: git branch -D side
             stop loss.commits :: rm -r ../side; git worktree prune; git branch -D side",
        );
    repository("git clone -q . ../copy; cd ../copy; echo edit >> a.txt").assert_rows(
        "pass :: cd ../copy && git commit -am x && git push origin HEAD:topic && rm -rf ../copy
         stop loss :: cd ../copy && git commit -am x && rm -rf ../copy",
    );
}

#[test]
fn a_copy_must_have_the_same_bytes_and_outlive_the_call() {
    let sandbox = repository(&format!(
        "{TOPIC}; cp lib/b.txt lib/b.old; echo new > new.txt; : > .env
         mkdir mine other; echo draft > mine/m; cp mine/m other/m; printf 'ONE\\ntwo\\nthree\\n' > a.txt"
    ));
    sandbox.assert_rows(
        "stop loss :: git checkout a.txt
         pass subagent :: rm lib/b.old
         pass subagent :: rm new.txt
         pass :: git clean -fX
         stop loss subagent :: rm new.txt; git branch -D topic
         stop loss :: echo x > other/m; cp other/m mine/m",
    );
    sandbox
        .set_up("git update-ref refs/remotes/origin/topic topic; git branch -qD topic; : > a.txt");
    sandbox.assert_rows("pass subagent :: rm new.txt\npass :: git checkout a.txt");
}

#[test]
fn what_is_empty_or_rebuildable_is_no_work_wherever_it_lies() {
    with_config(
        "[loss]\nrebuildable = ['report.txt']",
        "echo 1 > report.txt; git add report.txt; git commit -qm report; echo 2 > report.txt
         : > a.txt; mkdir ~/old; touch ~/old/empty; echo started > ~/old/run.log",
    )
    .assert_rows("pass :: git reset --hard\npass :: rm -r ~/old");
}

#[test]
fn a_reset_leaves_a_commits_changes_only_in_files_that_are_there() {
    let sandbox = repository("echo more >> a.txt; git commit -qam more");
    sandbox.assert_rows(
        "pass :: git reset HEAD~1\nstop loss.commits :: git reset HEAD~1; git checkout .",
    );
    sandbox.set_up("rm a.txt");
    sandbox.assert_rows("stop loss.commits :: git reset HEAD~1");
}

#[test]
fn an_edit_on_top_of_a_new_commit_is_saved_apart_from_it() {
    repository("echo staged >> a.txt; git add a.txt; echo more >> a.txt").assert_rows(
        "pass :: git commit -m x; git stash; git reset --hard
         stop loss :: git commit -m x; git reset --hard",
    );
}

#[test]
fn a_clean_takes_a_clone_only_with_its_folders() {
    repository("git clone -q . clone; echo edit >> clone/a.txt")
        .assert_rows("pass :: git clean -ff\nstop loss :: git clean -ffd");
}

#[test]
fn each_of_many_files_is_looked_for_in_the_commits() {
    let sandbox = repository(
        "git switch -qc many; mkdir many; for n in $(seq 10 29); do echo $n > many/$n; done
         git add many; git commit -qm many; git switch -q main; git restore --source many many",
    );
    sandbox.assert_rows("pass :: rm -r many");
    sandbox.write("many/29", "99\n");
    sandbox.assert_reasons("rm -r many => would delete many/29, which git does not hold.");
}

#[test]
fn each_kind_of_loss_has_its_own_words() {
    let sandbox = repository(&format!(
        "{TOPIC}; {WIP}; echo 1 >> a.txt; git stash -q; echo 2 >> a.txt; git stash -q
         echo A=1 > .env; echo 3 >> a.txt; git add a.txt; echo 4 >> a.txt; echo x > 'lib/[id].js'
         mkdir ~/notes; echo note > ~/notes/a; git clone -q . ../ahead; cd ../ahead
         git switch -q --detach; echo x > x; git add x; git commit -qm x; git branch kept"
    ));
    sandbox.assert_reasons(
        "rm .env => .env, which git ignores and no build gives back. Leave it out or copy it first
         rm -r ~/notes => would delete ~/notes/a, which no repository holds.
         rm -rf ../ahead => and with it 1 commit that no remote has. Push the commits first
         git stash drop 1 => would drop stash@{1}, the only copy of changes to a.txt. Keep a ref to it first: `git branch backup-
         git branch -D topic => Keep a ref to it first: `git branch backup-
         cd ../ahead; git branch -D kept; git switch main => 1 commit of a detached HEAD
         git reset --hard => uncommitted work in a.txt. Commit it first, or set it aside with `git stash push -- a.txt`.
         rm -r a.txt wip => uncommitted work in a.txt, wip/idea and wip/plan. Commit it first, or set it aside with `git stash push -u -- a.txt wip/idea wip/plan`.
         rm -r lib => set it aside with `git stash push -u`.
         rm -r wip; git checkout a.txt => would discard uncommitted work in a.txt.",
    );
}

#[test]
fn no_stash_is_suggested_where_git_would_not_make_one() {
    let advice = "rm -r wip => Copy what matters to a folder that is not temporary first.";
    for state in [
        "git add -N wip/plan",
        "git update-index --assume-unchanged a.txt; echo hidden >> a.txt",
        "git switch -q --orphan fresh",
        &format!("{TOPIC}; git merge -q --no-ff --no-commit topic"),
        "echo 1 > a.txt; git stash -q; echo 2 > a.txt; git commit -qam 2; git stash pop || true",
        "git add wip; git commit -qm wip; git update-index --skip-worktree wip/plan; echo x > wip/plan",
    ] {
        repository(&format!("{WIP}; {state}")).assert_reasons(advice);
    }
}
