//! The token usage at the end of a transcript.
