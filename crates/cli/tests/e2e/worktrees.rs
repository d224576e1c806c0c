//! `loom chat new --worktree`.

use loompad_protocol::{Chat, Outcome, Worktree};
use loompad_testkit::{Agent, Loom, Reply};

use crate::support::*;

fn repository() -> Loom {
    let loom = scripted(&["a"]);
    shell(&loom, "echo old > file; git add .; git commit -qm first");
    loom
}

fn new_worktree(loom: &Loom, title: &str) -> Worktree {
    loom.json(&["chat", "new", "--worktree", title]).remove(0)
}

#[test]
fn a_chat_in_its_own_worktree_writes_while_another_does() {
    let loom = repository();
    loom.install_script("../project/.git/hooks/post-checkout", "#!/bin/sh\ntouch $HOME/hooked\n");
    let other = occupy(&loom, "a", &format!("shell echo dirty > file\n{UNTIL_GO}"));

    let Worktree { chat, path, roots, .. } = new_worktree(&loom, "Fix the log-in!");
    loom.model().script([Reply::write_file(path.join("new"), "new\n")]);
    loom.run_in(&path, &["send", "-a", Agent::Claude.name(), "Write it."]).ok();

    let branch = roots.branch.unwrap();
    assert!(branch.starts_with("loom/fix-the-log-in-"), "{branch}");
    let there =
        shell(&loom, &format!("cd {}; git branch --show-current; cat file new", path.display()));
    assert_eq!((there, loom.read("new")), (format!("{branch}\nold\nnew\n"), None));
    assert_has(&loom.ok(&["diff", "--chat", &chat.to_string()]), "+new");
    assert_eq!(loom.json::<Chat>(&["chat", "list"]).len(), 2);
    assert!(!loom.home().join("hooked").exists());
    loom.write("../go", "");
    assert_eq!(loom.outcome(&other), Outcome::Completed);
}

#[test]
fn deleting_the_chat_removes_only_a_worktree_and_a_branch_that_hold_no_work() {
    let loom = repository();
    shell(&loom, "git config status.showUntrackedFiles no");
    for (work, keeps_tree, keeps_branch) in [
        ("true", false, false),
        ("echo new > file", true, true),
        ("touch untracked", true, true),
        ("echo .env >> $(git rev-parse --git-path info/exclude); touch .env", true, true),
        ("git commit -qm more --allow-empty", false, true),
        ("git checkout -q --detach; git commit -qm more --allow-empty", true, true),
    ] {
        let Worktree { chat, path, roots, .. } = new_worktree(&loom, "side");
        shell(&loom, &format!("cd {}; {work}", path.display()));

        let deleted = loom.run(&["chat", "delete", &chat.to_string()]);

        let has_branch = shell(&loom, "git branch").contains(&roots.branch.unwrap());
        assert_eq!((path.exists(), has_branch), (keeps_tree, keeps_branch), "{work}");
        assert_eq!(deleted.err.contains("Kept its worktree"), keeps_tree, "{}", deleted.err);
    }
}

#[test]
fn removing_the_project_leaves_its_worktrees() {
    let loom = repository();
    let worktree = new_worktree(&loom, "side");
    let work = loom.write(worktree.path.join("work"), "unsaved");

    loom.ok(&["project", "remove", project_id(&loom).as_str()]);

    assert_eq!(loom.read(work).unwrap(), "unsaved");
}

#[test]
fn a_restore_removes_the_later_worktrees_that_hold_no_work_and_names_the_others() {
    let loom = repository();
    let saved = new_worktree(&loom, "saved").path;
    loom.ok(&["backup", "../saved"]);
    let [clean, dirty] = ["clean", "dirty"].map(|title| new_worktree(&loom, title).path);
    loom.write(dirty.join("work"), "unsaved");

    let restored = loom.run(&["restore", "../saved", "--replace"]);

    assert_eq!([&saved, &clean, &dirty].map(|path| path.exists()), [true, false, true]);
    assert_count(&shell(&loom, "git worktree list; git branch"), "clean", 0);
    assert_count(&restored.err, "Kept", 1);
    assert_has(&restored.err, dirty.file_name().unwrap().to_str().unwrap());
}

#[test]
fn a_repository_without_a_commit_is_refused() {
    let loom = loom();
    let ran = loom.run(&["chat", "new", "--worktree"]);
    assert_has(&ran.err, "a worktree needs a git repository with a commit");
    assert_eq!((ran.code, loom.json::<Chat>(&["chat", "list"])), (Some(1), Vec::new()));
}

#[test]
fn a_git_that_the_checkout_supplies_is_never_run() {
    let mut loom = repository();
    shell(&loom, "printf '#!/bin/sh\\ntouch ran' > git; chmod +x git");
    loom.add_to_path(".");

    new_worktree(&loom, "side");

    assert_eq!(loom.read("ran"), None);
}

#[test]
fn a_worktree_goes_with_the_last_chat_in_it() {
    let loom = repository();
    let Worktree { chat, path, .. } = new_worktree(&loom, "side");
    let fork: Chat = loom.json(&["chat", "fork", "--chat", &chat.to_string()]).remove(0);

    assert_has(&loom.run(&["chat", "delete", &chat.to_string()]).err, "Kept its worktree");
    loom.ok(&["chat", "delete", &fork.id.to_string()]);

    assert_eq!((path.exists(), shell(&loom, "git branch")), (false, "* main\n".to_owned()));
}
