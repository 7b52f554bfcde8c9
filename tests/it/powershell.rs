//! PowerShell and cmd get the policy that the shell gets.

use crate::support::Sandbox;

#[test]
fn commands() {
    Sandbox::fixture().assert_cases("powershell");
}
