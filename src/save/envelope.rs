//! The header that compiled files and saves share: a mark, a version and a checksum.

/// The size of the largest file of either kind.
pub(crate) const MAX_BYTES: usize = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Compiled,
    Save,
}

/// A file whose header has been read.
pub(crate) struct Content<'a> {
    pub version: u32,
    pub body: &'a [u8],
    /// Whether the checksum is right.
    pub is_intact: bool,
}

/// Why a file is refused. The words follow "cannot open FILE: ".
#[derive(Debug, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("it is empty")]
    Empty,
    #[error("it is not {}", .0.words())]
    Foreign(Kind),
    #[error("it is {}, not {}", .found.words(), .wanted.words())]
    OtherKind { found: Kind, wanted: Kind },
    #[error("its line endings have been converted, as if it were text; copy it again as binary")]
    Converted,
    #[error("it is cut short")]
    CutShort,
    #[error("it is damaged: {0}")]
    Damaged(String),
    #[error("it is in format {found}, and this evt reads up to format {newest}; use a newer evt")]
    TooNew { found: u32, newest: u32 },
    #[error("it is larger than {} GB", MAX_BYTES >> 30)]
    TooLarge,
}

impl Refusal {
    pub fn damaged(what: &str) -> Refusal {
        Refusal::Damaged(what.to_owned())
    }
}

impl Kind {
    /// As in PNG's, the first byte is not text, and the last three show a conversion of line endings.
    fn mark(self) -> &'static [u8; 8] {
        match self {
            Kind::Compiled => b"\x89evtc\r\n\x1a",
            Kind::Save => b"\x89evts\r\n\x1a",
        }
    }

    /// The format that this build writes. It reads the earlier ones too.
    fn version(self) -> u32 {
        match self {
            Kind::Compiled => 1,
            Kind::Save => 2,
        }
    }

    fn words(self) -> &'static str {
        match self {
            Kind::Compiled => "a compiled scenario",
            Kind::Save => "a save",
        }
    }

    pub fn of(bytes: &[u8]) -> Option<Kind> {
        [Kind::Compiled, Kind::Save].into_iter().find(|kind| bytes.starts_with(&kind.mark()[..5]))
    }

    /// Puts the header before a body.
    pub fn wrap(self, body: &[u8]) -> Vec<u8> {
        let checksum = crc32fast::hash(body).to_le_bytes();
        [&self.mark()[..], &self.version().to_le_bytes(), &checksum, body].concat()
    }

    pub fn open(self, bytes: &[u8]) -> Result<Content<'_>, Refusal> {
        let rest = self.strip_mark(bytes)?;
        let (version, rest) = rest.split_first_chunk().ok_or(Refusal::CutShort)?;
        let version = match u32::from_le_bytes(*version) {
            0 => return Err(Refusal::damaged("there is no format 0")),
            found if found > self.version() => {
                return Err(Refusal::TooNew { found, newest: self.version() });
            }
            found => found,
        };
        let (checksum, body) = rest.split_first_chunk().ok_or(Refusal::CutShort)?;
        let is_intact = u32::from_le_bytes(*checksum) == crc32fast::hash(body);
        Ok(Content { version, body, is_intact })
    }

    /// Reads a file whose body is in `postcard` encoding.
    pub fn read<'a, Body: serde::Deserialize<'a>>(self, bytes: &'a [u8]) -> Result<Body, Refusal> {
        let Content { body, is_intact, .. } = self.open(bytes)?;
        match postcard::take_from_bytes(body) {
            Ok((body, [])) if is_intact => Ok(body),
            Err(postcard::Error::DeserializeUnexpectedEnd) => Err(Refusal::CutShort),
            _ if is_intact => Err(Refusal::damaged("its parts cannot be told apart")),
            _ => Err(Refusal::damaged("its checksum is wrong")),
        }
    }

    fn strip_mark(self, bytes: &[u8]) -> Result<&[u8], Refusal> {
        match Kind::of(bytes) {
            _ if bytes.is_empty() => Err(Refusal::Empty),
            _ if bytes.len() > MAX_BYTES => Err(Refusal::TooLarge),
            _ if self.mark().starts_with(bytes) => Err(Refusal::CutShort),
            None => Err(Refusal::Foreign(self)),
            Some(found) if found != self => Err(Refusal::OtherKind { found, wanted: self }),
            Some(_) => bytes.strip_prefix(self.mark()).ok_or(Refusal::Converted),
        }
    }
}
