//! The payload reader, and the judging of the tool calls that it finds.

#![no_main]

use hookkit::claude::payload::Payload;
use hookkit::event::{Event, Request};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let json = hookkit::text::decode(bytes);
    let request = Payload::parse(&json).and_then(|payload| payload.request());
    if let Ok(Some(Request { event: Event::BeforeTool(call), .. })) = request {
        hookkit_fuzz::judge(&call.action);
    }
});
