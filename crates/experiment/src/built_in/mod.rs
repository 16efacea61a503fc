//! The built-in rules. Each is defined by its text, in a file of this folder.

use std::sync::{Arc, OnceLock};

use bounds::{Definitions, Program};
use indexmap::IndexMap;
use mdp::{Result, unknown};

use crate::input::from_toml;
use crate::settings::{AlgorithmName, RuleSettings, parse};

/// A built-in rule, read from its text.
pub(crate) struct BuiltIn {
    pub settings: RuleSettings,
    /// It never sees a user's definitions.
    pub program: Arc<Program>,
}

impl AlgorithmName {
    /// A comment that says what the rule is, and then its table.
    fn text(self) -> &'static str {
        match self {
            Self::Gtd => include_str!("gtd.toml"),
            Self::Gtd2 => include_str!("gtd2.toml"),
            Self::Gtd2Mp => include_str!("gtd2-mp.toml"),
            Self::Td => include_str!("td.toml"),
            Self::Tdc => include_str!("tdc.toml"),
            Self::Tdrc => include_str!("tdrc.toml"),
            Self::Htd => include_str!("htd.toml"),
            Self::Etd => include_str!("etd.toml"),
            Self::Tb => include_str!("tb.toml"),
            Self::Vtrace => include_str!("vtrace.toml"),
            Self::Abtd => include_str!("abtd.toml"),
            Self::Q => include_str!("q.toml"),
            Self::AverageTd => include_str!("average-td.toml"),
            Self::Gda => include_str!("gda.toml"),
            Self::Lsa => include_str!("lsa.toml"),
        }
    }

    /// The rule, which is read once.
    pub(crate) fn built_in(self) -> &'static BuiltIn {
        static READ: [OnceLock<BuiltIn>; AlgorithmName::ALL.len()] = [const { OnceLock::new() }; _];
        READ[self as usize].get_or_init(|| {
            let file: toml::Table = self.text().parse().expect("a built-in rule is TOML");
            let rules: IndexMap<String, RuleSettings> =
                parse(&from_toml(file.into())["rules"]).expect("a built-in rule is a table");
            let settings = rules[0].clone();
            let program = settings.program(&Definitions::default(), self != Self::Lsa);
            BuiltIn { program: program.expect("a built-in rule is sound").into(), settings }
        })
    }
}

/// The name of each built-in rule, and a line that says what it is.
pub fn built_in_rules() -> impl Iterator<Item = (String, &'static str)> {
    let about =
        |name: AlgorithmName| name.text().lines().next().unwrap_or("").trim_start_matches("# ");
    AlgorithmName::ALL.into_iter().map(move |name| (name.to_string(), about(name)))
}

/// A built-in rule as a `[rules.NAME]` table.
pub fn built_in_rule(name: &str) -> Result<&'static str> {
    AlgorithmName::of(name).map(AlgorithmName::text).ok_or_else(|| unknown_rule(name, []))
}

/// The refusal of a name that is neither a built-in rule's nor one of some others.
pub(crate) fn unknown_rule<'a>(
    name: &str,
    others: impl IntoIterator<Item = &'a String>,
) -> mdp::Error {
    let built_in = AlgorithmName::ALL.map(|known| known.to_string());
    let known = Vec::from_iter(others.into_iter().map(String::as_str));
    unknown("rule", name, &[known, built_in.each_ref().map(String::as_str).into()].concat())
}
