//! `wayseal pki serve` and `wayseal enrol`, over loopback.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Stdio;
use std::time::Duration;

use wayseal_pki::{Pki, Role, key_files};

use crate::running::Running;
use crate::{Folder, command, repository};

const PROFILES: [&str; 2] = ["us", "eu"];

fn with_devices(profile: &str, names: &[String]) -> Folder {
    let folder = Folder::new();
    folder.run(&format!("pki init p --profile {profile}")).assert(0, "");
    for name in names {
        folder.run(&format!("enrol init --wallet {name}.wallet --out {name}.id")).assert(0, "");
        folder.run(&format!("pki register p --vehicle {name} {name}.id")).assert(0, "Registered");
    }
    folder
}

fn with_car(profile: &str) -> Folder {
    with_devices(profile, &["car".into()])
}

/// The server, and its URL.
fn serve(folder: &Folder, options: &str) -> (Running, String) {
    let server = Running::start(folder, &format!("pki serve p --listen 127.0.0.1:0 {options}"));
    let url = server.row().as_str().unwrap().rsplit(' ').next().unwrap().into();
    (server, url)
}

fn fetch(name: &str, url: &str) -> String {
    format!("enrol fetch --wallet {name}.wallet --trust p/root.oer --url {url}")
}

/// Runs the page's own commands, with a free port in place of its.
#[test]
fn the_manuals_steps_work() {
    let page = std::fs::read_to_string(repository().join("docs/enrolment.md")).unwrap();
    let block = page.split("```sh\n").nth(1).unwrap().split("```").next().unwrap();
    for profile in PROFILES {
        let folder = Folder::new();
        let mut server = None::<(Running, String)>;
        for line in
            block.lines().map(|line| line.replace("--profile eu", &format!("--profile {profile}")))
        {
            match &server {
                _ if line.contains("pki serve") => server = Some(serve(&folder, "")),
                Some((_, url)) => {
                    folder.shell(&line.replace("http://127.0.0.1:8080", url)).assert(0, "")
                }
                None => folder.shell(&line).assert(0, ""),
            }
        }
        let (server, url) = server.unwrap();
        assert_eq!(folder.mode("car.wallet"), 0o600);
        folder.run(&fetch("car", &url)).assert(0, "Fetched 0 certificates");
        folder.run("pki revoke p --vehicle car").assert(0, "");
        folder.run(&format!("{} --weeks 9", fetch("car", &url))).assert(1, "the server refuses");
        server.says("the device is revoked");
    }
}

#[test]
fn a_registration_is_for_one_key_and_a_wallet_is_never_replaced() {
    let folder = with_car("eu");
    folder.run("enrol init --wallet car.wallet --out again.id").assert(0, "");
    assert_eq!(folder.read("again.id"), folder.read("car.id"));
    folder.run("enrol init --wallet van.wallet --id van-7 --out van.id").assert(0, "");
    for (arguments, status, says) in [
        ("pki register p --vehicle car car.id --count 5", 0, ""),
        ("pki register p --vehicle car van.id", 2, "another station"),
        ("pki register p --vehicle van car.id", 2, "that canonical id or key"),
        ("pki register p --vehicle van van.wallet", 2, "van.wallet"),
        ("pki register p --vehicle van van.id --permit 623", 2, "may not be granted"),
        ("pki provision p --vehicle car --force", 2, "keeps its own keys"),
        ("enrol init --wallet p/pki.db", 2, "not a Wayseal wallet"),
        ("enrol init --wallet new --out car.wallet", 2, "car.wallet"),
        ("sign --wallet car.wallet root.oer", 2, "no certificate"),
    ] {
        folder.run(arguments).assert(status, says);
    }
    assert_eq!(folder.run("pki list p --format jsonl").column("vehicle"), ["car"]);
}

#[test]
fn a_hundred_devices_enrol_at_once() {
    let names = Vec::from_iter((0..100).map(|number| format!("v{number}")));
    for (profile, options, count) in [("us", "", 20), ("eu", "--count 2", 2)] {
        let folder = with_devices(profile, &names);
        let (_server, url) = serve(&folder, "");
        let start = |name: &String| {
            command(folder.path(), &format!("{} {options}", fetch(name, &url)))
                .stdout(Stdio::null())
                .spawn()
        };
        for client in Vec::from_iter(names.iter().map(start)) {
            assert!(client.unwrap().wait().unwrap().success());
        }
        let rows = folder.run("pki list p --format jsonl").rows();
        assert!(rows.len() == 100 && rows.iter().all(|row| row["certificates"] == count));
    }
}

#[test]
fn nothing_is_issued_twice_when_either_side_is_killed() {
    for profile in PROFILES {
        let folder = with_car(profile);
        let arguments = |url: &str| format!("{} --weeks 12", fetch("car", url));
        for step in 0..12 {
            let (mut server, url) = serve(&folder, "");
            let mut client = command(folder.path(), &arguments(&url))
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap();
            std::thread::sleep(Duration::from_millis(15 * step));
            if step % 2 == 0 { server.child.kill() } else { client.kill() }.unwrap();
            client.wait().unwrap();
        }
        let (_server, url) = serve(&folder, "");
        folder.run(&arguments(&url)).assert(0, "has 240");
        assert_eq!(folder.run("pki list p --format jsonl").rows()[0]["certificates"], 240);
    }
}

#[test]
fn sizes_and_rates_are_limited() {
    let folder = with_car("us");
    let (_server, url) = serve(&folder, "--rate 3");
    let status = |request: &str| {
        let mut stream = TcpStream::connect(url.trim_start_matches("http://")).unwrap();
        let mut start = [0; 12];
        stream.write_all(request.as_bytes()).and_then(|()| stream.read_exact(&mut start)).unwrap();
        String::from_utf8_lossy(&start[9..]).into_owned()
    };
    let post = "POST /v3/enrollment-certificate HTTP/1.1\r\n";
    assert_eq!(status(&format!("{post}Content-Length: 99999999999\r\n\r\n")), "413");
    assert_eq!(
        status(&format!(
            "{post}Transfer-Encoding: chunked\r\n\r\n4001\r\n{}\r\n",
            "x".repeat(0x4001)
        )),
        "413"
    );
    assert_eq!(status("DELETE / HTTP/1.1\r\n\r\n"), "405");
    assert_eq!(status(&format!("{post}Content-Length: 1\r\n\r\nx")), "400");
    assert!((0..1000).any(|_| status("GET /v3/ra-certificate HTTP/1.1\r\n\r\n") == "429"));
    folder.run(&fetch("car", &url)).assert(0, "fetched 20");
}

#[test]
fn inspect_opens_requests_and_responses_with_the_pkis_keys_and_shows_no_secret() {
    for (profile, options, types) in [
        (
            "us",
            "",
            &[
                "EeEcaCertRequest",
                "EcaEeCertResponse",
                "EeRaCertRequest",
                "RaEeCertAck",
                "EeRaDownloadRequest",
            ][..],
        ),
        (
            "eu",
            "--count 1",
            &[
                "enrolmentRequest",
                "enrolmentResponse",
                "authorizationRequest",
                "authorizationResponse",
            ],
        ),
    ] {
        let folder = with_car(profile);
        let (_server, url) = serve(&folder, "");
        folder.run(&format!("{} --record log {options}", fetch("car", &url))).assert(0, "");
        let shown = folder.shell("wayseal inspect --pki p log/*-enrolment-*.oer log/*-authorization-*.oer log/*-request-*.oer log/*-download-*.oer").out;
        assert!(types.iter().all(|it| shown.contains(it)), "{shown}");
        let order =
            wayseal_pki::Order::new(wayseal_pki::Kind::Pseudonym, wayseal_capture::live::now(), 1);
        let wallet = wayseal_pki::Wallet::open(&folder.path().join("car.wallet")).unwrap();
        let seeds = wallet.seeds_for(&order.fetched_batch(wallet.profile()));
        assert!(!shown.contains(&hex::encode(seeds.signing.1.expose_bytes())));
        assert!(!folder.shell("wayseal inspect log/*-request.oer").out.contains(types[2]));
    }
}

#[test]
#[ignore = "needs openssl"]
fn tls_is_offered_and_checked() {
    let folder = with_car("eu");
    let new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=pki -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:false";
    folder
        .shell(&format!(
            "{new} -keyout tls.key -out tls.pem && {new} -keyout other.key -out other.pem"
        ))
        .assert(0, "");
    let (_server, url) = serve(&folder, "--tls-cert tls.pem --tls-key tls.key");
    for options in ["", "--tls-ca other.pem"] {
        folder.run(&format!("{} {options}", fetch("car", &url))).assert(2, "certificate");
    }
    folder.run(&format!("{} --tls-ca tls.pem", fetch("car", &url))).assert(0, "fetched 20");
    folder
        .shell(&format!(
            "openssl s_client -CAfile tls.pem -verify_return_error -connect {} < /dev/null",
            &url[8..]
        ))
        .assert(0, "TLSv1.3");
}

#[test]
#[ignore = "needs Maven and a JDK"]
fn bouncycastle_decrypts_and_decodes_our_requests() {
    let peer = repository().join("crates/wayseal-cli/tests/bouncycastle");
    let jars = format!("{}/bouncycastle", env!("CARGO_TARGET_TMPDIR"));
    let copy = format!(
        "mvn -q -B -f '{}/pom.xml' dependency:copy-dependencies -DoutputDirectory='{jars}'",
        peer.display()
    );
    crate::Run::of(std::process::Command::new("sh").args(["-c", &copy])).assert(0, "");
    for profile in ["eu", "eu --curve brainpool"] {
        let folder = with_car(profile);
        let (_server, url) = serve(&folder, "");
        folder
            .run(&format!("{} --count 1 --region country:276 --record first", fetch("car", &url)))
            .assert(0, "");
        folder
            .run(&format!(
                "{} --count 1 --region country:276 --record second --renew",
                fetch("car", &url)
            ))
            .assert(0, "");
        let pki = Pki::open(&folder.path().join("p/pki.db")).unwrap();
        for (name, role) in [("ea", Role::Enrolment), ("aa", Role::Issuer)] {
            let key = pki.authority(role).unwrap().decryption_key.unwrap();
            folder.write(&format!("p/certs/{name}.key"), key_files::secret_key_der(&key).unwrap());
        }
        let run = folder.shell(&format!("java -cp '{jars}/*' '{}/Requests.java' p/certs first/*-request.oer second/*-request.oer", peer.display()));
        run.assert(0, "");
        assert_eq!(
            run.out,
            "enrolment by self\nauthorization for 36 37, vouched for by digest\nenrolment by digest\n"
        );
    }
}
