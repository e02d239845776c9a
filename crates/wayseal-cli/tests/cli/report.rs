use wayseal_testkit::{Draft, NOW, Pki};

use crate::Folder;

fn page(folder: &Folder) -> String {
    String::from_utf8(folder.read("out.html")).unwrap()
}

#[test]
fn a_report_has_the_failures_the_chains_and_the_advice() {
    let folder = Folder::new();
    let run = folder.verify("--report out.html --format jsonl faults.pcap");
    assert_eq!((run.status, &run.out), (1, &folder.verify("--format jsonl faults.pcap").out));
    let html = page(&folder);
    for row in run
        .rows()
        .iter()
        .filter(|row| row["verdict"] == "bad_signature" || row["verdict"] == "replay")
    {
        assert!(html.contains(&format!(
            "<tr><td class=\"number\">{}</td><td class=\"whole\">2026-06-01 12:00:01.000</td><td><code>{}",
            row["item"],
            row["signer"].as_str().unwrap()
        )));
    }
    assert!(
        html.contains("(self-signed)")
            && html.contains("changed after signing")
            && html.matches("<svg").count() == 4
    );

    folder.verify("--report faults.pcap traffic.pcap").assert(2, "is an input, not a report");
    folder.verify("--report out.html traffic.pcap").assert(0, "");
    assert!(page(&folder).contains("every signed message is valid"));
    folder.write("empty", "");
    folder.verify("--report out.html empty absent").assert(2, "");
    assert!(page(&folder).contains("could not be read to its end"));
}

#[test]
fn a_report_leads_with_each_units_problems_also_without_an_issuer() {
    let folder = Folder::new();
    folder.run("verify --report out.html drive.pcap").assert(1, "unknown_issuer");
    let html = page(&folder);
    let problems = html.split("<h2>").nth(1).unwrap();
    assert!(problems.starts_with("What is wrong"));
    for says in
        ["station 2002", "45.0 s behind the clock", "Sign the message under the PSID", "4 of 4"]
    {
        assert!(problems.contains(says), "{says}");
    }
    assert_eq!(
        [html.matches("<g class=").count(), html.matches(r#"class="fault""#).count()],
        [4, 14]
    );
}

#[test]
fn hostile_names_stay_text() {
    const NAME: &str = "=cmd|<script>alert(1)</script>\x1b[2J";
    let folder = Folder::new();
    let pki = Pki::default();
    let file = "=cmd|<img>\x1b.hex";
    let mut draft = Draft::end_entity("hostile", &[32]);
    draft.fields.id = Draft::authority(NAME).fields.id;
    let sender = pki.ca.issue(draft);
    folder.write("root.oer", &pki.root.bytes);
    folder.write("ca.oer", &pki.ca.bytes);
    folder.write(file, hex::encode(sender.message(32, NOW).sign()));
    let csv = folder.verify(&format!("--report out.html --format csv {file}"));
    csv.assert(0, ",'=cmd|<img>");
    let html = page(&folder);
    let terminal = folder.run(&format!("inspect {file}")).out;
    assert!(
        html.contains("=cmd|&lt;script&gt;") && !html.contains("<script") && !html.contains("<img")
    );
    assert!(
        terminal.contains("=cmd|<script>")
            && [html, terminal, csv.out].iter().all(|it| !it.contains('\x1b'))
    );
}
