from proctor.cli.common import Directory, needs_extra


def mcp(directory: Directory = None) -> None:
    """Serve this study to an agent over MCP, on stdin and stdout.

    The tools are status, check, audit, trace, next_unit and seal. None can decide, amend or sign.
    Needs the `mcp` extra.

    \b
    Examples:
      claude mcp add proctor -- proctor mcp
    """
    with needs_extra("mcp"):
        from proctor.mcp import serve

    serve()
