//! Software updates that are signed for a group of suppliers. Verifying needs no heap.

use sha2::{Digest, Sha256};

use crate::error::require;
use crate::group::{Group, Member, Signature};
use crate::{Curve, Encode, Error, Name, Result, Rng};

encoded! {
    /// What identifies an image.
    #[derive(Copy, PartialEq, Eq)]
    pub struct Image {
        /// Its SHA-256.
        pub hash: [u8; 32],
        /// Its length in bytes.
        pub size: u64,
    }
}

/// Takes an image in pieces.
#[derive(Clone, Default)]
pub struct ImageHasher {
    hash: Sha256,
    size: u64,
}

impl ImageHasher {
    /// Adds the next piece.
    pub fn update(&mut self, piece: &[u8]) {
        self.hash.update(piece);
        self.size += piece.len() as u64;
    }

    /// The whole image's hash and size.
    pub fn finish(self) -> Image {
        Image { hash: self.hash.finalize().into(), size: self.size }
    }
}

encoded! {
    /// What a supplier signs.
    #[derive(PartialEq, Eq)]
    pub struct Manifest {
        /// The image.
        pub image: Image,
        /// The kind of device that it is for.
        pub target: Name,
        /// Its version.
        pub version: u64,
        /// The first instant at which it may no longer be installed.
        pub expires: u64,
    }
}

encoded! {
    /// A manifest and its group signature: the `.sig` file.
    pub struct Update<C> { pub(crate) manifest: Manifest, pub(crate) signature: Signature<C> }
}

/// A manifest that passed every check, but whose image is still to be compared.
#[must_use]
#[derive(Debug)]
pub struct Approved<'a>(&'a Manifest);

/// A manifest as it is signed, which no other use of the group's key can produce.
struct Signed<'a>(&'a Manifest);

impl Encode for Signed<'_> {
    fn encode(&self, out: &mut dyn FnMut(&[u8])) {
        let Manifest { image, target, version, expires } = self.0;
        framed!["V2X-V1-UPDATE", image.hash, image.size, target.as_str(), version, expires]
            .encode(out);
    }
}

impl<C: Curve> Update<C> {
    /// Signs in the group's current epoch.
    pub fn sign(
        manifest: Manifest,
        member: &mut Member<C>,
        group: &Group<C>,
        rng: Rng,
    ) -> Result<Self> {
        Ok(Self { signature: member.sign(group, &Signed(&manifest), rng)?, manifest })
    }

    /// The signed message and the signature, to open, judge or link.
    pub fn signed(&self) -> (impl Encode, &Signature<C>) {
        (Signed(&self.manifest), &self.signature)
    }

    /// Checks all but the image. The `installed` version may be installed again, and no older one.
    pub fn verify(
        &self,
        group: &Group<C>,
        target: &str,
        installed: u64,
        now: u64,
    ) -> Result<Approved<'_>> {
        let Manifest { version, expires, .. } = self.manifest;
        group.verify(&Signed(&self.manifest), &self.signature, now)?;
        require(now < expires, Error::Expired { ago: now.saturating_sub(expires) })?;
        require(self.manifest.target.as_str() == target, Error::OtherTarget)?;
        require(version >= installed, Error::Rollback { version, installed })?;
        Ok(Approved(&self.manifest))
    }

    /// The manifest, which nothing here has checked.
    pub fn claims(&self) -> &Manifest {
        &self.manifest
    }
}

impl<'a> Approved<'a> {
    /// The manifest, if `image` is the one that it names.
    pub fn check_image(self, image: Image) -> Result<&'a Manifest> {
        require(image == self.0.image, Error::ChangedImage).map(|()| self.0)
    }
}
