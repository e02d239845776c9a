//! `wayseal encrypt` and `wayseal decrypt`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use wayseal::encryption::{self, RecipientKey};
use wayseal::wire::{self, Certificate, Content, Spdu};
use wayseal_pki::Wallet;

use crate::output::file::{self, Readers};
use crate::{Status, input, output, system_rng};

/// Encrypt a file for the holders of certificates.
#[derive(clap::Args)]
pub(crate) struct Encrypt {
    /// Certificates with an encryption key. Whether to trust them is not checked.
    #[arg(long, value_name = "PATH", required = true)]
    to: Vec<PathBuf>,
    /// The file is already an SPDU, such as a signed one.
    #[arg(long)]
    spdu: bool,
    /// Where to write [default: standard output].
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// `-` is standard input.
    file: PathBuf,
}

/// Decrypt an SPDU. The result is the data, or the signed SPDU that was inside.
#[derive(clap::Args)]
pub(crate) struct Decrypt {
    /// A wallet with application certificates.
    #[arg(long, value_name = "FILE")]
    wallet: PathBuf,
    /// Where to write [default: standard output].
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Any kind of file that `verify` reads, with one message.
    file: PathBuf,
}

pub(crate) fn encrypt(arguments: &Encrypt) -> Result<Status> {
    let recipient = |bytes: &Vec<u8>| -> Result<_> {
        let certificate = Certificate::parse(bytes)?;
        RecipientKey::of_certificate(&certificate)
            .with_context(|| format!("certificate {}", certificate.id()))
    };
    let recipients =
        input::certificates(&arguments.to)?.iter().map(recipient).collect::<Result<Vec<_>>>()?;
    let spdu = if arguments.spdu {
        input::one_spdu(&arguments.file)?
    } else {
        wire::unsecured(&input::whole(&arguments.file)?)
    };
    let mut buffer = vec![0; spdu.len() + 128 * (recipients.len() + 1)];
    let encrypted = encryption::encrypt(&recipients, &spdu, &mut system_rng()?, &mut buffer)?;
    file::write(arguments.out.as_deref(), encrypted, Readers::Anyone)?;
    Ok(Status::Passed)
}

pub(crate) fn decrypt(arguments: &Decrypt) -> Result<Status> {
    let bytes = input::one_spdu(&arguments.file)?;
    let Content::Encrypted(encrypted) = Spdu::parse(&bytes)?.content else {
        bail!("{} is not encrypted", arguments.file.display())
    };
    let mut buffer = vec![0; bytes.len()];
    for held in Wallet::open(&arguments.wallet)?.held()? {
        let (Some(key), certificate) =
            (&held.decryption_key, Certificate::parse(&held.certificate)?)
        else {
            continue;
        };
        if let Ok(inner) = encryption::decrypt(&encrypted, key, Some(&certificate), &mut buffer) {
            let data =
                if let Ok(Spdu { content: Content::Unsecured(data), .. }) = Spdu::parse(inner) {
                    data
                } else {
                    &*inner
                };
            file::write(arguments.out.as_deref(), data, Readers::Owner)?;
            return Ok(Status::Passed);
        }
    }
    output::complain("the message is not for a certificate in this wallet, or was changed");
    Ok(Status::Failed)
}
