//! The shape of a settings file.
