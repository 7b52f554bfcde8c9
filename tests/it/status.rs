//! Looking at a work tree is harmless, and nothing hides work from it.

use std::path::{Path, PathBuf};

use hookkit::repo::Repos;
use hookkit::repo::status::{Status, WorktreeState};

use crate::support::Sandbox;

fn status_at(root: &Path) -> Status {
    Repos::default().at(root).unwrap().status().unwrap().clone()
}

fn names<'a>(sandbox: &Sandbox, paths: impl IntoIterator<Item = &'a PathBuf>) -> Vec<String> {
    let inside = paths.into_iter().map(|path| path.strip_prefix(&sandbox.repo).unwrap());
    inside.map(|path| path.to_str().unwrap().to_owned()).collect()
}

fn modified(sandbox: &Sandbox) -> Vec<String> {
    let changed = status_at(&sandbox.repo).changed;
    let modified = changed.iter().filter(|file| file.worktree == WorktreeState::Modified);
    names(sandbox, modified.map(|file| &file.path))
}

#[test]
fn each_kind_of_entry_is_told_apart() {
    let sandbox = Sandbox::with_files(&[
        (".gitignore", "data/\n*.log\n"),
        ("edited file", "1"),
        ("gone", "2"),
        ("staged", "3"),
    ]);
    sandbox.set_up(
        "echo x > 'edited file'; rm gone; echo y > staged; git add staged
         mkdir -p data/deep new; touch data/deep/a a.log 'new/line\nbreak'; git init -q clone",
    );
    let status = status_at(&sandbox.repo);
    assert_eq!(status.head.unwrap(), sandbox.git(&["rev-parse", "HEAD"]).trim());
    let states: Vec<_> = status
        .changed
        .iter()
        .map(|file| (file.worktree.clone(), file.head == file.index))
        .collect();
    use WorktreeState::{Deleted, Modified, Same};
    assert_eq!(states, [(Modified, true), (Deleted, true), (Same, false)]);
    assert_eq!(names(&sandbox, &status.untracked), ["new/line\nbreak"]);
    assert_eq!(names(&sandbox, &status.ignored), ["a.log", "data"]);
    assert_eq!(names(&sandbox, &status.nested), ["clone"]);
}

#[test]
fn a_limited_status_is_the_same_with_or_without_the_whole_one() {
    let sandbox = Sandbox::with_files(&[(".gitignore", "data/\n"), ("a/[x]", "1"), ("a/x", "2")]);
    sandbox.set_up("echo e | tee a/* a/new other; mkdir -p data/deep; touch data/deep/rows");
    for (path, entries) in [("a", 3), ("a/[x]", 1), ("data/deep/rows", 1), ("data", 1), ("no", 0)] {
        let (fresh, warm) = (Repos::default(), Repos::default());
        warm.at(&sandbox.repo).unwrap().status().unwrap();
        let [fresh, warm] = [fresh, warm].map(|repos| {
            repos.at(&sandbox.repo).unwrap().status_of(&[sandbox.repo.join(path)]).unwrap()
        });
        assert_eq!(format!("{fresh:?}"), format!("{warm:?}"), "{path}");
        assert_eq!(fresh.changed.len() + fresh.untracked.len() + fresh.ignored.len(), entries);
    }
}

#[test]
fn no_setting_or_index_format_hides_an_edit() {
    let formats = [
        "git init -q",
        "git init -q; git config index.version 4",
        "git init -q; git config core.splitIndex true",
        "git init -q --object-format=sha256",
        "git init -q --object-format=sha256; git config index.version 4",
    ];
    for format in formats {
        for flag in ["--assume-unchanged", "--skip-worktree"] {
            let sandbox = Sandbox::folder("shop");
            sandbox.set_up(&format!(
                "{format}; echo 1 | tee a edited same; ln -s a link; ln -s a same-link
                 git add .; git commit -qm first; git config status.showUntrackedFiles no
                 git update-index {flag} edited same link same-link
                 echo 2 > edited; ln -sf same link; touch new"
            ));
            assert_eq!(modified(&sandbox), ["edited", "link"], "{format} {flag}");
            assert_eq!(names(&sandbox, &status_at(&sandbox.repo).untracked), ["new"]);
        }
    }
}

#[test]
fn a_work_tree_named_in_the_config_does_not_mislead() {
    let sandbox = Sandbox::with_files(&[("a", "1")]);
    sandbox
        .set_up("mkdir ../other; cp a ../other; echo 2 > a; git config core.worktree ../../other");
    assert_eq!(modified(&sandbox), ["a"]);
}

#[test]
fn no_program_of_the_repository_runs_and_the_index_is_left_alone() {
    let sandbox = Sandbox::with_files(&[("a.one", "1"), ("a.two", "2"), ("a.lfs", "3")]);
    sandbox.set_up(
        r#"git init -q sub; cp a.* sub; git -C sub add .; git -C sub commit -qm first
        git add sub 2>/dev/null; git commit -qm sub
        printf '#!/bin/sh\ntouch "%s/ran"\ncat\n' "$HOME" > ~/spy; chmod +x ~/spy
        git config -f ~/included 'filter.t=w.o.process' ~/spy
        for repo in . sub; do (
          cd $repo; git update-index --assume-unchanged a.two
          mkdir -p .git/info .git/hooks; cp ~/spy .git/hooks/post-index-change
          printf '*.one filter=One\n*.two filter=t=w.o\n*.lfs filter=lfs\n' > .git/info/attributes
          for key in core.fsmonitor filter.One.clean filter.lfs.clean; do git config $key ~/spy; done
          git config filter.One.required true; git config include.path ~/included
          touch -t 200101010000 a.*; printf 9 > a.one
        ) done"#,
    );
    let index = std::fs::read(sandbox.repo.join(".git/index")).unwrap();
    assert_eq!(modified(&sandbox), ["a.one"]);
    let nested = status_at(&sandbox.repo).nested;
    assert_eq!(names(&sandbox, &nested), ["sub"]);
    assert_eq!(status_at(&nested[0]).changed.len(), 1);
    assert!(!sandbox.home.join("ran").exists());
    assert_eq!(std::fs::read(sandbox.repo.join(".git/index")).unwrap(), index);
}

#[test]
fn a_missing_object_is_not_fetched() {
    let sandbox = Sandbox::with_files(&[("a", "1")]);
    sandbox.set_up(
        r#"printf '#!/bin/sh\ntouch "%s/ran"\n' "$HOME" > ~/spy; chmod +x ~/spy
        git init -q --bare ~/origin; git remote add origin ~/origin
        git config remote.origin.promisor true; git config remote.origin.uploadpack ~/spy
        rm -f ".git/objects/$(git rev-parse HEAD:a | sed 's|..|&/|')""#,
    );
    let repo = Repos::default().at(&sandbox.repo).unwrap();
    assert_eq!(repo.read_committed("HEAD", &sandbox.repo.join("a")), None);
    assert!(!sandbox.home.join("ran").exists());
}

#[test]
fn an_unchanged_lfs_file_is_not_work() {
    let pointer = "version https://git-lfs.github.com/spec/v1\n\
        oid sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad\nsize 3\n";
    let sandbox = Sandbox::with_files(&[("art/same.psd", pointer), ("art/edited.psd", pointer)]);
    sandbox.write("art/.gitattributes", "*.psd filter=lfs -text\n");
    sandbox.write("art/same.psd", "abc");
    sandbox.write("art/edited.psd", "abd");
    assert_eq!(modified(&sandbox), ["art/edited.psd"]);
}

#[test]
fn one_path_can_be_asked_about() {
    let sandbox = Sandbox::with_files(&[("src/kept.log", "1")]);
    sandbox.write(".gitignore", "*.log\n");
    let repo = Repos::default().at(&sandbox.repo).unwrap();
    for (path, tracked, ignored) in [
        ("src", true, false),
        ("src/kept.log", true, false),
        ("src/*", false, false),
        ("new/later.log", false, true),
    ] {
        let path = sandbox.repo.join(path);
        assert_eq!((repo.is_tracked(&path), repo.is_ignored(&path)), (Ok(tracked), Ok(ignored)));
    }
}

#[test]
fn the_refs_are_those_that_git_lists() {
    let sandbox = Sandbox::with_files(&[("a", "1")]);
    sandbox.set_up(
        "git branch packed; git branch moved; git tag -am note v1; git pack-refs --all
         git commit -qm two --allow-empty; git branch -f moved; git branch deep/er
         git update-ref refs/remotes/origin/main HEAD; git update-ref refs/bisect/bad HEAD
         git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main
         git symbolic-ref refs/remotes/gone/HEAD refs/remotes/gone/main
         git symbolic-ref refs/heads/alias refs/heads/packed
         git rev-parse HEAD | tee .git/refs/heads/half.lock > .git/refs/heads/.hidden
         echo 2 > a; git stash -q; git worktree add -q ../linked
         git -C ../linked update-ref refs/worktree/own HEAD",
    );
    for root in [sandbox.repo.clone(), sandbox.repo.with_file_name("linked")] {
        let format = "--format=%(refname) %(objectname) %(symref)";
        let expected = sandbox.git(&["-C", root.to_str().unwrap(), "for-each-ref", format]);
        let repo = Repos::default().at(&root).unwrap();
        let lines = repo.refs().unwrap().iter().map(|(name, found)| {
            format!("{name} {} {}\n", found.object, found.target.as_deref().unwrap_or_default())
        });
        assert_eq!(lines.collect::<String>(), expected);
        assert_eq!(expected.lines().count(), 11);
    }
}
