//! Checking group-signed software updates.

use std::path::Path;
use std::sync::Mutex;

use wayseal_pairing::file::{self, FileKind};
use wayseal_pairing::group::Group;
use wayseal_pairing::on_curve;
use wayseal_schemes::files::hash_image;
use wayseal_schemes::{State, UpdateOffer};

use crate::error::{Result, invalid, judged};
use crate::{lock, micros, on_own_stack};

/// Checks the updates for one device.
#[derive(uniffi::Object)]
pub(crate) struct UpdateVerifier(Mutex<State>);

#[uniffi::export]
impl UpdateVerifier {
    /// The file at `statePath` pins the first group that it sees, and remembers that group's newest
    /// epoch and each target's highest version.
    #[uniffi::constructor]
    fn new(state_path: String) -> Result<Self> {
        on_own_stack(|| Ok(Self(Mutex::new(State::open(Some(Path::new(&state_path)))?))))
    }

    /// The version of a valid update. `group` and `signature` are the contents of `group.pub` and of
    /// the image's `.sig` file. `installed` is the present version, or 0 if that is unknown.
    #[uniffi::method(default(installed = 0, now_millis = None))]
    fn verify(
        &self,
        group: Vec<u8>,
        image_path: String,
        signature: Vec<u8>,
        target: String,
        installed: i64,
        now_millis: Option<i64>,
    ) -> Result<i64> {
        let installed = installed.try_into().or(Err(invalid("a version is not negative")))?;
        let offer = UpdateOffer {
            signature: &signature,
            target: &target,
            installed,
            now: micros(now_millis)?,
        };
        let image = || Ok(hash_image(fs_err::File::open(&image_path)?)?);
        let too_high =
            || wayseal_schemes::Error::Invalid("the version does not fit in a Long".into());
        on_own_stack(|| {
            let manifest = on_curve!(file::curve_of(&group, FileKind::Group)?, C => {
                let group = Group::<C>::from_file(&group)?;
                let fits = |version| i64::try_from(version).map(drop).map_err(|_| too_high());
                lock(&self.0)?.receive_update(&group, &offer, image, |it| fits(it.version))
            });
            Ok(manifest.map_err(judged)?.version as i64)
        })
    }
}
