import typer

from proctor.cli.common import As, Directory, GateName, Route, actor, current_study, finish


def revise(
    context: typer.Context,
    gate: GateName,
    route: Route = None,
    name: As = None,
    directory: Directory = None,
) -> None:
    """Send a gate's failed checks back to be repaired.

    Spends one of the gate's budget, and makes the routed unit due with the findings in its prompt.

    \b
    Examples:
      proctor revise claims
      proctor revise claims --route code_defect
    """
    from proctor.actions.revise import revise as send_back
    from proctor.contract.contract import known
    from proctor.render.events import describe

    who, study = actor(name), current_study()
    verdict = study.verdict.gates[known("gate", gate, study.contract.gates)]
    event = send_back(study, gate, who, route)
    finish(
        context, study, describe(event, study.history), gate if verdict.state == "blocked" else None
    )
