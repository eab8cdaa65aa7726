import typer

from proctor.cli.common import As, Directory, GateName, actor, current_study


def challenge(
    context: typer.Context, gate: GateName, name: As = None, directory: Directory = None
) -> None:
    """Have a gate reviewed by its model, once.

    The reviewer works on a temporary copy of the gate's inputs. Asking again is refused until they
    have changed. Exits 0 if the gate then holds, and 1 if not.

    \b
    Example:
      proctor challenge claims
    """
    from proctor.actions.challenge import challenge as review
    from proctor.cli.running import report_attempt, running
    from proctor.contract.contract import known

    who, study = actor(name), current_study()
    known("gate", gate, study.contract.gates)
    with running(study) as watch:
        ended = review(study, gate, who, watch)
    report_attempt(context, study, ended)
