//! The modules of a crate have a plain order: each imports only earlier ones.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// The crates and modules whose parts keep the order of their table in `docs/architecture.md`.
const ORDERED: &[&str] = &["ir-syntax", "server", "server::lsp"];
/// The folders in which, at any depth, no modules import each other in a circle.
const FOLDERS_WITHOUT_CIRCLES: &[&str] =
    &["ir-syntax/src", "optimizer/src/prove", "optimizer/src/run", "server/src/lsp"];

/// The names that lead from a crate's root to a module, or to something in one.
type Route = Vec<String>;

#[derive(Default)]
struct Source {
    imports: Vec<Route>,
    /// What it only passes on with `pub use`, by name.
    exports: BTreeMap<String, Route>,
}

struct Crate(BTreeMap<Route, Source>);

impl Crate {
    fn read(name: &str) -> Self {
        let mut files = Vec::new();
        collect_files(&root().join(name).join("src"), &[], &mut files);
        let modules: BTreeSet<Route> = files.iter().map(|(module, _)| module.clone()).collect();
        Self(files.iter().map(|(module, text)| (module.clone(), Source::new(module, text, &modules))).collect())
    }

    /// The module that defines what a route leads to.
    fn home(&self, route: &[String]) -> Route {
        let depth = (0..=route.len()).rfind(|&depth| self.0.contains_key(&route[..depth])).unwrap();
        let passed_on = route.get(depth).and_then(|name| self.0[&route[..depth]].exports.get(name));
        passed_on.map_or_else(|| route[..depth].to_vec(), |further| self.home(further))
    }

    /// Each import as a pair of neighbours in one folder. The folder's `mod.rs` is one of them.
    fn edges(&self) -> BTreeSet<(Route, Route)> {
        let mut edges = BTreeSet::new();
        for (module, source) in &self.0 {
            for target in source.imports.iter().map(|import| self.home(import)).filter(|target| target != module) {
                let shared = module.iter().zip(&target).take_while(|(one, other)| one == other).count();
                let neighbour = |route: &Route| route[..route.len().min(shared + 1)].to_vec();
                edges.insert((neighbour(module), neighbour(&target)));
            }
        }
        edges
    }
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn collect_files(folder: &Path, module: &[String], files: &mut Vec<(Route, String)>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let child = [module, &[name.to_owned()]].concat();
        if path.is_dir() {
            collect_files(&path, &child, files);
        } else if path.extension().is_some_and(|extension| extension == "rs") && name != "main" {
            let route = if matches!(name, "mod" | "lib") { module.to_vec() } else { child };
            files.push((route, fs::read_to_string(&path).unwrap()));
        }
    }
}

impl Source {
    fn new(module: &[String], text: &str, modules: &BTreeSet<Route>) -> Self {
        let lines = text.lines().take_while(|line| *line != "#[cfg(test)]");
        let code: Vec<&str> = lines.map(|line| line.split("//").next().unwrap()).collect();
        let (code, mut source) = (code.join("\n"), Self::default());
        let mut rest = &code[..];
        while let Some(start) = rest.find(is_in_word) {
            let line = code[..code.len() - rest.len() + start].rsplit('\n').next().unwrap();
            rest = &rest[start..];
            for path in take_paths(&mut rest).into_iter().filter(|path| path.len() > 1) {
                let Some(route) = absolute(module, &path, modules) else { continue };
                if line.starts_with("pub") && line.ends_with(" use ") {
                    source.exports.insert(path[path.len() - 1].clone(), route);
                } else {
                    source.imports.push(route);
                }
            }
        }
        source
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Reads `a::{b, c::d}` as two paths.
fn take_paths(rest: &mut &str) -> Vec<Route> {
    if let Some(inside) = rest.strip_prefix('{') {
        *rest = inside;
        let mut paths = Vec::new();
        while let Some(next) = rest.find(|next| is_in_word(next) || next == '}').filter(|&at| &rest[at..=at] != "}") {
            *rest = &rest[next..];
            paths.extend(take_paths(rest));
        }
        *rest = rest.split_once('}').map_or("", |(_, after)| after);
        return paths;
    }
    let (word, after) = rest.split_at(rest.find(|next| !is_in_word(next)).unwrap_or(rest.len()));
    *rest = after.strip_prefix("::").unwrap_or(after);
    let tails = if after.starts_with("::") { take_paths(rest) } else { vec![Route::new()] };
    tails.into_iter().map(|tail| [vec![word.to_owned()], tail].concat()).collect()
}

/// `None` for a path into another crate, or one that starts at something imported.
fn absolute(module: &[String], path: &[String], modules: &BTreeSet<Route>) -> Option<Route> {
    match &path[0][..] {
        "crate" => Some(path[1..].to_vec()),
        "self" => Some([module, &path[1..]].concat()),
        "super" => {
            let steps = path.iter().take_while(|name| *name == "super").count();
            Some([&module[..module.len().checked_sub(steps)?], &path[steps..]].concat())
        }
        _ => modules.contains(&[module, &path[..1]].concat()).then(|| [module, path].concat()),
    }
}

/// The edges that are left when modules that import nothing, or that nothing imports, are taken away again and again.
fn circles(mut edges: BTreeSet<(Route, Route)>) -> Vec<String> {
    loop {
        let (importers, imported): (BTreeSet<Route>, BTreeSet<Route>) = edges.iter().cloned().unzip();
        let count = edges.len();
        edges.retain(|(from, to)| imported.contains(from) && importers.contains(to));
        if edges.len() == count {
            return edges.iter().map(|(from, to)| format!("{} -> {}", from.join("::"), to.join("::"))).collect();
        }
    }
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    for folder in FOLDERS_WITHOUT_CIRCLES {
        let names: Route = folder.split('/').map(str::to_owned).collect();
        let mut by_folder = BTreeMap::<Route, BTreeSet<_>>::new();
        for (from, to) in Crate::read(&names[0]).edges() {
            let parent = from.iter().zip(&to).take_while(|(one, other)| one == other).map(|(name, _)| name.clone());
            by_folder.entry(parent.collect()).or_default().insert((from, to));
        }
        by_folder.retain(|parent, _| parent.starts_with(&names[2..]));
        assert!(!by_folder.is_empty(), "no imports were found in {folder}");
        let found: Vec<String> = by_folder.into_values().flat_map(circles).collect();
        assert!(found.is_empty(), "circles in {folder}:\n{}", found.join("\n"));
    }
}

#[test]
fn modules_keep_the_documented_order() {
    let manual = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    for name in ORDERED {
        let section = manual.split_once(&format!("## `{name}`")).unwrap().1;
        let rows = section.lines().skip_while(|line| !line.starts_with('|')).take_while(|line| line.starts_with('|'));
        let order: Vec<&str> =
            rows.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2)).collect();
        let place = |module: &str| {
            order.iter().position(|listed| *listed == module).unwrap_or_else(|| panic!("`{module}` has no row"))
        };
        let route: Route = name.split("::").map(str::to_owned).collect();
        for (from, to) in Crate::read(&route[0]).edges() {
            if let (Some([from]), Some([to])) = (from.strip_prefix(&route[1..]), to.strip_prefix(&route[1..])) {
                assert!(place(to) < place(from), "in {name}, `{from}` imports `{to}`, which comes later");
            }
        }
    }
}
