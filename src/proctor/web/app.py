"""The routes, and the guard in front of them."""

import secrets
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated, Any

from fastapi import Body, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse

from proctor.actions.demo import SCENARIOS
from proctor.actions.init import is_study
from proctor.contract.contract import known
from proctor.errors import ProctorError, UsageError
from proctor.pages.desk import Desk, Live
from proctor.pages.templating import page, render
from proctor.render.as_json import verdict_json
from proctor.render.preview import facts, warnings_before
from proctor.render.verdict import command
from proctor.web.files import NoSuchFile, file_view, is_pdf, locate
from proctor.web.job import attempt_view
from proctor.web.session import Session, recent_studies
from proctor.web.wizard import Answers, Wizard

Given = Annotated[str, Body(embed=True)]
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _refusal(status: int, why: str) -> JSONResponse:
    return JSONResponse({"detail": why[:1].upper() + why[1:]}, status)


def _dialog(name: str, /, **context: Any) -> HTMLResponse:
    return HTMLResponse(render("dialogs", dialog=name, **context))


def build(session: Session, port: int, token: str) -> FastAPI:
    app = FastAPI(openapi_url=None)
    hosts = (f"127.0.0.1:{port}", f"localhost:{port}")

    @app.middleware("http")
    async def guard(
        request: Request, proceed: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        """Only the empty page needs no token: others on this machine can reach the port too."""
        host, given = request.headers.get("host"), request.headers.get("x-proctor-token", "")
        response: Response
        if host not in hosts or request.headers.get("origin") not in (None, f"http://{host}"):
            response = _refusal(403, "this request came from another site")
        elif request.scope["path"] != "/" and not secrets.compare_digest(
            given.encode(), token.encode()
        ):
            response = _refusal(
                401, "open the whole link that `proctor ui` printed, with its token"
            )
        else:
            response = await proceed(request)
        response.headers.update(HEADERS)
        return response

    @app.exception_handler(ProctorError)
    def explain(request: Request, error: ProctorError) -> Response:
        said = ". ".join([error.message, *(finding.message for finding in error.findings[:3])])
        return _refusal(404 if isinstance(error, NoSuchFile) else 409, f"{said}. {error.fix}")

    @app.exception_handler(OSError)
    @app.exception_handler(RequestValidationError)
    def explain_other(request: Request, error: Exception) -> Response:
        bad = isinstance(error, RequestValidationError)
        return _refusal(422, "that request is not valid") if bad else _refusal(500, str(error))

    _views(app, session)
    _runs(app, session)
    _studies(app, session)
    return app


def _prefix(session: Session) -> list[str]:
    """The command is copied into a terminal that may be anywhere."""
    return ["proctor", "-C", str(session.root)]


def _views(app: FastAPI, session: Session) -> None:
    @app.get("/")
    def shell() -> HTMLResponse:
        return HTMLResponse(page("Study", "", live=True))

    @app.get("/api/state")
    def state() -> dict[str, Any]:
        title = session.root.name if session.root else "Start"
        return {"running": session.running, "stamp": session.stamp(), "title": title}

    @app.get("/api/view")
    def view() -> HTMLResponse:
        live: Live = "demo" if session.demo else "running" if session.running else "idle"
        error = None
        try:
            if session.root:
                return HTMLResponse(Desk(session.study(), _prefix(session), live=live).html())
        except UsageError as unreadable:
            error = unreadable
        home = {"folder": session.folder, "taken": is_study(session.folder), "error": error}
        return HTMLResponse(render("home", scenarios=SCENARIOS, recent=recent_studies(), **home))

    @app.get("/api/verdict")
    def verdict() -> dict[str, Any]:
        return verdict_json(session.study().verdict, _prefix(session))

    @app.get("/api/artifact")
    def artifact(name: str) -> HTMLResponse:
        study = session.study()
        files = study.evidence.content(known("artifact", name, study.contract.artifacts)).files
        if len(files) == 1:
            return file(next(iter(files)))
        return _dialog("artifact", name=name, files=files)

    @app.get("/api/file")
    def file(name: str, line: int = 0) -> HTMLResponse:
        return _dialog("file", **file_view(session.study(), name, line))

    @app.get("/api/pdf")
    def pdf(name: str) -> FileResponse:
        if not is_pdf(name, path := locate(session.study(), name)):
            raise NoSuchFile("that is no PDF")
        return FileResponse(path, media_type="application/pdf")


def _runs(app: FastAPI, session: Session) -> None:
    @app.get("/api/next")
    def preview() -> HTMLResponse:
        study, due, approval = session.preview()
        return _dialog(
            "next",
            due=due,
            facts=list(facts(study, due)),
            warnings=list(warnings_before(study, due.call)) if due.call else [],
            approval=approval,
            command=command(due.step, _prefix(session)),
        )

    @app.post("/api/run")
    def run(approval: Given) -> None:
        session.run(approval)

    @app.get("/api/run")
    def watch() -> HTMLResponse:
        if not session.job:
            raise NoSuchFile("nothing has been started from this page")
        return _dialog("run", **session.job.view())

    @app.post("/api/stop")
    def stop() -> None:
        if session.job:
            session.job.stopping.set()

    @app.get("/api/log")
    def log(name: str) -> HTMLResponse:
        study = session.study()
        if session.job and session.job.started and session.job.started.id == name:
            return watch()
        if name not in study.history.attempts:
            raise NoSuchFile("no attempt has that id")
        return _dialog("run", **attempt_view(study.history.attempts[name], study.history, study))


def _studies(app: FastAPI, session: Session) -> None:
    wizard = Wizard(session.folder)

    @app.get("/api/wizard")
    def form() -> HTMLResponse:
        return _dialog("wizard", **wizard.form())

    @app.post("/api/wizard/preview")
    def blueprint(answers: Answers) -> HTMLResponse:
        return _dialog("blueprint", **wizard.preview(answers))

    @app.post("/api/wizard/create")
    def create(approval: Given) -> None:
        session.open(wizard.create(approval))

    @app.post("/api/demo")
    def demo(number: Annotated[int, Body(embed=True, ge=0, lt=len(SCENARIOS))]) -> None:
        session.open(None, SCENARIOS[number])

    @app.post("/api/recent")
    def recent(name: Given) -> None:
        if Path(name) not in recent_studies():
            raise NoSuchFile("that is not one of your recent studies")
        session.open(Path(name))

    @app.post("/api/close")
    def close() -> None:
        session.open(None)
