"""The report and `proctor ui`, in headless Chromium."""

import json
import os
import re
import shutil
import signal
import sys
import urllib.error
import urllib.request

import psutil
import pytest
from builder import Folder, wait_until
from harness import REPO
from playwright.sync_api import expect, sync_playwright
from pypdf import PdfWriter
from test_trials import Search

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
HOSTILE = '<img src=x onerror="window.hit=1"><script>window.hit=1</script>'
expect.set_options(timeout=30_000)


@pytest.fixture
def browse():
    """Opens pages, and fails the test on a script error, a blocked load or a foreign request."""
    if not CHROMIUM and "CI" not in os.environ:
        pytest.skip("needs chromium on PATH, or its path in $CHROMIUM")
    faults = []
    with sync_playwright() as playwright:
        quiet = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)

        def open_(url, **options):
            page = browser.new_page(**options)
            own = (url.partition("#")[0], "data:", "blob:", "chrome")
            page.on("pageerror", faults.append)
            page.on(
                "console", lambda said: "Content Security" in said.text and faults.append(said.text)
            )
            page.on(
                "request", lambda request: request.url.startswith(own) or faults.append(request.url)
            )
            page.goto(url)
            return page

        yield open_
        browser.close()
    assert not faults


class Server:
    def __init__(self, folder, **env):
        self.process = folder.start("ui", installed=True, env=env)
        wait_until(
            lambda: "token=" in self.process.output() and self.process.output().endswith("\n")
        )
        self.link = self.process.output().split()[-1]
        self.url, self.token = self.link.split("/#token=")

    def ask(self, path, body=None, **headers):
        headers = {"X-Proctor-Token": self.token, "Content-Type": "application/json"} | headers
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(
            f"{self.url}/api/{path}", data, {k: v for k, v in headers.items() if v}
        )
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                request
            ) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as refusal:
            return refusal.code, refusal.read().decode()

    def approval(self):
        return {"approval": re.search(r'data-approval="(.*?)"', self.ask("next")[1])[1]}

    def stop(self):
        if self.process:
            os.kill(self.process.pid, signal.SIGINT)
            ended, self.process = self.process.wait(), None
            assert (ended.code, ended.err.strip()) == (130, "")


@pytest.fixture
def serve(tmp_path):
    servers = []

    def start(folder, **env):
        servers.append(Server(folder, PROCTOR_CONFIG_DIR=str(tmp_path / "config"), **env))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.press("Enter")


def test_from_an_empty_folder_through_the_wizard_to_an_accepted_unit(
    folder, tmp_path, serve, browse
):
    schema = json.loads((REPO / "schemas/plan.schema.json").read_text())
    plan = json.dumps(schema["examples"][0])
    provider = {"argv": [sys.executable, "-c", f"open('plan.yaml', 'w').write({plan!r})"]}
    Folder(tmp_path / "config").write("providers.yaml", {"providers": {"mine": provider}})
    programs = Folder(tmp_path / "bin")  # no agent CLI is to be found
    (programs / "git").symlink_to(shutil.which("git"))
    page = browse(serve(folder, PATH=str(programs.root)).link)
    press(page, "New study")
    page.get_by_label("What question").fill(f"Is {HOSTILE} $(inert)?")
    page.get_by_label("Who does the work").select_option("mine")
    press(page, "Preview")
    expect(page.locator("dialog")).to_contain_text("planning: mine")
    assert not folder.files(state=True)
    press(page, "Create this study")
    expect(page.locator("h1")).to_contain_text(HOSTILE)
    press(page, "Preview")
    expect(page.locator("dialog")).to_contain_text("open(")
    press(page, "Approve and run once")
    expect(page.locator("#outputs")).to_contain_text("accepted")
    expect(page.locator("#process")).to_contain_text("exited with code 0")
    page.keyboard.press("Escape")
    expect(page.locator(".summary .command")).to_contain_text("decide protocol")
    assert not page.locator("#preview").count()
    assert folder.check().state("plan", "artifacts") == "current"
    assert "inert" not in json.dumps(json.loads(folder.events()[-2].read_bytes())["argv"])
    press(page, "Other studies")
    press(page, "An altered number")
    expect(page.locator(".part.shown").first).to_contain_text("mismatch")
    press(page, "Other studies")
    page.locator("[data-do=recent]").click()
    expect(page.locator("h1")).to_contain_text("INCOMPLETE")
    assert page.evaluate("window.hit") is None


def test_a_running_provider_is_watched_masked_and_stopped(study, serve, browse):
    study.through("protocol")
    said = f"print({HOSTILE!r}, os.environ['MY_TOKEN'], os.getpid(), 'thinking', flush=True)"
    study.script("implement", f"import os, time\n{said}\ntime.sleep(600)")
    server = serve(study, MY_TOKEN="a-secret-value")
    page = browse(server.link)
    press(page, "Preview")
    press(page, "Approve and run once")
    expect(page.locator("dialog [data-follow]")).to_contain_text(f"{HOSTILE} ********")
    pid = int(page.locator("dialog [data-follow]").inner_text().split()[-2])
    assert server.ask("close", {})[0] == 409
    press(page, "Stop it")
    expect(page.locator("#process")).to_contain_text("was stopped")
    expect(page.locator("#outputs")).to_contain_text("rejected")
    assert not psutil.pid_exists(pid)
    assert page.evaluate("window.hit") is None
    assert server.ask("run", server.approval())[0] == 200
    wait_until(lambda: "thinking" in server.ask("run")[1])
    server.stop()
    assert study.last_event()["type"] == "rejected"


def test_foreign_unapproved_and_escaping_requests_are_refused(study, serve, tmp_path):
    study.through("protocol").write("secret.csv", "x\n1\n")
    study.script("implement", "pass")
    server, outside = serve(study), Folder(tmp_path).write("outside.txt", "private")
    approval, before = server.approval(), study.events()
    for path, body in (("view", None), ("log?name=x", None), ("run", approval), ("stop", {})):
        for token in ("", "wrong"):
            assert server.ask(path, body, **{"X-Proctor-Token": token})[0] == 401
        assert server.ask(path, body, Host="elsewhere.example")[0] == 403
        assert server.ask(path, body, Origin="http://elsewhere.example")[0] == 403
    (study / "code").mkdir()
    (study / "code/link.txt").symlink_to(outside)
    for name in (
        "../outside.txt",
        outside,
        "code/link.txt",
        "secret.csv",
        "providers.yaml",
        ".proctor/.gitignore",
    ):
        assert server.ask(f"file?name={name}")[0] == server.ask(f"pdf?name={name}")[0] == 404
    (study / "code/link.txt").unlink()
    assert server.ask("file?name=plan.yaml")[0] == 200
    assert server.ask("recent", {"name": str(tmp_path)})[0] == 404
    assert {server.ask(route, {})[0] for route in ("decide", "amend", "sign", "seal")} == {404}
    study.staff(worker=("two", "m9"))
    assert "changed since the preview" in server.ask("run", approval)[1]
    assert study.events() == before
    approval = server.approval()
    assert server.ask("run", approval)[0] == 200
    wait_until(lambda: "nothing entered" in server.ask("run")[1])
    assert "exited with code 0" in server.ask("run")[1]
    assert "already used" in server.ask("run", approval)[1]
    assert study.calls() == ["implement"]
    assert json.loads(server.ask("verdict")[1])["gates"] == study.check().json["gates"]
    [listening] = [
        c for c in psutil.Process(server.process.pid).net_connections() if c.status == "LISTEN"
    ]
    assert listening.laddr.ip == "127.0.0.1"


def test_a_number_leads_to_its_raw_row_and_html_in_files_stays_inert(folder, serve, browse):
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="top.hit=1"><script>top.hit=1</script></svg>'
    folder.write(
        "paper.md",
        f"# `{HOSTILE}`\n\n{HOSTILE}\n\nThe accuracy of ridge is 0.913.\n\n![x](results/f.svg)\n",
    )
    folder.write(
        "results/rows.csv", f"Title\n\nmodel,accuracy,note\nlasso,0.851,a\nridge,0.913,{HOSTILE}\n"
    )
    folder.write("results/f.svg", svg)
    folder.write("results/<img src=x onerror=hit=1>.html", HOSTILE)
    pdf = PdfWriter()
    pdf.add_blank_page(100, 100)
    pdf.write(folder / "results/plot.pdf")
    folder(
        "init", "--adopt", "--paper", "paper.md", "--results", "results", "--as", HOSTILE
    ).expect(0)
    folder("report", "--output", "report.html").expect(0)
    folder(
        "audit", "paper.md", "--results", "results", "--format", "html", "--output", "audit.html"
    ).expect(0)
    for url in (
        (folder / "report.html").as_uri(),
        (folder / "audit.html").as_uri(),
        serve(folder).link,
    ):
        page = browse(url)
        page.get_by_role("link", name="0.913, bound").click()
        expect(page.locator(".evidence tr:visible").last).to_have_text(
            re.compile(rf"5\s*ridge\s*0.913\s*{re.escape(HOSTILE)}")
        )
        expect(page.locator(".paper h3")).to_have_text(HOSTILE)
        assert page.locator(".paper img").evaluate("image => image.naturalWidth") == 9
        assert page.evaluate("window.hit") is None
    page.locator(".evidence").get_by_role("button", name="results/rows.csv", exact=True).click()
    expect(page.locator("dialog tr[aria-current]")).to_contain_text("ridge")
    for name, shown in ((".html", "pre"), ("f.svg", "img"), ("plot.pdf", "iframe[src^=blob]")):
        page.keyboard.press("Escape")
        page.locator("#artifact-results").click()
        page.locator("dialog").get_by_role("button", name=name).click()
        expect(page.locator(f"dialog {shown}")).to_be_visible()
    assert page.evaluate("window.hit") is None
    page.keyboard.press("Escape")
    folder.edit("paper.md", "0.913", "0.931")
    expect(page.locator("h1")).to_contain_text("FAIL")


CONTRAST = """() => Math.min(...[...document.querySelectorAll('.badge, .quiet, p, a')].map((element) => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((v) => ((v / 255 + 0.055) / 1.055) ** 2.4)
    .reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
  let behind = element;
  while (getComputedStyle(behind).backgroundColor === 'rgba(0, 0, 0, 0)') behind = behind.parentElement;
  const ratio = light(getComputedStyle(element).color) / light(getComputedStyle(behind).backgroundColor);
  return Math.max(ratio, 1 / ratio);
}))"""


def test_the_examples_report_by_keyboard_on_a_phone_in_both_schemes(tmp_path, browse):
    example = Folder(shutil.copytree(REPO / "example-run", tmp_path / "example"))
    example.edit("gates.yaml", "budget: 3", "budget: 4")
    example("amend", "--reason", "more room", answers="y\n").expect(0)
    example("report", "--output", "report.html").expect(0)
    assert str(tmp_path) not in example.read("report.html")
    for scheme in ("light", "dark"):
        page = browse(
            (example / "report.html").as_uri(),
            color_scheme=scheme,
            viewport={"width": 360, "height": 700},
        )
        assert page.evaluate(CONTRAST) >= 4.5
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    expect(page.locator(".evidence")).to_be_hidden()
    while page.evaluate("document.activeElement.textContent") != "0.247":
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    for said in (
        "12 rows of results/rows.csv",
        "python3 code/run.py",
        "code (code/)",
        "gate release",
    ):
        expect(page.locator(".evidence")).to_contain_text(said, use_inner_text=True)
    page.keyboard.press("Escape")
    expect(page.get_by_role("link", name="0.247, bound")).to_be_focused()
    expect(page.locator("#estimates")).to_contain_text("-0.421 [-0.44, -0.402]")
    expect(page.locator("#timeline .diff .good").nth(1)).to_contain_text("budget: 4")
    assert "● awaiting" in page.locator(".flow .box.gate .state").all_text_contents()
    assert page.locator(".flow .return text").first.text_content() == "0/4"


def test_trials_are_a_tree_and_the_workflow_is_also_text(tmp_path, study):
    search = Search(tmp_path / "search/study").begin().crown()
    search.tried("child", 3, "--parent", "real")
    search("report", "--output", "report.html").expect(0)
    assert re.search(
        r"real</strong> ★ best.*twig.*child</strong>.*from real", search.read("report.html"), re.S
    )
    lines = study.through("protocol")("status", "--format", "mermaid").expect(0).out.splitlines()
    for line in (
        "flowchart TD",
        '  n2{{"protocol: pass"}}:::good',
        "  n2 --> n3",
        '  n6 -.->|"code_defect: 0 of 2 reworks"| n3',
    ):
        assert line in lines
