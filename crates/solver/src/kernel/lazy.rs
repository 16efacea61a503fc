//! The kernel for many features. A [`Store`] makes a step's update and takes the next step's inner
//! products. All else is O(1), with a trajectory in each lane:
//!
//! - The iterate is z = scale · z̃, so that projecting and decaying change only `scale`.
//! - ‖z + aφ + bψ‖² follows from ‖z‖², the inner products, and the sample's Gram matrix.
//! - Σ wz = rest + weight · z̃, where weight = Σ w · scale, and `rest` moves against z̃.
//!
//! Under a tight ball the scale collapses and that sum would cancel, so a lane whose scale is about
//! to stray far from 1 folds it into z̃.

use lanes::{Isa, LANES, Simd, Task, Vector, Wide, each};
use linalg::dot;
use mdp::Mdp;
use sampler::Samples;

use super::common::{Advance, Outcome, Setting, at, outcomes, shrink, table};
use crate::method::{Kernel, Steps};
use crate::rule::{Along, Move, Mover, Seen};

/// The scale stays within this factor of 1, which costs the average three digits at most.
const STRAY: f64 = 1024.0;

/// The samples, with rows by number.
pub(super) struct Table {
    outcomes: Vec<Outcome<u32>>,
    /// Each sample's φᵀφ, ψᵀψ, φᵀψ and φᵀφ'.
    grams: Vec<[f64; 4]>,
}

impl Table {
    pub(super) fn new(mdp: &Mdp) -> Self {
        let gram = |step: &mdp::Step| {
            let with_next =
                step.next.map_or(0.0, |next| dot(mdp.phi(step), mdp.features.row(next)));
            let pairs = mdp.phi(step).iter().zip(mdp.psi(step));
            pairs.fold([0.0, 0.0, 0.0, with_next], |[a, b, c, d], (phi, psi)| {
                [a + phi * phi, b + psi * psi, c + phi * psi, d]
            })
        };
        let outcomes = table(mdp, 0..=mdp.features.height() as u32);
        Self { outcomes, grams: mdp.steps.iter().map(gram).collect() }
    }

    #[inline(always)]
    fn look_up<'a, S: Simd>(&'a self, simd: S, samples: &Samples) -> Sample<'a, S::V> {
        let (outcomes, [rho, reward]) = outcomes(simd, &self.outcomes, samples);
        let gram = simd.quads(each(
            #[inline(always)]
            |lane| &self.grams[samples[lane] as usize],
        ));
        Sample { outcomes, rho, reward, gram }
    }
}

/// A sample for each lane.
#[derive(Clone, Copy)]
pub(super) struct Sample<'a, V> {
    pub outcomes: [&'a Outcome<u32>; LANES],
    rho: V,
    reward: V,
    pub gram: [V; 4],
}

/// For each half, φᵀz̃ and ψᵀz̃.
pub(super) type Products<V> = [[V; 2]; 2];

/// Where z̃ and `rest` are kept. Half 0 is x and half 1 is y.
pub(super) trait Store {
    /// Moves x̃, its `rest`, ỹ and its `rest` along the φ and ψ of `now`, and takes the products with
    /// those of `then`. After the last of some steps that is any sample, and they go unused.
    fn pass<S: Simd>(
        &mut self,
        simd: S,
        gamma: f64,
        now: &Sample<S::V>,
        moves: &[Stored; 4],
        then: &Sample<S::V>,
    ) -> Products<S::V>;

    /// The products alone.
    #[inline(always)]
    fn products<S: Simd>(&mut self, simd: S, gamma: f64, sample: &Sample<S::V>) -> Products<S::V> {
        self.pass(simd, gamma, sample, &[Stored::NOTHING; 4], sample)
    }

    /// In one half of one lane, adds weight · z̃ to `rest` and then scales z̃.
    fn fold<S: Simd>(&mut self, simd: S, half: usize, lane: usize, scale: f64, weight: f64);

    /// z̃ and `rest`.
    fn read(&self) -> [Vec<Wide>; 2];

    /// Sets `rest` to 0.
    fn clear_rest(&mut self);
}

/// What is pending for one half.
#[derive(Clone, Copy)]
struct Pending<V> {
    scale: V,
    /// 1 / scale.
    inverse: V,
    weight: V,
    squared_norm: V,
}

pub(super) struct Lazy<'a, R, T> {
    setting: Setting,
    mover: R,
    table: &'a Table,
    store: T,
    pending: [Pending<Wide>; 2],
    /// Those with the first of the samples at hand.
    first_products: Products<Wide>,
}

impl<'a, R, T> Lazy<'a, R, T> {
    pub(super) fn new(setting: Setting, mover: R, table: &'a Table, store: T, z: &[Wide]) -> Self {
        let d = z.len() / 2;
        let one = Wide::splat(1.0);
        let pending = [&z[..d], &z[d..]].map(|half| Pending {
            scale: one,
            inverse: one,
            weight: Wide::ZERO,
            squared_norm: half.iter().fold(Wide::ZERO, |sum, &z| sum + z * z),
        });
        Self { setting, mover, table, store, pending, first_products: Default::default() }
    }
}

impl<R: Mover, T: Store> Kernel for Lazy<'_, R, T> {
    fn advance(&mut self, steps: Steps) {
        let Self { setting: Setting { isa, gamma, .. }, table, .. } = *self;
        let samples = steps.drawn.0[0];
        if samples.is_empty() {
            return;
        }
        let to = &mut self.first_products;
        isa.run(FirstProducts { store: &mut self.store, table, gamma, samples: &samples[0], to });
        self.mover.prepare(&steps);
        isa.run(Advance { kernel: self, steps });
    }

    fn read(&self, _: usize) -> [Vec<Wide>; 2] {
        let [mut z, mut sum] = self.store.read();
        let d = z.len() / 2;
        for (j, (z, sum)) in z.iter_mut().zip(&mut sum).enumerate() {
            let Pending { scale, weight, .. } = self.pending[j / d];
            *sum = *sum + weight * *z;
            *z = scale * *z;
        }
        z.extend(self.mover.memory());
        [z, sum]
    }

    fn clear_sum(&mut self) {
        self.store.clear_rest();
        self.pending.iter_mut().for_each(|half| half.weight = Wide::ZERO);
    }
}

/// The products with the first of some samples. As a task of its own, it is compiled once for all the rules.
struct FirstProducts<'a, T> {
    store: &'a mut T,
    table: &'a Table,
    gamma: f64,
    samples: &'a Samples,
    to: &'a mut Products<Wide>,
}

impl<T: Store> Task for FirstProducts<'_, T> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let first = self.table.look_up(simd, self.samples);
        let products = self.store.products(simd, self.gamma, &first);
        for (to, product) in self.to.as_flattened_mut().iter_mut().zip(products.as_flattened()) {
            *to = product.store();
        }
    }
}

impl<R: Mover, T: Store> Task for Advance<'_, Lazy<'_, R, T>> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Lazy { setting, mover, table, store, pending, first_products } = self.kernel;
        let Setting { isa, gamma, domain, .. } = *setting;
        let samples = self.steps.drawn.0[0];
        let mut x = Pending::load(simd, &pending[0]);
        let mut y = Pending::load(simd, &pending[1]);
        let mut now = table.look_up(simd, &samples[0]);
        let [[phi_x, psi_x], [phi_y, psi_y]] = &*first_products;
        let mut products =
            [[simd.load(phi_x), simd.load(psi_x)], [simd.load(phi_y), simd.load(psi_y)]];

        for (position, sizes) in self.steps.sizes.iter().take(samples.len()).enumerate() {
            let Sample { rho, reward, gram, .. } = now;
            let [with_x, with_y] = products;
            let with_x = [with_x[0] * x.scale, with_x[1] * x.scale];
            let with_y = [with_y[0] * y.scale, with_y[1] * y.scale];

            let seen = Seen { position, sizes, rho, reward, products: [with_x, with_y] };
            let [dx, dy] = mover.moves(simd, &self.steps, seen);
            x.weight = simd.splat(sizes.weight).mul_add(x.scale, x.weight);
            y.weight = simd.splat(sizes.weight).mul_add(y.scale, y.weight);
            let [x_move, x_rest] = x.step(simd, (isa, store, 0), dx, with_x, gram, domain.x);
            let [y_move, y_rest] = y.step(simd, (isa, store, 1), dy, with_y, gram, domain.y);

            let then = table.look_up(simd, at(samples, position + 1));
            products = store.pass(simd, gamma, &now, &[x_move, x_rest, y_move, y_rest], &then);
            now = then;
        }
        *pending = [x.store(), y.store()];
    }
}

impl<V: Vector> Pending<V> {
    #[inline(always)]
    fn load<S: Simd<V = V>>(simd: S, from: &Pending<Wide>) -> Self {
        Self {
            scale: simd.load(&from.scale),
            inverse: simd.load(&from.inverse),
            weight: simd.load(&from.weight),
            squared_norm: simd.load(&from.squared_norm),
        }
    }

    #[inline(always)]
    fn store(self) -> Pending<Wide> {
        Pending {
            scale: self.scale.store(),
            inverse: self.inverse.store(),
            weight: self.weight.store(),
            squared_norm: self.squared_norm.store(),
        }
    }

    /// z ← factor · z.
    #[inline(always)]
    fn rescale<S: Simd<V = V>>(&mut self, simd: S, factor: V) {
        self.scale = self.scale * factor;
        self.inverse = simd.splat(1.0) / self.scale;
        self.squared_norm = self.squared_norm * factor * factor;
    }

    /// z ← Proj(kept · z + along), given φᵀz and ψᵀz. Returns the moves of z̃ and `rest` that go with it.
    #[inline(always)]
    fn step<S: Simd<V = V>>(
        &mut self,
        simd: S,
        place: (Isa, &mut impl Store, usize),
        Move { kept, along }: Move<V>,
        [mut phi_z, mut psi_z]: [V; 2],
        [phi_phi, psi_psi, phi_psi, _]: [V; 4],
        radius: f64,
    ) -> [Stored; 2] {
        if let Some(kept) = kept {
            self.rescale(simd, kept);
            phi_z = phi_z * kept;
            psi_z = psi_z * kept;
        }
        // ‖z + Δ‖² = ‖z‖² + Δᵀ(2z + Δ).
        let with_phi = along.add_to(phi_z + phi_z, phi_phi, phi_psi);
        let with_psi = along.add_to(psi_z + psi_z, phi_psi, psi_psi);
        self.squared_norm = along.add_to(self.squared_norm, with_phi, with_psi);
        let factor = shrink(simd, self.squared_norm, radius);
        // Folding before the move keeps a step that dwarfs the ball out of the sum.
        self.fold_strays(
            simd,
            place,
            if let Some(f) = factor { f * self.scale } else { self.scale },
        );
        let shift = along.times(self.inverse);
        if let Some(factor) = factor {
            self.rescale(simd, factor);
        }
        [Stored::new(shift), Stored::new(shift.times(simd.splat(0.0) - self.weight))]
    }

    /// Folds the lanes whose scale is `about_to_be` far from 1, in one half of a store.
    #[inline(always)]
    fn fold_strays<S: Simd<V = V>>(
        &mut self,
        simd: S,
        (isa, store, half): (Isa, &mut impl Store, usize),
        about_to_be: V,
    ) {
        let square = about_to_be * about_to_be;
        let limit = STRAY * STRAY;
        let strays = square.above(simd.splat(limit)) | simd.splat(1.0 / limit).above(square);
        if strays != 0 {
            std::hint::cold_path();
            let mut pending = self.store();
            Fold { store, half, lanes: strays, pending: &mut pending }.run_apart(isa);
            *self = Self::load(simd, &pending);
        }
    }
}

/// Folds some lanes of one half. As a task of its own, that is compiled once for all the rules.
struct Fold<'a, T> {
    store: &'a mut T,
    half: usize,
    /// A bit for each of those lanes.
    lanes: u8,
    pending: &'a mut Pending<Wide>,
}

impl<T: Store> Fold<'_, T> {
    #[inline(never)]
    fn run_apart(self, isa: Isa) {
        isa.run(self);
    }
}

impl<T: Store> Task for Fold<'_, T> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self { store, half, lanes, pending } = self;
        for lane in (0..LANES).filter(|lane| lanes >> lane & 1 == 1) {
            store.fold(simd, half, lane, pending.scale.0[lane], pending.weight.0[lane]);
            pending.scale.0[lane] = 1.0;
            pending.inverse.0[lane] = 1.0;
            pending.weight.0[lane] = 0.0;
        }
    }
}

/// A combination with a weight for each lane, in memory.
#[derive(Clone, Copy)]
pub(super) struct Stored(Along<Wide>);

impl Stored {
    pub(super) const NOTHING: Self = Self(Along::NOTHING);

    #[inline(always)]
    fn new<V: Vector>(along: Along<V>) -> Self {
        Self(Along { phi: along.phi.map(V::store), psi: along.psi.map(V::store) })
    }

    #[inline(always)]
    pub(super) fn is_nothing(&self) -> bool {
        self.0.is_nothing()
    }

    /// The weights of φ and φ': aφ + bψ = (a + b)φ − γbφ'.
    #[inline(always)]
    pub(super) fn of_rows<S: Simd>(&self, simd: S, gamma: f64) -> [Wide; 2] {
        let a = simd.load(&self.0.phi.unwrap_or_default());
        let b = simd.load(&self.0.psi.unwrap_or_default());
        [(a + b).store(), (simd.splat(-gamma) * b).store()]
    }

    /// One lane's weights of φ and ψ, each throughout a piece.
    #[inline(always)]
    pub(super) fn of_lane<S: Simd>(&self, simd: S, lane: usize) -> Along<S::P> {
        let own = |weights: &Wide| simd.splat_piece(weights.0[lane]);
        Along { phi: self.0.phi.as_ref().map(own), psi: self.0.psi.as_ref().map(own) }
    }
}
