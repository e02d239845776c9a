import io
import json
import os
import pickle
import re
import sqlite3
import threading
from datetime import datetime, timezone
from hashlib import sha256
from pathlib import Path

import pandas as pd
import pytest
import wayseal

TRUST = {"trust": ["samples/root.oer"], "certs": [Path("samples/ca.oer")]}


@pytest.mark.parametrize("profile", ["us", "eu"])
def test_rows_equal_the_command_lines(cli, profile):
    cli("simulate", "--out", "s", "--profile", profile, "--faults", "0.1", "--seconds", "12")
    options = "--trust s/root.oer --certs s/certs --crl s/crl.oer --payload --format jsonl"
    expected = [
        json.loads(line) for line in cli("verify", *options.split(), "s/traffic.pcap").splitlines()
    ]
    rows = wayseal.verify_file(
        "s/traffic.pcap", "s/root.oer", "s/certs", ["s/crl.oer"], payload=True
    )
    assert [row._asdict() for row in rows] == expected
    assert len({row["verdict"] for row in expected}) >= 4


def test_rows_make_a_data_frame():
    frame = pd.DataFrame(wayseal.verify_file("samples/traffic.pcap", **TRUST))
    assert list(frame.columns) == list(wayseal.Row._fields)
    assert frame.verdict.value_counts().to_dict() == {"valid": 30}
    assert pd.to_datetime(frame.time, format="ISO8601").is_monotonic_increasing


def test_the_clock_can_be_chosen():
    def first(at):
        return next(wayseal.verify_file("samples/traffic.pcap", **TRUST, at=at))

    assert first("message").warnings == ["no_clock"]
    assert first(datetime(2026, 6, 1, 13, tzinfo=timezone.utc)).verdict == "stale"
    assert first(1_780_315_200).verdict == "valid"
    for bad in ["yesterday", datetime.fromisoformat("2026-06-01"), float("nan")]:
        with pytest.raises(wayseal.InputError):
            first(bad)


def test_exceptions_carry_the_reason():
    with pytest.raises(FileNotFoundError, match="absent.pcap"):
        wayseal.verify_file("absent.pcap")
    with pytest.raises(FileNotFoundError, match="absent.oer"):
        wayseal.verify_file("samples/traffic.pcap", trust=["absent.oer"])
    with pytest.raises(wayseal.InputError, match="not of certificates"):
        wayseal.Receiver(trust="samples/traffic.pcap")
    with pytest.warns(UserWarning, match="skipping"):
        wayseal.Receiver(certs="samples")

    Path("cut.pcap").write_bytes(Path("samples/traffic.pcap").read_bytes()[:-5])
    rows = []
    with pytest.raises(wayseal.InputError, match="cut.pcap: cut off"):
        rows.extend(wayseal.verify_file("cut.pcap", **TRUST))
    assert len(rows) == 29


def test_the_gil_is_released_while_waiting_for_rows():
    # The writer is a Python thread, so the reader would wait for ever if it held the GIL.
    os.mkfifo("pipe")
    data = Path("samples/traffic.pcap").read_bytes()
    writer = threading.Timer(0.1, Path("pipe").write_bytes, [data])
    writer.start()
    assert len(list(wayseal.verify_file("pipe", **TRUST))) == 30
    writer.join()


@pytest.mark.parametrize("profile", ["us", "eu"])
def test_the_life_cycle(profile):
    pki = wayseal.Pki("pki", profile=profile)
    assert len(pki.provision("car", weeks=2).certificates()) == 40
    sender = wayseal.Sender(wayseal.Wallet("pki/wallets/car.wallet"))
    receiver = wayseal.Receiver("pki/root.oer", "pki/certs")
    first = sender.sign(b"hello", location=(48.1, 11.5))
    assert receiver.receive(first) == b"hello"
    with pytest.raises(wayseal.Rejected) as replay:
        receiver.receive(first)
    assert pickle.loads(pickle.dumps(replay.value)).verdict == "replay"
    rows = receiver.verify_many([sender.sign(b"again"), b"junk"])
    assert [row.verdict == "valid" for row in rows] == [True, False]

    assert wayseal.Pki.open("pki").revoke(first) == "car"
    receiver.add_crl(Path("pki/crl.oer").read_bytes())
    assert receiver.verify(sender.sign(b"late")).verdict == "revoked"
    with pytest.raises(wayseal.Rejected, match="revoked"):
        pki.provision("car")


def test_the_pseudonym_is_known_before_signing_and_outlives_the_sender():
    now = 1_780_315_200
    wallet = wayseal.Pki("pki", now=now).provision("car", now=now)
    receiver = wayseal.Receiver("pki/root.oer", "pki/certs")
    sender = wayseal.Sender(wallet)
    first = sender.pseudonym(now=now)
    assert receiver.verify(sender.sign(b"", now=now), now).signer == first
    sender = wayseal.Sender(wayseal.Wallet("pki/wallets/car.wallet"))
    assert sender.pseudonym(now=now + 299) == first
    spdu = sender.sign(b"", now=now + 301)
    assert receiver.verify(spdu, now + 301, wsmp_psid=130).verdict == "not_permitted"
    assert receiver.verify(spdu, now + 301, wsmp_psid=32).signer == first
    assert sender.pseudonym(now=now + 302) != first


def test_only_data_is_handed_over():
    wayseal.Pki("pki").provision("car")
    query = "SELECT certificate, key FROM held"
    certificate, secret = sqlite3.connect("pki/wallets/car.wallet").execute(query).fetchone()
    receiver = wayseal.Receiver("pki/root.oer", "pki/certs")

    def signed(payload):
        # With PSID 32 alone in its header, and the certificate attached.
        content = payload + bytes([0, 1, 32])
        digest = sha256(sha256(content).digest() + sha256(certificate).digest()).digest()
        signature = wayseal.ecqv.SecretKey(secret).sign(digest)
        return b"\3\x81\0" + content + b"\x81\1\1" + certificate + b"\x80\x80" + signature

    assert receiver.receive(signed(b"\x40\3\x80\2hi")) == b"hi"
    for number, call in enumerate([receiver.verify, receiver.receive]):
        external_hash = b"\x20\x80" + bytes([number] * 32)
        nested = b"\x40" + signed(b"\x40\3\x80\1" + bytes([number]))
        for spdu in map(signed, [external_hash, nested]):
            if number == 0:
                row = call(spdu)
                assert (row.verdict, row.payload) == ("valid", None)
            else:
                with pytest.raises(wayseal.Rejected, match="no data"):
                    call(spdu)


def test_the_examples_in_the_docs_run(python_page):
    examples = re.findall(r"```python\n(.*?)```", python_page, re.DOTALL)
    assert examples
    exec("\n".join(examples), {})  # noqa: S102 (our own manual)


def test_a_row_has_the_fields_that_rust_defines():
    assert list(wayseal.Row._fields) == wayseal._native.row_fields()


def test_csv_loads_with_the_right_types(cli, folder):
    csv = cli("verify", "--format", "csv", "samples/traffic.pcap")
    frame = pd.read_csv(io.StringIO(csv), parse_dates=["time", "received"])
    kinds = {name: frame[name].dtype.kind for name in ["time", "received", "station", "longitude"]}
    assert kinds == {"time": "M", "received": "M", "station": "i", "longitude": "f"}
    assert frame["longitude"].between(-83.8, -83.7).all()
