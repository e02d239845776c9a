//! What a user of the command can do about a failure. The libraries know none of its flags.

use wayseal::Verdict;
use wayseal_verify::findings::{Diagnosis, Finding};
use wayseal_verify::{SetupError, Summary};

const SHOWN_ISSUERS: usize = 3;

/// What to add to the message of an error.
pub(crate) fn on_error(error: &anyhow::Error) -> &'static str {
    use wayseal_pki::Error as Pki;
    use wayseal_schemes::Error as Schemes;

    let pki = error.downcast_ref::<Pki>();
    let schemes = error.downcast_ref::<Schemes>();
    let store = match (pki, schemes) {
        (Some(Pki::Store(store)), _) | (_, Some(Schemes::Store(store))) => Some(store),
        _ => error.downcast_ref(),
    };
    match (store, pki, schemes, error.downcast_ref()) {
        (Some(wayseal_store::Error::Exists(_)), ..) => "; --force replaces it",
        (_, Some(Pki::AlreadyEnrolled { .. }), ..) => {
            "; use its wallet, or if that is lost, --force revokes it and enrols the name again"
        }
        (_, Some(Pki::NotItsWallet(_)), ..) => "; --force sets it aside",
        (_, Some(Pki::NeedsIssuer(_)), ..) => "; pass it with --certs",
        (_, Some(Pki::NotGranted { .. }), ..) => {
            "; a European PKI grants ETSI's applications, and those of `pki init --permit`"
        }
        (.., Some(Schemes::NoState(_)), _) => {
            ", or if the key has never signed, say so with --first-use"
        }
        (.., Some(Schemes::AlreadyMember(_)), _) => "; --force issues another key",
        (.., Some(SetupError::ListAmongAnchors(_))) => {
            ": pass it with --certs, and its signer with --trust"
        }
        (.., Some(SetupError::ChainAmongAnchors(_))) => {
            ": pass it with --certs. `wayseal extract` saves its root, for --trust"
        }
        _ => "",
    }
}

/// Each finding about a run, with its remedy.
pub(crate) fn on_run(summary: &Summary) -> Vec<String> {
    let is_about_issuer = |it: &Diagnosis| {
        matches!(it, Diagnosis::UnknownIssuer { .. } | Diagnosis::UntrustedRoot { .. })
    };
    let (issuers, others): (Vec<_>, Vec<_>) =
        summary.diagnoses().into_iter().partition(is_about_issuer);
    let hidden = issuers.len().saturating_sub(SHOWN_ISSUERS);
    let more = (hidden > 0)
        .then(|| format!("{hidden} more issuers are missing: --format table names them."));
    let shown = issuers.into_iter().take(SHOWN_ISSUERS).map(with_remedy);
    let is_hidden = |&(finding, count): &(Finding, u64)| {
        finding.general().is_none()
            && !summary.verdicts().iter().any(|it| it.0.name() == finding.name() && it.1 == count)
    };
    let findings = summary.findings().iter().any(is_hidden).then(|| {
        "There are findings beside the verdicts: --by sender says whose they are.".to_string()
    });
    shown.chain(more).chain(others.into_iter().map(with_remedy)).chain(findings).collect()
}

fn with_remedy(diagnosis: Diagnosis) -> String {
    let remedy = match diagnosis {
        Diagnosis::UnknownIssuer { .. } => ": pass its certificate with --certs, or --trust it",
        Diagnosis::UntrustedRoot { .. } => ": if it should be, pass it with --trust",
        Diagnosis::ClockOffset { .. } => {
            ".\nCheck the clocks, or leave freshness out with --at message"
        }
        Diagnosis::SenderClock { .. } => ": --by sender shows each offset",
        Diagnosis::FullStore { .. } => ": allow more with --memory",
        Diagnosis::RevocationUnchecked { .. } => ": pass their lists with --crl",
        Diagnosis::FreshnessUnchecked { .. } => ": \"now\" was their own generation time",
        _ => "",
    };
    format!("{diagnosis}{remedy}.")
}

/// What to do in general about frames with this verdict.
pub(crate) fn on_verdict(verdict: Verdict) -> Option<&'static str> {
    Some(match verdict {
        Verdict::Malformed => {
            "Look at the frames with `wayseal inspect`, and check the capture's snap length and the sender's encoder."
        }
        Verdict::Unsupported => {
            "These use a version, a curve or a size that Wayseal does not. The reasons say which."
        }
        Verdict::UnknownSigner => {
            "Their certificates were never heard. Capture for longer, or pass them with --certs."
        }
        Verdict::BadSignature => {
            "They were changed after signing, or signed with another key. If one sender has them all, check its key and its hashing."
        }
        Verdict::UnknownIssuer => {
            "Their chains reach no trust anchor. Pass the missing certificates with --trust and --certs."
        }
        Verdict::BadCertificate => {
            "A certificate is forged, or grants more than its issuer may. Take it to the issuing authority."
        }
        Verdict::Revoked => "These senders are on a revocation list. Take them out of service.",
        Verdict::OutsideValidity => {
            "Check the senders' clocks, and whether they have run out of current certificates."
        }
        Verdict::NotPermitted => {
            "The certificate lacks the message's PSID or an SSP bit, or the PSID does not fit the message. The reasons say which."
        }
        Verdict::OutsideRegion => {
            "Check the senders' positions against their certificates' regions."
        }
        Verdict::Stale | Verdict::Future => {
            "Compare the clock offsets below. One offset for all senders points to the capturing machine."
        }
        Verdict::Replay => {
            "One unit or interface heard the same message twice. Look for a repeater, a merged capture, or an attack."
        }
        _ => return None,
    })
}
