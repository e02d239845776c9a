//! The signed lists of ETSI TS 102 941.

use crate::asn::ServiceSpecificPermissions;
use crate::{Credential, Draft, NOW, SECOND, permission};

/// The Time32 of [`NOW`].
pub const TODAY: u32 = (NOW / SECOND) as u32;

/// An authority that may sign revocation lists, and trust lists with the entries that `bits` allow.
pub fn list_signer(name: &str, bits: u8) -> Draft {
    let ssp = ServiceSpecificPermissions::Opaque(vec![1, bits].into());
    Draft::authority(name).permitting(vec![permission(622, None), permission(624, Some(ssp))])
}

pub fn revocation_list(signer: &Credential, ids: &[[u8; 8]]) -> Vec<u8> {
    revocation_list_of(TODAY, signer, ids)
}

/// `issued` is a Time32.
pub fn revocation_list_of(issued: u32, signer: &Credential, ids: &[[u8; 8]]) -> Vec<u8> {
    let count = match u8::try_from(ids.len()) {
        Ok(count) => vec![1, count],
        Err(_) => [&[2][..], &u16::try_from(ids.len()).unwrap().to_be_bytes()].concat(),
    };
    let payload = [
        &[1, 0x84, 0, 1, 1][..],
        &issued.to_be_bytes(),
        &(issued + 3600).to_be_bytes(),
        &count,
        ids.as_flattened(),
    ];
    signer.message(622, NOW).payload(&payload.concat()).sign()
}

#[derive(Clone, Copy)]
pub enum Command<'a> {
    AddRoot(&'a Credential),
    AddAuthority(&'a Credential),
    Delete(&'a Credential),
}

/// A trust list that is not signed yet.
#[derive(Clone, Copy)]
pub struct TrustList<'a> {
    pub is_from_manager: bool,
    pub is_full: bool,
    pub sequence: u8,
    /// In seconds from [`NOW`].
    pub ends_after: u32,
    pub commands: &'a [Command<'a>],
}

impl TrustList<'_> {
    pub fn signed_by(&self, signer: &Credential) -> Vec<u8> {
        let mut payload = vec![1, if self.is_from_manager { 0x85 } else { 0x86 }, 0, 1, 1];
        payload.extend((TODAY + self.ends_after).to_be_bytes());
        payload.extend([
            0xff * u8::from(self.is_full),
            self.sequence,
            1,
            self.commands.len() as u8,
        ]);
        for command in self.commands {
            payload.extend(match command {
                Command::AddRoot(root) => [&[0x80, 0x80, 0][..], &root.bytes].concat(),
                Command::AddAuthority(it) => [&[0x80, 0x82][..], &it.bytes, b"\x03url"].concat(),
                Command::Delete(it) => [&[0x81, 0x80][..], &it.id()].concat(),
            });
        }
        signer.message(624, NOW).payload(&payload).sign()
    }
}
