"""What MkDocs needs to make the reference: the commands' help, and the true defaults."""

from html import escape

import griffe
from typer.main import get_command

from infolens.cli.app import app

MARKER = "<!-- commands -->"


class DefaultsFromSignatures(griffe.Extension):
    """Griffe takes the first of a parameter's ``{choices}`` for its default, unless words lead."""

    def on_instance(self, *, obj, **_):
        if obj.docstring:
            obj.docstring.value = obj.docstring.value.replace(" : {", " : one of {")


class WithoutPrivateParameters(griffe.Extension):
    def on_function_instance(self, *, func, **_):
        func.parameters = griffe.Parameters(*(p for p in func.parameters if p.name[0] != "_"))


def on_page_markdown(markdown, **_):
    if MARKER not in markdown:
        return markdown
    commands = get_command(app).commands
    return markdown.replace(MARKER, "\n\n".join(map(_section, commands.values())))


def _section(command):
    about, _, examples = command.help.partition("\b\nExamples:\n")
    lines = [f"## infolens {command.name}", "", escape(about, quote=False), "```text"]
    lines += [line.strip() for line in examples.splitlines()]
    lines += ["```", "", "| argument or option | meaning |", "|---|---|"]
    return "\n".join([*lines, *map(_row, command.params)])


def _row(parameter):
    flags = [name for name in parameter.opts if name.startswith("-")]
    usage = " ".join([*flags, parameter.metavar or ""]).strip()
    meaning = escape(parameter.help, quote=False)
    if parameter.required:
        meaning += " Required."
    elif parameter.default is not None and parameter.default is not False:
        meaning += f" The default is `{parameter.default}`."
    return f"| `{usage}` | {meaning} |"
