//! `wayseal update`.

use std::io::{self, Write};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use wayseal_pairing::file::FileKind;
use wayseal_pairing::group::Group;
use wayseal_pairing::update::{Image, Manifest, Update};
use wayseal_pairing::{Curve, Name, on_curve};
use wayseal_schemes::files::hash_image;
use wayseal_schemes::{State, UpdateOffer};

use super::{Clock, TextOrJson, parse_seconds, refuse};
use crate::input::load;
use crate::output::file::save;
use crate::output::{complain, say};
use crate::{Status, input, system_rng};
use wayseal_schemes::KeyFile;
use wayseal_verify::text::{ascii_json, utc};

/// Sign and verify software updates for a group of suppliers.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    clock: Clock,
}

#[derive(clap::Subcommand)]
enum Action {
    Sign(Sign),
    Verify(Verify),
}

#[derive(clap::Args)]
struct Subject {
    /// The group's public file.
    #[arg(long, value_name = "FILE")]
    group: PathBuf,
    /// The kind of device that the image is for.
    #[arg(long, value_name = "ECU")]
    target: Name,
    /// The signature [default: IMAGE.sig].
    #[arg(long, value_name = "FILE")]
    signature: Option<PathBuf>,
    /// Of any size. `-` is standard input.
    image: PathBuf,
}

/// Sign an image's manifest, as some member of the group.
#[derive(clap::Args)]
struct Sign {
    /// The member's key.
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    #[command(flatten)]
    subject: Subject,
    /// The image's version.
    #[arg(long, value_name = "N")]
    version: u64,
    /// For how long it may be installed.
    #[arg(long, value_name = "DURATION", default_value = "90d", value_parser = parse_seconds)]
    valid_for: NonZeroU32,
}

/// Check that an approved supplier signed an image for this target.
#[derive(clap::Args)]
struct Verify {
    #[command(flatten)]
    subject: Subject,
    /// The installed version. An older one is a rollback, and so is one below the highest that was accepted.
    #[arg(long, value_name = "N", default_value_t = 0)]
    installed: u64,
    /// Where the issuer, its newest epoch and each target's highest version are remembered [default: a file for this issuer in the user's state folder].
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// How to show the verdict.
    #[arg(long, value_enum, default_value_t = TextOrJson::Text, ignore_case = true)]
    format: TextOrJson,
}

pub(crate) fn run(&Arguments { ref action, clock: Clock { now } }: &Arguments) -> Result<Status> {
    let (Action::Sign(Sign { subject, .. }) | Action::Verify(Verify { subject, .. })) = action;
    let file = input::key_file(&subject.group, FileKind::Group)?;
    on_curve!(file.curve, C => match action {
        Action::Sign(sign) => sign.run::<C>(&file, now),
        Action::Verify(verify) => match verify.run::<C>(&file, now) {
            Err(error) if let Some(refusal) = super::refusal_in(&error) => refuse(&subject.image, refusal, verify.format),
            other => other,
        },
    })
}

impl Subject {
    fn signature_path(&self) -> Result<PathBuf> {
        ensure!(
            self.signature.is_some() || self.image != Path::new("-"),
            "standard input needs --signature"
        );
        Ok(self.signature.clone().unwrap_or_else(|| self.image.with_added_extension("sig")))
    }

    fn hash_image(&self) -> Result<Image> {
        input::open(&self.image)
            .and_then(hash_image)
            .with_context(|| self.image.display().to_string())
    }
}

impl Sign {
    fn run<C: Curve>(&self, file: &KeyFile, now: u64) -> Result<Status> {
        let group = file.group::<C>()?;
        let mut member = load(&self.key)?;
        let path = self.subject.signature_path()?;
        let manifest = Manifest {
            image: self.subject.hash_image()?,
            target: self.subject.target.clone(),
            version: self.version,
            // Whole seconds, since the signer's clock is nobody's business.
            expires: (now / 1_000_000 + u64::from(self.valid_for.get())) * 1_000_000,
        };
        let update = Update::sign(manifest, &mut member, &group, &mut system_rng()?);
        save(
            &path,
            &update.with_context(|| format!("cannot sign with {}", self.key.display()))?,
            true,
        )?;
        if group.expires() <= now {
            complain("the group file has expired, and the group may have left its epoch");
        }
        say(format_args!("Wrote {}.", path.display()))?;
        Ok(Status::Passed)
    }
}

impl Verify {
    fn run<C: Curve>(&self, file: &KeyFile, now: u64) -> Result<Status> {
        let group = file.group::<C>()?;
        let signature = &input::whole(&self.subject.signature_path()?)?;
        let target = self.subject.target.as_str();
        let offer = UpdateOffer { signature, target, installed: self.installed, now };
        let state = State::for_updates(self.state.as_deref(), &group)?;
        let image = || self.subject.hash_image();
        state.receive_update(&group, &offer, image, |manifest| Ok(self.show(&group, manifest)?))?;
        Ok(Status::Passed)
    }

    fn show<C: Curve>(&self, group: &Group<C>, manifest: &Manifest) -> io::Result<()> {
        let Manifest { target, version, expires, image } = manifest;
        if self.format == TextOrJson::Text {
            return say(format_args!(
                "valid: version {version} for {target}, signed by a member of {}",
                group.name()
            ));
        }
        let row = json!({
            "verdict": "valid",
            "group": group.name().as_str(),
            "epoch": group.pin().epoch,
            "target": target.as_str(),
            "version": version,
            "expires": utc(*expires),
            "image_sha256": hex::encode(image.hash),
        });
        writeln!(io::stdout(), "{}", ascii_json(&row))
    }
}
