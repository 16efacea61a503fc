//! The product's tests, in one binary so that they link once.

mod accuracy;
mod audit;
mod bounds;
mod command;
mod enumeration;
mod figures;
mod files;
mod formats;
mod gap;
mod hard_inputs;
mod harness;
mod judging;
mod kernels;
mod library;
mod peers;
mod population;
mod properties;
mod reference;
mod refusals;
mod resume;
mod sampling;
mod shards;
mod stored;
mod sweeps;
mod vocabulary;
