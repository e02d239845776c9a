use crate::Folder;

#[test]
fn roles_and_deadlines_follow_from_the_operations() {
    let folder = Folder::new();
    let results = folder.run("bench --rounds 1 --format json").json();
    assert_eq!(
        [0, 1].map(|i| results["curves"][i]["curve"].as_str().unwrap()),
        ["nistP256", "secp256k1"]
    );
    for curve in results["curves"].as_array().unwrap() {
        let time = |name: &str| curve["operations_us"][name].as_f64().unwrap();
        let close = |value: &serde_json::Value, expected: f64, by: f64| {
            assert!((value.as_f64().unwrap() - expected).abs() <= by, "{curve}")
        };
        close(
            &curve["roles_us"]["full_sender"],
            time("request") + time("validate") + time("sign"),
            1e-6,
        );
        close(&curve["roles_us"]["receiver"], time("extract") + time("verify"), 1e-6);
        for (deadline, milliseconds) in
            curve["deadlines"].as_array().unwrap().iter().zip([20.0, 100.0, 500.0, 1000.0, 5000.0])
        {
            // Rounded down: a message that is only half verified does not count.
            close(&deadline["cold"], milliseconds * 1000.0 / time("verify_cold") - 0.5, 0.501);
            close(&deadline["warm"], milliseconds * 1000.0 / time("verify_warm") - 0.5, 0.501);
        }
    }
    for (meter, size) in results["pairing"].as_array().unwrap().iter().zip([336, 288]) {
        assert!(
            meter["bytes"]["bbs04_signature"] == size
                && meter["operations_us"]["bbs04_open"].is_number()
        );
    }
    assert_eq!(results["ring"][0]["bytes"]["a_overhead_ring_2"], 14 + 32 + 240);
    assert!(results["ring"][1]["operations_us"]["h_verify_ring_2_batch_64"].is_number());
    assert!(
        results["ring_baseline"]["bytes"]["overhead_with_certificate"].as_u64() > Some(65 + 33)
    );
    folder
        .run("bench --rounds 1 --backend portable --report out.html")
        .assert(0, "20 ms  pre-crash sensing");
    let page = String::from_utf8(folder.read("out.html")).unwrap();
    assert!(page.matches("<svg").count() == 9 && page.contains("bbs04 verify"));
}
