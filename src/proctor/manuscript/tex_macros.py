"""An author's own macros: `\\newcommand`, `\\def`, and their expansion."""

from dataclasses import dataclass, field

from proctor.errors import past_limit
from proctor.manuscript.sources import Sources
from proctor.manuscript.tex_tokens import Stream, Token, characters

EXPANSION_LIMIT = 1_000_000


@dataclass(frozen=True)
class _Macro:
    parameters: int
    default: list[Token] | None
    body: list[Token]


@dataclass
class Macros:
    sources: Sources
    defined: dict[str, _Macro] = field(default_factory=dict)
    expanded: int = 0

    def new_command(self, stream: Stream) -> None:
        [name] = stream.read("*{")
        count, default = characters(stream.optional() or []), stream.optional()
        self._define(
            name,
            _Macro(int(count) if count in list("123456789") else 0, default, stream.argument()),
        )

    def define(self, stream: Stream) -> None:
        name, count = stream.argument(), 0
        while (token := stream.peek()) and token.kind == "char":
            count += characters(stream.argument()) == "#"
        self._define(name, _Macro(count, None, stream.argument()))

    def _define(self, name: list[Token], macro: _Macro) -> None:
        # A body that reaches into TeX's internals, or branches, is no simple macro.
        plain = not any(
            t.text == "@" or (t.kind == "macro" and t.text[:2] in ("if", "@")) for t in macro.body
        )
        if name and name[0].kind == "macro" and plain:
            self.defined[name[0].text] = macro

    def expand(self, call: Token, stream: Stream) -> None:
        macro, arguments = self.defined[call.text], []
        if macro.default is not None:
            given = stream.optional()
            arguments.append(macro.default if given is None else given)
        arguments += stream.read("{" * (macro.parameters - len(arguments)))
        tokens, body = [], iter(macro.body)
        for token in body:
            if token[:2] == ("char", "#") and (number := next(body, token)).text.isdecimal():
                tokens += (
                    arguments[int(number.text) - 1]
                    if 0 < int(number.text) <= len(arguments)
                    else []
                )
            else:
                tokens.append(token)
        self.expanded += len(tokens) + 1
        if self.expanded > EXPANSION_LIMIT:
            place = self.sources.place(call.start)
            raise past_limit(place.file, f"{EXPANSION_LIMIT:,} tokens from macros", place.line)
        stream.push(tokens)
