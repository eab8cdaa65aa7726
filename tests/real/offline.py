"""Refuses to load where there is a network, and points every CLI at the scripted model."""

import fcntl
import os
import socket
import struct
import sys
from pathlib import Path

if [name for _, name in socket.if_nameindex()] != ["lo"] or "LAB" not in os.environ:
    raise RuntimeError("these tests start real agent CLIs: run them with tests/real/run")
SIOCSIFFLAGS, UP_LOOPBACK_RUNNING = 0x8914, 0x49
with socket.socket() as handle:
    fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", UP_LOOPBACK_RUNNING))

KEY = "made-up-key-for-tests"
PATH = f"{os.environ['LAB']}/bin:{Path(sys.executable).parent}:/usr/bin:/bin"
QUIET = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
}
CODEX = """\
model_provider = "scripted"
check_for_update_on_startup = false
chatgpt_base_url = "{url}"
analytics.enabled = false
feedback.enabled = false
features.plugins = false
[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
stream_max_retries = 0
request_max_retries = 0
"""


def furnish(home, url):
    """Writes each CLI's settings under `home`, and gives the environment."""
    home.write(".codex/config.toml", CODEX.format(url=url))
    for name, kind in (("gemini", "gemini-api-key"), ("qwen", "openai")):
        home.write(f".{name}/settings.json", QUIET | {"security": {"auth": {"selectedType": kind}}})
    scripted = {
        "npm": "@ai-sdk/openai-compatible",
        "models": {"m": {}},
        "options": {"baseURL": f"{url}/v1", "apiKey": KEY},
    }
    home.write(
        ".config/opencode/opencode.json",
        {
            "autoupdate": False,
            "share": "disabled",
            "enabled_providers": ["scripted"],
            "provider": {"scripted": scripted},
        },
    )
    off = (
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
        *(f"DISABLE_{name}" for name in ("TELEMETRY", "ERROR_REPORTING", "AUTOUPDATER")),
        *(
            f"OPENCODE_DISABLE_{name}"
            for name in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        ),
    )
    return {
        "HOME": str(home.root),
        "PATH": PATH,
        "SHELL": "/bin/bash",
        **dict.fromkeys(off, "1"),
        **dict.fromkeys(("ANTHROPIC_API_KEY", "GEMINI_API_KEY", "OPENAI_API_KEY"), KEY),
        **dict.fromkeys(("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "HTTPS_PROXY"), url),
        "OPENAI_BASE_URL": f"{url}/v1",
        "NO_PROXY": "127.0.0.1",
        "npm_config_offline": "true",
    }
