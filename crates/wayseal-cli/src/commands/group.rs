//! `wayseal group`.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use wayseal_pairing::file::FileKind;
use wayseal_pairing::group::linkable::JoinRequest;
use wayseal_pairing::group::{Manager, Member, Scheme};
use wayseal_pairing::update::Update;
use wayseal_pairing::{Curve, Encode, Error, Name, bls, on_curve};
use wayseal_schemes::{GroupStore, Membership, Standing, group_curve};

use super::can::Keygen;
use super::{Clock, PairingCurve, parse_seconds};
use crate::input;
use crate::input::load;
use crate::output::file::{check_free, save};
use crate::output::rows::{Format, RowPrinter};
use crate::output::say;
use crate::{Status, system_rng};
use wayseal_verify::text::utc;

/// Manage a group of suppliers, whose signatures only its manager can tell apart.
#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    clock: Clock,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Found a group in a folder, and write its group.pub.
    Init {
        folder: PathBuf,
        /// bbs04, or linkable, which also has link, judge and the join in steps.
        #[arg(long, default_value = "bbs04")]
        scheme: Scheme,
        #[command(flatten)]
        curve: PairingCurve,
        /// The group's public name [default: the folder's].
        #[arg(long)]
        name: Option<Name>,
        /// How long each group.pub is valid. A garage can miss a revocation for this long.
        #[arg(long, value_name = "DURATION", default_value = "7d", value_parser = parse_seconds)]
        valid_for: NonZeroU32,
        /// Replace a group that is already there.
        #[arg(long)]
        force: bool,
    },
    /// Admit a member in one step, and write its key.
    Join(Newcomer),
    /// Show who has joined, is invited or is revoked.
    List {
        folder: PathBuf,
        /// A summary has only the number of active members.
        #[arg(long, value_enum, default_value_t = Format::Table, ignore_case = true)]
        format: Format,
    },
    /// Revoke a member. This starts an epoch, in which earlier signatures are refused.
    Revoke {
        folder: PathBuf,
        /// Whom.
        #[arg(long, value_name = "NAME")]
        member: Name,
    },
    /// Sign group.pub again, with a new expiry.
    Renew {
        folder: PathBuf,
        /// How long this and later files are valid [default: as before].
        #[arg(long, value_name = "DURATION", value_parser = parse_seconds)]
        valid_for: Option<NonZeroU32>,
    },
    /// Print the member who made a signature.
    Open {
        folder: PathBuf,
        signature: PathBuf,
        /// Write a proof for `judge`.
        #[arg(long, value_name = "FILE")]
        proof: Option<PathBuf>,
    },
    /// Tell whether one member made two signatures. If not, the exit status is 1.
    Link { folder: PathBuf, first: PathBuf, second: PathBuf },
    /// Check the proof of an opening, without any secret.
    Judge {
        /// The group's public file.
        #[arg(long, value_name = "FILE")]
        group: PathBuf,
        /// From `open --proof`.
        #[arg(long, value_name = "FILE")]
        proof: PathBuf,
        /// The accused member's long-term public key. Without it, the name is the manager's word.
        #[arg(long, value_name = "FILE")]
        identity: Option<PathBuf>,
        signature: PathBuf,
    },
    /// Make a member's long-term key pair, for the join in steps.
    Keygen(Keygen),
    /// Join, step 1: the manager writes an invitation.
    Invite {
        #[command(flatten)]
        newcomer: Newcomer,
        /// The member's long-term public key, from a trusted source. Only it can answer.
        #[arg(long, value_name = "FILE")]
        identity: PathBuf,
    },
    /// Join, step 2: the member draws its secret, and answers the invitation.
    Request {
        /// The group's public file.
        #[arg(long, value_name = "FILE")]
        group: PathBuf,
        /// The member's long-term key.
        #[arg(long, value_name = "FILE")]
        identity: PathBuf,
        invitation: PathBuf,
        #[command(flatten)]
        output: Output,
    },
    /// Join, step 3: the manager answers the request with a grant.
    Admit {
        folder: PathBuf,
        request: PathBuf,
        #[command(flatten)]
        output: Output,
    },
    /// Join, step 4: the member checks the grant, and writes its key.
    Accept {
        /// The group's public file.
        #[arg(long, value_name = "FILE")]
        group: PathBuf,
        /// From `request`.
        #[arg(long, value_name = "FILE")]
        secret: PathBuf,
        grant: PathBuf,
        #[command(flatten)]
        output: Output,
    },
}

#[derive(clap::Args)]
struct Output {
    /// The file to write. `request` also writes FILE.secret.
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Replace a secret that is already there, and let a member have another key.
    #[arg(long)]
    force: bool,
}

#[derive(clap::Args)]
struct Newcomer {
    folder: PathBuf,
    /// The new member.
    #[arg(long, value_name = "NAME")]
    member: Name,
    #[command(flatten)]
    output: Output,
}

pub(crate) fn run(Arguments { action, clock }: &Arguments) -> Result<Status> {
    use Action::*;
    let curve = match action {
        Keygen(keygen) => return keygen.run(false),
        Init { curve, .. } => curve.curve,
        Judge { group, .. } | Request { group, .. } | Accept { group, .. } => {
            input::key_file(group, FileKind::Group)?.curve
        }
        Join(Newcomer { folder, .. }) | Invite { newcomer: Newcomer { folder, .. }, .. } => {
            group_curve(folder)?
        }
        Revoke { folder, .. } | Renew { folder, .. } | Open { folder, .. } => group_curve(folder)?,
        Link { folder, .. } | Admit { folder, .. } | List { folder, .. } => group_curve(folder)?,
    };
    on_curve!(curve, C => act::<C>(action, clock.now))
}

fn act<C: Curve>(action: &Action, now: u64) -> Result<Status> {
    let rng = &mut system_rng()?;
    let open = |folder: &Path| GroupStore::<C>::open(folder);
    let publish = |store: GroupStore<C>, lifetime: Option<NonZeroU32>| {
        let published = store.publish(now, lifetime.map(NonZeroU32::get));
        published.map(|(pin, expires)| {
            format!("Wrote group.pub for epoch {}, valid until {}.", pin.epoch, utc(expires))
        })
    };
    let wrote = |path: &Path| format!("Wrote {}.", path.display());
    let line = match action {
        Action::Keygen(keygen) => return keygen.run(false),
        Action::Init { folder, scheme, name, valid_for, force, .. } => {
            let own = folder.file_name().map_or("group".into(), |it| it.to_string_lossy());
            let name =
                name.clone().map_or_else(|| own.parse().context("give the group a --name"), Ok)?;
            publish(
                GroupStore::create(
                    folder,
                    &Manager::found(&name, *scheme, rng),
                    valid_for.get(),
                    *force,
                )?,
                None,
            )?
        }
        Action::List { folder, format } => {
            let members = open(folder)?.members()?;
            if let Some(style) = format.style() {
                RowPrinter::new(Some(Membership::format(style))).print(0, "", &members)?;
                return Ok(Status::Passed);
            }
            let active = members.iter().filter(|it| it.standing == Standing::Active).count();
            format!("{active} of {} members can sign.", members.len())
        }
        Action::Revoke { folder, member } => {
            let store = open(folder)?;
            store.revoke(member)?;
            publish(store, None)?
        }
        Action::Renew { folder, valid_for } => publish(open(folder)?, *valid_for)?,
        Action::Join(Newcomer { folder, member, output: Output { out, force } }) => {
            check_free(out, *force)?;
            save(out, &open(folder)?.join(member, *force, rng)?, *force).map(|()| wrote(out))?
        }
        Action::Invite {
            newcomer: Newcomer { folder, member, output: Output { out, force } },
            identity,
        } => save(out, &open(folder)?.invite(member, load(identity)?, *force, rng)?, *force)
            .map(|()| wrote(out))?,
        Action::Request { group, identity, invitation, output: Output { out, force } } => {
            let file = input::key_file(group, FileKind::Group)?;
            let (secret, request) =
                Member::request(&file.group::<C>()?, &load(invitation)?, &load(identity)?, rng)?;
            save(&out.with_added_extension("secret"), &secret, *force)?;
            save(out, &request, *force).map(|()| wrote(out))?
        }
        Action::Admit { folder, request, output: Output { out, force } } => {
            check_free(out, *force)?;
            save(out, &open(folder)?.admit(&load(request)?, rng)?, *force).map(|()| wrote(out))?
        }
        Action::Accept { group, secret, grant, output: Output { out, force } } => {
            let file = input::key_file(group, FileKind::Group)?;
            save(out, &Member::accept(&file.group::<C>()?, &load(secret)?, &load(grant)?)?, *force)
                .map(|()| wrote(out))?
        }
        Action::Open { folder, signature, proof } => {
            let opening = open(folder)?.open_update(&load(signature)?, rng)?;
            if let Some(path) = proof {
                save(path, &opening.evidence.context("only a linkable group has proofs")?, true)?;
            }
            opening.member.to_string()
        }
        Action::Link { folder, first, second } => {
            let is_linked = open(folder)?.link([&load(first)?, &load(second)?])?;
            say(if is_linked { "same signer" } else { "different signers" })?;
            return Ok(Status::passed_if(is_linked));
        }
        Action::Judge { group, proof, identity, signature } => {
            let file = input::key_file(group, FileKind::Group)?;
            let evidence = load(proof)?;
            let update: Update<C> = load(signature)?;
            let (message, signature) = update.signed();
            verdict_on(file.group()?.judge(&message, signature, &evidence)?, identity.as_deref())?
        }
    };
    say(line)?;
    Ok(Status::Passed)
}

fn verdict_on<C: Curve>(request: &JoinRequest<C>, accused: Option<&Path>) -> Result<String> {
    let member = &request.invitation().member;
    let identity = &request.invitation().identity;
    match accused.map(load::<C, bls::PublicKey<C>>).transpose()? {
        Some(key) if key == *identity => Ok(format!("{member} signed it.")),
        Some(_) => Err(Error::BadProof("the accusation of this identity").into()),
        None => Ok(format!(
            "{member} signed it, if this is their long-term key: {}",
            hex::encode(identity.to_bytes())
        )),
    }
}
