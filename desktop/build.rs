use tauri_build::{AppManifest, Attributes};

fn main() {
    // A command that is named here is refused to every page that was not granted it.
    let manifest = AppManifest::new().commands(&["connect", "pick_folder"]);
    tauri_build::try_build(Attributes::new().app_manifest(manifest))
        .expect("tauri.conf.json should be valid");
}
