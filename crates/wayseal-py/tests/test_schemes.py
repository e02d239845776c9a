import hashlib
import os
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils
from wayseal import InputError, Key, Rejected, bls, can, ecqv, group, ibe, ibs, plate, ring, update

both_curves = pytest.mark.parametrize("curve", ["bls12-381", "bn254"])


def verdict(check, *arguments, **options):
    with pytest.raises(Rejected) as raised:
        check(*arguments, **options)
    return raised.value.verdict


@pytest.mark.parametrize(
    "curve, theirs", [("nistP256", ec.SECP256R1()), ("secp256k1", ec.SECP256K1())]
)
def test_ecqv_keys_sign_for_another_library(curve, theirs):
    ca, mine = ecqv.SecretKey(curve=curve), ecqv.SecretKey(curve=curve)
    certificate, contribution = ecqv.issue(ca, mine.public_key(), b"car")
    secret = ecqv.validate(ca.public_key(), mine, certificate, contribution)
    public = ecqv.extract(ca.public_key(), certificate, curve=curve)
    digest = hashlib.sha256(b"hello").digest()
    signature = secret.sign(digest)
    ecqv.verify(public, digest, signature, curve=curve)
    numbers = [int.from_bytes(half, "big") for half in (signature[:32], signature[32:])]
    key = ec.EllipticCurvePublicKey.from_encoded_point(theirs, public)
    key.verify(utils.encode_dss_signature(*numbers), b"hello", ec.ECDSA(hashes.SHA256()))
    assert verdict(ecqv.verify, public, bytes(32), signature, curve=curve) == "bad_signature"
    assert (
        verdict(ecqv.validate, ca.public_key(), mine, certificate + b"!", contribution)
        == "bad_certificate"
    )
    assert secret.expose().hex() not in repr(secret)


@pytest.mark.parametrize("curve", ["nistP256", "secp256k1"])
@pytest.mark.parametrize("names_issuer", [False, True])
def test_batches_agree_with_single_checks(curve, names_issuer):
    ca = ecqv.SecretKey(curve=curve)
    issuer = ca.public_key()
    content = issuer if names_issuer else b"car"
    secrets = [ecqv.SecretKey(curve=curve) for _ in range(40)]
    responses = [(it, *ecqv.issue(ca, it.public_key(), content)) for it in secrets]
    keys = ecqv.validate_batch(issuer, responses)
    assert [it.expose() for it in keys] == [ecqv.validate(issuer, *it).expose() for it in responses]
    assert ecqv.validate_batch(issuer, []) == []
    wrong = [*responses[:7], (secrets[8], *responses[7][1:]), *responses[8:]]
    with pytest.raises(Rejected, match="response 7"):
        ecqv.validate_batch(issuer, wrong)

    digests = [hashlib.sha256(bytes([n])).digest() for n in range(40)]
    signed = [
        (certificate, digest, key.sign(digest, whole=n % 8 > 0))
        for n, ((_, certificate, _), digest, key) in enumerate(
            zip(responses, digests, keys, strict=True)
        )
    ]
    ecqv.verify(keys[1].public_key(), *signed[1][1:], curve=curve)
    signed[3] = (signed[4][0], *signed[3][1:])
    signed[9] = (b"", *signed[9][1:])
    signed[20] = (*signed[20][:2], b"short")
    signed[33] = (signed[33][0], digests[0], signed[33][2])
    valid = ecqv.verify_batch(issuer, signed, curve=curve)
    assert [n for n in range(40) if not valid[n]] == [3, 9, 20, 33]


def test_a_made_up_certificate_cannot_sign_itself():
    # From the issuer's public key C alone: R = kC, s = r/k, and the certificate's point is -2G/r.
    issuer = bytes.fromhex("02088bb9ff22ab291a74c86fc677ba897baadee370cc6129b82d170ba3fc26415c")
    point = bytes.fromhex("036809a2727c24c315b8eae6e3b3101035a6f76451aff5b884fe519cb9ad149bf0")
    signature = bytes.fromhex(
        "b0cdeeae5933a06851b5212af4b54cae6e3b786e9848c7ffa5e8775e139b10c6"
        "5866f7572c99d03428da90957a5aa657371dbc374c2463ffd2f43baf09cd8863"
    )
    certificate = point + issuer
    digest = hashlib.sha256(certificate).digest()
    ecqv.verify(ecqv.extract(issuer, certificate), digest, signature)
    assert ecqv.verify_batch(issuer, [(certificate, digest, signature)]) == [False]


@both_curves
def test_bls_and_frames(curve, cli):
    key = bls.generate(curve)
    public = bls.public_key(key)
    one, two = bls.sign(key, b"1"), bls.sign(key, b"2")
    bls.verify(public, b"1", one)
    assert verdict(bls.verify, public, b"2", one) == "bad_signature"
    assert bls.verify_batch(public, [(b"1", b"junk"), (b"1", one), (b"1", two)]) == [
        False,
        True,
        False,
    ]
    bls.verify_aggregate([(public, b"1"), (public, b"2")], bls.aggregate([one, two], curve))
    with pytest.raises(InputError, match="not a BLS secret key"):
        bls.sign(public, b"")

    key.save("ecu.key")
    assert repr(Key.load("ecu.key")) == f"<Key bls_secret_key on {curve}>"
    with pytest.raises(InputError, match="holds secrets"):
        key.save("ecu.key")
    Path("drive.log").write_text("(1.0) can0 123#0102")
    frame = bytes.fromhex(cli("can", "sign", "--key", "ecu.key", "drive.log").split("##1")[1])
    assert frame == can.sign(key, "can0", 0x123, 1, b"\1\2")
    assert can.verify(public, "can0", 0x123, 0, frame, length=2) == (1, b"\1\2")
    assert verdict(can.verify, public, "can0", 0x123, 1, frame) == "replay"


@both_curves
def test_identities_and_plates(curve):
    master = ibs.setup(curve)
    public = ibs.public_key(master)
    signature = ibs.sign(ibs.extract(master, b"a"), public, b"a", b"m")
    ibs.verify(public, b"a", b"m", signature)
    assert verdict(ibs.verify, public, b"b", b"m", signature) == "bad_signature"
    for scheme in ["bf", "bb1"]:
        master = ibe.setup(scheme, curve)
        public = ibe.public_key(master)
        shared, ciphertext = ibe.encapsulate(public, b"a")
        assert ibe.decapsulate(ibe.extract(master, b"a"), public, b"a", ciphertext) == shared
        assert (
            verdict(ibe.decapsulate, ibe.extract(master, b"b"), public, b"b", ciphertext)
            == "encrypted"
        )

    authority = plate.setup(curve)
    a, b = (plate.issue(authority, name, epochs=2) for name in ["DE:A 1", "DE:B 2"])
    receiver, warning = plate.Receiver(b), plate.send(a, b"ice", to="de:b-2")
    assert receiver.receive(warning) == ("DE:A-1", b"ice")
    assert verdict(plate.Receiver(b).receive, warning) == "replay"


@both_curves
def test_channels(curve):
    authority = plate.setup(curve)
    a, b, c = (plate.issue(authority, f"DE:{name} 1", epochs=2) for name in "ABC")
    call = plate.Call(a, "DE:B 1")
    assert verdict(plate.answer, c, call.message) == "bad_signature"
    theirs, answer = plate.answer(b, call.message)
    assert verdict(call.finish, b"junk") == "malformed"
    ours = call.finish(answer)
    with pytest.raises(InputError, match="finished already"):
        call.finish(answer)
    assert (ours.peer, theirs.peer) == ("DE:B-1", "DE:A-1")
    record = ours.seal(b"ice")
    assert theirs.open(record) == b"ice"
    assert [verdict(it.open, record) for it in (theirs, ours)] == ["replay", "encrypted"]

    if (child := os.fork()) == 0:
        try:
            ours.seal(b"the same nonce")
        except InputError:
            os._exit(0)
        os._exit(1)
    assert os.waitpid(child, 0)[1] == 0


@both_curves
def test_the_join_in_steps_and_the_judge(curve, cli):
    oem = group.Manager.create("oem", "oem", scheme="linkable", curve=curve)
    public, identity, other = oem.renew(), bls.generate(curve), bls.generate(curve)
    invitation = oem.invite("bolt", bls.public_key(identity))
    assert oem.members() == {"bolt": "invited"}
    with pytest.raises(InputError, match="another long-term key"):
        group.request(public, invitation, other)
    secret, request = group.request(public, invitation, identity)
    key = group.accept(public, secret, oem.admit(request))
    with pytest.raises(Rejected, match="no open invitation"):
        oem.admit(request)
    assert oem.members() == {"bolt": "active"}

    first, second = (
        update.sign(key, public, "samples/ca.oer", target="radio", version=n) for n in (1, 2)
    )
    proof = oem.prove(first)
    assert group.judge(public, first, proof, bls.public_key(identity)) == "bolt"
    for signature, accused in [(first, other), (second, identity)]:
        with pytest.raises(Rejected):
            group.judge(public, signature, proof, bls.public_key(accused))
    proof.save("proof")
    Path("1.sig").write_bytes(first)
    judged = cli("group", "judge", "--group", "oem/group.pub", "--proof", "proof", "1.sig")
    assert judged.startswith("bolt signed it")


@both_curves
def test_updates(curve):
    oem, image = (
        group.Manager.create("oem", "oem", scheme="linkable", curve=curve),
        "samples/ca.oer",
    )
    acme, public = oem.join("acme"), oem.renew()
    first, second = (update.sign(acme, public, image, target="brake", version=n) for n in (1, 2))
    assert verdict(update.verify, public, image, first, target="brake", installed=2) == "rollback"
    assert update.verify(public, image, second, target="brake", installed=1) == 2
    assert verdict(update.verify, public, image, first, target="brake") == "rollback"
    assert (oem.open(first), oem.link(first, second)) == ("acme", True)
    for file in [oem.revoke("acme"), public]:
        assert (
            verdict(update.verify, file, image, first, target="brake", state="pin") == "older_epoch"
        )


@both_curves
def test_rings(curve):
    authorities, now = ring.Authorities.create("ring", curve=curve), 1_780_315_200
    unit, none = (
        ring.Roadside(authorities.issue_roadside("bridge", now=now)),
        authorities.revocations(),
    )
    keys = {name: authorities.issue(name, pseudonyms=1, now=now) for name in "ab"}
    for name in "ba":
        vehicle = ring.Vehicle(keys[name])
        answer = unit.answer(vehicle.request("bridge", now=now), none, now=now)
        assert verdict(vehicle.accept, answer, now=now) == "no_ring"
    vehicle = ring.Vehicle(keys["b"])
    vehicle.accept(unit.answer(vehicle.request("bridge", now=now), none, now=now), now=now)

    # The pid stays used wherever the key goes, or the key does not sign.
    keys["b"].save("b.key")
    keys["b"].save("copy.key")
    assert verdict(ring.Vehicle(Key.load("b.key")).request, "bridge", now=now) == "no_ring"
    for copy in [Key.load("copy.key"), Key(keys["b"].expose())]:
        with pytest.raises(InputError, match="does not sign without"):
            ring.Vehicle(copy)

    message = vehicle.sign(b"ice", now=now)
    outcomes = ring.Receiver(authorities.parameters()).verify([message, message], now=now)
    assert [(name, payload) for name, _, payload in outcomes] == [
        ("valid", b"ice"),
        ("replay", None),
    ]
    assert authorities.trace(message) == "b"
    unlisted = ring.Receiver(Key(authorities.parameters().expose()))
    assert unlisted.verify([message], now=now)[0][0] == "revocation_unknown"
    authorities.revoke("a")
    receiver = ring.Receiver(authorities.parameters(), authorities.revocations(now=now))
    assert receiver.verify([message], now=now)[0][0] == "revoked"
