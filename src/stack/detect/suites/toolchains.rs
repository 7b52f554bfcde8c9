//! Ecosystems whose test command follows from the manifest.

use super::{Ecosystem, Place, Suite, is_member, tasks};
use crate::text;

const NEVER: fn(Place, &Suite, Place) -> bool = |_, _, _| false;
const ALWAYS: fn(Place, &Suite, Place) -> bool = |_, _, _| true;

pub(super) const ALL: &[Ecosystem] = &[
    Ecosystem { commands: "cargo test, nextest run, llvm-cov", suite: cargo, folds: folds_crate },
    // `./...` stops at a module's edge, even under a `go.work`.
    Ecosystem { commands: "go test, gotestsum, ginkgo", suite: go, folds: NEVER },
    Ecosystem { commands: "rspec, rake, rails", suite: ruby, folds: NEVER },
    Ecosystem { commands: "phpunit, pest, artisan test, composer", suite: php, folds: NEVER },
    Ecosystem { commands: "mix test", suite: mix, folds: folds_umbrella },
    Ecosystem { commands: "gradle, gradlew, mvn, mvnw, sbt", suite: jvm, folds: folds_module },
    Ecosystem { commands: "dotnet test", suite: dotnet, folds: ALWAYS },
    Ecosystem { commands: "ctest, cmake, meson test, bazel test", suite: native, folds: ALWAYS },
    Ecosystem { commands: "swift test, xcodebuild", suite: swift, folds: NEVER },
    Ecosystem { commands: "dart test, flutter test, melos", suite: dart, folds: folds_melos },
    Ecosystem { commands: "zig build", suite: zig, folds: ALWAYS },
];

fn cargo(place: Place) -> Option<Suite> {
    let manifest = place.find("Cargo.toml")?;
    if is_side_crate(place) && !has_rust_tests(place) {
        return None;
    }
    let runner = if place.has(".config/nextest.toml") { "cargo nextest run" } else { "cargo test" };
    let members = place.strings(&manifest, "/workspace/members");
    let scope = if members.iter().any(|member| member != ".") { " --workspace" } else { "" };
    Some(Suite::new(format!("{runner}{scope}"), manifest))
}

/// A helper below a crate, or a library that another language loads and usually tests.
fn is_side_crate(place: Place) -> bool {
    let has = |place: Place, pointer| place.find_key("Cargo.toml", pointer).is_some();
    let above_has = |pointer| place.and_above().skip(1).any(|above| has(above, pointer));
    let is_binding = place.strings("Cargo.toml", "/lib/crate-type") == ["cdylib"];
    !place.is_top() && !above_has("/workspace") && (is_binding || above_has("/package"))
}

fn has_rust_tests(place: Place) -> bool {
    let has_test = |source: &str| source.contains("test]") || source.contains("cfg(test)");
    place.and_below().any(|it| it.matching("*.rs").iter().any(|file| has_test(&it.text(file))))
}

/// Cargo refuses a crate below a workspace that is neither a member, nor excluded, nor its own.
fn folds_crate(root: Place, _: &Suite, member: Place) -> bool {
    let is_workspace = |place: Place| place.find_key("Cargo.toml", "/workspace").is_some();
    let excluded = root.strings("Cargo.toml", "/workspace/exclude");
    let is_excluded = |place: Place| is_member(&excluded, &place.path_from(root));
    is_workspace(root) && !is_workspace(member) && !member.and_above().any(is_excluded)
}

fn go(place: Place) -> Option<Suite> {
    let manifest = place.find("go.mod")?;
    let is_outermost = !place.and_above().skip(1).any(|above| above.has("go.mod"));
    let has_tests = is_outermost || place.find_own("*_test.go", "go.mod").is_some();
    has_tests.then(|| Suite::new("go test ./...", manifest))
}

fn ruby(place: Place) -> Option<Suite> {
    place.find("Gemfile gems.rb *.gemspec Rakefile")?;
    let bundled = if place.has("Gemfile gems.rb") { "bundle exec " } else { "" };
    let specs = place.find(".rspec spec/spec_helper.rb spec/*_spec.rb");
    let specs = specs.or_else(|| place.find_word("Gemfile *.gemspec", "rspec rspec-rails"));
    if let Some(file) = specs.filter(|_| place.has_folder("spec") || !place.has_folder("test")) {
        return Some(Suite::new(format!("{bundled}rspec"), file));
    }
    if place.has("bin/rails") && place.has_folder("test") {
        return Some(Suite::new("bin/rails test", "bin/rails"));
    }
    let rakefile = place.find_word("Rakefile", "TestTask test")?;
    Some(Suite::new(format!("{bundled}rake test"), rakefile))
}

fn php(place: Place) -> Option<Suite> {
    let manifest = place.find("composer.json")?;
    let requires = |package| place.find_key(&manifest, &format!("/require-dev/{package}"));
    tasks::of_file(place, &manifest, "composer").or_else(|| {
        let pest = requires("pestphp~1pest");
        let command = match (place.has("artisan"), &pest) {
            (true, _) => "php artisan test",
            (false, Some(_)) => "vendor/bin/pest",
            (false, None) => "vendor/bin/phpunit",
        };
        let config = place.find("phpunit.xml phpunit.xml.dist phpunit.dist.xml");
        Some(Suite::new(command, config.or(pest).or_else(|| requires("phpunit~1phpunit"))?))
    })
}

fn mix(place: Place) -> Option<Suite> {
    Some(Suite::new("mix test", place.find("mix.exs")?))
}

fn folds_umbrella(root: Place, _: &Suite, _: Place) -> bool {
    root.find_word("mix.exs", "apps_path").is_some()
}

const GRADLE_FILES: &str = "build.gradle build.gradle.kts settings.gradle settings.gradle.kts";

fn jvm(place: Place) -> Option<Suite> {
    let (gradle, maven) = (place.find(GRADLE_FILES), place.find("pom.xml"));
    let file = gradle.clone().or(maven.clone()).or_else(|| place.find("build.sbt"))?;
    let has_sources = |fits: fn(&str) -> bool| {
        let mut sources = place.and_below().filter(|below| below.path.ends_with("src"));
        sources.any(|src| src.folders.iter().any(|name| fits(name)))
    };
    // The `android` folder of a Flutter or React Native app has a build, and rarely tests.
    if !place.is_top() && !has_sources(|name| name == "test" || name.ends_with("Test")) {
        return None;
    }
    let wrapped = |wrapper, plain: &str| match place.has(wrapper) {
        true => format!("./{wrapper}"),
        false => plain.to_owned(),
    };
    if let Some(pom) = maven.filter(|_| !place.has("gradlew") || place.has("mvnw")) {
        return Some(Suite::new(format!("{} test", wrapped("mvnw", "mvn")), pom));
    }
    if gradle.is_none() {
        return Some(Suite::new("sbt test", file));
    }
    // Kotlin Multiplatform has a task for each target and none called `test`.
    let task = if has_sources(|name| name == "commonTest") { "check" } else { "test" };
    Some(Suite::new(format!("{} {task}", wrapped("gradlew", "gradle")), file))
}

fn folds_module(root: Place, _: &Suite, member: Place) -> bool {
    let has_modules = root.find_word("pom.xml", "modules").is_some()
        || root.has("settings.gradle settings.gradle.kts build.sbt");
    has_modules && !member.has("gradlew")
}

const DOTNET_PROJECTS: &str = "*.csproj *.fsproj *.vbproj";

fn dotnet(place: Place) -> Option<Suite> {
    let naming = |target: &str| format!("dotnet test {}", text::quote(target));
    let solutions = place.matching("*.sln *.slnx");
    // The shortest name is the whole product's: `Shop.sln` beside `Shop.Samples.sln`.
    if let Some(solution) = solutions.iter().min_by_key(|name| name.len()) {
        place.and_below().find_map(dotnet_test_project)?;
        // `dotnet` will not choose among several.
        let is_only = solutions.len() == 1 && !place.has(DOTNET_PROJECTS);
        let command = if is_only { "dotnet test".to_owned() } else { naming(solution) };
        return Some(Suite::new(command, solution));
    }
    if let Some(project) = dotnet_test_project(place) {
        return Some(Suite::new("dotnet test", project));
    }
    // A folder of tests is never a package, so the top speaks for a project in one.
    let mut in_tests = place.is_top().then(|| place.and_below())?.filter(|below| below.in_tests());
    in_tests
        .find_map(|it| Some(Suite::new(naming(&it.path_from(place)), dotnet_test_project(it)?)))
        .filter(|_| !place.and_below().any(|below| below.has("*.sln *.slnx")))
}

fn dotnet_test_project(place: Place) -> Option<String> {
    let mut projects = place.matching(DOTNET_PROJECTS).into_iter();
    let named = projects.find(|name| name.contains("Test") || name.contains("Specs"));
    named.or_else(|| place.find_word(DOTNET_PROJECTS, "xunit nunit mstest tunit IsTestProject"))
}

fn native(place: Place) -> Option<Suite> {
    const BUILDS: &[(&str, &str, &str)] = &[
        ("CMakeLists.txt", "enable_testing CTest add_test", "ctest --test-dir build"),
        ("meson.build", "test", "meson test -C build"),
        ("Makefile.am", "TESTS check_PROGRAMS", "make check"),
    ];
    // A build file beside another ecosystem's manifest is a second way to build the same code.
    if place.has("Package.swift") {
        return None;
    }
    let built = BUILDS.iter().find_map(|(file, words, command)| {
        place.find(file)?;
        place.and_below().find_map(|below| below.find_word(file, words))?;
        Some(Suite::new(*command, *file))
    });
    let declares_tests = |below: Place| {
        below.matching("BUILD BUILD.bazel").iter().any(|file| below.text(file).contains("test("))
    };
    let bazel = || {
        let workspace = place.find("MODULE.bazel WORKSPACE WORKSPACE.bazel");
        workspace.filter(|_| place.and_below().any(declares_tests))
    };
    built.or_else(|| Some(Suite::new("bazel test //...", bazel()?)))
}

fn swift(place: Place) -> Option<Suite> {
    Some(Suite::new("swift test", place.find_word("Package.swift", "testTarget")?))
}

fn dart(place: Place) -> Option<Suite> {
    let manifest = place.find("pubspec.yaml")?;
    let has = |pointer| place.find_key(&manifest, pointer).is_some();
    let melos = [("melos.yaml", "/scripts"), ("pubspec.yaml", "/melos/scripts")];
    let task = melos.iter().find_map(|(file, at)| tasks::of_table(place, file, at, "melos run"));
    let is_flutter = has("/dependencies/flutter") || has("/dev_dependencies/flutter_test");
    let command = if is_flutter { "flutter test" } else { "dart test" };
    let has_tests = place.has_folder("test") || !is_flutter && has("/dev_dependencies/test");
    task.or_else(|| has_tests.then(|| Suite::new(command, manifest.clone())))
}

fn folds_melos(_: Place, suite: &Suite, _: Place) -> bool {
    suite.command.starts_with("melos")
}

fn zig(place: Place) -> Option<Suite> {
    Some(Suite::new("zig build test", place.find_word("build.zig", "addTest")?))
}
