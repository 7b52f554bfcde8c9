//! Which commands are test runs, and which runs cover which.

use hookkit::stack::test_runners::{Selection, recognise};

use crate::support::Sandbox;

fn project() -> Sandbox {
    let sandbox = Sandbox::folder("shop");
    for file in ["tests/test_cart.py", "tests/test_tax.py", "src/cart.test.js", "cart/cart.go"] {
        sandbox.write(file, "");
    }
    sandbox
}

fn select(sandbox: &Sandbox, command: &str) -> Option<Selection> {
    recognise(&shlex::split(command).unwrap(), &sandbox.repo)
}

#[test]
fn runs_are_told_from_their_look_alikes() {
    let sandbox = project();
    let runs = "pytest; python3.12 -m pytest -x; .venv/bin/pytest -q; coverage run -m pytest; \
        python -m unittest discover -s tests; python manage.py test; tox; tox -e py311; jest --ci; \
        vitest; c8 mocha; node --test; bun test; bun run test; deno test -A; deno task test; \
        playwright test; cargo +nightly test --locked; cargo nextest run; go test ./...; \
        gotestsum; rspec; bin/rails test; rake spec; phpunit; php artisan test; mix test; \
        dotnet test; swift test; flutter test; ctest; bats tests; npm t; npm run test:unit; \
        pnpm -r test; pnpm --filter api test; yarn workspace api test; turbo run lint test; \
        nx run-many -t test; nx run api:test; make -j4 check; just test; mise run test:ci; \
        ./mvnw -q verify; ./gradlew :api:integrationTest; bazel test //...; ./run_tests.sh; \
        bash tests/run.sh; python tests/test_cart.py; node src/cart.test.js";
    let others = "pytest --collect-only; pytest --version; python -m pip install pytest; \
        jest --listTests; vitest list; playwright install; playwright test --list; node app.js; \
        node --check src/cart.test.js; cargo test --no-run; cargo test -- --list; cargo build; \
        cargo nextest list; go test -c ./cart; go test -list .; go vet ./...; rspec --dry-run; \
        tox -e lint; npm install jest; npm run build:test; npm run test:types; npm run check; \
        yarn add vitest; make -n test; make clean; mvn package -DskipTests; \
        ./gradlew build -x test; ./gradlew testClasses; test -f x; /usr/bin/test -f x; \
        cat tests/test_cart.py; ./run_tests.sh --help; ./latest.sh; python -c test";
    for (commands, is_run) in [(runs, true), (others, false)] {
        let wrong = commands.split("; ").filter(|it| select(&sandbox, it).is_some() != is_run);
        assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
    }
}

/// `>` is "covers, and is not covered by", `=` both ways, and `!` neither.
const COVERAGE: &str = "
    pytest = pytest -x -q --tb short tests/
    pytest > pytest tests/test_cart.py
    pytest > pytest -k total
    pytest > pytest -m 'not slow'
    pytest > pytest --lf
    pytest tests/test_cart.py > pytest tests/test_cart.py::test_total
    pytest tests/test_cart.py::test_a ! pytest tests/test_cart.py::test_all
    pytest tests/test_cart.py ! pytest tests/test_tax.py
    pytest ! jest
    pytest ! npm test
    make test > pytest
    jest = jest --config jest.config.ts --no-coverage
    jest ! jest --config e2e.json
    jest > jest --testPathPattern=cart
    jest cart.test > jest src/cart.test.js
    vitest = vitest run --reporter verbose
    vitest ! playwright test
    cargo test = cargo nextest run --workspace
    cargo test = cargo test -- --nocapture --test-threads 1
    cargo test > cargo test -p cart
    cargo test > cargo test --lib
    cargo test cart > cargo test cart::total
    cargo test ! cargo test -- --ignored
    go test ./... > go test
    go test ./... > go test -v ./cart -count=1
    go test ./cart > go test ./cart -run TestTotal
    go test -run 'TestA|TestB' ./cart > go test ./cart -run '^TestA$'
    go test -tags=integration ./... > go test ./...
    npm test = pnpm run test:ci
    npm test > npm run test:unit
    npm test > npm test -- -t total
    npm test ! npm run test:e2e
    turbo run test > turbo run test --filter=api
    mise run test > mise run test -- -run TestTotal
    mvn test > mvn test -Dtest=CartTest
    mvn test > mvn -pl api test
    ./gradlew test > ./gradlew :api:test --tests CartTest";

#[test]
fn a_run_covers_the_runs_that_it_includes() {
    let sandbox = project();
    for row in COVERAGE.lines().skip(1) {
        let signs = [(" > ", (true, false)), (" = ", (true, true)), (" ! ", (false, false))];
        let split = |(sign, expected)| Some((row.split_once(sign)?, expected));
        let ((left, right), expected) = signs.into_iter().find_map(split).unwrap();
        let (left, right) = (select(&sandbox, left).unwrap(), select(&sandbox, right).unwrap());
        assert_eq!((left.covers(&right), right.covers(&left)), expected, "{row}");
    }
}
