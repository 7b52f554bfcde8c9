//! Verdicts that turn on whether an earlier command fails. No command under test is executed.

use serde_json::json;

use crate::loss::repository;
use crate::support::Sandbox;

#[test]
fn what_comes_of_a_command_is_foreseen() {
    Sandbox::fixture().assert_cases("loss-foresight");
}

#[test]
fn in_the_middle_of_a_merge() {
    repository(
        "git switch -qc topic; echo new > new.txt; git add -A; git commit -qm topic
         git switch -q main; git merge -q --no-ff --no-commit topic; echo 'by hand' >> new.txt",
    )
    .assert_rows(
        "pass :: git switch --discard-changes topic
         stop loss :: git checkout -f topic
         pass :: git merge --abort
         stop loss :: git add new.txt; git merge --abort
         pass :: git reset --soft HEAD && git checkout .
         stop loss :: git reset HEAD -- lib && git checkout .",
    );
}

#[test]
fn a_hook_leaves_a_commit_in_doubt() {
    let sandbox = repository(
        "git config user.name Sam; git config user.email sam@example.com
         mkdir out; echo more >> a.txt; echo A=1 > .env",
    );
    let call = r#"git commit -am x && d=out; rm -rf "./$d"/.env"#;
    sandbox.assert_rows(&format!("pass :: {call}"));
    sandbox.set_up("mkdir -p .git/hooks; cd .git/hooks; touch pre-commit; chmod +x pre-commit");
    sandbox.assert_rows(&format!("stop loss :: {call}"));
}

#[test]
fn a_popped_stash_brings_files_that_can_be_lost() {
    repository("mkdir new; echo one > new/one; echo two > new/two; git stash -qu").assert_rows(
        "stop loss :: git stash pop && rm -r new
         stop loss :: git stash pop && rm new/*
         stop loss :: git stash pop && find new -type f -delete
         pass :: git stash apply && rm -r new
         pass :: git stash pop && rm -r lib",
    );
}

#[test]
fn a_folder_of_one_branch_goes_with_a_switch() {
    repository("git switch -qc topic; mkdir out; echo x > out/x; git add -A; git commit -qm out; echo A=1 > .env")
        .assert_rows(
            "stop loss :: git switch main; cd out; git clean -fX
             pass :: git switch main; cd lib; git clean -fX",
        );
}

#[test]
fn git_takes_edits_that_it_overlooks() {
    let sandbox = repository(
        "git switch -qc topic; echo new > new.txt; git add -A; git commit -qm topic
         git switch -q main; echo c > c.txt; git add -A; git commit -qm main
         git update-index --assume-unchanged a.txt; echo hidden >> a.txt",
    );
    sandbox.assert_rows(
        "stop loss :: git rm a.txt
         pass :: git rm --cached a.txt
         pass :: git merge topic",
    );
    sandbox.set_up("echo more >> c.txt; git add c.txt");
    sandbox.assert_rows("stop loss :: git merge topic\nstop loss :: git merge topic && ls");
}

#[test]
fn a_revert_without_a_commit_takes_staged_edits_in() {
    let history = "printf 'one\\n2\\nthree\\n' > a.txt; git commit -qam 2; git branch kept";
    repository(&format!("{history}; git revert -n HEAD")).assert_rows("pass :: git revert --abort");
    repository(&format!("{history}; echo staged >> lib/b.txt; git add lib; git revert -n HEAD"))
        .assert_rows("stop loss.uncommitted :: git revert --abort");
}

#[test]
fn many_files_with_copies_are_all_sought() {
    let sandbox = repository(
        "for n in $(seq 30); do
           mkdir -p many/$n; echo \"text $n\" > many/$n/kept.txt; git add many/$n
           echo \"text $n\" > many/$n/copy.bak
         done; git commit -qm many",
    );
    sandbox.assert_rows("pass :: rm many/*/copy.bak\npass :: git clean -fd");
    sandbox.write("many/9/copy.bak", "text 0\n");
    sandbox.assert_rows("stop loss :: git clean -fd");
}

#[test]
fn an_agents_own_files_do_not_keep_the_others_from_being_sought() {
    let sandbox = repository(
        "git switch -qc other; for n in $(seq 10 21); do echo \"text $n\" > lib/z$n; done
         git add -A; git commit -qm other; git switch -q main; git restore -s other lib",
    );
    for number in 0..9 {
        let (file, text) = (format!("lib/a{number}"), format!("mine {number}"));
        let input = json!({"file_path": sandbox.repo.join(&file), "content": text});
        let call = json!({"tool_name": "Write", "tool_input": input, "tool_response": {}});
        sandbox.hook("PreToolUse", call.clone());
        sandbox.write(&file, &text);
        sandbox.hook("PostToolUse", call);
    }
    assert_eq!(sandbox.guard("rm -r lib").decision(), "pass");
    sandbox.write("lib/z20", "changed by a person");
    assert_eq!(sandbox.guard("rm -r lib").decision(), "ask");
}

#[test]
fn a_copy_of_a_folder_can_go_while_its_original_stays() {
    let sandbox = repository("cp -r lib lib.bak; cp -r lib old-lib");
    sandbox.assert_rows("pass :: rm -r lib.bak old-lib");
    sandbox.write("lib.bak/b.txt", "c\n");
    sandbox.assert_rows("stop loss :: rm -r lib.bak old-lib");
}

#[test]
fn a_worktree_goes_with_the_untracked_files_that_the_config_hides() {
    let sandbox = repository("git worktree add -q ../linked; echo mine > ../linked/new.txt");
    sandbox.assert_rows("pass :: git worktree remove ../linked");
    sandbox.git(&["config", "status.showUntrackedFiles", "no"]);
    sandbox.assert_rows("stop loss :: git worktree remove ../linked");
}
