//! The calls behind a live screen: the overview, the cards, and what `@` and `/` complete.

use loompad_client::{Client, Feed, Home, ProjectClient};
use loompad_protocol::{Code, Column, FileQuery, Origin, Overview, Standing};
use loompad_testkit::{Agent, Loom, PATIENCE};

use crate::support::*;

async fn enter(loom: &Loom) -> (Client, ProjectClient, Origin) {
    loom.ok(&["up"]);
    let client = Home::new(&loom.loom_home()).unwrap().client();
    let origin = Origin { cwd: loom.project(), env: Some(loom.env()) };
    let project = client.project(&client.enter(&origin).await.unwrap().project.id);
    (client, project, origin)
}

/// Until this many chats are working, and this many need the user.
async fn until(overviews: &mut Feed<Overview>, wanted: (u32, u32)) {
    loop {
        let overview = tokio::time::timeout(PATIENCE, overviews.next()).await.unwrap().unwrap();
        let pulse = overview.projects[0].pulse;
        if (pulse.working, pulse.needs_you) == wanted {
            return;
        }
    }
}

#[tokio::test]
async fn a_card_moves_across_the_board_and_the_overview_tells_of_each_move() {
    let loom = scripted(&["a"]);
    let (client, project, _) = enter(&loom).await;
    let mut overviews = client.overviews().await.unwrap();
    let card = async || project.cards().await.unwrap().pop().map(|it| (it.column, it.standing));
    until(&mut overviews, (0, 0)).await;
    assert_eq!(card().await, None);

    loom.detach(&["-a", "a", &format!("ask\n{UNTIL_GO}\nshell touch one two")]);
    until(&mut overviews, (0, 1)).await;
    assert_eq!(card().await, Some((Some(Column::NeedsYou), Standing::Asking)));

    loom.ok(&["approve"]);
    until(&mut overviews, (1, 0)).await;
    loom.write("../go", "");
    until(&mut overviews, (0, 0)).await;
    assert_eq!(card().await, Some((Some(Column::InReview), Standing::Changed { files: 2 })));

    loom.ok(&["undo", "--yes"]);
    assert_eq!(card().await, Some((None, Standing::Idle)));

    loom.run(&["send", "fail 500"]);
    until(&mut overviews, (0, 1)).await;
    assert_eq!(card().await, Some((Some(Column::NeedsYou), Standing::Failed)));
}

#[tokio::test]
async fn files_are_found_in_a_folder_of_the_tree_and_nowhere_else() {
    let loom = loom();
    loom.write("app/src/parser.rs", "");
    loom.write("parser.md", "");
    let (_, project, _) = enter(&loom).await;
    let find = async |folder: &str| {
        let (tree, folder, text) = ("main".into(), folder.into(), "prs".into());
        project.find_files(&FileQuery { tree, folder, text, limit: None }).await
    };

    assert_eq!(find("").await.unwrap().len(), 2);
    assert_eq!(find("app").await.unwrap(), ["src/parser.rs"]);
    for outside in ["..", "/"] {
        assert_eq!(find(outside).await.unwrap_err().code, Code::Invalid);
    }
}

#[tokio::test]
async fn an_acp_agent_lists_only_the_commands_that_loom_would_run() {
    let loom = loom();
    loom.write(".opencode/commands/tidy.md", "---\ndescription: Tidies.\n---\nSweep the floor.\n");
    let (client, _, origin) = enter(&loom).await;

    let commands = client.commands(&Agent::OpenCode.name().into(), &origin).await.unwrap();

    assert_eq!(commands.iter().map(|it| &*it.name).collect::<Vec<_>>(), ["compact", "clear"]);
    assert_eq!(commands[0].description, "Compact the session");
    assert!(loom.model().requests().is_empty());
}
