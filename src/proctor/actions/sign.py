"""`sign`: a person vouches for an event, and for all that it follows."""

from pathlib import Path

from proctor.actions.session import Actor, refuse, writing
from proctor.errors import NotYet, UsageError
from proctor.files import ssh
from proctor.ledger.append import append
from proctor.ledger.events import AnyEvent, Signed
from proctor.ledger.read import event_bytes, find_event
from proctor.study.study import Study


def find_target(study: Study, typed: str) -> AnyEvent:
    """An event, or the standing decision of a gate."""
    if typed not in study.verdict.gates:
        return find_event(study.ledger, typed)
    if not (ruling := study.verdict.gates[typed].history.ruling):
        raise NotYet(f"`{typed}` has no decision to sign", f"Run `proctor decide {typed}`.")
    return ruling.decision


def sign(study: Study, event: AnyEvent, key: Path, actor: Actor) -> Signed:
    """No lock is held while a passphrase is typed."""
    message = event_bytes(study.root, event)
    try:
        signature = ssh.sign(message, key, ssh.EVENT)
    except UsageError as error:
        fix = f"Event {event.short} stands unsigned. Try again with `proctor sign {event.short}`."
        raise UsageError(error.message, fix) from None
    with writing(study) as now:
        refuse(now.obstacles.broken_ledger())
        return append(
            now.root, now.ledger, Signed(by=actor.name, event=event.id, signature=signature)
        )
