//! The ledger of a multi-stage job.
