"""Bundles: other programs read them, and nothing in one can be changed unseen."""

import hashlib
import json
import os
import shutil
import stat
import subprocess
import zipfile

import bagit
import pytest
from builder import Folder
from harness import REPO
from rocrate.rocrate import ROCrate
from test_trials import Search, table

SECRET = "a private value 0.271828\n"


def entries(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rezip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)


def resealed(files, **predicate):
    """What a forger can do without a key: make every manifest and the statement agree."""

    def digests(wanted):
        return {n: hashlib.sha256(d).hexdigest() for n, d in sorted(files.items()) if wanted(n)}

    def manifest(wanted):
        return "".join(f"{digest}  {name}\n" for name, digest in digests(wanted).items()).encode()

    payload = [data for name, data in files.items() if name.startswith("data/")]
    files["bag-info.txt"] = (
        f"Bag-Software-Agent: proctor\nPayload-Oxum: {sum(map(len, payload))}.{len(payload)}\n".encode()
    )
    files["manifest-sha256.txt"] = manifest(lambda name: name.startswith("data/"))
    statement = json.loads(files["statement.json"])
    subjects = digests(lambda name: not name.startswith(("statement", "tagmanifest")))
    statement["subject"] = [{"name": n, "digest": {"sha256": d}} for n, d in subjects.items()]
    statement["predicate"] |= predicate
    files["statement.json"] = json.dumps(statement).encode()
    files["tagmanifest-sha256.txt"] = manifest(lambda name: not name.startswith(("data/", "tagm")))
    return files


def pack(folder, *options):
    return folder("bundle", "create", "--output", "b.zip", *options)


def verify(folder, *options):
    return folder("bundle", "verify", "b.zip", "--format", "json", *options)


@pytest.fixture
def small(folder):
    folder.write("data/café 1.txt", SECRET)
    folder.write("data/public.txt", "1\n")
    folder.holding({"path": "data/"})("seal", "collect").expect(0)
    return folder


def test_other_programs_accept_the_examples_bundle(tmp_path, ada):
    example = Folder(shutil.copytree(REPO / "example-run", tmp_path / "example"))
    pack(example, "--key", ada.path).expect(0, "signed")
    verdict = verify(example, "--signers", ada.signers).expect(0)
    assert verdict.json["gates"] == example.check().json["gates"]
    bag = tmp_path / "bag"
    shutil.unpack_archive(example / "b.zip", bag)
    subprocess.run(
        ["sha256sum", "-c", "--strict", "--quiet", "manifest-sha256.txt", "tagmanifest-sha256.txt"],
        cwd=bag,
        check=True,
    )
    assert bagit.Bag(str(bag)).validate()
    crate = ROCrate(bag / "data")
    assert crate.get("study/paper.md") in crate.data_entities
    [run] = [
        action for action in crate.get_by_type("CreateAction") if action["name"] == "experiment"
    ]
    assert [file.id for file in run["result"]] == ["study/results/rows.csv"]
    said = (bag / "statement.json").read_bytes()
    assert ada.verifies("proctor-bundle", (bag / "statement.json.sig").read_text(), said)
    statement = json.loads(said)
    assert statement["_type"] == "https://in-toto.io/Statement/v1"
    assert statement["predicate"]["heads"] == [example.events()[-1].name[9:73]]
    assert statement["predicate"]["spend"] == verdict.json["spend"]["study"]


def test_a_clone_packs_the_same_bytes(small, ada, tmp_path):
    clone = small.commit().clone(tmp_path / "clone")
    os.utime(clone / "data/public.txt", (0, 0))
    for copy in (small, clone):
        pack(copy, "--key", ada.path).expect(0)
    assert (small / "b.zip").read_bytes() == (clone / "b.zip").read_bytes()


def test_changing_adding_or_removing_any_one_file_fails(small, ada):
    pack(small, "--key", ada.path).expect(0)
    whole = entries(small / "b.zip")
    rezip(small / "b.zip", whole)
    verify(small).expect(0)
    bent = [whole | {name: data + b" "} for name, data in whole.items()]
    bent += [{name: data for name, data in whole.items() if name != gone} for gone in whole]
    bent += [whole | {name: b""} for name in ("x", "fetch.txt", "data/x", "data/study/.DS_Store")]
    for files in bent:
        rezip(small / "b.zip", files)
        verify(small).expect(1)
    assert len(bent) > 30


def test_whose_bundle_it_is(small, ada, bob):
    pack(small).expect(0)
    assert verify(small).expect(0).finding("bundle-unsigned")["severity"] == "note"
    verify(small, "--signers", ada.signers).expect(1).finding("bundle-unsigned")
    pack(small, "--key", bob.path).expect(0)
    verify(small, "--signers", ada.signers).expect(1).finding("signature-untrusted")
    rezip(small / "b.zip", resealed(entries(small / "b.zip")))
    verify(small).expect(1).finding("signature-invalid")


def test_the_verdict_is_recomputed_and_a_makers_failure_is_kept(small):
    pack(small).expect(0)
    whole = entries(small / "b.zip")
    rezip(small / "b.zip", resealed(whole | {"data/study/data/public.txt": b"2\n"}))
    verify(small).expect(1).finding("artifact-changed")
    rezip(small / "b.zip", resealed(whole, heads=["0" * 64]))
    verify(small).expect(1).finding("bundle-statement")
    small.write("data/public.txt", "2\n")
    pack(small, "--omit", "data").expect(0, "`fail`")
    assert verify(small).expect(1).json["findings"][-1]["file"] == "data/public.txt"
    small.commit().events()[-1].unlink()
    pack(small).expect(1, "ledger-truncated")


@pytest.mark.parametrize(
    "options", [("--omit", "data"), ("--omit", "data/caf*"), ("--omit-larger", "0.00002")]
)
def test_what_is_left_out_leaves_no_copy_and_no_pass(small, options):
    small.write("data/café 1.txt", f"{SECRET}again\n")
    small("seal", "collect", "--reason", "more").expect(0)
    pack(small, *options).expect(0, "Left out")
    assert SECRET.encode() not in (small / "b.zip").read_bytes()
    verdict = verify(small, "--allow-pending").expect(3)
    assert "café" in verdict.finding("bundle-omitted")["message"]
    assert verdict.state("data", "artifacts") == "unavailable"


def test_no_link_copy_or_old_name_carries_what_is_left_out(small):
    (small / "data/café 1.txt").rename(small / "data/x[1].txt")
    small.write("data/x[1].txt", f"{SECRET}more\n")
    small.write("data/x1.txt", "public\n")
    (small / "data/link.txt").symlink_to("x[1].txt")
    small("seal", "collect", "--reason", "renamed").expect(0)
    pack(small, "--omit", "data/x[1].txt").expect(0, "link.txt")
    assert SECRET.encode() not in (small / "b.zip").read_bytes()
    assert "data/study/data/x1.txt" in entries(small / "b.zip")


def test_an_omitted_part_of_a_live_manuscript_is_no_pass(folder):
    folder.write(
        "main.tex", "\\documentclass{article}\\begin{document}\\input{part}\\end{document}"
    )
    folder.write("part.tex", "The accuracy is 0.913.")
    folder.write("results/m.json", {"accuracy": 0.913})
    folder("init", "--adopt", "--paper", "main.tex", "--results", "results").expect(0)
    folder.write("part.tex", "Our accuracy is 0.913.")
    pack(folder, "--omit", "part.tex").expect(0)
    verify(folder).expect(3)


def test_data_that_is_ignored_or_outside_is_never_looked_for(folder, tmp_path):
    outside = Folder(tmp_path).write("store/big.csv", SECRET)
    folder.holding({"path": str(outside), "external": True})("seal", "collect").expect(0)
    pack(folder).expect(0, "Left out")
    assert verify(folder).expect(3).state("data", "artifacts") == "unavailable"
    rezip(folder / "b.zip", resealed(entries(folder / "b.zip"), omitted=[]))
    verify(folder).expect(3)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".env", "A=1"),
        ("notes.txt", "-----BEGIN OPENSSH " + "PRIVATE KEY-----\nabc"),
        ("run.py", f"key = 'sk-ant-{'Ab1' * 9}'"),
        ("run.py", "url = 'postgres://ada:hunter22@db/x'"),
        ("run.py", "key = 'correct horse battery'"),
    ],
)
def test_credentials_are_refused_and_not_shown(small, name, text):
    small.write(f"data/{name}", text)
    small("seal", "collect", "--reason", "more").expect(0)
    env = {"MY_API_KEY": "correct horse battery"}
    refused = small("bundle", "create", "--output", "b.zip", env=env).expect(
        1, "bundle-secret", name
    )
    assert text[-12:-2] not in refused.text or name == ".env"
    assert not (small / "b.zip").exists()
    small("bundle", "create", "--output", "b.zip", "--omit", f"data/{name}", env=env).expect(0)


def test_prose_about_keys_is_no_credential(small):
    small.write(
        "data/run.py",
        "api_key = os.environ.get('K')  # Bearer YOUR_TOKEN_GOES_HERE; sk-learn-compatible-v2-estimator",
    )
    small("seal", "collect", "--reason", "more").expect(0)
    pack(small).expect(0)


def test_trials_verify_without_their_holdout_or_logs(tmp_path):
    search = Search(tmp_path / "study").begin().crown()
    pack(search).expect(0)
    assert not [
        name
        for name in entries(search / "b.zip")
        if "unseen" in name or "logs" in name or "providers" in name
    ]
    assert verify(search).expect(0).json["ceiling"] == search.check().json["ceiling"]
    search.write("data/copy.csv", table(2))
    pack(search).expect(1, "copy of the holdout")


def test_unsafe_archives_are_not_unpacked(small, tmp_path):
    link = zipfile.ZipInfo("data/link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    target = str(tmp_path / "escaped")
    for files in (
        {target: b""},
        {f"data/../../../../..{target}": b""},
        {"data\\..\\x": b""},
        {"C:/x": b""},
        {link: b"/etc"},
        {"data/study/.git/config": b""},
        {"zeros": bytes(70 << 20)},
    ):
        rezip(small / "b.zip", files)
        verify(small).expect(1).finding("bundle-unsafe")
    assert not os.path.exists(target)
    small.write("b.zip", "not a zip")
    verify(small).expect(1).finding("bundle-damaged")
    small("bundle", "verify", "absent.zip").expect(2)
