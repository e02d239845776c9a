// The bindings against files from the command, and the command against theirs.

import java.io.File
import org.wayseal.Receiver
import org.wayseal.UpdateVerifier
import org.wayseal.Vehicle
import org.wayseal.WaysealException

private fun bytes(name: String) = File(name).readBytes()

private fun expect(expected: Any?, found: Any?) = check(expected == found) { "$found is not $expected" }

private fun failure(work: () -> Unit) = runCatching(work).exceptionOrNull()

private fun rejected(verdict: String, work: () -> Unit) =
    expect(verdict, (failure(work) as WaysealException.Rejected).verdict)

private fun unusable(cause: String, work: () -> Unit) {
    val reason = (failure(work) as WaysealException.Unusable).reason
    check(cause in reason) { reason }
}

private fun trusting() = Receiver().apply {
    addAnchor(bytes("pki/root.oer"))
    File("pki/certs").listFiles()!!.forEach { addCertificate(it.readBytes()) }
}

private fun messages() {
    val message = bytes("message.spdu")
    val changed = message.copyOf().also { it[it.size - 1]++ }
    expect("unknown_issuer", Receiver().verify(message).verdict)
    val outcomes = trusting().verifyMany(listOf(changed, byteArrayOf(), message, message))
    expect(listOf("bad_signature", "malformed", "valid", "replay"), outcomes.map { it.verdict })
    expect(listOf(null, null, "hello\n", null), outcomes.map { it.payload?.decodeToString() })
    expect(listOf(false, false, true, false), outcomes.map { it.reason == null })
    expect(listOf<String>(), outcomes[2].warnings)
    check("\"psid\":32" in outcomes[2].json)
    expect("not_permitted", trusting().verify(message, wsmpPsid = 33).verdict)
    expect("stale", trusting().verify(message, nowMillis = System.currentTimeMillis() + 3_600_000).verdict)
    expect("revoked", trusting().apply { addCrl(bytes("pki/crl.oer")) }.verify(message).verdict)

    unusable("milliseconds") { trusting().verify(message, nowMillis = Long.MAX_VALUE) }
    unusable("PSID") { trusting().verify(message, wsmpPsid = -1) }
    unusable("MiB") { Receiver(0) }
    unusable("") { Receiver().addAnchor(message) }
}

private fun threads() {
    val receiver = trusting()
    val message = bytes("message.spdu")
    val verdicts = java.util.concurrent.ConcurrentLinkedQueue<String>()
    val verify = Runnable { receiver.verifyMany(List(64) { message }).mapTo(verdicts) { it.verdict } }
    List(4) { Thread(null, verify, "small stack", 256 shl 10).apply { start() } }.forEach { it.join() }
    expect(mapOf("valid" to 1, "replay" to 255), verdicts.groupingBy { it }.eachCount())
}

private fun plates() {
    val a = Vehicle(bytes("a.key"), "checks-a.state")
    expect("DE:B-AB-12", a.plate())
    Vehicle(bytes("b.key"), "checks-b.state").use { b ->
        val warning = b.receive(bytes("warning"))
        expect(listOf("DE:B-AB-12", false, "hello\n"), listOf(warning.sender, warning.isBroadcast, warning.payload.decodeToString()))
        check(b.receive(a.broadcast(byteArrayOf())).isBroadcast)
        rejected("malformed") { b.receive(byteArrayOf()) }
        rejected("stale") { b.receive(a.broadcast(byteArrayOf(1)), System.currentTimeMillis() + 60_000) }
    }
    rejected("replay") { Vehicle(bytes("b.key"), "checks-b.state").receive(bytes("warning")) }
    rejected("encrypted") { a.receive(bytes("warning")) }
    unusable("jurisdiction") { a.send("M-XY 99", byteArrayOf()) }
    unusable("") { a.broadcast(byteArrayOf(), a.expiresMillis()) }
    unusable("") { Vehicle(bytes("group.pub"), "checks-a.state") }

    File("ours").writeBytes(a.send("de:m xy 99", "ice".toByteArray()))
    val command = ProcessBuilder("wayseal", "plate", "receive", "--key", "b.key", "ours").start()
    expect("DE:B-AB-12\nice\n", command.inputStream.readBytes().decodeToString())
}

private fun updates() {
    val verify = { group: String, image: String, signature: String ->
        UpdateVerifier("checks.state").use { it.verify(bytes(group), image, bytes(signature), "brake") }
    }
    rejected("changed_image") { verify("group.pub", "payload", "image.sig") }
    unusable("absent") { verify("group.pub", "absent", "image.sig") }
    rejected("unsupported") { verify("group.pub", "image", "payload") }
    expect(7L, verify("group.pub", "image", "image.sig"))
    rejected("rollback") { verify("group.pub", "image", "older.sig") }
    // Once the revocation is known, the file from before it no longer helps.
    rejected("older_epoch") { verify("oem/group.pub", "image", "image.sig") }
    rejected("older_epoch") { verify("group.pub", "image", "image.sig") }
}

fun main() {
    messages()
    threads()
    plates()
    updates()
}
