"""SSH signatures, made and verified by OpenSSH's `ssh-keygen -Y`."""

import base64
import hashlib
import re
import shutil
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from proctor.errors import UsageError
from proctor.files import git
from proctor.files.documents import CONFIG_LIMIT, read_limited
from proctor.files.text import decode

EVENT, BUNDLE = "proctor-event", "proctor-bundle"
"""The namespaces. A signature made for one is worthless for the other, and for git."""
_PUBLIC_KEY = re.compile(r"(?:^|\s)((?:ssh|ecdsa|sk)-[\w@.-]+)\s+(AAAA[A-Za-z0-9+/]+=*)(?:\s|$)")
_USUAL_KEYS = ("id_ed25519", "id_ecdsa", "id_rsa", "id_ed25519_sk", "id_ecdsa_sk")


def installed() -> bool:
    return shutil.which("ssh-keygen") is not None


def require() -> None:
    if not installed():
        raise UsageError("signatures need ssh-keygen, which is not on PATH", "Install OpenSSH.")


def fingerprint(public_key: str) -> str:
    """As `ssh-keygen -l` prints it. Raises ValueError where this is no public key."""
    match = _PUBLIC_KEY.search(public_key)
    blob = base64.b64decode(match[2]) if match and not len(match[2]) % 4 else b""
    if not match or not blob[4:].startswith(match[1].encode()):
        raise ValueError("write the whole line of a public key, as in ~/.ssh/id_ed25519.pub")
    return "SHA256:" + base64.b64encode(hashlib.sha256(blob).digest()).decode().rstrip("=")


def signing_key(given: Path | None) -> Path:
    """The given key; else the one that git signs with; else the first of OpenSSH's usual ones."""
    require()
    keys = [given] if given else [Path("~/.ssh", name) for name in _USUAL_KEYS]
    with suppress(git.GitFailed, OSError):
        if not given:
            keys.insert(0, Path(git.run(Path.cwd(), "config", "user.signingkey").decode().strip()))
    if not (key := next((k.expanduser() for k in keys if k.expanduser().is_file()), None)):
        message = f"--key {given}: no such file" if given else "you have no SSH key in ~/.ssh"
        raise UsageError(message, "Name your private key, or a public one that ssh-agent holds.")
    if subprocess.run(["ssh-keygen", "-l", "-f", key], capture_output=True).returncode:
        raise UsageError(f"{key} is no SSH key", "`ssh-keygen -t ed25519` makes one.")
    return key.absolute()


def sign(message: bytes, key: Path, namespace: str) -> str:
    """The message goes through a new file, which leaves the terminal free for a passphrase."""
    with tempfile.TemporaryDirectory(prefix="proctor-") as folder:
        file, signature = Path(folder, "message"), Path(folder, "message.sig")
        file.write_bytes(message)
        argv = ["ssh-keygen", "-q", "-Y", "sign", "-n", namespace, "-f", str(key), str(file)]
        if subprocess.run(argv, stdout=subprocess.DEVNULL).returncode or not signature.exists():
            raise UsageError(f"ssh-keygen could not sign with {key}")
        return signature.read_text("ascii")


@dataclass(frozen=True)
class Signers:
    """An `allowed_signers` file, as ssh-keygen and git read it."""

    name: str
    text: str

    @classmethod
    def read(cls, path: Path) -> "Signers":
        """A bare public key, as in a .pub file, is also taken. Its comment names it."""
        require()
        lines = []
        text = decode(read_limited(path, str(path), CONFIG_LIMIT), str(path))
        for number, line in enumerate(map(str.strip, text.splitlines()), 1):
            if not line or line.startswith("#"):
                continue
            try:
                key = fingerprint(line)
            except ValueError:
                fix = "Write one `NAME ssh-ed25519 AAAA…` to a line."
                raise UsageError(f"{path}:{number} holds no public key", fix) from None
            if bare := _PUBLIC_KEY.match(line):
                line = f"{re.sub(r'[^A-Za-z0-9@._:+/-]', '_', line[bare.end() :]) or key} {line}"
            lines.append(line)
        if not lines:
            raise UsageError(f"{path} names no signer", "Write one `NAME KEY` to a line.")
        return cls(str(path), "\n".join(lines) + "\n")


@dataclass(frozen=True)
class Verified:
    key: str
    """The fingerprint of the key that signed."""
    principal: str | None
    """Its name in the signers file. None where there is no file, or it does not trust the key."""


def verify(
    message: bytes, signature: str, namespace: str, signers: Signers | None, at: str | None = None
) -> Verified | None:
    """None unless the signature is of this message. A key's dates are judged `at` that UTC time."""
    with tempfile.TemporaryDirectory(prefix="proctor-") as folder:
        Path(folder, "sig").write_text(signature, "ascii", "replace")
        Path(folder, "signers").write_text(signers.text if signers else "", "utf-8")

        def ask(*words: str) -> str:
            argv = ["ssh-keygen", "-Y", *words, "-s", "sig"]
            done = subprocess.run(argv, cwd=folder, input=message, capture_output=True)
            return "" if done.returncode else done.stdout.decode(errors="replace")

        if not (key := re.search(r"SHA256:[\w+/]{43}", ask("check-novalidate", "-n", namespace))):
            return None
        when = [f"-Overify-time={re.sub(r'[^0-9]', '', at)}Z"] if at else []
        named = ask("find-principals", "-f", "signers", *when).splitlines() if signers else []
        trusted = (
            name
            for name in named
            if ask("verify", "-n", namespace, "-f", "signers", "-I", name, *when)
        )
        return Verified(key[0], next(trusted, None))
