//! One of the user's files as text that gives back the same bytes, however it was saved.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16LE};

use super::plan::contents;
use crate::os;

#[derive(Debug)]
pub struct TextFile {
    pub path: PathBuf,
    /// With any byte-order mark. `None` where there is no file.
    pub text: Option<String>,
    /// Windows PowerShell writes UTF-16, and Claude Code reads it.
    utf16: Option<&'static Encoding>,
}

impl TextFile {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = contents(path)?;
        ensure!(bytes.is_some() || !path.is_symlink(), "it is a link to nothing");
        let marked = bytes.as_deref().and_then(Encoding::for_bom).map(|(encoding, _)| encoding);
        let utf16 = marked.filter(|&encoding| encoding != UTF_8);
        let text = bytes.as_deref().map(|bytes| match utf16 {
            Some(encoding) => encoding.decode_without_bom_handling(bytes).0.into_owned(),
            None => os::bytes_to_text(bytes),
        });
        let file = Self { path: path.to_path_buf(), text, utf16 };
        ensure!(file.bytes() == bytes, "its text is damaged; save it again as UTF-8");
        Ok(file)
    }

    pub fn as_str(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    pub fn bytes(&self) -> Option<Vec<u8>> {
        self.text.as_deref().map(|text| self.encode(text))
    }

    /// `text` as this file would hold it.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        let Some(encoding) = self.utf16 else {
            return os::to_path(text).into_os_string().into_encoded_bytes();
        };
        let unit = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        text.encode_utf16().flat_map(unit).collect()
    }
}
