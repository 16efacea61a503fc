//! `gtdmc models` and `gtdmc init`.

use std::path::{self, Path, PathBuf};

use experiment::builtin::{ALL, Builtin};
use serde_json::json;

use super::terminal::{emit, is_dash, tell, write};
use crate::{Error, Result};

const TEMPLATE: &str = include_str!("template.txt");

pub(super) fn models() -> String {
    let model = |builtin: &Builtin| {
        let parameters = builtin.parameters.iter().map(|parameter| {
            format!(
                "{:17}{:25}{}\n",
                "",
                format!("{} = {}", parameter.name, parameter.default),
                parameter.about
            )
        });
        format!("{:15}{}\n{}", builtin.name, builtin.about, String::from_iter(parameters))
    };
    String::from_iter(ALL.iter().map(model))
        + "\n`gtdmc init NAME` writes an experiment on one of them.\n"
}

pub(super) fn init(model: &str, output: Option<PathBuf>, force: bool) -> Result<u8> {
    let is_stdout = is_dash(&output);
    let stem = Path::new(model).file_stem().unwrap_or_default();
    let path = output.unwrap_or_else(|| Path::new(stem).with_added_extension("toml"));
    let text = match Builtin::named(model) {
        Ok(builtin) => for_builtin(builtin),
        Err(unknown) if !Path::new(model).is_file() => return Err(unknown.into()),
        // The file's path is relative to the experiment, which need not be in this folder.
        Err(_) if path.parent() == Some(Path::new("")) => for_file(Path::new(model)),
        Err(_) => for_file(&path::absolute(model).map_err(Error::input)?),
    };
    if is_stdout {
        return emit(&text);
    }
    if path.exists() && !force {
        return Err(Error::input(format!(
            "{} exists; name another file with -o, or replace it with --force",
            path.display()
        )));
    }
    write(
        &path,
        text.as_bytes(),
        &Vec::from_iter(Builtin::named(model).err().map(|_| model.into())),
    )
    .inspect(|_| tell(&format!("wrote {0}; run it with: gtdmc run {0}", path.display())))
}

fn for_builtin(builtin: &Builtin) -> String {
    let parameters = builtin.parameters.iter().map(|parameter| {
        format!(
            "\n{:26}# {}",
            format!("{} = {}", parameter.name, parameter.default),
            parameter.about
        )
    });
    let model = format!(
        "# {}\nname = \"{}\"{}",
        builtin.about,
        builtin.name,
        String::from_iter(parameters)
    );
    let step = builtin.usual_step.map(|scale| format!("{{ scale = {scale}, power = 0 }}"));
    filled(&model, step.as_deref(), builtin.x0)
}

fn for_file(path: &Path) -> String {
    const OVERRIDES: &str = "\
# Any key here overrides the file's, inline or as the path of a table:
# gamma = 0.9
# start = 0
# features = \"features.csv\"";
    filled(&format!("file = {}\n{OVERRIDES}", json!(path.to_string_lossy())), None, None)
}

fn filled(model: &str, step: Option<&str>, x0: Option<&[f64]>) -> String {
    let x0 = x0.map_or("# x0 = \"saddle\"".into(), |x0| format!("x0 = {x0:?}"));
    let template = TEMPLATE
        .replace("@STEP", step.unwrap_or("{ scale = 0.3, power = 0.5 }"))
        .replace("@X0", &x0);
    template.replace("@MODEL", model)
}
