"""Commands between a prediction and the lab."""

from pathlib import Path
from typing import Annotated

import typer

from alloyatlas.cli.app import Basis, Collection, Folder, Json, app, assignments, opened, wants_json
from alloyatlas.cli.modelling import Model, Processing, Settings
from alloyatlas.cli.output import emit, progress, say, table
from alloyatlas.cli.views import show_explanation, show_warnings, show_window
from alloyatlas.domain.text import three_figures

Run = Annotated[str | None, typer.Argument(help="A design run's id; else the latest.")]


@app.command()
def explain(
    context: typer.Context,
    quantity: str,
    formula: str,
    collection: Collection = None,
    model: Model = "auto",
    processing: Processing = None,
    settings: Settings = None,
    basis: Basis = None,
    folder: Folder = None,
    as_json: Json = False,
) -> None:
    """Show what each input adds to a prediction."""
    with progress("Explaining"):
        found = opened(context, folder).explain(
            quantity,
            formula,
            collection=collection,
            model=model,
            processing=processing,
            settings=assignments(settings),
            basis=basis,
        )
    return emit(found.as_dict()) if wants_json(context, as_json) else show_explanation(quantity, found)


@app.command()
def window(
    context: typer.Context,
    quantity: str,
    formula: str,
    x: Annotated[str, typer.Option(help="The setting across.")] = "scan_speed",
    y: Annotated[str, typer.Option(help="The setting up.")] = "laser_power",
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="The page; else in the workspace.")] = None,
    collection: Collection = None,
    model: Model = "auto",
    processing: Processing = None,
    settings: Settings = None,
    basis: Basis = None,
    folder: Folder = None,
    as_json: Json = False,
) -> None:
    """Map one alloy's prediction over two settings."""
    workspace = opened(context, folder)
    page = out or workspace.folder / "window.html"
    with progress("Mapping"):
        found = workspace.window(
            quantity,
            formula,
            page,
            x=x,
            y=y,
            collection=collection,
            model=model,
            processing=processing,
            settings=assignments(settings),
            basis=basis,
        )
    return (
        emit({"page": str(page), "warnings": found.warnings})
        if wants_json(context, as_json)
        else show_window(found, page)
    )


@app.command()
def screen(
    context: typer.Context,
    formula: str,
    screens: Annotated[
        list[str] | None, typer.Option("--screen", help="gamma_prime_fraction or freezing_range.")
    ] = None,
    database: Annotated[str, typer.Option(help="mc_ni, mc_al or a TDB file.")] = "mc_ni",
    temperature: Annotated[float, typer.Option(help="In °C, for the γ′ fraction.")] = 900,
    leave_out: Annotated[list[str] | None, typer.Option(help="An element that the database lacks.")] = None,
    basis: Basis = None,
    folder: Folder = None,
    as_json: Json = False,
) -> None:
    """Compute an alloy's γ′ fraction and freezing range."""
    with progress("Computing"):
        found = opened(context, folder).screen(
            formula,
            screens=screens or (),
            database=database,
            temperature=temperature,
            leave_out=leave_out or (),
            basis=basis,
        )
    if wants_json(context, as_json):
        return emit(found)
    table(
        ["Screen", "Value", "Method"],
        [(f["quantity"], f"{three_figures(f['value'])} {f['unit']}", f["method"]) for f in found],
    )


@app.command()
def batch(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The lab sheet to write, .xlsx or .csv.")],
    run: Run = None,
    size: Annotated[int, typer.Option(help="How many experiments.")] = 5,
    grams: Annotated[float, typer.Option(help="The mass of each charge.")] = 50,
    folder: Folder = None,
    as_json: Json = False,
) -> None:
    """Pick the next experiments from a design run, and write their lab sheet."""
    found = opened(context, folder).next_batch(out, run=run, size=size, grams=grams)
    if wants_json(context, as_json):
        return emit(found)
    table(["Id", "Alloy (at%)", "Route"], [(c["id"], c["formula"], c["processing"]) for c in found["candidates"]])
    for note in found["notes"]:
        say(note, "yellow")
    say(f"These are now under way. Fill in {out}, import it, then run `alloyatlas results`.")


@app.command()
def results(context: typer.Context, run: Run = None, folder: Folder = None, as_json: Json = False) -> None:
    """Show a run's predictions against what the lab measured."""
    found = opened(context, folder).results(run)
    if wants_json(context, as_json):
        return emit([vars(result) for result in found])
    rows = [
        (
            r.candidate,
            r.formula,
            f"{r.quantity} ({r.unit})",
            *map(three_figures, (r.predicted, r.lower, r.upper, r.measured)),
        )
        for r in found
    ]
    table(["Id", "Alloy (at%)", "Quantity", "Predicted", "Lower", "Upper", "Measured"], rows)
    show_warnings({result.candidate: result.warnings for result in found})
    say(f"{sum(result.inside for result in found)} of {len(found)} measurements are inside their 90 % intervals.")
