//! A fleet that enrols and fills its wallets at once, over HTTP on loopback.

use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::output;
use crate::service::{Process, free_address, wait_until, wayseal};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Each is a process of its own.
    #[arg(long, default_value_t = 100)]
    devices: usize,
    /// Each has 20 certificates.
    #[arg(long, default_value_t = 10)]
    weeks: usize,
}

pub(crate) fn measure(&Arguments { devices, weeks }: &Arguments) -> Result<()> {
    let wayseal = std::path::absolute(wayseal(true)?)?;
    for profile in ["us", "eu"] {
        let folder = tempfile::tempdir_in("target")?;
        let command = |arguments: String| {
            let mut command = Command::new(&wayseal);
            command.args(arguments.split(' ')).current_dir(folder.path());
            command
        };
        output(&mut command(format!("pki init p --profile {profile}")))?;
        for device in 0..devices {
            output(&mut command(format!("enrol init --wallet {device}.wallet --out {device}.id")))?;
            output(&mut command(format!("pki register p --vehicle {device} {device}.id")))?;
        }
        // All devices have one address here.
        let address = free_address()?;
        let serve = command(format!("pki serve p --listen {address} --rate 1000000"));
        let server = Process::start(serve, &folder.path().join("server.log"))?;
        wait_until("the server listens", || Ok(server.said()?.contains("Serving")))?;

        let start = Instant::now();
        let fetch = |device| {
            let options = format!("--trust p/root.oer --url http://{address} --weeks {weeks}");
            command(format!("enrol fetch --wallet {device}.wallet {options}"))
                .stdout(Stdio::piped())
                .spawn()
        };
        let issued = 20 * weeks;
        for client in (0..devices).map(fetch).collect::<Result<Vec<_>, _>>()? {
            let said = String::from_utf8(client.wait_with_output()?.stdout)?;
            ensure!(
                said.starts_with(&format!("Enrolled, and fetched {issued} ")),
                "{}",
                server.said()?
            );
        }
        let all = (devices * issued) as f64;
        println!(
            "{profile}: {all} certificates for {devices} devices; {:.0} a second of the server's processor time, and {:.0} by the clock, with the clients on the same machine",
            all / server.processor_seconds()?,
            all / start.elapsed().as_secs_f64(),
        );
    }
    println!(
        "OpenSSL verifies {:.0} signatures a second.",
        crate::throughput::openssl_verifications_per_second()?
    );
    Ok(())
}
