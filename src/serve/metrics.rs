//! What the proxy counts, for Prometheus. Every label is a word of our own, so none can come from a model or a client.

use std::time::Duration;

use axum::{
    http::header::CONTENT_TYPE,
    response::{IntoResponse, Response},
};
use prometheus_client::{
    encoding::text::encode,
    metrics::{counter::Counter, family::Family, gauge::Gauge, histogram::Histogram},
    registry::Registry,
};

use crate::{Code, Severity};

const OUTCOMES: [&str; 6] = [
    "shown",
    "partial",
    "failed",
    "no-ui",
    "upstream-error",
    "abandoned",
];
const PAINT_SECONDS: [f64; 10] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0];

type Counters<const LABELS: usize> = Family<[(&'static str, &'static str); LABELS], Counter>;

pub struct Metrics {
    registry: Registry,
    answers: Counters<1>,
    faults: Counters<2>,
    refusals: Counters<1>,
    retries: Counter,
    first_paint: Histogram,
    in_flight: Gauge,
}

impl Metrics {
    pub fn new() -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix("emitgate"),
            answers: Family::default(),
            faults: Family::default(),
            refusals: Family::default(),
            retries: Counter::default(),
            first_paint: Histogram::new(PAINT_SECONDS),
            in_flight: Gauge::default(),
        };
        let registry = &mut metrics.registry;
        registry.register("answers", "Replies, by outcome", metrics.answers.clone());
        registry.register(
            "faults",
            "Faults in the model's answers",
            metrics.faults.clone(),
        );
        registry.register(
            "refusals",
            "Requests that the proxy has answered itself",
            metrics.refusals.clone(),
        );
        registry.register(
            "retries",
            "Times that the model was asked again",
            metrics.retries.clone(),
        );
        registry.register(
            "first_paint_seconds",
            "From a request to the first of its reply that draws something",
            metrics.first_paint.clone(),
        );
        registry.register(
            "requests_in_flight",
            "Requests that are being answered",
            metrics.in_flight.clone(),
        );
        // A rate needs a count to start from.
        for outcome in OUTCOMES {
            metrics
                .answers
                .get_or_create(&[("outcome", outcome)])
                .inc_by(0);
        }
        metrics
    }

    pub fn count_answer(&self, outcome: &'static str) {
        self.answers.get_or_create(&[("outcome", outcome)]).inc();
    }

    pub fn count_fault(&self, code: Code, severity: Severity) {
        let severity = match severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
        };
        let labels = [("code", code.name()), ("severity", severity)];
        self.faults.get_or_create(&labels).inc();
    }

    pub fn count_refusal(&self, cause: &'static str) {
        self.refusals.get_or_create(&[("cause", cause)]).inc();
    }

    pub fn count_retry(&self) {
        self.retries.inc();
    }

    pub fn time_first_paint(&self, time: Duration) {
        self.first_paint.observe(time.as_secs_f64());
    }

    pub fn page(&self, in_flight: usize) -> Response {
        self.in_flight.set(in_flight as i64);
        let mut page = String::new();
        _ = encode(&mut page, &self.registry);
        let kind = "application/openmetrics-text; version=1.0.0; charset=utf-8";
        ([(CONTENT_TYPE, kind)], page).into_response()
    }
}
