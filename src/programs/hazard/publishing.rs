//! Package registries and code hosts.

use super::Kind::{Database, History, Merge, Publish, Repository};
use super::frameworks::RESET;
use super::table::{Row, Tool, row, tool};

const PUBLISH: &str = "publish a release, which cannot be taken back";
const WITHDRAW: &str = "withdraw a published release that others may depend on";
pub const REPOSITORY: &str = "delete a hosted repository with its issues and history";
const MERGE: &str = "merge a pull request";

const NPM: &[Row] = &[
    row(Publish, "publish|pub, recursive publish", PUBLISH).preview("publish --dry-run"),
    row(Publish, "unpublish", WITHDRAW),
];
const NPM_TRIALS: &str = "--dry-run|--registry=*//localhost*|--registry=*//127.0.0.1*";

const GH: Tool = tool(
    "gh",
    &[
        row(Repository, "repo delete", REPOSITORY).preview("repo view"),
        row(
            Repository,
            "repo edit --visibility=public, repo create --public --push",
            "make a repository and all its history public",
        ),
        row(
            Repository,
            "repo sync --force, api */git/refs/heads/* -F=force=true|--field=force=true",
            "overwrite a hosted branch",
        ),
        row(
            Repository,
            "release|issue|project|gist delete",
            "delete something that the host cannot restore",
        ),
        row(Merge, "pr merge !--disable-auto, api */merge -X=put|--method=put", MERGE)
            .preview("pr checks"),
    ],
)
.valued(
    "-R --repo -X --method -H --header -f --raw-field -F --field -q --jq -t \
     --template --title -b --body --body-file --input --hostname --visibility -S --search",
)
.uploads("gist create|new, release create|upload, issue|pr -F|--body-file")
.downloads("api, gist view, release download")
.reads(
    "api|status|search|browse|version, auth status, \
     * view|list|ls|status|diff|checks|watch, \
     pr|issue comment|edit|ready|review|reopen|lock|unlock, issue create|close, \
     pr close|merge !-d|--delete-branch, run rerun|cancel, workflow run, label",
);

pub const TOOLS: &[Tool] = &[
    tool("npm", NPM)
        .valued(
            "-C --prefix -w --workspace --registry --userconfig --loglevel --tag --access \
             --otp",
        )
        .unless(NPM_TRIALS),
    tool("pnpm bun", NPM)
        .valued("-C --dir --cwd -F --filter --registry --tag --access")
        .unless(NPM_TRIALS),
    // Yarn 1 has no `--dry-run`, and publishes all the same.
    tool(
        "yarn",
        &[row(
            Publish,
            "publish, npm publish, workspace * publish, \
             workspace|workspaces ... npm publish",
            PUBLISH,
        )],
    )
    .valued("--cwd --registry")
    .unless("... npm publish -n|--dry-run"),
    tool(
        "lerna changeset vsce ovsx",
        &[row(Publish, "publish", PUBLISH), row(Publish, "unpublish", WITHDRAW)],
    ),
    tool(
        "deno jsr poetry uv pdm hatch flit rye maturin gleam",
        &[row(Publish, "publish", PUBLISH)],
    )
    .valued("-C --directory --project")
    .unless("--dry-run"),
    tool("semantic-release release-it np", &[row(Publish, "$", PUBLISH)]).unless(
        "-d|--dry-run|--preview|--noop|--no-publish|-v|--version|--release-version|\
         --changelog",
    ),
    tool("twine", &[row(Publish, "upload", PUBLISH)])
        .valued("-r --repository")
        .unless("-r=testpypi|--repository=testpypi"),
    tool("nx", &[row(Publish, "release publish, release $ !--skip-publish", PUBLISH)])
        .unless("-d|--dry-run"),
    tool("setup.py", &[row(Publish, "... upload", PUBLISH)]),
    tool(
        "cargo",
        &[
            row(
                Publish,
                "publish, workspaces|ws publish, release -x|--execute !--no-publish",
                PUBLISH,
            )
            .preview("publish --dry-run"),
            row(Publish, "yank !--undo", WITHDRAW),
            row(Database, "sqlx database|db drop|reset", RESET),
        ],
    )
    .valued("-C -Z --config --color --manifest-path")
    .unless("-n|--dry-run"),
    tool("gem", &[row(Publish, "push", PUBLISH), row(Publish, "yank", WITHDRAW)]),
    tool("rake", &[row(Publish, "release", PUBLISH)]).unless("-n|--dry-run|-T|-D"),
    tool("dotnet", &[row(Publish, "nuget push", PUBLISH), row(Publish, "nuget delete", WITHDRAW)]),
    tool("nuget choco", &[row(Publish, "push", PUBLISH), row(Publish, "delete", WITHDRAW)]),
    tool(
        "mvn mvnw",
        &[
            row(Publish, "... deploy|deploy:*|release:perform", PUBLISH),
            row(Database, "... flyway:clean|liquibase:dropAll", RESET),
        ],
    )
    .word_options()
    .valued("-pl --projects -P -f -s -rf")
    .unless("... release:perform -DdryRun, -Dmaven.deploy.skip"),
    tool(
        "gradle gradlew",
        &[
            row(
                Publish,
                "... publish|*:publish|*publishPlugins|*publishToSonatype|*ToMavenCentral|\
                 *MavenCentralRepository",
                PUBLISH,
            ),
            row(Database, "... *flywayClean|dropAll", RESET),
        ],
    )
    .valued("-x --exclude-task -p --project-dir -P -D --task --tests")
    .unless("-m|--dry-run"),
    tool("sbt", &[row(Publish, "... publish|publishSigned|ci-release", PUBLISH)]),
    tool("mix", &[row(Publish, "hex.publish", PUBLISH)]).unless("--dry-run"),
    tool(
        "dart flutter",
        &[row(Publish, "pub publish, packages pub publish", PUBLISH)
            .preview("pub publish --dry-run")],
    )
    .unless("-n|--dry-run"),
    tool("pod", &[row(Publish, "trunk push", PUBLISH), row(Publish, "trunk delete", WITHDRAW)]),
    tool(
        "conan luarocks anaconda stack lein rebar3 ansible-galaxy",
        &[row(Publish, "upload|deploy, hex|collection publish", PUBLISH)],
    )
    .unless("--dry-run"),
    tool("cabal", &[row(Publish, "upload --publish", PUBLISH)]),
    tool("goreleaser", &[row(Publish, "$, release|publish", PUBLISH)])
        .valued("-f --config --skip")
        .unless("--snapshot|--skip-publish|--skip=*publish*|-v|--version"),
    tool(
        "fastlane",
        &[row(
            Publish,
            "match nuke, match_nuke, run match_nuke",
            "revoke the team's signing certificates",
        )],
    ),
    tool(
        "bfg",
        &[row(
            History,
            "-b|-B|-D|-r|--delete-files|--delete-folders|--replace-text|\
                 --strip-blobs-bigger-than|--strip-biggest-blobs",
            "rewrite every commit of every branch",
        )],
    ),
    // What else jj discards, `jj undo` brings back.
    tool(
        "jj",
        &[
            row(
                History,
                "op|operation abandon, util gc --expire=now",
                "erase the record by which jj undoes things",
            ),
            row(
                Repository,
                "git push -b=main|-b=master|--bookmark=main|--bookmark=master",
                "push straight to the default branch",
            ),
        ],
    )
    .valued("-R --repository -b --bookmark --expire")
    .unless("--dry-run"),
    GH,
    tool(
        "glab tea hub",
        &[
            row(Repository, "repo|repos|project delete|rm, delete", REPOSITORY),
            row(
                Repository,
                "release|issue delete",
                "delete something that the host cannot restore",
            ),
            row(Merge, "mr|pr|pulls merge|accept", MERGE),
        ],
    )
    .valued("-R --repo")
    .reads("* view|list|ls|diff|status|trace"),
    tool("hf huggingface-cli", &[row(Repository, "repo|repos delete", REPOSITORY)]),
];
