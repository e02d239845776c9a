//! Kafka in and out. `cargo xtask kafka` adds what only a real broker has: transactions that abort,
//! TLS, and a restart.

mod cluster;

use std::collections::HashMap;

use cluster::{Cluster, record};
use rdkafka::Message;
use rdkafka::message::{Header, Headers, OwnedHeaders};
use rdkafka::producer::BaseRecord;
use rdkafka::types::{RDKafkaApiKey, RDKafkaRespErr};
use serde_json::{Value, json};
use wayseal_testkit::pipeline::{Heard, mixed_traffic};
use wayseal_testkit::{NOW, Pki, SECOND, unix_micros};

use crate::Folder;
use crate::running::{Running, get_until};

fn verdicts(rows: &[Value]) -> Vec<&str> {
    rows.iter().map(|it| it["verdict"].as_str().unwrap()).collect()
}

fn truth(traffic: &[Heard]) -> Vec<&str> {
    traffic.iter().map(|it| it.verdict).collect()
}

#[test]
fn every_record_gets_a_row_whatever_it_holds() {
    let cluster = Cluster::new(1);
    let vehicle = Pki::default().vehicle(0);
    let signed = |tick| vehicle.message(32, NOW + tick).sign();
    let hex = |tick| hex::encode(signed(tick));
    let at = |time: &str, asn1: Option<String>, data: Value| {
        let metadata = json!({ "odeReceivedAt": time, "asn1": asn1 });
        json!({ "metadata": metadata, "payload": { "data": data } }).to_string().into_bytes()
    };
    let now = "2026-06-01T12:00:00.123456789Z";
    let cases = [
        (signed(0), "valid"),
        (signed(0), "replay"),
        (at(now, None, json!({ "bytes": hex(1) })), "valid"),
        (at(now, Some(hex(2)), json!({ "bytes": "001425" })), "valid"),
        (at(now, Some(hex(3)), json!([{ "coreData": {} }])), "valid"),
        ([&b"\xef\xbb\xbf\r\n"[..], &at(now, Some(hex(4)), Value::Null)].concat(), "valid"),
        (at("2026-06-01T12:05:00Z", Some(hex(5)), Value::Null), "stale"),
        (at(now, None, json!({ "bytes": "001425" })), "unsigned"),
        (at("2026-06-01T12:00:00", Some(hex(6)), Value::Null), "malformed"),
        (at(now, Some(hex(7) + "x"), Value::Null), "malformed"),
        (at(now, Some(hex(8)[..200].into()), Value::Null), "malformed"),
        (at(now, None, Value::Null), "malformed"),
        (at(now, Some(hex(9)), Value::Null)[..99].to_vec(), "malformed"),
        ("{\"metadata\":{\"x\":".repeat(10_000).into_bytes(), "malformed"),
        (b"junk".to_vec(), "malformed"),
        (Vec::new(), "malformed"),
        (Pki::default().vehicle(1).message(32, NOW).by_digest().sign(), "unknown_signer"),
    ];
    let millis = (unix_micros(NOW) / 1000) as i64;
    cluster.send(cases.iter().map(|(value, _)| record(0, value).timestamp(millis)));
    let unit = |it| OwnedHeaders::new().insert(Header { key: "originIp", value: Some(it) });
    let twice = signed(10);
    cluster.send(
        ["192.0.2.7", "192.0.2.8"].map(|it| record(0, &twice).timestamp(millis).headers(unit(it))),
    );
    cluster.send([BaseRecord::to("in")]);

    let mut verifier = cluster.verifier("in", "");
    let rows = cluster.rows(cases.len() + 3);
    let expected = cases.iter().map(|it| it.1).chain(["valid", "copy", "malformed"]);
    assert_eq!(verdicts(&rows), Vec::from_iter(expected));
    assert!(
        rows.iter().zip(0..).all(|(row, offset)| row["file"] == "in/0" && row["item"] == offset)
    );
    assert_eq!(rows[cases.len()]["source"], "192.0.2.7");
    assert_eq!(verifier.interrupt().0, 1);
    assert_eq!(cluster.committed(), rows.len() as i64);
}

#[test]
fn a_digest_waits_for_a_certificate_that_has_not_been_written_yet() {
    let cluster = Cluster::new(1);
    let vehicle = Pki::default().vehicle(0);
    let verifier = cluster.verifier("in", "--at message --max-wait 10m --metrics 127.0.0.1:0");
    cluster.send([record(0, &vehicle.message(32, NOW).by_digest().sign())]);
    let lag = "wayseal_consumer_lag{topic=\"in\",partition=\"0\"}";
    let metrics = verifier.metrics_address();
    get_until(&metrics, "/metrics", &format!("{lag} 1\n"));
    cluster.send([record(0, &vehicle.message(32, NOW + SECOND).sign())]);
    assert_eq!(verdicts(&cluster.rows(2)), ["valid"; 2]);
    get_until(&metrics, "/metrics", &format!("{lag} 0\n"));
}

#[test]
fn a_successor_knows_the_certificates_and_the_history() {
    let cluster = Cluster::new(1);
    let traffic = mixed_traffic(&Pki::default(), 5, 12);
    let half = traffic.len() / 2;
    cluster.send_json(&traffic[..half], 0, 1);
    let first = cluster.verifier("in", "");
    cluster.wait_for_commit(half);
    drop(first);
    cluster.send_json(&traffic[half..], half, 1);
    let _second = cluster.verifier("in", "");
    assert_eq!(verdicts(&cluster.rows(traffic.len())), truth(&traffic));
}

#[test]
fn a_replay_in_another_partition_is_found_after_a_restart() {
    let cluster = Cluster::new(2);
    let message = Pki::default().vehicle(0).message(32, NOW).sign();
    for (partition, count) in [(1, 1), (0, 2)] {
        cluster.send([record(partition, &message).timestamp((unix_micros(NOW) / 1000) as i64)]);
        let mut verifier = cluster.verifier("in", "");
        assert_eq!(verdicts(&cluster.rows(count)), ["valid", "replay"][..count]);
        verifier.interrupt();
    }
}

#[test]
fn a_row_that_is_too_long_goes_without_its_payload() {
    let cluster = Cluster::new(1);
    let vehicle = Pki::default().vehicle(0);
    let messages = [600_000, 1].map(|len| vehicle.message(32, NOW).payload(&vec![0; len]).sign());
    cluster.send(messages.iter().map(|it| record(0, it)));
    let _verifier = cluster.verifier("in", "--at message --payload");
    let rows = cluster.rows(2);
    assert_eq!(verdicts(&rows), ["valid"; 2]);
    assert_eq!([&rows[0]["payload"], &rows[1]["payload"]], [&Value::Null, &"00".into()]);
}

#[test]
fn one_verifier_puts_scattered_records_in_order() {
    let cluster = Cluster::new(3);
    let traffic = mixed_traffic(&Pki::default(), 3, 30);
    cluster.send_json(&traffic, 0, 3);
    let _verifier = cluster.verifier("in", "");
    for row in cluster.rows(traffic.len()) {
        let partition: u64 = row["file"].as_str().unwrap()["in/".len()..].parse().unwrap();
        let serial = 3 * row["item"].as_u64().unwrap() + partition;
        assert_eq!(row["verdict"], traffic[serial as usize].verdict, "{row}");
    }
}

#[test]
fn routed_records_are_unchanged_and_two_verifiers_share_them() {
    let cluster = Cluster::new(4);
    let traffic = mixed_traffic(&Pki::default(), 8, 20);
    // By then every vehicle has sent its certificate.
    let start = traffic.partition_point(|it| it.time < NOW + 4 * SECOND / 10);
    let half = traffic.len() / 2;
    cluster.send_json(&traffic[..start], 0, 4);
    let route = format!("route {} {}", cluster.url("in"), cluster.url("keyed"));
    let mut router = Running::start(&cluster.folder, &route);
    let first = cluster.verifier("keyed", "--max-wait 10m");
    first.says("reading the partitions [0, 1, 2, 3]");
    cluster.rows(start);
    cluster.send_json(&traffic[start..half], start, 4);
    let second = cluster.verifier("keyed", "--max-wait 10m");
    assert!(["[0, 1]", "[2, 3]"].contains(&&*second.says("reading the partitions ")));
    cluster.send_json(&traffic[half..], half, 4);

    let mut serials = HashMap::new();
    for routed in cluster.read("keyed", 4, traffic.len()) {
        let value: Value = serde_json::from_slice(routed.payload().unwrap()).unwrap();
        let serial = value["metadata"]["serialId"]["recordId"].as_u64().unwrap() as usize;
        assert_eq!(routed.payload().unwrap(), traffic[serial].json(serial).as_bytes());
        let origin = format!("in/{}/{}", serial % 4, serial / 4);
        assert_eq!(routed.headers().unwrap().get(0).value, Some(origin.as_bytes()));
        let place = json!([format!("keyed/{}", routed.partition()), routed.offset()]);
        serials.insert(place, (serial, routed.key().unwrap().to_vec()));
    }
    // A row may come twice around a rebalance.
    let mut count = traffic.len();
    let mut without_row = serials.clone();
    while !without_row.is_empty() {
        for row in cluster.rows(count) {
            let place = json!([row["file"], row["item"]]);
            let (serial, key) = &serials[&place];
            assert_eq!(row["verdict"], traffic[*serial].verdict, "{row}");
            assert_eq!(row["signer"].as_str().unwrap().as_bytes(), key);
            without_row.remove(&place);
        }
        count += without_row.len();
    }
    assert_eq!(router.interrupt().0, 0);
}

#[test]
fn no_offset_is_committed_before_its_row_is_stored() {
    let cluster = Cluster::new(1);
    cluster.mock.broker_down(2).unwrap();
    let traffic = mixed_traffic(&Pki::default(), 1, 1);
    cluster.send_json(&traffic, 0, 1);
    let verifier = cluster.verifier("in", "--status-every 1s");
    for _ in 0..4 {
        verifier.says(&format!("status: {} frames", traffic.len()));
    }
    assert_eq!(cluster.committed(), 0);
    cluster.mock.broker_up(2).unwrap();
    cluster.wait_for_commit(traffic.len());
    assert_eq!(verdicts(&cluster.rows(traffic.len())), truth(&traffic));
}

#[test]
fn a_row_that_the_broker_refuses_ends_the_run_without_a_commit() {
    let cluster = Cluster::new(1);
    cluster.send([record(0, b"junk")]);
    let refusal = RDKafkaRespErr::RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED;
    cluster.mock.request_errors(RDKafkaApiKey::Produce, &[refusal]);
    let mut verifier = cluster.verifier("in", "");
    verifier.says("/rows: TopicAuthorizationFailed");
    assert_eq!((verifier.child.wait().unwrap().code(), cluster.committed()), (Some(2), 0));
}

#[test]
fn brokers_that_are_away_are_waited_for() {
    let cluster = Cluster::new(1);
    cluster.mock.broker_down(-1).unwrap();
    let verifier = cluster.verifier("in", "--metrics 127.0.0.1:0");
    let metrics = verifier.metrics_address();
    assert!(get_until(&metrics, "/healthz", "waiting for a broker").starts_with("HTTP/1.1 503"));
    cluster.mock.broker_up(-1).unwrap();
    get_until(&metrics, "/healthz", "HTTP/1.1 200");
    cluster.send([record(0, b"junk")]);
    assert_eq!(verdicts(&cluster.rows(1)), ["malformed"]);
}

#[test]
fn the_rows_of_a_file_go_to_a_topic_as_they_are_printed() {
    let cluster = Cluster::new(1);
    let options =
        format!("--format jsonl --payload --item 2-9 --out {} faults.pcap", cluster.url("rows"));
    let printed = cluster.folder.verify(&options).rows();
    assert_eq!(cluster.rows(8), printed);
}

#[test]
fn mistakes_are_named_before_any_broker_is_asked() {
    let folder = Folder::new();
    folder.write("p", "sasl.pasword=secret");
    let topic = "kafka://127.0.0.1:1/t";
    for (arguments, says) in [
        ("verify kafka://127.0.0.1:1".into(), "looks like"),
        ("verify kafka://user:secret@127.0.0.1:1/t".into(), "belong in the properties"),
        (format!("verify {topic} traffic.pcap"), "the only input"),
        (format!("verify {topic} --out {topic}"), "would be read again"),
        (format!("verify {topic} --by sender"), "only at the end"),
        (format!("verify {topic} --kafka-config p"), "p: line 1: sasl.pasword is no property"),
        ("verify --group g traffic.pcap".into(), "needs a kafka:// input"),
        ("verify --out rows.jsonl traffic.pcap".into(), "looks like"),
        (format!("route {topic} {topic}"), "would be read again"),
    ] {
        let run = folder.run(&arguments);
        run.assert(2, says);
        assert!(!run.err.contains("secret"));
    }
}
