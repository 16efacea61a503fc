//! A formula's value. Each part keeps its last one, until an input that it read has changed.

use std::collections::HashMap;
use std::mem;

use indexmap::IndexMap;

use crate::functions::function;
use crate::mistake::Mistake;
use crate::scope::Scope;
use crate::search::least;
use crate::tree::{Formula, Kind, Node, Operator, digits};
use crate::value::{Value, operate};

/// The most operations in the `min_over`s of one value. It is a count, so no machine decides it.
const WORK: f64 = 2e7;
/// `min_over` looks no further than this past its start.
const RANGE: f64 = 1e18;

/// What the given words stand for. They may depend on two inputs, and on nothing else that changes.
pub trait World {
    /// The inputs, as any bits that tell their values apart.
    fn inputs(&self) -> [u64; 2];

    /// A word's value and which inputs it read, or why it has none.
    fn word(&self, name: &str, argument: Option<f64>) -> Result<(Value, [bool; 2]), String>;
}

/// What has been worked out, in one scope and in worlds that differ only in their inputs.
#[derive(Debug, Default)]
pub struct Cache(HashMap<u64, (Value, Reads, [u64; 2])>);

/// A bit for each input, and then one for each enclosing `min_over`, of which there are under 100.
type Reads = u128;

/// Works out formulas at one setting of the inputs.
pub struct Evaluator<'a> {
    scope: &'a Scope,
    world: &'a dyn World,
    cache: &'a mut Cache,
    lags: Vec<(&'a str, f64)>,
    reads: Reads,
    work: f64,
    trial: u64,
}

type Found<T> = Result<T, Mistake>;

impl<'a> Evaluator<'a> {
    /// An evaluator that starts with what earlier ones have left in the cache.
    pub fn new(scope: &'a Scope, world: &'a dyn World, cache: &'a mut Cache) -> Self {
        Self { scope, world, cache, lags: Vec::new(), reads: 0, work: 0.0, trial: 0 }
    }

    /// One that shows how far its values can be trusted, unless `trial` is 0. It moves the last digits of
    /// every matrix and of all that is made from one, and searches long ranges on another grid. Each
    /// trial needs a cache of its own.
    pub fn shaken(self, trial: u64) -> Self {
        Self { trial, ..self }
    }

    /// A value of any kind. It holds no NaN.
    pub fn value(mut self, formula: &'a Formula) -> Found<Value> {
        self.part(&formula.text, &formula.root)
    }

    /// The value of a formula, which must be a number.
    pub fn number(mut self, formula: &'a Formula) -> Found<f64> {
        self.typed(&formula.text, &formula.root, Value::number)
    }

    /// Whether a condition holds.
    pub fn truth(mut self, formula: &'a Formula) -> Found<bool> {
        self.typed(&formula.text, &formula.root, Value::truth)
    }

    /// The outermost summands of a number that must not be negative, each under its own text.
    pub fn terms(mut self, Formula { text, root }: &'a Formula) -> Found<IndexMap<String, f64>> {
        let total = self.typed(text, root, Value::number)?;
        let mut terms = IndexMap::new();
        let mut lowest = (0.0, &root.span);
        for (sign, node) in root.summands() {
            let term = sign * self.typed(text, node, Value::number)?;
            let mut name = node.to_string();
            if terms.contains_key(&name) {
                name = format!("{name} (term {})", terms.len() + 1);
            }
            terms.insert(name, term + 0.0);
            lowest = if term < lowest.0 { (term, &node.span) } else { lowest };
        }
        if total < 0.0 {
            let [total, term] = [total, lowest.0].map(digits);
            let why = format!("the bound is negative, {total}, and this part adds {term}");
            return Err(Mistake::new(text, lowest.1, why));
        }
        Ok(terms)
    }

    fn typed<T>(
        &mut self,
        text: &str,
        node: &'a Node,
        kind: fn(&Value) -> Result<T, String>,
    ) -> Found<T> {
        kind(&self.part(text, node)?).map_err(|why| Mistake::new(text, &node.span, why))
    }

    fn part(&mut self, text: &str, node: &'a Node) -> Found<Value> {
        let now = self.world.inputs();
        self.work += 1.0;
        if let Kind::Number(x) = node.kind {
            return Ok(x.into());
        } else if let Some((value, reads, then)) = self.cache.0.get(&node.id)
            && (0..2).all(|k| reads >> k & 1 == 0 || then[k] == now[k])
        {
            self.reads |= reads;
            return Ok(value.clone());
        }
        let outer = mem::take(&mut self.reads);
        let value = self.afresh(text, node)?;
        if self.reads >> 2 == 0 {
            self.cache.0.insert(node.id, (value.clone(), self.reads, now));
        }
        self.reads |= outer;
        Ok(value)
    }

    fn afresh(&mut self, text: &str, node: &'a Node) -> Found<Value> {
        let here = |why: String| Mistake::new(text, &node.span, why);
        match (&node.kind, &node.parts[..]) {
            (Kind::Name(name), _) => {
                if let Some(level) = self.lags.iter().rposition(|lag| lag.0 == name) {
                    self.reads |= 4 << level;
                    return Ok(self.lags[level].1.into());
                } else if let Some(Formula { text, root }) = self.scope.definition(name) {
                    let lags = mem::take(&mut self.lags);
                    let value = self.part(text, root).map_err(|mistake| mistake.within(name));
                    self.lags = lags;
                    return value;
                }
            }
            (Kind::Operator(operator @ (Operator::And | Operator::Or)), [a, b]) => {
                let a = self.typed(text, a, Value::truth)?;
                let settled = a == (*operator == Operator::Or);
                return Ok(Value::Truth(if settled {
                    a
                } else {
                    self.typed(text, b, Value::truth)?
                }));
            }
            (Kind::Call(name), [condition, a, b]) if name == "if" => {
                let holds = self.typed(text, condition, Value::truth)?;
                return self.part(text, if holds { a } else { b });
            }
            (Kind::Call(name), _) if name == "min_over" => return self.min_over(text, node),
            _ => {}
        }
        let parts = node.parts.iter().map(|part| self.part(text, part));
        let parts = parts.collect::<Found<Vec<Value>>>()?;
        let value = self.apply(node, &parts).map_err(here)?;
        if value.entries().iter().any(|x| x.is_nan()) {
            let shown = |part: &Value| part.number().map_or_else(|_| part.shape(), digits);
            let from = Vec::from_iter(parts.iter().map(shown)).join(" and ");
            let comma = if parts.is_empty() { "" } else { ", from " };
            return Err(here(format!("`{node}` is not a number (NaN){comma}{from}")));
        }
        if self.reads >> 2 != 0 {
            let sizes = parts.iter().chain([&value]).map(|value| value.entries().len() as f64);
            let size = sizes.fold(1.0, f64::max);
            // A decomposition or a power costs some tens of products.
            let simple = matches!(node.kind, Kind::Operator(sign) if sign != Operator::Power);
            self.work +=
                (size - 1.0) * (4.0 + size.sqrt() / 64.0) * if simple { 0.25 } else { 8.0 };
        }
        let is_shaken = self.trial > 0 && self.is_rounded(node, &parts);
        Ok(if is_shaken { value.shaken(self.trial) } else { value })
    }

    /// Whether a part's value comes of arithmetic on matrices.
    fn is_rounded(&self, node: &Node, parts: &[Value]) -> bool {
        match &node.kind {
            Kind::Operator(Operator::Transpose | Operator::Negative) => false,
            Kind::Name(name) => self.scope.is_matrix_word(name),
            _ => parts.iter().any(|part| matches!(part, Value::Matrix(_))),
        }
    }

    fn apply(&mut self, node: &Node, parts: &[Value]) -> Result<Value, String> {
        match &node.kind {
            Kind::Number(x) => Ok((*x).into()),
            Kind::Operator(operator) => operate(*operator, parts),
            Kind::Call(name) if let Some((_, Some(function))) = function(name) => function(parts),
            Kind::Name(name) | Kind::Call(name) => {
                let argument = parts.first().map(Value::number).transpose()?;
                let (value, [first, second]) = self.world.word(name, argument)?;
                self.reads |= Reads::from(first) | Reads::from(second) << 1;
                Ok(value)
            }
        }
    }

    /// An empty range has the least value ∞.
    fn min_over(&mut self, text: &str, Node { parts, span, .. }: &'a Node) -> Found<Value> {
        let from = self.typed(text, &parts[1], Value::number)?.ceil();
        let to = self.typed(text, &parts[2], Value::number)?.floor();
        if from > to || from == f64::INFINITY {
            return Ok(f64::INFINITY.into());
        } else if from.is_infinite() {
            return Err(Mistake::new(text, &parts[1].span, "a range needs a finite start"));
        }
        let level = self.lags.len();
        self.lags.push((parts[0].name().unwrap_or(""), from));
        let least = least((to - from).min(RANGE) as u64, self.trial, |k| {
            if self.work > WORK {
                let why = format!("this takes over {WORK:e} operations; shorten a range");
                return Err(Mistake::new(text, span, why));
            }
            self.lags[level].1 = from + k as f64;
            self.typed(text, &parts[3], Value::number)
        })?;
        self.lags.pop();
        self.reads &= !(4 << level);
        Ok(least.into())
    }
}
