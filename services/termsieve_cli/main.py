"""The commands. Heavy modules are imported inside them, so that --help is quick."""

import atexit
import gc
import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from termsieve.corpus.settings import ReadSettings
from termsieve.errors import InputError, TermsieveError
from termsieve.runs.kinds import KINDS
from termsieve_cli.options import given_settings, with_settings
from termsieve_cli.service_commands import jobs, serve, worker
from termsieve_cli.terminal import visible

app = typer.Typer(
    help="Find the words that matter, and who wrote a text.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="rich",
)

Source = Annotated[Path, typer.Argument(metavar="FILE", help="A table, a mailbox or a folder.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Server = Annotated[
    str | None, typer.Option(help="Work on this server. The token is read from TERMSIEVE_TOKEN.")
]


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"termsieve {version('termsieve')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


@app.command()
@with_settings(ReadSettings)
def inspect(source: Source, as_json: AsJson = False, **flags: Any) -> None:
    """Show a file's columns and classes, and the command to run on it."""
    from termsieve.corpus.profile import profile
    from termsieve.corpus.tables import read_table
    from termsieve_cli.inspect import show_profile

    reading = ReadSettings.parse(given_settings(flags))
    found = profile(read_table(source, reading))
    if as_json:
        print(found.model_dump_json())
    else:
        show_profile(found, source, reading)


def _add_run(kind: str, purpose: str) -> None:
    @app.command(kind, help=purpose)
    @with_settings(KINDS[kind].settings)
    def run(
        source: Source,
        out: Annotated[Path, typer.Option(help="The folder to write.")],
        settings: Annotated[
            Path | None, typer.Option(help="A JSON file of settings, or a result.json to repeat.")
        ] = None,
        overwrite: Annotated[
            bool, typer.Option("--overwrite", help="Write into a folder that is not empty.")
        ] = False,
        resume: Annotated[
            bool, typer.Option("--resume", help="Finish an interrupted run from its checkpoint.")
        ] = False,
        threads: Annotated[
            int | None, typer.Option(min=1, help="By default, one per core.")
        ] = None,
        server: Server = None,
        as_json: AsJson = False,
        **flags: Any,
    ) -> None:
        from termsieve_cli.printing import show_result
        from termsieve_cli.running import CHECKPOINT, check_out, run_here, run_on

        chosen = KINDS[kind].settings.parse(given_settings(flags, settings))
        check_out(out, overwrite, resume)
        try:
            if server:
                result = run_on(server, kind, source, chosen, out)
            else:
                result = run_here(kind, source, chosen, out, threads, resume)
        except KeyboardInterrupt:
            if (out / CHECKPOINT).exists():
                print("Interrupted. Add --resume to the same command to finish.", file=sys.stderr)
            raise
        if as_json:
            print(json.dumps(result))
        else:
            show_result(result, out)


_add_run("select", "Select terms from labelled texts, and score them on held-out rows.")
_add_run("compare", "Compare strategies or settings, repeated on shared splits.")
_add_run("authors", "Learn who writes how, and score that on held-out texts.")


@app.command()
@with_settings(ReadSettings)
def predict(
    run: Annotated[
        str, typer.Argument(metavar="DIR", help="A run's folder or, with --server, a job's id.")
    ],
    source: Source,
    out: Annotated[Path, typer.Option(help="The file to write: .csv, .jsonl, .parquet or .xlsx.")],
    sort: Annotated[bool, typer.Option("--sort", help="Put the highest scores first.")] = False,
    text: Annotated[
        list[str] | None,
        typer.Option(help="The text columns, in the run's order, if they have other names here."),
    ] = None,
    server: Server = None,
    as_json: AsJson = False,
    **flags: Any,
) -> None:
    """Score new rows with a finished run's model."""
    from termsieve.corpus.export import write_table
    from termsieve.corpus.tables import read_table
    from termsieve.runs.folder import load_model
    from termsieve.runs.predict import predict_table

    if out.exists() and source.exists() and out.samefile(source):
        raise InputError("--out is the input file. Choose another name.")
    reading = ReadSettings.parse(given_settings(flags))
    if server:
        from termsieve_cli.client import Client

        scored = Client(server).predict(run, source, sort, reading, text or ())
    else:
        scored = predict_table(load_model(run), read_table(source, reading), sort, text or ())
    write_table(scored, out)
    answers = scored["verdict" if "verdict" in scored else "predicted"]
    counts = dict(answers.drop_nulls().value_counts().sort(answers.name).iter_rows())
    if as_json:
        print(json.dumps({"rows": len(scored), answers.name: counts, "out": str(out)}))
    else:
        shares = "".join(f"\n{count:>9,}  {visible(name)}" for name, count in counts.items())
        print(f"Scored {len(scored):,} rows into {visible(str(out))}.{shares}")


app.command()(serve)
app.command()(worker)
app.add_typer(jobs, name="jobs")


def main() -> None:
    """Run a command. Bad input exits with 2, and any other failure that has a cause with 1."""
    atexit.register(gc.freeze)  # or Python spends 0.3 s on collecting the libraries as it exits
    try:
        app()
    except (TermsieveError, OSError) as error:
        print(f"Error: {visible(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
