//! The content-addressed store of uncommitted work.
