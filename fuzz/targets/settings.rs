//! The settings merge: it only inserts, is idempotent, and can be taken back.

#![no_main]

use hookkit::claude::settings::Settings;
use hookkit::claude::wiring::{self, Hollows, LineState, STANDARD};

libfuzzer_sys::fuzz_target!(|original: &str| {
    let Ok(settings) = Settings::parse(original) else { return };
    let hollows = Hollows::of(original).unwrap();
    // `uninstall` takes any file that parses, but `init` only one that the client would load.
    let bare = wiring::unwire(original, &hollows).unwrap();
    if !settings.loads() {
        return;
    }
    let Ok(wired) = wiring::wire(original, &STANDARD) else {
        assert!(!settings.faults().is_empty(), "a refusal must have a line to name");
        return;
    };
    let result = Settings::parse(&wired).unwrap();
    assert!(result.loads());
    assert!(STANDARD.iter().all(|line| line.state_in(&result) == LineState::Intact));
    assert_eq!(wiring::wire(&wired, &STANDARD).unwrap(), wired);
    if bare.as_deref() == Some(original) {
        let mut rest = wired.chars();
        assert!(original.chars().all(|kept| rest.any(|c| c == kept)));
        assert_eq!(wiring::unwire(&wired, &hollows).unwrap(), bare);
    }
});
