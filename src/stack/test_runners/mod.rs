//! Test runners: their commands and their summary lines.
