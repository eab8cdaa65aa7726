"""Signed decisions, gates that need signatures, and keys from outside the study."""

import json
import shlex
import shutil

import pytest
from builder import YES, Folder, Key


def approving(folder, keys, **gate):
    """One sealed file, and one human gate on it."""
    folder.write("data.txt", "1\n")
    folder.write("study.yaml", "question: Q\nresponsible: Ada\n")
    folder.write(
        "graph.yaml",
        {"artifacts": {"data": {"path": "data.txt"}}, "units": {"collect": {"produces": ["data"]}}},
    )
    gates = {"ok": {"kind": "human", "inputs": ["data"], **gate}}
    folder.write("gates.yaml", {"signers": {key.name: key.public for key in keys}, "gates": gates})
    folder("init").expect(0)
    folder("seal", "collect").expect(0)
    return folder


def decide(folder, key):
    return folder("decide", "--as", key.name, "--key", key.path, answers=YES)


def sign(folder, key, event="ok"):
    return folder("sign", event, "--key", key.path, answers="y\n")


def test_ssh_keygen_accepts_a_signature_and_an_unsigned_decision_is_self_declared(folder, ada):
    approving(folder, [ada])("decide", "--as", "Ada", answers=YES).expect(0)
    folder("check").expect(0, "pass by Ada, self-declared")
    folder("sign", "ok", "--key", ada.path, piped="y\n").expect(2, "terminal")
    folder("sign", "ok", "--key", ada.path, answers="n\n").expect(3, "nothing was recorded")
    sign(folder, ada).expect(0)
    folder("check").expect(0, "pass by Ada, signed by Ada")
    assert folder.check().json["gates"][0]["signed_by"] == ["Ada"]
    signature, decision = folder.last_event()["signature"], folder.events()[-2].read_bytes()
    assert ada.verifies("proctor-event", signature, decision)
    assert not ada.verifies("proctor-event", signature, decision + b" ")


def test_two_of_the_named_signers_one_from_another_clone(folder, ada, bob, tmp_path):
    eve = Key(tmp_path / "keys", "Eve")
    approving(folder, [ada, bob, eve], signers=["Ada", "Bob"])
    decide(folder, ada).expect(3, "1 of 2 signatures", "Bob can sign")
    clone = folder.commit().clone(tmp_path / "clone")
    for other in (ada, eve):
        sign(folder, other).expect(0)
    assert folder.check().expect(3).state("ok") == "awaiting"
    clone.git("config", "user.signingkey", bob.path)
    clone(*shlex.split(clone.next())[1:], answers="y\n").expect(0)
    folder.commit().git("pull", "-q", "--no-rebase", "--no-edit", clone.commit().root)
    folder("check").expect(0, "signed by", "Bob")
    folder.write("data.txt", "2\n")
    folder("seal", "collect", "--reason", "new").expect(0)
    folder("decide", answers=YES).expect(3, "0 of 2 signatures")


def test_a_ledger_rebuilt_with_other_keys_fails_under_signers(folder, ada, tmp_path):
    decide(approving(folder, [ada], signers="Ada"), ada).expect(0)
    folder.check("--signers", ada.signers).expect(0)
    folder.check("--signers", f"{ada.path}.pub").expect(0)
    impostor = Key(tmp_path / "keys", "Ada")
    forged = approving(Folder(tmp_path / "forged"), [impostor], signers="Ada")
    decide(forged, impostor).expect(0)
    ungated = Folder(tmp_path / "ungated")
    ungated.write("data.txt", "1\n")
    ungated.holding({"path": "data.txt"})("seal", "collect").expect(0)
    for study in (forged, ungated):
        study.check().expect(0)
        study.check("--signers", ada.signers, "--allow-pending").expect(1).finding(
            "signature-untrusted"
        )
    forged.forge(**{k: v for k, v in folder.last_event().items() if k != "parents"})
    forged.check().expect(1).finding("signature-invalid")


def test_nothing_after_the_last_trusted_signature_passes(folder, ada):
    decide(approving(folder, [ada]), ada).expect(0)
    folder.write("study.yaml", "question: Another\nresponsible: Ada\n")
    folder("seal", "study", "--reason", "changed").expect(0)
    trusting = ("--signers", ada.signers)
    waiting = folder.check(*trusting).expect(3)
    folder.check("ok", *trusting).expect(3)
    folder(
        *shlex.split(waiting.json["next"]["command"])[1:], "--key", ada.path, answers="y\n"
    ).expect(0)
    folder.check(*trusting).expect(0)
    folder.forge(type="pinned", rules=json.loads(folder.events()[0].read_bytes())["rules"])
    assert (
        "the rules" in folder.check(*trusting).expect(1).finding("signature-untrusted")["message"]
    )


def test_an_amendment_that_drops_the_signers_needs_a_trusted_key_itself(folder, ada, bob):
    decide(approving(folder, [ada], signers="Ada"), ada).expect(0)
    folder.write("gates.yaml", {"gates": {"ok": {"kind": "auto", "inputs": ["data"]}}})
    folder("amend", "--reason", "r", "--key", bob.path, answers="y\n").expect(0, "lists no signer")
    folder("check").expect(0, "self-declared, signed with an unlisted key")
    assert (
        "amendment"
        in folder.check("--signers", ada.signers)
        .expect(1)
        .finding("signature-untrusted")["message"]
    )


@pytest.mark.parametrize(
    ("options", "code"),
    [('valid-before="20200101Z"', 1), ('namespaces="git"', 1), ('valid-after="20200101Z"', 0)],
)
def test_the_options_of_a_signers_file_hold(folder, ada, options, code):
    decide(approving(folder, [ada]), ada).expect(0)
    ada.signers.write_text(f"\ufeff# keys\r\n\r\nada {options} {ada.public}\r\n")
    folder.check("--signers", ada.signers).expect(code)


def test_slips_with_keys_are_found_before_anything_is_asked(folder, ada, tmp_path):
    approving(folder, [ada], signatures=1)
    before = folder.events()
    folder("decide", "--key", "nowhere", answers=YES).expect(2, "no such file")
    folder("decide", "--key", "data.txt", answers=YES).expect(2, "is no SSH key")
    assert folder.events() == before
    folder("check", "--signers", folder.write("empty", "\n")).expect(2, "names no signer")
    decide(folder, ada).expect(0)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    folder("check", "--allow-pending", env={"PATH": str(tmp_path / "bin")}).expect(
        3, "signature-unchecked"
    )
    gate = {"kind": "human", "inputs": ["data"]}
    for signers, more, said in (
        ({"Ada": ada.public, "Twin": ada.public}, {}, "the same key"),
        ({"Ada": ada.public}, {"signatures": 2}, "1 can sign"),
        ({"Ada": ada.public}, {"signers": ["Ida"]}, "no signer is named"),
        ({"Ada": "~/.ssh/id_ed25519.pub"}, {}, "the whole line of a public key"),
    ):
        folder.write("gates.yaml", {"signers": signers, "gates": {"ok": gate | more}})
        folder("check", "--static").expect(2, said)
