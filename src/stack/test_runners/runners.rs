//! The table of test runners. Lists of words are parted by spaces.

use super::Ecosystem::{self, Dart, Elixir, Go, JavaScript, Php, Python, Ruby, Rust, Swift};

pub(super) struct Runner {
    /// Rows that run the same tests share a name. Their output is listed under it in `output`.
    pub name: &'static str,
    pub ecosystem: Option<Ecosystem>,
    pub programs: &'static str,
    /// The first operands, or an option, that make it a test run. The first match is taken.
    pub subcommands: &'static [&'static str],
    pub operands: Operands,
    /// Whether `-name` is one option.
    pub single_dash: bool,
    /// Options and first operands with which no test runs.
    pub no_run: &'static str,
    /// Options whose value selects tests by name.
    pub names: &'static str,
    /// Options whose value selects members of a workspace.
    pub packages: &'static str,
    /// Options whose value is the folder to work in.
    pub folder: &'static str,
    /// Options whose value chooses another suite altogether.
    pub suites: &'static str,
    /// Other options that leave tests out.
    pub limits: &'static str,
    /// Options that bring more tests in.
    pub extras: &'static str,
    /// Every other option that takes a value, with those of `limits` and `extras` that do.
    pub valued: &'static str,
}

pub(super) enum Operands {
    Paths,
    /// A path if there is one of that name.
    PathsOrNames,
    Names,
    /// `./cart` is that folder alone, and `./cart/...` all below it.
    GoPackages,
    Ignored,
}

const PLAIN: Runner = Runner {
    name: "",
    ecosystem: None,
    programs: "",
    subcommands: &[""],
    operands: Operands::PathsOrNames,
    single_dash: false,
    no_run: "-h",
    names: "",
    packages: "",
    folder: "",
    suites: "",
    limits: "",
    extras: "",
    valued: "",
};

const fn runner(name: &'static str, ecosystem: Ecosystem, programs: &'static str) -> Runner {
    Runner { name, ecosystem: Some(ecosystem), programs, ..PLAIN }
}

const JEST: Runner = Runner {
    no_run: "-h -v --listTests --showConfig --clearCache --init",
    names: "-t --testNamePattern --testPathPattern --testPathPatterns",
    suites: "-c --config",
    limits: "-o --onlyChanged -f --onlyFailures --changedSince --lastCommit --findRelatedTests \
        --shard --selectProjects --testPathIgnorePatterns",
    valued: "-w --maxWorkers --reporters --env --testTimeout --rootDir --outputFile --shard \
        --changedSince --selectProjects --testPathIgnorePatterns --coverageReporters \
        --collectCoverageFrom --coverageDirectory",
    ..runner("jest", JavaScript, "jest")
};

const GO: Runner = Runner {
    subcommands: &["test"],
    operands: Operands::GoPackages,
    single_dash: true,
    no_run: "-h -c -n -list",
    names: "-run --run -test.run",
    folder: "-C",
    limits: "-short -skip",
    extras: "-tags",
    valued: "-tags -skip -count -timeout -p -parallel -cpu -bench -benchtime -coverprofile \
        -covermode -coverpkg -o -ldflags -gcflags -mod -shuffle -vet -list -fuzz -fuzztime \
        -cpuprofile -memprofile --format -f --junitfile --jsonfile",
    ..runner("go", Go, "go richgo")
};

pub(super) static RUNNERS: &[Runner] = &[
    Runner {
        operands: Operands::Paths,
        no_run: "-h -V --collect-only --collectonly --co --fixtures --markers --setup-only \
            --setup-plan --cache-show",
        names: "-k",
        limits: "-m --lf --last-failed --deselect --ignore --ignore-glob --testmon --sw",
        valued: "-m --deselect --ignore --ignore-glob -c -o -p -n -r -W --tb --maxfail --durations \
            --cov --cov-report --cov-config --cov-fail-under --timeout --rootdir --junitxml \
            --junit-xml --dist --color --capture --log-level --log-cli-level --import-mode \
            --basetemp --reruns --ds",
        ..runner("python", Python, "pytest py.test")
    },
    Runner {
        subcommands: &["discover", ""],
        names: "-k",
        valued: "-s --start-directory -p --pattern -t --top-level-directory",
        ..runner("python", Python, "unittest nose2")
    },
    Runner {
        subcommands: &["test"],
        names: "-k",
        limits: "--tag --exclude-tag",
        valued: "--tag --exclude-tag --settings --parallel -v --verbosity",
        ..runner("python", Python, "manage.py django-admin")
    },
    JEST,
    Runner { programs: "react-scripts craco", subcommands: &["test"], ..JEST },
    Runner {
        subcommands: &["run", "watch", "related", ""],
        no_run: "-h -v list init bench",
        names: "-t --testNamePattern",
        packages: "--project",
        folder: "-r --root",
        suites: "-c --config",
        limits: "--changed --shard --exclude --dir",
        valued: "--shard --exclude --dir --reporter --outputFile --environment --pool --mode \
            --maxWorkers --testTimeout --bail --retry",
        ..runner("vitest", JavaScript, "vitest")
    },
    Runner {
        subcommands: &["--test"],
        names: "--test-name-pattern",
        limits: "--test-only --test-skip-pattern --test-shard",
        valued: "--test-skip-pattern --test-shard --test-reporter --test-reporter-destination \
            --test-concurrency --test-timeout --import -r --require --loader --env-file",
        ..runner("node", JavaScript, "node tsx")
    },
    Runner {
        subcommands: &["test"],
        names: "-t --test-name-pattern",
        folder: "--cwd",
        limits: "--only",
        valued: "--timeout --preload --reporter --reporter-outfile --rerun-each",
        ..runner("bun", JavaScript, "bun")
    },
    Runner {
        subcommands: &["test"],
        no_run: "-h --no-run",
        names: "--filter",
        limits: "--ignore",
        valued: "-c --config --reporter",
        ..runner("deno", JavaScript, "deno")
    },
    Runner {
        no_run: "-h -V init --dry-run --list-reporters",
        names: "-g --grep -f --fgrep",
        limits: "-i --invert --ignore --exclude",
        valued: "--ignore --exclude -R --reporter -r --require -t --timeout -u --ui --config",
        ..runner("mocha", JavaScript, "mocha _mocha")
    },
    Runner { names: "-m --match", valued: "-T --timeout", ..runner("ava", JavaScript, "ava") },
    Runner {
        subcommands: &["test"],
        no_run: "-h --list --ui",
        names: "-g --grep",
        suites: "-c --config",
        limits: "--project --grep-invert --shard --last-failed --only-changed",
        valued: "--project --grep-invert --shard --reporter -j --workers --timeout --retries --trace",
        ..runner("playwright", JavaScript, "playwright")
    },
    Runner {
        subcommands: &["run"],
        operands: Operands::Ignored,
        names: "-s --spec",
        ..runner("cypress", JavaScript, "cypress")
    },
    Runner {
        subcommands: &["test", "t", "nextest run", "nextest r", "llvm-cov nextest", "insta test"],
        operands: Operands::Names,
        no_run: "-h --no-run --list",
        names: "-E --filterset --filter-expr",
        packages: "-p --package",
        folder: "--manifest-path",
        limits: "--lib --bin --bins --test --doc --example --examples --exclude --skip --ignored \
            --partition",
        extras: "--ignored",
        valued: "--bin --test --example --exclude --skip --partition -F --features -j --jobs \
            --target --target-dir --profile -P --color --config --message-format --test-threads \
            --format --retries --run-ignored -Z",
        ..runner("cargo", Rust, "cargo cross")
    },
    GO,
    Runner { programs: "gotestsum", subcommands: &[""], ..GO },
    Runner {
        operands: Operands::Paths,
        no_run: "-h -v --dry-run --init",
        names: "-e --example -E --example-matches",
        limits: "-t --tag --only-failures -n --next-failure --exclude-pattern -P --pattern",
        valued: "-t --tag --exclude-pattern -P --pattern -f --format -o --out -r --require -I \
            --seed --order",
        ..runner("rspec", Ruby, "rspec")
    },
    Runner {
        subcommands: &["test"],
        names: "-n --name",
        valued: "-s --seed",
        ..runner("minitest", Ruby, "rails")
    },
    Runner {
        subcommands: &["test", ""],
        no_run: "-h --list-tests --list-suites --list-groups --generate-configuration",
        names: "--filter",
        limits: "--testsuite --group --exclude-group",
        valued: "--testsuite --group --exclude-group -c --configuration --bootstrap -d --log-junit",
        ..runner("phpunit", Php, "phpunit pest paratest")
    },
    Runner { subcommands: &["test"], names: "--filter", ..runner("phpunit", Php, "artisan") },
    Runner {
        subcommands: &["test"],
        operands: Operands::Paths,
        limits: "--only --exclude --failed --stale",
        extras: "--include",
        valued: "--only --exclude --include --seed --max-failures --max-cases --timeout",
        ..runner("mix", Elixir, "mix")
    },
    Runner {
        subcommands: &["test"],
        no_run: "-h -l --list-tests list",
        names: "--filter",
        folder: "--package-path",
        limits: "--skip",
        valued: "--skip -c --configuration",
        ..runner("swift", Swift, "swift")
    },
    Runner {
        subcommands: &["test"],
        names: "-n --name -N --plain-name",
        limits: "-t --tags -x --exclude-tags",
        valued: "-t --tags -x --exclude-tags -r --reporter -j --concurrency -p --platform",
        ..runner("dart", Dart, "dart flutter")
    },
    Runner {
        name: "dotnet",
        programs: "dotnet",
        subcommands: &["test"],
        operands: Operands::Ignored,
        no_run: "-h -t --list-tests",
        names: "--filter",
        ..PLAIN
    },
    Runner {
        name: "ctest",
        programs: "ctest",
        operands: Operands::Ignored,
        no_run: "-h -N --show-only",
        names: "-R --tests-regex",
        limits: "-E --exclude-regex -L --label-regex --rerun-failed",
        valued: "-E --exclude-regex -L --label-regex -C -j",
        ..PLAIN
    },
    Runner {
        name: "bats",
        programs: "bats",
        no_run: "-h -v -c --count",
        names: "-f --filter",
        valued: "-j --jobs -F --formatter",
        ..PLAIN
    },
];
