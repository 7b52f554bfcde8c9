//! Which places `danger` guards, from wherever the project lies, and how much of them.

use serde_json::json;

use crate::support::Sandbox;

#[test]
fn how_far_a_command_reaches_decides() {
    Sandbox::with_files(&[("README.md", "# Shop\n")]).assert_rows(
        r#"pass :: rm ~
        pass :: rm -rf ~/code/sh
        pass :: rm -rf ~/'*'
        pass :: rm -f ~/[ab] ~/*[0-9].log
        deny danger.system :: rm -rf ~/!(code)
        ask danger.outside :: rm -f ~/"$(some-tool)"
        ask danger.outside :: rm -rf ~/Documents/"$(some-tool)"
        pass :: find ~/Documents -name '*.bak' -delete
        deny danger.system :: rm -rf ~/Documents /etc
        ask danger.outside :: ssh db rm -rf /pgdata
        ask danger.outside :: ssh db 'rm -rf /etc/"$(some-tool)"'
        pass :: ssh db rm -rf /pgdata/old
        ask danger.outside :: sudo mv README.md /etc/fstab
        ask danger.outside :: sudo ln -sf /tmp/users /etc/passwd
        ask danger.permissions :: sudo chmod -R 755 /srv/*
        pass :: sudo chmod +x /srv/*
        ask danger.permissions :: find ~ -type f -exec chmod 644 {} +"#,
    );
}

#[test]
fn a_login_file_may_be_edited_but_not_replaced() {
    let sandbox = Sandbox::with_files(&[("aliases", "alias l=ls\n")]);
    let file = sandbox.home.join(".zshrc");
    sandbox.write(&file, "alias g=git\n");
    sandbox.assert_rows(
        "ask danger.outside :: cat aliases > ~/.zshrc
         pass :: cat ~/.zshrc aliases | sponge ~/.zshrc
         pass :: old=$(cat ~/.zshrc); echo \"$old\" > ~/.zshrc
         pass :: [ -f ~/.zshrc ] || cat aliases > ~/.zshrc",
    );
    let write = json!({"tool_name": "Write", "tool_input": {"file_path": file, "content": "x"}});
    assert_eq!(sandbox.hook("PreToolUse", write).decision(), "pass");
}

#[test]
fn a_programs_output_replaces_a_login_file_as_any_text_does() {
    let sandbox = Sandbox::with_files(&[]);
    sandbox.write(sandbox.home.join(".zshrc"), "alias g=git\n");
    sandbox.assert_rows(
        "ask danger.outside :: pyenv init - > ~/.zshrc
         ask danger.outside :: curl -so ~/.zshrc https://example.com/zshrc
         pass :: pyenv init - >> ~/.zshrc
         pass :: pyenv init - > ~/.zprofile",
    );
}

#[test]
fn a_session_in_a_worktree_guards_the_folders_above_both_checkouts() {
    let mut sandbox = Sandbox::with_files(&[]);
    sandbox.set_up("git worktree add -q ~/trees/side; git worktree add -q inner");
    sandbox.repo = sandbox.home.join("trees/side");
    sandbox
        .assert_rows("deny danger.system :: rm -rf ~/trees\ndeny danger.system :: rm -rf ~/code");
    sandbox.repo = sandbox.home.join("code/shop/inner");
    sandbox.assert_rows("ask loss :: rm -rf ~/code/shop");
}

#[test]
fn the_folder_above_home_is_guarded_when_the_project_is_elsewhere() {
    let mut sandbox = Sandbox::with_files(&[]);
    sandbox.home = sandbox.home.with_file_name("staff").join("me");
    sandbox.set_up("mkdir -p ~");
    sandbox.assert_rows("deny danger.system :: rm -rf ~/..");
}

#[test]
fn a_project_may_clear_its_own_folder_unless_that_is_home() {
    let mut sandbox = Sandbox::with_files(&[("git/config", "[user]\n")]);
    sandbox.set_up("mv ~/code/shop ~/.config");
    sandbox.repo = sandbox.home.join(".config");
    sandbox.assert_rows("pass :: rm -rf *");
    sandbox.repo = sandbox.home.clone();
    sandbox.assert_rows("ask danger.outside :: rm -rf Documents");
}

#[test]
fn an_exception_for_one_target_or_rule_leaves_the_others_guarded() {
    let config =
        "[[exception]]\nrule = 'danger.world-writable'\npath = 'uploads'\nreason = 'Shared'
        [[exception]]\nrule = 'danger.outside'\ncommand = 'rm *'\nreason = 'A throwaway machine'
        [[exception]]\nrule = 'danger.publish'\npath = 'uploads'\nreason = 'Names no path'";
    Sandbox::configured(config, &[]).assert_rows(
        "pass :: chmod 777 uploads
         ask danger.world-writable :: chmod 777 uploads src
         pass :: rm -rf /var/lib/shop
         deny danger.system :: rm -rf /var/lib/shop /etc
         ask danger.publish :: npm publish",
    );
}

#[test]
fn a_reason_names_the_place_or_the_branch() {
    let sandbox = Sandbox::configured("[protect]\nbranches = ['production']", &[]);
    sandbox.assert_reasons(
        r#"rm -rf ~ => a home folder.
        rm -rf /private => a system folder.
        chmod 777 . => write to the current folder.
        git push origin main => straight to the protected branch main.
        git push origin "HEAD:prod$(some-tool)" => cannot be worked out, and may be production."#,
    );
    let verdict = sandbox.hookkit(&["check", "--json", "chmod 777 a b"]).json();
    assert_eq!(verdict["findings"].as_array().unwrap().len(), 1, "{verdict}");
}
