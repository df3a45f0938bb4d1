//! Timing the gate and the peer side by side.
//!
//! They alternate, and each is given its best time, which is the one least disturbed by the rest of the machine.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use serde::Serialize;

use super::{Workload, feed};
use crate::{Catalogs, Gate, Stop, tools::whole_turn};

/// How answers are cut.
pub enum Chunks {
    /// In this many bytes.
    Every(usize),
    /// In these lengths, for each answer.
    Recorded(Vec<Vec<usize>>),
}

/// How one checker did at one chunking.
#[derive(Serialize)]
pub(crate) struct Figures {
    pub chunk: Option<usize>,
    pub checker: &'static str,
    pub mb_per_s: f64,
    pub times_peer: f64,
    pub messages_per_s: f64,
    pub tokens_per_s: f64,
    pub push_median_ns: Option<u64>,
    pub push_p99_ns: Option<u64>,
    pub push_worst_ns: Option<u64>,
}

impl Chunks {
    fn cut<'a>(&self, answers: &'a [Vec<u8>]) -> Vec<Vec<&'a [u8]>> {
        let cut = |(at, text): (usize, &'a Vec<u8>)| match self {
            Self::Every(size) => text.chunks(*size).collect(),
            Self::Recorded(lengths) => {
                let mut rest = &text[..];
                lengths[at]
                    .iter()
                    .cycle()
                    .map_while(|&length| rest.split_off(..length.min(rest.len().max(1))))
                    .collect()
            }
        };
        answers.iter().enumerate().map(cut).collect()
    }
}

fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    black_box(work());
    start.elapsed()
}

impl Workload {
    pub(crate) fn measure(&self, cuttings: &[Chunks], budget: Duration) -> Option<Vec<Figures>> {
        let (peer, lines) = self.peer()?;
        let count = |answer: &Vec<u8>| {
            let turn = whole_turn(&mut self.gate(true), answer, Stop::default());
            turn.summary.messages
        };
        let messages: u64 = self.answers.iter().map(count).sum();
        let mut all = Vec::new();
        for chunks in cuttings {
            let ours = chunks.cut(&self.answers);
            let theirs = chunks.cut(&lines);
            let run = |stateless| {
                time(|| {
                    ours.iter()
                        .map(|answer| feed(self.gate(stateless), answer.iter().copied()))
                        .sum::<u64>()
                })
            };
            let mut best = [Duration::MAX; 3];
            let start = Instant::now();
            while best[0] == Duration::MAX || start.elapsed() < budget * 3 {
                let times = [
                    time(|| {
                        theirs
                            .iter()
                            .map(|answer| peer.check(answer.iter().copied()))
                            .sum::<u64>()
                    }),
                    run(true),
                    run(false),
                ];
                best = std::array::from_fn(|at| best[at].min(times[at]));
            }
            for ((checker, stateless), took) in [
                ("peer", None),
                ("stateless", Some(true)),
                ("every rule", Some(false)),
            ]
            .into_iter()
            .zip(best)
            {
                let costs = stateless.map(|stateless| self.push_costs(&ours, stateless));
                let [push_median_ns, push_p99_ns, push_worst_ns] = [50, 99, 100].map(|percent| {
                    costs
                        .as_ref()
                        .map(|costs| costs[(costs.len() - 1) * percent / 100])
                });
                let [bytes, messages_per_s, tokens_per_s] = [
                    self.bytes(),
                    messages as usize,
                    ours.iter().map(Vec::len).sum(),
                ]
                .map(|n| n as f64 / took.as_secs_f64());
                let chunk = if let Chunks::Every(size) = chunks {
                    Some(*size)
                } else {
                    None
                };
                let times_peer = best[0].div_duration_f64(took);
                all.push(Figures {
                    chunk,
                    checker,
                    mb_per_s: bytes / 1e6,
                    times_peer,
                    messages_per_s,
                    tokens_per_s,
                    push_median_ns,
                    push_p99_ns,
                    push_worst_ns,
                });
            }
        }
        Some(all)
    }

    /// The nanoseconds of each push, sorted: its best of three, less what reading the clock takes.
    fn push_costs(&self, answers: &[Vec<&[u8]>], stateless: bool) -> Vec<u64> {
        let clock = (0..1000).map(|_| time(|| ())).min().unwrap_or_default();
        let mut costs = vec![u64::MAX; answers.iter().map(Vec::len).sum()];
        for _ in 0..3 {
            let mut slots = costs.iter_mut();
            for answer in answers {
                let mut gate = self.gate(stateless);
                for (chunk, cost) in answer.iter().zip(&mut slots) {
                    *cost = (*cost)
                        .min(time(|| gate.push(chunk)).saturating_sub(clock).as_nanos() as u64);
                }
            }
        }
        costs.sort_unstable();
        costs
    }
}

/// How long the first answer waits for its catalogs to be compiled.
pub(crate) fn compile_time(workload: &Workload) -> Duration {
    let run = |catalogs: &Catalogs| {
        time(|| {
            feed(
                Gate::new(catalogs, workload.options.clone()),
                workload.answers.iter().take(1).map(Vec::as_slice),
            )
        })
    };
    let fresh = workload.catalogs.uncompiled();
    run(&fresh).saturating_sub(run(&fresh))
}
