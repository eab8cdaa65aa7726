"""providers.yaml and assignment.yaml: which program plays which role. Not part of the rules."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from proctor.contract.base import Argv, Model, Name, Names, Text, Texts, Words

Pointer = Annotated[str, Field(pattern=r"^/")]
Job = Literal["write", "review"]


class Pick(Model):
    """A place in the JSON that a provider prints."""

    at: Pointer = Field(description="A JSON pointer. `*` stands for every key or item.")
    where: dict[Pointer, str | bool | int | None] = Field(
        default={}, description="Only in the JSON values that hold these."
    )


def _as_picks(value: Any) -> Any:
    items = value if isinstance(value, list) else [value]
    return [{"at": item} if isinstance(item, str) else item for item in items]


Picks = Annotated[
    tuple[Pick, ...],
    BeforeValidator(_as_picks, json_schema_input_type=str | Pick | list[str | Pick]),
]


class Output(Model):
    """Where things are in a provider's output. Numbers are summed, and of texts the last counts."""

    reply: Picks = Field(default=(), description="Without it, the reply is all of stdout.")
    failed: Picks = Field(default=(), description="Set when the call failed, whatever it exits.")
    error: Picks = Field(default=(), description="Why it failed. Also looked for on stderr.")
    denied: Picks = Field(default=(), description="Set when a tool was refused.")
    model: Picks = Field(default=(), description="The served model: a name, or a mapping's keys.")
    input_tokens: Picks = Field(default=(), description="With the cached ones.")
    cached_tokens: Picks = ()
    output_tokens: Picks = Field(default=(), description="With those spent on reasoning.")
    usd: Picks = ()


class Form(Model):
    """What is added to a provider's call for one kind of job."""

    args: Words = ()
    env: dict[str, Text] = {}
    files: dict[Name, str] = Field(default={}, description="Written to the folder `{files}`.")
    inline: bool = Field(default=False, description="A review's inputs go into its prompt.")
    allows: Text | None = Field(default=None, description="What the agent may do, for the preview.")


class Login(Model):
    """Any one of these shows that there is a login."""

    variables: Texts = ()
    files: Texts = ()
    probe: Argv | None = Field(default=None, description="Exits 0 when logged in.")
    fix: Text | None = None


class Price(Model):
    """US dollars for a million tokens."""

    input: float = Field(ge=0, allow_inf_nan=False)
    output: float = Field(ge=0, allow_inf_nan=False)
    cached: float | None = Field(default=None, ge=0, description="Default: as `input`.")


class Provider(Model):
    argv: Argv = Field(description="Gets the prompt on stdin. `{model}` stands for the model.")
    model: Words = Field(default=(), description="Added when a model is assigned.")
    effort: Words = Field(default=(), description="Added when an `{effort}` is assigned.")
    env: dict[str, Text] = {}
    write: Form = Form.model_construct()
    review: Form = Form.model_construct()
    launcher: Words = Field(default=(), description="Put before its argv.")
    capabilities: Names | None = Field(
        default=None, description="`write`, `review`, and what units require. Default: all."
    )
    output: Output = Output.model_construct()
    login: Login = Login.model_construct()
    version: Argv | None = Field(default=None, description="Prints the program's version.")
    verified: Text | None = Field(default=None, description="The version that this was run with.")
    models: Texts = Field(default=(), description="For `setup` to offer, the strongest first.")
    prices: dict[Text, Price] = Field(default={}, description="By model, where no cost is given.")

    def can(self, capability: str) -> bool:
        return self.capabilities is None or capability in self.capabilities

    @property
    def needs_model(self) -> bool:
        return any("{model}" in word for word in (*self.argv, *self.write.args, *self.review.args))


class Providers(Model):
    """The programs that can play a role."""

    format: Literal[1] = 1
    launcher: Words = Field(
        default=(), description="Put before the command of every `run` unit. Not in a study's file."
    )
    providers: dict[Name, Provider] = Field(
        default={}, description="An entry with no `argv` adds to the earlier one of its name."
    )


class Choice(Model):
    provider: Name
    model: Text | None = Field(default=None, description="Default: the program's own.")
    effort: Text | None = None


class Assignment(Model):
    """Which provider and model plays each role."""

    format: Literal[1] = 1
    roles: dict[Name, Choice] = {}
