//! Giving each payload its time and header, and passing it on.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rand_chacha::ChaCha20Rng;
use wayseal::{Outgoing, SendError, Sender, SigningKey, Time, psid};
use wayseal_capture::{Network, live};
use wayseal_pki::{Profile, Wallet};

use super::Arguments;
use super::payloads::Payload;
use super::sink::{Signed, Sink};
use crate::udp::{self, Outlet};
use crate::{output, system_rng};

/// So many are signed under one lock on the wallet, unless they are sent.
const TOGETHER: usize = 1024;
const USUAL_INTERVAL_MS: u32 = 100;

pub(super) struct Signing<'a> {
    arguments: &'a Arguments,
    sender: Sender<'a, &'a dyn SigningKey>,
    wallet: Option<&'a Wallet>,
    profile: Profile,
    rng: ChaCha20Rng,
    outlet: Option<Outlet>,
    sink: Option<Sink>,
    /// When the first message was ready, and its time.
    start: Option<(Instant, Time)>,
    /// Of the last message, from the first.
    delay: Option<Duration>,
    has_told_of_location: bool,
    has_told_of_expiry: bool,
}

impl<'a> Signing<'a> {
    pub(super) fn new(
        arguments: &'a Arguments,
        sender: Sender<'a, &'a dyn SigningKey>,
        wallet: Option<&'a Wallet>,
        profile: Profile,
    ) -> Result<Self> {
        let address =
            arguments.out.as_deref().and_then(Path::to_str).filter(|it| udp::is_address(it));
        let out = arguments.out.as_deref().filter(|_| address.is_none());
        let to = address.map(udp::parse_address).transpose()?.or(arguments.send);
        Ok(Self {
            arguments,
            sender,
            wallet,
            profile,
            rng: system_rng()?,
            outlet: to.map(Outlet::new).transpose()?,
            sink: (out.is_some() || to.is_none())
                .then(|| Sink::new(out, arguments.format))
                .transpose()?,
            start: None,
            delay: None,
            has_told_of_location: false,
            has_told_of_expiry: false,
        })
    }

    pub(super) fn run(mut self, mut next: impl FnMut() -> Result<Option<Payload>>) -> Result<()> {
        loop {
            let mut due = Vec::new();
            while due.len() < if self.outlet.is_some() { 1 } else { TOGETHER }
                && let Some(payload) = next()?
            {
                self.tell_of_profile(payload.psid);
                due.push((self.wait_for(&payload), payload));
            }
            if due.is_empty() {
                return self.sink.map_or(Ok(()), Sink::finish);
            }
            let signed = self.sign(&due)?;
            if let Some(outlet) = &self.outlet {
                signed.iter().try_for_each(|it| outlet.send(&it.spdu))?;
            }
            self.sink.as_mut().map_or(Ok(()), |sink| sink.write(&signed))?;
        }
    }

    /// The payload's time, which a message that is sent waits for. Times never go back.
    fn wait_for(&mut self, payload: &Payload) -> Time {
        let Arguments { at, interval, .. } = *self.arguments;
        let (began, start) =
            *self.start.get_or_insert_with(|| (Instant::now(), at.unwrap_or_else(live::now)));
        let delay = match (self.delay, payload.delay.filter(|_| interval.is_none())) {
            (None, _) => Duration::ZERO,
            // Two frames of one instant and content would otherwise be a replay.
            (Some(last), Some(captured)) => captured.max(last + Duration::from_micros(1)),
            (Some(last), None) => {
                last + Duration::from_millis(interval.unwrap_or(USUAL_INTERVAL_MS).into())
            }
        };
        self.delay = Some(delay);
        if self.outlet.is_some() {
            std::thread::sleep(delay.saturating_sub(began.elapsed()));
        }
        start + delay
    }

    fn tell_of_profile(&mut self, psid: u32) {
        let name = psid::name(psid).unwrap_or_default();
        let drops_location =
            self.arguments.location.is_some() && matches!(psid, psid::BSM | psid::CAM);
        if drops_location && !std::mem::replace(&mut self.has_told_of_location, true) {
            output::complain(format_args!(
                "a {name} has no location in its header, so --location is left out of it"
            ));
        }
        let breaks_profile =
            self.arguments.expires.is_some() && matches!(psid, psid::BSM | psid::CAM | psid::DENM);
        if breaks_profile && !std::mem::replace(&mut self.has_told_of_expiry, true) {
            output::complain(format_args!(
                "the profile of a {name} has no expiry time, so a receiver may object to --expires"
            ));
        }
    }

    fn sign(&mut self, due: &[(Time, Payload)]) -> Result<Vec<Signed>> {
        let Self { arguments, profile, rng, .. } = self;
        let mut sign_all = |sender: &mut Sender<&dyn SigningKey>| {
            let sign = |&(time, ref payload): &(Time, Payload)| {
                let mut message = Outgoing::new(payload.psid, &payload.data, time);
                message.location = arguments.location.or(payload.location);
                message.expiry =
                    arguments.expires.map(|it| time + Duration::from_secs(it.get().into()));
                let network = if *profile == Profile::Us {
                    Network::Wsmp(payload.psid)
                } else {
                    Network::GeoNetworking
                };
                let room =
                    &mut vec![0; payload.data.len() + wayseal::wire::MAX_CERTIFICATE_LEN + 256];
                let sent = sender.sign(&message, rng, room)?;
                Ok(Signed { time, signer: sent.signer, network, spdu: sent.spdu.to_vec() })
            };
            due.iter().map(sign).collect::<Result<Vec<_>, SendError>>()
        };
        let signed = match (self.wallet, &arguments.wallet) {
            (Some(wallet), Some(path)) => wallet
                .with_rotation(&mut self.sender, sign_all)
                .with_context(|| path.display().to_string())?,
            _ => sign_all(&mut self.sender),
        };
        Ok(signed?)
    }
}
