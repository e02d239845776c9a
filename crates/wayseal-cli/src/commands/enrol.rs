//! `wayseal enrol`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use wayseal::ec::Curve;
use wayseal::wire::Certificate;
use wayseal_capture::live;
use wayseal_enrol::http::Connection;
use wayseal_enrol::{Client, Reply, Request, Transport};
use wayseal_pki::{Profile, Wallet};
use wayseal_store::files::write_public;
use wayseal_verify::text::counted;

use super::terms::Choices;
use crate::output::file::{self, Readers};
use crate::{Status, input, output, system_rng};

/// Enrol a device with a PKI, by ETSI TS 102 941 or IEEE 1609.2.1.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a wallet with a canonical key, and write the public half for `wayseal pki register`.
    Init(Init),
    /// Enrol if that is needed, and fill the wallet with certificates.
    Fetch(Box<Fetch>),
}

#[derive(clap::Args)]
struct Init {
    /// The wallet to make. If `enrol init` made it already, only its public half is written again.
    #[arg(long, value_name = "FILE")]
    wallet: PathBuf,
    /// Where to write the canonical id and the public key [default: standard output].
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The canonical id [default: a random one].
    #[arg(long, value_name = "TEXT")]
    id: Option<String>,
}

#[derive(clap::Args)]
struct Fetch {
    /// A wallet from `wayseal enrol init`.
    #[arg(long, value_name = "FILE")]
    wallet: PathBuf,
    /// The PKI's root certificate, which also decides the protocol.
    #[arg(long, value_name = "FILE")]
    trust: PathBuf,
    /// The server, such as http://127.0.0.1:8080.
    #[arg(long, value_name = "URL", value_parser = parse_url)]
    url: String,
    #[command(flatten)]
    choices: Choices,
    /// Get a new enrolment credential, even if the wallet's has more than twelve weeks left.
    #[arg(long)]
    renew: bool,
    /// Also write the authorities to DIR/certs, and their revocation lists to DIR/crl.oer.
    #[arg(long, value_name = "DIR")]
    lists: Option<PathBuf>,
    /// Also write each request and response into this folder, as it was sent.
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    /// For HTTPS, trust the certificates in this PEM file [default: Mozilla's roots].
    #[arg(long, value_name = "FILE")]
    tls_ca: Option<PathBuf>,
}

pub(super) fn parse_url(text: &str) -> Result<String> {
    let (scheme, rest) = text.trim().split_once("://").unwrap_or_default();
    let scheme = scheme.to_ascii_lowercase();
    ensure!(
        matches!(&*scheme, "http" | "https") && !rest.is_empty(),
        "a URL starts with http:// or https://, and has a host"
    );
    Ok(format!("{scheme}://{rest}"))
}

pub(crate) fn run(arguments: &Arguments) -> Result<Status> {
    match &arguments.action {
        Action::Init(init) => init.run(),
        Action::Fetch(fetch) => fetch.run(),
    }
    .map(|()| Status::Passed)
}

impl Init {
    fn run(&self) -> Result<()> {
        let out = self.out.as_deref().filter(|path| *path != "-");
        out.map_or(Ok(()), file::check)?;
        ensure!(
            out.is_none_or(|out| !file::is_same_place(out, &self.wallet)),
            "--out and --wallet name the same file"
        );
        let wallet = if self.wallet.try_exists()? {
            Wallet::open(&self.wallet)?
        } else {
            Wallet::for_device(Some(&self.wallet), false, self.id.as_deref(), &mut system_rng()?)?
        };
        let (device, _) = wallet.device().with_context(|| self.wallet.display().to_string())?;
        let has_id = self.id.as_ref().is_none_or(|id| id.as_bytes() == device.id());
        ensure!(has_id, "{} exists, and has another canonical id", self.wallet.display());
        file::write(out, device.to_file()?.as_bytes(), Readers::Anyone)?;
        if let Some(out) = out {
            output::say(format_args!(
                "Wrote {}. Register it with `wayseal pki register`.",
                out.display()
            ))?;
        }
        Ok(())
    }
}

/// Keeps each body in a file, numbered in the order of the requests.
struct Recording<'a> {
    connection: Connection,
    folder: Option<&'a Path>,
    count: u32,
}

impl Transport for Recording<'_> {
    fn exchange(&mut self, what: &str, request: &Request) -> Result<Reply, wayseal_enrol::Error> {
        let reply = self.connection.exchange(what, request)?;
        let Some(folder) = self.folder else { return Ok(reply) };
        self.count += 1;
        let name = format!(
            "{:04}-{}",
            self.count,
            what.trim_start_matches("the ").replace("'s", "").replace(' ', "-")
        );
        if let Some(message) = request.message() {
            write_public(&folder.join(format!("{name}-request.oer")), &message)?;
        }
        let extension = if reply.body.starts_with(b"PK") { "zip" } else { "oer" };
        write_public(&folder.join(format!("{name}-response.{extension}")), &reply.body)?;
        Ok(reply)
    }
}

impl Fetch {
    fn run(&self) -> Result<()> {
        let roots = input::certificates(std::slice::from_ref(&self.trust))?;
        let [root] = &roots[..] else {
            bail!("{} must hold one certificate, the root", self.trust.display())
        };
        let root = Certificate::parse(root)?;
        ensure!(root.issuer().id().is_none(), "{} is no root certificate", self.trust.display());
        // The curve makes no difference to an order.
        let order = self.choices.order(Profile::of(&root, Curve::NistP256))?;
        let mut wallet = Wallet::open(&self.wallet)?;
        let connection = Connection::new(
            self.tls_ca.as_deref().map(input::text).transpose()?.as_deref().map(str::as_bytes),
        )?;
        let transport = &mut Recording { connection, folder: self.record.as_deref(), count: 0 };
        let mut client = Client::new(root, &self.url, &live::now);
        client.renews = self.renew;
        let fetched = client.fetch(&mut wallet, &order, transport, &mut system_rng()?)?;
        if let Some(folder) = &self.lists {
            let lists = folder.join("crl.oer");
            if lists.try_exists()? {
                fetched.authorities.check_replaces(&fs_err::read(&lists)?)?;
            }
            for it in fetched.authorities.certificates() {
                write_public(&folder.join(format!("certs/{}.oer", it.id())), it.as_bytes())?;
            }
            write_public(&lists, fetched.authorities.revocation_lists())?;
        }
        let opening = if fetched.has_enrolled { "Enrolled, and fetched" } else { "Fetched" };
        let certificates = counted(fetched.certificates as u64, "certificate");
        Ok(output::say(format_args!(
            "{opening} {certificates}. {} has {}.",
            self.wallet.display(),
            wallet.count()?
        ))?)
    }
}
