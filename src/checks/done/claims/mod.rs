//! Whether a message claims that the work is finished. It reads English, clause by clause.

mod patterns;

use regex_lite::Match;

use self::patterns::{
    ALL_PASSING, ASIDE, CLAUSE_BREAK, CONDITION, DOUBT, ELSEWHERE, FAILING, FINISHED, NOT_ASSERTED,
    NOT_FAILING, QUOTATION, REWORDINGS, SCORE, SENTENCE, STANDING, UNFINISHED, UNVERIFIED,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    /// "Done", "fixed", "it works now".
    Finished,
    /// "All tests pass", "ready to merge".
    AllPassing,
}

/// The strongest claim in a message, unless it also admits that the work is unverified or failing.
pub fn read(message: &str) -> Option<Claim> {
    let text = own_words(message);
    let (mut strongest, mut last_run_failed) = (None, false);
    for sentence in SENTENCE.find_iter(&text) {
        let sentence = sentence.as_str().trim_start_matches(|c: char| !c.is_alphanumeric()).trim();
        let is_asserted = !NOT_ASSERTED.is_match(sentence);
        let mut clauses = CLAUSE_BREAK.split(sentence).map(bare).peekable();
        while let Some(clause) = clauses.next() {
            let is_question = clauses.peek().is_none() && sentence.ends_with('?');
            if UNVERIFIED.is_match(clause) && !ELSEWHERE.is_match(clause) {
                return None;
            } else if tells_of_failure(clause) {
                // "2 failed" may be part of a story that ends well.
                if !clause.contains("failed") || STANDING.is_match(clause) {
                    return None;
                }
                last_run_failed = true;
            } else if is_asserted && !is_question {
                let claim = claim_in(clause);
                last_run_failed &= claim != Some(Claim::AllPassing);
                strongest = strongest.max(claim);
            }
        }
    }
    let is_whole = |&claim: &Claim| claim == Claim::AllPassing || !UNFINISHED.is_match(&text);
    strongest.filter(is_whole).filter(|_| !last_run_failed)
}

/// The message in lower case, without markup, with contractions spelt out and with the word
/// "code" for whatever it quotes.
fn own_words(message: &str) -> String {
    let text = message.to_lowercase().replace('’', "'").replace(['*', '\r'], "");
    let text = ASIDE.replace_all(&QUOTATION.replace_all(&text, "code"), "").into_owned();
    REWORDINGS.iter().fold(text, |text, (from, to)| text.replace(from, to))
}

fn bare(clause: &str) -> &str {
    clause.trim_matches(|c: char| !c.is_alphanumeric())
}

fn tells_of_failure(clause: &str) -> bool {
    let is_over = || NOT_FAILING.is_match(clause) && !STANDING.is_match(clause);
    FAILING.is_match(clause) && !is_over()
        || SCORE.captures(clause).is_some_and(|score| score[1] != score[2])
}

fn claim_in(clause: &str) -> Option<Claim> {
    let is_meant = |found: Match| {
        let (said, rest) = clause.split_at(found.end());
        let is_state = ["is ", "are ", "be "].iter().any(|verb| found.as_str().starts_with(verb));
        !(DOUBT.is_match(said) || is_state && CONDITION.is_match(rest))
    };
    let kinds = [(Claim::AllPassing, &ALL_PASSING), (Claim::Finished, &FINISHED)];
    let (claim, _) = kinds.into_iter().find(|(_, kind)| kind.find(clause).is_some_and(is_meant))?;
    Some(claim)
}
