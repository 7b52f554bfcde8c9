//! Every ecosystem's lock files.

#[derive(Debug)]
pub struct Lockfile {
    pub name: &'static str,
    /// The command that brings it up to date.
    pub update: &'static str,
}

const fn lock(name: &'static str, update: &'static str) -> Lockfile {
    Lockfile { name, update }
}

/// A name that starts with `*` stands for every name with that ending.
const LOCKFILES: &[Lockfile] = &[
    // JavaScript
    lock("package-lock.json", "npm install"),
    lock("npm-shrinkwrap.json", "npm install"),
    lock("pnpm-lock.yaml", "pnpm install"),
    lock("yarn.lock", "yarn install"),
    lock("bun.lock", "bun install"),
    lock("bun.lockb", "bun install"),
    lock("aube-lock.yaml", "aube install"),
    lock("deno.lock", "deno install"),
    // Python
    lock("uv.lock", "uv lock"),
    lock("poetry.lock", "poetry lock"),
    lock("pdm.lock", "pdm lock"),
    lock("Pipfile.lock", "pipenv lock"),
    lock("pylock.toml", "pip lock ."),
    lock("pixi.lock", "pixi install"),
    lock("conda-lock.yml", "conda-lock lock"),
    lock("requirements.lock", "rye lock"),
    lock("requirements-dev.lock", "rye lock"),
    lock("*.py.lock", "uv lock --script SCRIPT"),
    // Rust and Go
    lock("Cargo.lock", "cargo update --workspace"),
    lock("go.sum", "go mod tidy"),
    lock("go.work.sum", "go work sync"),
    lock("Gopkg.lock", "dep ensure"),
    // Ruby, PHP and Perl
    lock("Gemfile.lock", "bundle install"),
    lock("gems.locked", "bundle install"),
    lock("*.gemfile.lock", "bundle exec appraisal install"),
    lock("composer.lock", "composer update --lock"),
    lock("symfony.lock", "composer install"),
    lock("cpanfile.snapshot", "carton install"),
    // Erlang's machine
    lock("mix.lock", "mix deps.get"),
    lock("rebar.lock", "rebar3 get-deps"),
    // The JVM and .NET
    lock("*gradle.lockfile", "./gradlew dependencies --write-locks"),
    lock("build.sbt.lock", "sbt dependencyLockWrite"),
    lock("packages.lock.json", "dotnet restore --force-evaluate"),
    lock("paket.lock", "dotnet paket install"),
    // C and C++
    lock("conan.lock", "conan lock create ."),
    lock("vcpkg-lock.json", "vcpkg install"),
    lock("MODULE.bazel.lock", "bazel mod deps --lockfile_mode=update"),
    // Swift and Dart
    lock("Package.resolved", "swift package resolve"),
    lock("Podfile.lock", "pod install"),
    lock("Cartfile.resolved", "carthage update"),
    lock("pubspec.lock", "dart pub get"),
    // Other languages
    lock("cabal.project.freeze", "cabal freeze"),
    lock("stack.yaml.lock", "stack build --dry-run"),
    lock("*.opam.locked", "opam lock ."),
    lock("renv.lock", "Rscript -e 'renv::snapshot()'"),
    lock("shard.lock", "shards install"),
    lock("nimble.lock", "nimble lock"),
    lock("dub.selections.json", "dub upgrade --missing-only"),
    lock("lake-manifest.json", "lake update"),
    lock("luarocks.lock", "luarocks make --pin"),
    lock("spago.lock", "spago install"),
    // Tools and infrastructure
    lock("flake.lock", "nix flake lock"),
    lock("devbox.lock", "devbox install"),
    lock("devenv.lock", "devenv update"),
    lock("mise.lock", "mise lock"),
    lock("buf.lock", "buf dep update"),
    lock("Chart.lock", "helm dependency update"),
    lock(".terraform.lock.hcl", "terraform providers lock"),
    lock("Berksfile.lock", "berks install"),
    lock("jsonnetfile.lock.json", "jb install"),
    lock("*devcontainer-lock.json", "devcontainer upgrade --workspace-folder ."),
];

/// The lock file with this name, in any letter case.
pub fn named(file_name: &str) -> Option<&'static Lockfile> {
    let name = file_name.as_bytes();
    LOCKFILES.iter().find(|lockfile| match lockfile.name.as_bytes() {
        [b'*', ending @ ..] => {
            name[name.len().saturating_sub(ending.len())..].eq_ignore_ascii_case(ending)
        }
        whole => name.eq_ignore_ascii_case(whole),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lock_files_are_known_by_name_in_any_case() {
        let update = |name| named(name).map(|lockfile| lockfile.update);
        assert_eq!(update("PNPM-LOCK.yaml"), Some("pnpm install"));
        assert_eq!(update("rails_7.gemfile.lock"), Some("bundle exec appraisal install"));
        assert_eq!(update("gradle.lockfile"), update("settings-gradle.lockfile"));
        for other in ["lock.yaml", "index.lock", "my-package-lock.json", "lock", ""] {
            assert_eq!(update(other), None, "{other}");
        }
    }
}
