//! The figures under their names in Prometheus.

use std::fmt;

use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, NoLabelSet, prometheus_text};
use prometheus_client::metrics::MetricType;
use prometheus_client::registry::Registry;
use wayseal::{StoreUse, Time, Verdict, Warning};
use wayseal_capture::live;
use wayseal_verify::ListStatus;
use wayseal_verify::findings::Finding;

use crate::Monitor;
use crate::figures::Verifying;

/// Lists past this many series are not shown.
const MAX_LISTS: usize = 512;

type Labels = Vec<(&'static str, String)>;

struct Page<'a>(DescriptorEncoder<'a>);

impl Page<'_> {
    fn counters(
        &mut self,
        name: &str,
        help: &str,
        values: impl IntoIterator<Item = (Labels, u64)>,
    ) -> fmt::Result {
        let mut metric = self.0.encode_descriptor(name, help, None, MetricType::Counter)?;
        values.into_iter().try_for_each(|(labels, count)| match labels.is_empty() {
            true => metric.encode_counter::<NoLabelSet, _, u64>(&count, None),
            false => {
                metric.encode_family(&labels)?.encode_counter::<NoLabelSet, _, u64>(&count, None)
            }
        })
    }

    fn gauges(
        &mut self,
        name: &str,
        help: &str,
        values: impl IntoIterator<Item = (Labels, i64)>,
    ) -> fmt::Result {
        let mut metric = self.0.encode_descriptor(name, help, None, MetricType::Gauge)?;
        values.into_iter().try_for_each(|(labels, value)| match labels.is_empty() {
            true => metric.encode_gauge(&value),
            false => metric.encode_family(&labels)?.encode_gauge(&value),
        })
    }

    fn traffic(&mut self, figures: &Verifying) -> fmt::Result {
        let verdicts = by_name("verdict", Verdict::ALL, &figures.verdicts, Verdict::name);
        self.counters("frames", "Frames, by their verdict.", verdicts)?;
        let findings = by_name("finding", Finding::ALL, &figures.findings, Finding::name);
        self.counters("findings", "Frames that have each finding.", findings)?;
        let warnings = by_name("warning", Warning::ALL, &figures.warnings, Warning::name);
        self.counters("warnings", "Frames that have each warning.", warnings)?;
        let help = "Datagrams that were dropped without a verdict.";
        self.counters("dropped", help, [(vec![], figures.control.dropped())])?;
        let help = "From the arrival of a frame's batch to its verdicts.";
        let buckets = &figures.latency.buckets;
        let frames = buckets.iter().map(|it| it.1).sum();
        (self.0.encode_descriptor("latency_seconds", help, None, MetricType::Histogram)?)
            .encode_histogram::<NoLabelSet>(figures.latency.seconds, frames, buckets, None)
    }

    fn stores(&mut self, stores: &[StoreUse]) -> fmt::Result {
        let each = |value: fn(&StoreUse) -> usize| {
            stores.iter().map(move |it| (vec![("store", it.name.into())], value(it) as i64))
        };
        self.gauges("store_used", "Places that hold an entry.", each(|it| it.used))?;
        self.gauges("store_capacity", "Places in all.", each(|it| it.capacity))?;
        self.gauges("store_bytes", "Memory that a store has taken.", each(|it| it.bytes))
    }

    fn files(&mut self, figures: &Verifying) -> fmt::Result {
        let seconds = |time: Time| time.to_unix_micros() / 1_000_000;
        let now = seconds(live::now());
        let lists = || figures.lists.iter().take(MAX_LISTS);
        let ages = lists().filter_map(|it| Some((labels_of(it), now - seconds(it.issued?))));
        self.gauges("list_age_seconds", "Since the newest list of a series was issued.", ages)?;
        let left = lists().map(|it| (labels_of(it), seconds(it.due) - now));
        self.gauges(
            "list_due_seconds",
            "Until the next list is due, or below 0 since then.",
            left,
        )?;
        self.counters("reloads", "Reloads of the trust files.", [(vec![], figures.reloads)])?;
        let loaded = figures.loaded.map(|it| (vec![], seconds(it)));
        self.gauges("loaded_timestamp_seconds", "When the trust files were last loaded.", loaded)?;
        let refused = [(vec![], figures.refused_files as i64)];
        self.gauges("refused_files", "Trust files whose present content is not in force.", refused)
    }
}

fn by_name<T: Copy>(
    label: &'static str,
    all: &[T],
    counts: &[u64],
    name: fn(T) -> &'static str,
) -> Vec<(Labels, u64)> {
    all.iter().zip(counts).map(|(&it, &count)| (vec![(label, name(it).into())], count)).collect()
}

fn labels_of(list: &ListStatus) -> Labels {
    let series = list.series.map(|it| it.to_string()).unwrap_or_default();
    vec![("kind", list.kind.into()), ("authority", list.authority.to_string()), ("series", series)]
}

impl Collector for Monitor {
    fn encode(&self, encoder: DescriptorEncoder) -> fmt::Result {
        let mut page = Page(encoder);
        let healthy = [(vec![], self.troubles().is_empty().into())];
        page.gauges("healthy", "1 if /healthz finds nothing wrong.", healthy)?;
        let figures = self.figures();
        if let Some(verifying) = &figures.verifying {
            page.traffic(verifying)?;
            page.stores(&verifying.stores)?;
            page.files(verifying)?;
        } else {
            page.counters("routed", "Records that were routed.", [(vec![], figures.routed)])?;
        }
        let Some(lag) = &figures.lag else { return Ok(()) };
        let partitions = lag.partitions.iter().map(|&(partition, records)| {
            (
                vec![("topic", lag.topic.clone()), ("partition", partition.to_string())],
                records as i64,
            )
        });
        page.gauges("consumer_lag", "Records that wait in a partition.", partitions)
    }
}

impl Monitor {
    /// Every figure, in Prometheus's text format.
    pub fn metrics(&self) -> String {
        let mut registry = Registry::with_prefix("wayseal");
        registry.register_collector(Box::new(self.clone()));
        let mut text = String::new();
        // Writing to a string does not fail.
        let _ = prometheus_text::encode(&mut text, &registry);
        text
    }
}
