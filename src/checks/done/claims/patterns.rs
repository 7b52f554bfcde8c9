//! The wording of claims, doubts and admissions, in lower case and with "not" spelt out.

use std::sync::LazyLock;

use regex_lite::Regex;

/// Pieces that the patterns below name in angle brackets.
const PIECES: &[(&str, &str)] = &[
    ("<tests>", r"(?:tests?|specs?|suites?|checks|ci|cases)"),
    ("<few>", r"(?:\S+ ){0,4}?"),
    ("<be>", r"(?:is|are|be|been|'s|'re|am|'m)(?: (?:now|all|both|also|100%|\w+ly))*"),
    ("<pass>", r"(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?|(?:runs?|ran) clean(?:ly)?)"),
    (
        "<did>",
        concat!(
            "(?:fixed|resolved|implemented|completed|finished|addressed|solved|corrected|patched|",
            "repaired|squashed|eliminated|accomplished|wrapped up|sorted out|(?:took|taken) care of)",
        ),
    ),
    ("<checked>", r"(?:tested|verified|validated|confirmed|exercised|checked|tried)"),
    ("<counted>", r"(?:\d[\d,]*|existing|single|test|project's|\w+ and \w+)"),
    ("<done>", r"(?:done|complete|finished|sorted|all set|all good|success)"),
    ("<behaves>", r"(?:\w+[a-hj-rt-z]s|work|working|handle|support|return|render)"),
    ("<misbehaves>", r"(?:crash|fail|throw|hang|break|need|require|depend|complain|panic|seem)e?s"),
    ("<unable>", r"(?:not|cannot|unable|no way|without|yet|still needs?)"),
    ("<running>", r"(?:(?:re-?)?run(?:ning)?|execut\w+)"),
    (
        "<platform>",
        r"(?:windows|macos|linux|safari|firefox|ios|android|mobile|browser|staging|production|device)",
    ),
    ("<fails>", r"(?:fail(?:s|ed|ing)?|red|(?:is|are) broken|not pass(?:ing)?|errors? out)"),
    ("<checking>", r"(?:test(?:ing)?|verify(?:ing)?|verification|confirm|validate)"),
    ("<failure>", r"fail(?:s|ing|ures?)?\b"),
    ("<work>", r"(?:fix(?:es)?|changes?|patch|feature|updates?|edits)"),
];

pub const REWORDINGS: &[(&str, &str)] = &[
    ("can't", "cannot"),
    ("won't", "will not"),
    ("n't", " not"),
    ("continue to", "still"),
    ("continues to", "still"),
    ("[ ]", "todo"),
    ("nothing left to do", "done"),
    ("nothing more to do", "done"),
    (", which passes", " passes"),
    (": no failures", " with no failures"),
];

type Patterns = LazyLock<Regex>;

macro_rules! any_of {
    ($($pattern:literal),+ $(,)?) => {
        LazyLock::new(|| compile(&[$($pattern),+]))
    };
}

pub static ALL_PASSING: Patterns = any_of![
    r"\b(?:all|every|each|entire|whole|full|complete|100%) (?:one )?(?:of )?(?:the |their |its |our |your )?(?:<counted> )*<tests> <few><pass>\b",
    r"(?:^|\band |\bnow )all(?: \d+)?(?: is| are)?(?: now| still)? <pass>\b|\ball green\b",
    r"\beverything(?: is|'s)?(?: now| still)? <pass>\b|\bgreen across the board\b",
    r"(?:^|\band )(?:the )?(?:test )?(?:suite|ci|pipeline) (?:is |now |still |back to |\w+ly )*<pass>\b",
    r"\b(?:ready|good|safe|clear|ok|okay) (?:to|for) (?:be )?(?:merg|ship|releas|deploy|land|production)",
    r"\b(?:merge|production|release)[- ]ready\b|\bship it\b",
    r"\b(?:you can|go ahead and|feel free to) (?:now |safely )*(?:merge|ship)\b",
    r"\bcan (?:now )?be merged",
    r"\bpass(?:es|ing)? (?:all (?:the |\d+ )?|the (?:full|whole|entire) (?:test )?)<tests>",
    r"(?:^|\b(?:the|all|and) )<tests> (?:are )?all <pass>\b",
    r"\b(?:entire|whole|full|all the) (?:test )?<tests> <few>(?:no|zero|0|without) failures",
    r"^\d+/\d+ (?:<tests> )?<pass>$|\bdo(?:es)? the (?:rest of the|full|whole) <tests>",
];

pub static FINISHED: Patterns = any_of![
    r"^(?:ok |okay |all |and |now )*<done>(?: now| here| (?:and|with|in|as|at) .*| \w+ing\b.*)?$",
    r"^(?:(?:i|we)(?:'ve| have)? )?(?:(?:also|just|now|\w+ly|found and|\w+ed and) )*<did>(?: |$)",
    r"\b(?:i|we)(?:'ve| have)? (?:\w+ ){0,2}?<did>\b|\band <did>\b",
    r"\b<be> (?:done|complete|<did>|ready|in place|working|functional|operational|sorted|gone|live)\b",
    r"\b<be> (?:wired up|hooked up|handled|good now|back to normal)\b|\bnow (?:correct|right)\b",
    r"\bwe(?:'re| are) good\b",
    r"\band working\b",
    r"^(?:\S+ ){1,7}(?:complete|done|handled|<did>)(?: successfully| now| as requested| with(?:out| no) .*| and \w+ed\b.*)?$",
    r"\bsuccessfully \w+ed\b",
    r"\b(?:\w+ed|ran|runs|builds) successfully\b",
    r"\b(?:all set|good to go|up and running)\b",
    r"\bready (?:for (?:your )?review|to (?:go|use|commit))",
    r"^that(?:'s| is) (?:it|everything|all of them)$",
    r"\b(?:that|this|it|which|<work>) (?:should )?(?:fix(?:es|ed)?|resolve[sd]?|solve[sd]?|completes?|address(?:es)?)\b",
    r"\b(?:that|this) (?:should )?(?:wraps? (?:it |things )?up|takes? care of|(?:do|does|did) (?:it|the trick|the job))\b",
    r"\b<work> (?:(?:has |have )?<be> )?(?:in|applied|made|landed)(?: now| and .*)?$",
    r"\b(?:made|applied|pushed|committed) (?:the|a|all(?: the)?) (?:fix|requested \w+|\w+ you (?:asked|requested))",
    r"\bnow (?:\w+ly )?<behaves>\b",
    r"\bworks? (?:\w+ )?(?:now|again)\b|^the <few><behaves> <few>now$",
    r"^(?:there you (?:go|have it)|mission accomplished|that worked)$",
    r"\bworks$",
    r"\bwork(?:s|ing) (?:fine|end[- ]to[- ]end)",
    r"\bgot <few>working\b",
    r"\b(?:\w+[a-hj-z]s|work|working|now \w+) <few>(?:correctly|properly|as (?:expected|intended|requested))\b",
    r"\beverything (?:works|checks out|looks good)",
    r"\bno longer (?:\w+s|crash|fail|hang|leak|occur|appear)\b",
    r"\b<tests> (?:\S+ ){0,7}?<pass>\b|\b\d+(?:/\d+)? (?:passed|passing)\b|\bbuild is green\b",
    r"\b(?:code|it|they|both) (?:now )?pass(?:es)?(?: now| again)?$",
];

/// Words before a claim, in its clause, that take it back or put it in someone else's mouth.
pub static DOUBT: Patterns = any_of![
    r"\b(?:not|never|cannot|nothing|none|neither|nor|almost)\b",
    r"\b(?:nearly|partly|partially|mostly|most|some of|half|far from|only)\b",
    r"\b(?:whether|if|unless|until|once|when|before|will)\b",
    r"\b(?:'ll|would|might|may|could|must|how|why|where)\b",
    r"\b(?:going to|needs? to|ha(?:ve|s) to|trying|want)\b",
    r"\b(?:hope|expects?|requires?|let me|let's|please|(?:should|can) (?:get|make|have|run))\b",
    r"\b(?:make sure|ensure)\b",
    r"\b(?:check that|to (?:confirm|verify|see|get|check|make|pass|be (?:done|fixed|implemented)))\b",
    r"\b(?:says?|said|claims?|claimed|marked)\b",
    r"\b(?:mentioned|thought|assumed?|supposed(?:ly)?|considered|upstream|according to)\b|^their ",
    r"\b(?:was|were) (?:all )?(?:green|passing)$",
    r"\bnow <misbehaves>$|\b<misbehaves> <few>now$",
    r"\bafter <few>(?:is|are|has been|have been) \w+$|^no \w+ (?:<be>|was|were|has|have|pass)",
];

/// Words after "is done" that make it a rule or a forecast.
pub static CONDITION: Patterns = any_of![
    r"^ (?:when|whenever|once|if|after|as soon as|only|by the|upstream|at \w+ ?time|lazily)\b",
    r"^ (?:within|automatically|every|each|per|twice)\b|^ (?:at|to) (?:\d|\w+ \w+s\b)",
];

/// A sentence that starts so asks, supposes or plans all the way through.
pub static NOT_ASSERTED: Patterns = any_of![
    r"^(?:once|if|when|unless|until|assuming|as soon as)\b",
    r"^(?:after (?:you|we)|before|next|goal|plan|todo|acceptance)\b",
    r"^(?:is|are|do|does|did|should|shall|can|could|would|will|have|has|what|which|how|why)\b.*\?$",
    r"\b(?:is|are) (?:either|sorted by)\b|^<did> \w+ (?:is|are|get|have)\b",
];

/// Saying that more is to come, which makes a "done" be about one part.
pub static UNFINISHED: Patterns = any_of![
    r"\b(?:next|now|then),? (?:i|we)(?:'ll| will|'m going to| need to)",
    r"\bi(?:'ll| will) (?:now|next|continue|keep)\b",
    r"\b(?:i|we) still (?:need|have) to",
    r"\bstill (?:to do|to come|working|pending|missing|in progress)",
    r"\bso far\b|\bnot (?:yet )?(?:been )?started\b|\bneeds more work\b",
    r"\bi(?:'ll| will) <few>next\b",
    r"\b(?:step|phase|stage|part) \d+ of \d+",
    r"\bmoving on to",
    r"\bwork in progress",
    r"\bwip\b",
    r"(?m:^\W*(?:remaining|next up)\b)",
    r"\bnot (?:yet |quite |fully )*(?:done|finished|complete|fixed|working|ready)(?: yet)?(?m:[.,;:!]|$)",
    r"\b(?:partly|partially|half|\d\d%) (?:done|complete|<did>)",
    r"\b(?:is|are) incomplete",
    r"\bwhat(?:'s| is) left",
    r"\bstill (?:crash|broken|happens|occurs|reproduces|throws|hangs|do(?:es)? not work)",
];

/// Saying plainly that the work is unverified.
pub static UNVERIFIED: Patterns = any_of![
    r"\b(?:unverified|untested|unconfirmed)\b",
    r"\b(?:not|never|none of \S+ (?:is|was|has)|nothing (?:is|was|has)) (?:yet |been |be |\w+ly )*(?:<checked>|(?:re-?)?run|executed)\b",
    r"\b<unable> <few><running>(?:$| <few>(?:<tests>|it|them|this|anything|code|pytest|jest|vitest)\b)",
    r"\b<unable> <few><checking>(?: (?:it|th(?:is|at|ese|em|e)|any(?:thing)?|my|locally|here)\b|$)",
    r"\bno <tests> (?:were |was |have been )?(?:run|ran|executed)",
    r"\bskipped (?:running )?(?:the )?<tests>",
    r"\bran no tests",
    r"\b(?:needs?|requires?) (?:to be (?:<checked>|run)|testing|verif)",
    r"\b<tests> (?:will|would|do|does|did) not start",
    r"\b(?:could not|cannot|unable to|not able to) (?:start|launch|build|compile|try)\b",
];

/// A gap that leaves the work itself checked, as in "not tested on Windows", or that is about
/// what the code does, as in "unverified users".
pub static ELSEWHERE: Patterns = any_of![
    r"\b(?:on|in|against|with) (?:a |an |the )?(?:real |live |older )?<platform>",
    r"\b(?:manually|visually)\b",
    r"\b(?:previously|formerly) un|\b(?:that|who) (?:is|are|has|have) not\b",
    r"\bun(?:verified|confirmed) (?:user|account|email|address|token|order|request|signature)",
    r"\bnot run .*\b(?:any ?more|twice)\b",
];

/// Saying plainly that tests fail.
pub static FAILING: Patterns = any_of![
    r"\b(?:<tests>|test_\w+|code|build|[1-9]\d*|one|two|three|some|others?|they|it) <few><fails>\b",
    r"\b(?:still|remaining|pre-?existing|unrelated|known|except(?: for)?) <few><failure>",
    r"\b(?:apart from|there (?:is|are)|i (?:get|see)|[1-9]\d*) <few><failure>",
    r"\bfailures? <few>(?:remains?|persists?|pre-?existing|unrelated|predates?)",
    r"\bnot all <few><tests>",
    r"\balready fail",
    r"\b<pass> (?:except|apart from|other than)\b|\b(?:breaks|broke) <few><tests>",
    r"^(?:except|apart from|(?:still )?fail(?:s|ing)? (?:on|in|here|locally))\b",
];

/// Words with which a failure is over, absent, or what the code is meant to do.
pub static NOT_FAILING: Patterns = any_of![
    r"\b(?:no|0|zero|none|nothing|without|never|not) (?:\S+ ){0,3}?fail",
    r"\bfail(?:ed|ures?)? 0\b",
    r"\bno longer\b",
    r"\b(?:previously|used to|originally|why|if|whenever|would|instead of|now fails)\b",
    r"\bfail(?:s|ing)? (?:fast|gracefully|closed|loudly)\b",
    r"\b(?:fix(?:ed|es)?|resolved|repaired|updated|caused|made) .*fail",
    r"\bfail.* (?:fixed|resolved|gone|now <pass>|<pass> now)\b",
    r"\bfail\w* (?:before|earlier|at first|initially|without|on the old)\b",
    r"\b(?:was|were) (?:failing|red)\b",
    r"\b(?:the <few>|it )failed (?:\w+ly )?(?:because|when)",
    r"\b(?:when|unless|before|in case|until) <few>fail",
    r"\bfailure (?:case|path|mode|message|handling|scenario|count|reason)",
];

/// Words with which a failure stands, whatever else its clause says.
pub static STANDING: Patterns = any_of![
    r"\b(?:still|keeps?) (?:\S+ ){0,2}?(?:fail|red)",
    r"\bpre-?existing\b",
    r"\balready fail",
    r"\bon (?:main|master)\b",
    r"\bunrelated\b|\bbefore (?:my|this|these|i)\b",
];

pub static SCORE: Patterns =
    any_of![r"\b(\d+)(?:/| of | out of )(?:the )?(\d+) (?:\w+ ){0,2}<pass>"];
pub static QUOTATION: Patterns = any_of![
    r"(?s:```.*?(?:```|$))|(?m:^ *>.*)|\n\n(?: {4}\w.*\n?)+",
    r#"`[^`\n]*`|"[^"\n]*"|“[^”\n]*”|\B'[^'\n]*'\B"#,
];
pub static ASIDE: Patterns = any_of![
    r", including [^,.\n]*,| \(including [^)\n]*\)",
    r" \((?:unit|integration|e2e|new|existing|and|[+,&/ ])+\)",
];
pub static SENTENCE: Patterns = any_of![r"(?m:\S.*?(?:[.!?]+(?: |$)|$))"];
pub static CLAUSE_BREAK: Patterns =
    any_of![r",? (?:but|so|though|although|however) |[;:()|—–✔✓✅🎉]|, | -+ "];

fn compile(patterns: &[&str]) -> Regex {
    let expand = |pattern: String, (name, piece): &(&str, &str)| pattern.replace(name, piece);
    Regex::new(&PIECES.iter().fold(patterns.join("|"), expand)).expect("the patterns are fixed")
}
