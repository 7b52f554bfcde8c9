//! HTTP requests that do what a hazardous command would, through the service's API.

use super::cloud::RESOURCE;
use super::publishing::REPOSITORY;
use super::{Hazard, Kind};
use crate::programs::options::Options;

/// Globs of addresses without their scheme, and what a `DELETE` of each does.
const DELETES: &[(&str, Kind, &str)] = &[
    ("{api.github.com/,*/api/v1/,*/api/v3/,}repos/*/*", Kind::Repository, REPOSITORY),
    ("{**/,}repos/*/*/git/refs/heads/{main,master}", Kind::Repository, "delete the default branch"),
    ("*gitlab*/api/v4/projects/*", Kind::Repository, REPOSITORY),
    ("*:9200/{_all,[!_]*}", Kind::Database, "delete a search index and all its documents"),
    ("*:5984/[!_]*", Kind::Database, "delete a database and all its documents"),
    ("*:6333/collections/*", Kind::Database, "drop a collection and all its documents"),
    ("*.{firebaseio.com,firebasedatabase.app}/.json", Kind::Database, "empty a hosted database"),
    (
        "{api,console,rest}.{cloudflare,digitalocean,heroku,hetzner,linode,machines,neon,netlify,\
         planetscale,render,runpod,supabase,turso,vercel,vultr}.*/**/{apps,databases,droplets,\
         instances,pods,projects,servers,services,sites,volumes,zones}/*",
        Kind::Cloud,
        RESOURCE,
    ),
];

/// Railway's API is GraphQL, so the body says what happens.
const MUTATIONS: [&str; 4] =
    ["volumeDelete", "projectDelete", "environmentDelete", "serviceDelete"];

pub fn hazard(program: &str, args: &[String]) -> Option<Hazard> {
    if !matches!(program, "curl" | "wget" | "gh" | "http" | "https" | "xh") {
        return None;
    }
    let options = Options::parse(args, "-X --request --method -H --header -u -d -o");
    // ClickHouse takes SQL as the body of a request, and Supabase and D1 take it inside JSON.
    let takes_sql =
        |url: &&str| url.contains(":8123") || url.contains("/database/") && url.ends_with("/query");
    if options.operands.iter().any(takes_sql) {
        let in_json = args.iter().filter(|arg| arg.starts_with('{')).flat_map(|arg| arg.split('"'));
        return args.iter().map(String::as_str).chain(in_json).flat_map(super::sql::scan).next();
    }
    let method = options.value("-X --request --method").or(options.operands.first().copied())?;
    if method.eq_ignore_ascii_case("delete") {
        return options.operands.iter().find_map(|url| deletion(url));
    }
    let mentions = |text: &str| args.iter().any(|arg| arg.contains(text));
    if mentions("/_delete_by_query") && mentions("match_all") {
        return Some(Hazard::new(Kind::Database, "delete every document of a search index"));
    }
    let is_mutation = mentions("backboard.railway.")
        && mentions("mutation")
        && MUTATIONS.into_iter().any(mentions);
    is_mutation.then(|| Hazard::new(Kind::Cloud, RESOURCE))
}

fn deletion(url: &str) -> Option<Hazard> {
    let address = url.split_once("://").map_or(url, |(_, rest)| rest);
    let address = address.split('?').next()?.trim_matches('/');
    let (_, kind, stake) =
        DELETES.iter().find(|(glob, ..)| fast_glob::glob_match(glob, address))?;
    Some(Hazard::new(*kind, *stake))
}
