//! The tool calls in a transcript.
