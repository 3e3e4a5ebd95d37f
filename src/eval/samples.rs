//! The values that expressions took in one replay of a module.

use super::marks::Sample;
use crate::source::Span;

/// In the order of evaluation.
pub type Recording = Vec<(Span, Sample)>;

/// Ordered by place. A large project keeps millions, so they lie in two plain rows.
pub struct Samples {
    places: Box<[Span]>,
    samples: Box<[Sample]>,
}

impl Samples {
    pub fn new(mut recording: Recording) -> Self {
        recording.sort_by_cached_key(|(place, _)| *place);
        let (places, samples): (Vec<Span>, Vec<Sample>) = recording.into_iter().unzip();
        Self { places: places.into(), samples: samples.into() }
    }

    /// In the order of evaluation.
    pub fn at(&self, place: Span) -> &[Sample] {
        let start = self.places.partition_point(|other| *other < place);
        &self.samples[start..self.places.partition_point(|other| *other <= place)]
    }
}
