"""The ledger's signatures, verified and matched to people."""

from pathlib import Path

from proctor.contract.contract import Contract
from proctor.files import ssh
from proctor.files.layout import LEDGER
from proctor.findings import Finding, counted
from proctor.history.history import History
from proctor.ledger.read import event_bytes
from proctor.verdict.evidence import Signature, Signatures


def verify_signatures(
    root: Path, contract: Contract, history: History, signers: ssh.Signers | None
) -> Signatures:
    if history.signings and not ssh.installed():
        message = f"{counted(len(history.signings), 'signature')} went unchecked: no ssh-keygen"
        finding = Finding("signature-unchecked", message, "Install OpenSSH.", "warning")
        return Signatures(findings=[finding], unchecked=True)
    owners = {ssh.fingerprint(key): name for name, keys in contract.signers.items() for key in keys}
    found = Signatures(outside=signers.name if signers else None)
    for signing in history.signings:
        event = history.events.get(signing.event)
        signed = event_bytes(root, event) if event else b""
        if valid := event and ssh.verify(signed, signing.signature, ssh.EVENT, signers, signing.at):
            signature = Signature(valid.key, owners.get(valid.key), valid.principal)
            found.of.setdefault(signing.event, []).append(signature)
        else:
            said = f"event {signing.short} holds no valid signature of event {signing.event[:8]}"
            fix = "The ledger was damaged or rewritten. Take it from git or a backup."
            file = f"{LEDGER}/{signing.file_name}"
            found.findings.append(Finding("signature-invalid", said, fix, file=file))
    return found
