use crate::Folder;

#[test]
fn completions_and_manual_pages_know_the_options() {
    let folder = Folder::new();
    for shell in ["bash", "zsh", "fish"] {
        folder.run(&format!("completions {shell}")).assert(0, "max-wait");
    }
    folder.run("man").assert(0, ".TH wayseal 1");
    folder.run("man --out man").assert(0, "");
    assert!(String::from_utf8(folder.read("man/wayseal-verify.1")).unwrap().contains("forward"));
}
