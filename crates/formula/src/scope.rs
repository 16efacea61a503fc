//! The names that a formula may use: the functions, some given words, and definitions.

use std::ops::Range;

use indexmap::{IndexMap, IndexSet};

use crate::functions::{FUNCTIONS, Word, function};
use crate::mistake::Mistake;
use crate::tree::{Formula, Kind, Node, Operator};

/// The most levels in a formula with its definitions written out.
const DEPTH: usize = 400;

/// The names that a formula may use: the built-in ones, and the user's definitions.
#[derive(Debug)]
pub struct Scope {
    words: Vec<Word>,
    definitions: IndexMap<String, (Formula, Reach)>,
}

/// What a formula uses, through its definitions too.
#[derive(Debug, Default)]
struct Reach {
    names: IndexSet<String>,
    depth: usize,
    is_matrix: bool,
}

impl Scope {
    /// The functions, and some words of no argument or one that a [`crate::World`] will explain.
    pub fn new(words: impl IntoIterator<Item = Word>) -> Self {
        let words = words.into_iter().chain(FUNCTIONS.iter().map(|row| row.0)).collect();
        Self { words, definitions: IndexMap::new() }
    }

    /// Every name that is known without a definition.
    pub fn words(&self) -> &[Word] {
        &self.words
    }

    /// Gives a name to a formula of the names so far.
    pub fn define(&mut self, name: &str, text: &str) -> Result<(), Mistake> {
        let refuse = |why: &str| Err(Mistake::new(name, &(0..name.len()), why).within(name));
        if !Formula::parse(name).is_ok_and(|alone| alone.root.name() == Some(name)) {
            return refuse(
                "a name is an ASCII letter, then letters, digits or `_`, and not `and`, `or` or `not`",
            );
        } else if let Some(word) = self.word(name) {
            return refuse(&format!("the name is taken: it is {}", word.meaning));
        }
        let checked = Formula::parse(text).and_then(|formula| Ok((self.check(&formula)?, formula)));
        let (reach, formula) = checked.map_err(|mistake| mistake.within(name))?;
        self.definitions.insert(name.into(), (formula, reach));
        Ok(())
    }

    /// Parses, and checks every name and every call.
    pub fn parse(&self, text: &str) -> Result<Formula, Mistake> {
        Formula::parse(text).and_then(|formula| self.check(&formula).map(|_| formula))
    }

    /// The names that a formula of this scope reaches, in order of first use, and the text of each
    /// call of a given word.
    pub fn reached(&self, formula: &Formula) -> IndexSet<String> {
        self.check(formula).unwrap_or_default().names
    }

    /// What `and` joins at the top of a formula of this scope, and of the definitions there. Each
    /// part is given once.
    pub fn conditions(&self, formula: &Formula) -> Vec<Formula> {
        let mut parts = Vec::new();
        let mut seen = IndexSet::new();
        let mut open = vec![&*formula.root];
        while let Some(node) = open.pop() {
            match node.name().and_then(|name| self.definition(name)) {
                _ if node.kind == Kind::Operator(Operator::And) => {
                    open.extend(node.parts.iter().rev())
                }
                _ if !seen.insert(node.to_string()) => {}
                Some(definition) => open.push(&definition.root),
                None => parts.extend(Formula::parse(&node.to_string())),
            }
        }
        parts
    }

    /// Each function in a formula or its definitions that is at the mercy of a least singular value,
    /// with its argument's text. A negative power counts as `inv`.
    pub fn inverted(&self, formula: &Formula) -> Vec<(&'static str, String)> {
        let defined = self.reached(formula).into_iter().filter_map(|name| self.definition(&name));
        let mut open = Vec::from_iter(defined.chain([formula]).map(|formula| &*formula.root));
        let mut found = Vec::new();
        while let Some(node) = open.pop() {
            open.extend(&node.parts);
            let call = match &node.kind {
                Kind::Call(name) => {
                    ["inv", "eig_min", "lyapunov"].into_iter().find(|call| call == name)
                }
                Kind::Operator(Operator::Power) => {
                    (node.parts[1].kind == Kind::Operator(Operator::Negative)).then_some("inv")
                }
                _ => None,
            };
            found.extend(call.map(|call| (call, node.parts[0].to_string())));
        }
        found
    }

    pub(crate) fn definition(&self, name: &str) -> Option<&Formula> {
        self.definitions.get(name).map(|entry| &entry.0)
    }

    /// Whether a name is that of a given vector or matrix.
    pub(crate) fn is_matrix_word(&self, name: &str) -> bool {
        self.words.iter().any(|word| word.name == name && word.is_matrix)
    }

    /// Whether a shaken evaluator could give a formula another value, in the same world.
    pub fn can_be_shaken(&self, formula: &Formula) -> bool {
        self.reached(formula).iter().any(|name| name == "min_over" || self.is_matrix_word(name))
    }

    fn word(&self, name: &str) -> Option<Word> {
        let defined = || self.definition(name).map(|_| Word::new("", 0, "a definition"));
        self.words.iter().find(|word| word.name == name).copied().or_else(defined)
    }

    fn check(&self, formula: &Formula) -> Result<Reach, Mistake> {
        let mut reach = Reach { is_matrix: self.is_matrix(&formula.root), ..Reach::default() };
        let checked = self.visit(&formula.root, 1, &[], &mut reach);
        checked.map(|()| reach).map_err(|(span, why)| Mistake::new(&formula.text, &span, why))
    }

    fn visit(
        &self,
        node: &Node,
        depth: usize,
        lags: &[&str],
        reach: &mut Reach,
    ) -> Result<(), (Range<usize>, String)> {
        let here = |why| (node.span.clone(), why);
        reach.depth = reach.depth.max(depth);
        if let Kind::Name(name) | Kind::Call(name) = &node.kind {
            match self.word(name) {
                Some(word) if word.arity > 0 => word.takes(node.parts.len()).map_err(here)?,
                None if !lags.contains(&&**name) => return Err(here(self.unknown(name, lags))),
                _ if !node.parts.is_empty() => {
                    return Err(here(format!(
                        "`{name}` is not a function; a product needs its `*`"
                    )));
                }
                None => return Ok(()),
                Some(_) => {}
            }
            reach.names.insert(name.clone());
            if let Some((_, inner)) = self.definitions.get(name) {
                reach.names.extend(inner.names.iter().cloned());
                reach.depth = reach.depth.max(depth + inner.depth);
            } else if !node.parts.is_empty() && function(name).is_none() {
                reach.names.insert(node.to_string());
            }
        }
        if reach.depth > DEPTH {
            return Err(here(format!(
                "with its definitions, a formula has at most {DEPTH} levels"
            )));
        }
        let mut parts = &node.parts[..];
        let mut visit = |part, lags: &[&str]| self.visit(part, depth + 1, lags, reach);
        if let (Kind::Call(name), [lag, from, to, body]) = (&node.kind, parts)
            && let ("min_over", Some(new)) = (&**name, lag.name())
        {
            if self.word(new).is_some() || lags.contains(&new) {
                return Err((lag.span.clone(), format!("`{new}` is taken; choose a new name")));
            }
            visit(from, lags).and_then(|()| visit(to, lags))?;
            visit(body, &[lags, &[new]].concat())?;
            parts = &[];
        }
        parts.iter().try_for_each(|part| visit(part, lags))?;
        self.check_transpose(node).map_err(|why| here(why.into()))
    }

    /// Whether it is a vector or a matrix, or a product of some, whatever their size.
    fn is_matrix(&self, node: &Node) -> bool {
        let any = |parts: &[Node]| parts.iter().any(|part| self.is_matrix(part));
        match &node.kind {
            Kind::Name(name) if let Some((_, inner)) = self.definitions.get(name) => {
                inner.is_matrix
            }
            Kind::Name(name) => self.word(name).is_some_and(|word| word.is_matrix),
            Kind::Call(name) if name == "inv" || name == "lyapunov" => any(&node.parts),
            Kind::Call(name) if name == "if" => any(&node.parts[1..]),
            Kind::Operator(Operator::Power) => any(&node.parts[..1]),
            Kind::Operator(_) => any(&node.parts),
            Kind::Call(_) | Kind::Number(_) => false,
        }
    }

    /// Refuses what means a transpose on paper and something else here. Values could not tell,
    /// since with one feature all are numbers.
    fn check_transpose(&self, node: &Node) -> Result<(), &'static str> {
        fn begins_with_t(node: &Node) -> bool {
            match node.kind {
                Kind::Operator(Operator::Negative | Operator::Power) => {
                    begins_with_t(&node.parts[0])
                }
                _ => node.name() == Some("T"),
            }
        }
        match (&node.kind, &node.parts[..]) {
            (Kind::Operator(Operator::Power), [base, exponent])
                if begins_with_t(exponent) && self.is_matrix(base) =>
            {
                Err("write `A'` or `inv(A)'` for a transpose, and `A^(1 * T)` for the power")
            }
            (Kind::Operator(Operator::Transpose), [part]) if !self.is_matrix(part) => {
                Err("a number has no transpose; that of a power is written `(A^-1)'`")
            }
            _ => Ok(()),
        }
    }

    fn unknown(&self, name: &str, lags: &[&str]) -> String {
        let lower = name.to_lowercase();
        let likeness = |known: &str| strsim::jaro_winkler(&lower, &known.to_lowercase());
        let known = self.words.iter().map(|word| word.name).chain(lags.iter().copied());
        let known = known.chain(self.definitions.keys().map(String::as_str));
        match known.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or("") {
            near if likeness(near) > 0.75 => {
                format!("unknown name `{name}`; did you mean `{near}`?")
            }
            near => {
                format!("unknown name `{name}`; define it first. The nearest known is `{near}`")
            }
        }
    }
}
