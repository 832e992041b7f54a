//! The settings files of a setup, and copies of them with parts cut out.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::PermissionMode;
use super::survey::DECIDING_EVENTS;
use crate::agent::dialect::folder_in;
use crate::agent::{Agent, Settings};
use crate::error::{Error, Result};
use crate::text::{io_error, is_same};

pub(crate) const MANAGED_FOLDER: &str = "/etc/claude-code";
const PROJECT_FILE: &str = ".claude/settings.json";
const LOCAL_FILE: &str = ".claude/settings.local.json";
/// The settings that say what becomes of a call.
const DECIDING_KEYS: [&str; 4] = ["permissions", "hooks", "enabledPlugins", "sandbox"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Level {
    Managed,
    User,
    Project,
    Local,
    /// The local settings of the repository's main working tree, for a project that is elsewhere in it.
    Shared,
}

#[derive(Debug, Clone)]
pub(super) struct Layer {
    level: Level,
    pub path: PathBuf,
    bytes: Vec<u8>,
    pub settings: Value,
}

/// What is taken out of the settings for one start of the agent.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Cut<'a> {
    /// Only hooks that run in the background. They decide nothing, and their failures would look
    /// like those of hooks that do.
    Nothing,
    RulesAndHooks,
    /// Every allow rule but these.
    AllowRulesBut(&'a [&'a str]),
}

#[derive(Debug, Clone)]
pub(crate) struct Layers {
    /// The real project.
    pub project: PathBuf,
    pub(super) layers: Vec<Layer>,
    /// Whether one file was named, and every other is kept from the agent.
    is_alone: bool,
    moved_config: Option<PathBuf>,
    checkout: Option<PathBuf>,
}

impl Layers {
    /// All that applies to this user in a folder, or one file alone.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let unreadable = |cause| io_error("read", path, cause);
        let is_alone = !fs::metadata(path).map_err(unreadable)?.is_dir();
        let user = Agent::Claude.user_settings()?;
        let is_users = is_same(path, &user);
        let mut project = path.to_owned();
        let mut files = Vec::new();
        if is_alone {
            let absolute = std::path::absolute(path).map_err(unreadable)?;
            let belongs = !is_users && Agent::owning(&absolute) == Some(Agent::Claude);
            let owner = absolute.ancestors().nth(2).filter(|_| belongs);
            project = owner.unwrap_or(Path::new(".")).to_owned();
            let level = if is_users {
                Level::User
            } else {
                Level::Project
            };
            files.push((level, path.to_owned()));
        } else {
            files.extend(managed_files().map(|file| (Level::Managed, file)));
            files.push((Level::User, user));
            files.push((Level::Project, path.join(PROJECT_FILE)));
            files.push((Level::Local, path.join(LOCAL_FILE)));
            if !path.join(LOCAL_FILE).exists() {
                files
                    .extend(main_checkout(path).map(|root| (Level::Shared, root.join(LOCAL_FILE))));
            }
            files.retain(|(_, file)| file.exists());
            files.dedup_by(|(_, later), (_, earlier)| is_same(later, earlier));
        }
        let project = project.canonicalize().map_err(unreadable)?;
        let layers = files.into_iter().map(Layer::read);
        Ok(Self {
            layers: layers.collect::<Result<_>>()?,
            is_alone,
            moved_config: folder_in("CLAUDE_CONFIG_DIR"),
            checkout: main_checkout(&project),
            project,
        })
    }

    /// Fails for a path that is no setup. The agent would find no rules there, and that looks safe.
    pub(crate) fn refuse_other_paths(&self) -> Result<()> {
        let is_among_settings = |file: &Path| Agent::owning(file) == Some(Agent::Claude);
        if !self.is_alone {
            if !is_among_settings(&self.project.join("settings.json")) {
                return Ok(());
            }
            let error = Error::usage("this is a folder of settings, and no project");
            let help = "name the folder that it is in, or one of its files";
            return Err(error.at(self.project.display()).help(help));
        }
        let Layer { path, settings, .. } = &self.layers[0];
        let is_empty = settings.as_object().is_some_and(|keys| keys.is_empty());
        let decides = DECIDING_KEYS.iter().any(|&key| !settings[key].is_null());
        if is_empty || decides || is_among_settings(path) {
            return Ok(());
        }
        let message = format!("this file has none of `{}`", DECIDING_KEYS.join("`, `"));
        let help = "name a settings file. To measure no rules, name one that holds {}";
        Err(Error::input(message).at(path.display()).help(help))
    }

    /// The way up to another folder's settings, if this one has none. The agent doesn't look there.
    pub(crate) fn unread_above(&self) -> Option<String> {
        if self.layers.iter().any(|it| it.level == Level::Project) || self.is_alone {
            return None;
        }
        let is_unread = |folder: &Path| {
            let file = folder.join(PROJECT_FILE);
            file.exists() && !self.paths().iter().any(|read| is_same(read, &file))
        };
        let levels = self.project.ancestors().position(is_unread)?;
        Some("../".repeat(levels) + PROJECT_FILE)
    }

    pub(crate) fn paths(&self) -> Vec<&Path> {
        self.layers.iter().map(|layer| &*layer.path).collect()
    }

    /// The mode that the files ask for. Managed settings win, and else the last file that has one.
    pub(crate) fn mode(&self) -> PermissionMode {
        let mut layers: Vec<&Layer> = self.layers.iter().collect();
        layers.sort_by_key(|layer| layer.level == Level::Managed);
        let written = |layer: &&Layer| {
            layer.settings["permissions"]["defaultMode"]
                .as_str()?
                .parse()
                .ok()
        };
        layers
            .iter()
            .rev()
            .find_map(written)
            .unwrap_or(PermissionMode::DEFAULT)
    }

    /// Each allow rule once, in the order of the files.
    pub(crate) fn allow_rules(&self) -> Vec<&str> {
        let rules = self.layers.iter().flat_map(|layer| layer.rules("allow"));
        let rules: indexmap::IndexSet<&str> = rules.filter_map(Value::as_str).collect();
        rules.into_iter().collect()
    }

    /// Whether [`MANAGED_FOLDER`] has to be covered by an empty one.
    pub(crate) fn hides_managed(&self, cut: Cut<'_>) -> bool {
        (self.is_alone || !matches!(cut, Cut::Nothing)) && Path::new(MANAGED_FOLDER).is_dir()
    }

    /// What each file must hold for an agent that starts in `folder`, with this `home`.
    pub(crate) fn files(
        &self,
        cut: Cut<'_>,
        folder: &Path,
        home: &Path,
    ) -> Vec<(PathBuf, Vec<u8>)> {
        let mut files = Vec::new();
        for layer in &self.layers {
            let path = match layer.level {
                Level::Managed if self.hides_managed(cut) => layer.path.clone(),
                Level::Managed => continue,
                Level::User => self.config(home).join("settings.json"),
                Level::Project => folder.join(PROJECT_FILE),
                Level::Shared if folder == self.project => layer.path.clone(),
                Level::Local | Level::Shared => folder.join(LOCAL_FILE),
            };
            files.push((path, layer.cut(cut)));
        }
        files
    }

    /// The file that an agent in the real project knows by `path`.
    pub(super) fn real_path<'a>(&'a self, path: &'a str) -> &'a Path {
        match &self.layers[..] {
            [only] if self.is_alone => &only.path,
            _ => Path::new(path),
        }
    }

    /// The value of `--setting-sources`.
    pub(super) fn sources(&self) -> &'static str {
        match &self.layers[..] {
            [only] if self.is_alone && only.level == Level::User => "user",
            _ if self.is_alone => "project",
            _ => "user,project,local",
        }
    }

    pub(super) fn config(&self, home: &Path) -> PathBuf {
        self.moved_config.clone().unwrap_or(home.join(".claude"))
    }

    pub(super) fn moved_config(&self) -> Option<&Path> {
        self.moved_config.as_deref()
    }

    /// The repository's main working tree, by which the agent trusts all of its worktrees.
    pub(super) fn checkout(&self) -> Option<&Path> {
        self.checkout.as_deref()
    }
}

impl Layer {
    fn read((level, path): (Level, PathBuf)) -> Result<Self> {
        let text = Settings::open(Agent::Claude, &path)?.root().to_string();
        let settings = serde_json::from_str(&text)
            .map_err(|cause| Error::input(format!("not valid JSON: {cause}")).at(path.display()))?;
        let bytes = fs::read(&path).map_err(|cause| io_error("read", &path, cause))?;
        Ok(Self {
            level,
            path,
            bytes,
            settings,
        })
    }

    /// The agent's name for where these settings come from.
    pub(super) fn source(&self) -> &'static str {
        match self.level {
            Level::Managed => "policySettings",
            Level::User => "userSettings",
            Level::Project => "projectSettings",
            Level::Local | Level::Shared => "localSettings",
        }
    }

    /// The rules that `allow`, `ask` or `deny`, as they were written.
    pub(super) fn rules(&self, behavior: &str) -> impl Iterator<Item = &Value> {
        super::list(&self.settings["permissions"][behavior]).iter()
    }

    fn cut(&self, cut: Cut<'_>) -> Vec<u8> {
        let mut settings = self.settings.clone();
        match cut {
            Cut::Nothing => {
                for event in DECIDING_EVENTS {
                    for group in list_at(&mut settings, &format!("/hooks/{event}"))
                        .into_iter()
                        .flatten()
                    {
                        if let Some(hooks) = list_at(group, "/hooks") {
                            hooks.retain(|hook| hook["async"] != true);
                        }
                    }
                }
            }
            Cut::RulesAndHooks => {
                if let Some(keys) = settings.as_object_mut() {
                    keys.retain(|key, _| key != "permissions" && key != "hooks");
                }
            }
            Cut::AllowRulesBut(kept) => {
                if let Some(rules) = list_at(&mut settings, "/permissions/allow") {
                    rules.retain(|rule| kept.iter().any(|kept| rule == kept));
                }
            }
        }
        if settings == self.settings {
            return self.bytes.clone();
        }
        settings.to_string().into()
    }
}

fn list_at<'a>(value: &'a mut Value, pointer: &str) -> Option<&'a mut Vec<Value>> {
    value.pointer_mut(pointer)?.as_array_mut()
}

fn managed_files() -> impl Iterator<Item = PathBuf> {
    let folder = Path::new(MANAGED_FOLDER);
    let entries = fs::read_dir(folder.join("managed-settings.d"));
    let entries = entries.into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    files.retain(|file| file.extension().is_some_and(|end| end == "json"));
    files.sort();
    files.insert(0, folder.join("managed-settings.json"));
    files.into_iter()
}

fn main_checkout(project: &Path) -> Option<PathBuf> {
    let project = project.canonicalize().ok()?;
    let root = project.ancestors().find(|it| it.join(".git").exists())?;
    // A linked worktree's `.git` is a file that names `CHECKOUT/.git/worktrees/NAME`.
    let linked = || {
        let link = fs::read_to_string(root.join(".git")).ok()?;
        let own = root.join(link.strip_prefix("gitdir:")?.trim());
        let own = own.canonicalize().ok()?;
        let main = own.ancestors().nth(3)?;
        own.parent()?
            .ends_with(".git/worktrees")
            .then(|| main.into())
    };
    Some(linked().unwrap_or(root.into()))
}
