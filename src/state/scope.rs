//! Which files each worker may write.
