//! What a PKI must know of a device before it may enrol, and the file that says it.

use wayseal::ec::PublicKey;

use crate::{Error, Result, key_files};

/// The first word of the file. Its version and the canonical id follow, and then the key in PEM.
const HEADING: &str = "wayseal-device";
const MAX_ID_LEN: usize = 255;

/// A device's lifelong identity.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Device {
    pub(crate) id: Vec<u8>,
    pub(crate) key: PublicKey,
}

impl Device {
    /// `id` is its canonical id, of 1 to 255 bytes.
    pub fn new(id: &[u8], key: PublicKey) -> Result<Self> {
        if !(1..=MAX_ID_LEN).contains(&id.len()) {
            return Err(Error::Invalid("a canonical id has 1 to 255 bytes"));
        }
        Ok(Self { id: id.into(), key })
    }

    /// Its canonical id.
    pub fn id(&self) -> &[u8] {
        &self.id
    }

    /// The public half of its canonical key.
    pub fn key(&self) -> &PublicKey {
        &self.key
    }

    /// The text that `wayseal pki register` reads. Other tools read it as a public key.
    pub fn to_file(&self) -> Result<String> {
        let id =
            str::from_utf8(&self.id).ok().filter(|id| id.bytes().all(|it| it.is_ascii_graphic()));
        let id = id.ok_or(Error::Invalid("a canonical id is ASCII text without spaces"))?;
        Ok(format!("{HEADING} 1 {id}\n{}", key_files::public_key_pem(&self.key)?))
    }

    /// Reads that text, or any file of a public key. The second kind gets the id `otherwise`.
    pub fn from_file(file: &[u8], otherwise: &[u8]) -> Result<Self> {
        let words = file.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        let id = match Vec::from_iter(words.skip_while(|word| *word != HEADING.as_bytes()).take(3))
            [..]
        {
            [] => otherwise,
            [_, b"1", id] => id,
            _ => return Err(Error::Invalid("the device's file is of a later version, or damaged")),
        };
        Self::new(id, key_files::public_key(file)?)
    }
}
