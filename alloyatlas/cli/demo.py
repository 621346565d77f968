"""The demos, which show each result as it comes."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

import alloyatlas
from alloyatlas.cli.app import Folder, Json, app, opened, wants_json
from alloyatlas.cli.output import emit, progress, say
from alloyatlas.cli.views import show_comparison, show_design, show_model, show_predictions, show_window


@app.command()
def demo(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="hardness, corrosion or printing.")] = "hardness",
    folds: Annotated[Path | None, typer.Option(help="Also compare the models on these test folds.")] = None,
    folder: Folder = None,
    as_json: Json = False,
) -> None:
    """Load published data, train models and design alloys."""
    from alloyatlas.workspace.demos import find_demo

    chosen, workspace, quiet = find_demo(name), opened(context, folder), wants_json(context, as_json)

    def show(heading: str, view: Callable[..., None], *results: Any) -> None:
        if not quiet:
            say(heading)
            view(*results)

    with progress("Loading"):
        report = workspace.load_datasets(*chosen.models)
    credits = [
        f"{c['name']}: {c['credit']}, {c['licence']}" for c in workspace.datasets() if c["name"] in chosen.models
    ]
    show(f"{report.added + report.unchanged:,} records are in {workspace.store.name}.", say, "\n".join(credits))
    found: dict[str, Any] = {"models": []}
    for collection, quantity in chosen.models.items():
        with progress(f"Training and calibrating a model of {quantity}"):
            model = workspace.train(quantity, collection=collection, model=chosen.kind)
        found["models"].append(model.summary())
        show("", show_model, model)
    if chosen.sweep:
        sweep = workspace.predict(quantity, chosen.sweep, collection=collection, processing="arc melting")
        found["sweep"] = [prediction.as_dict() for prediction in sweep]
        show(f"\nFrom {chosen.sweep[0]} to {chosen.sweep[-1]}, arc melted:", show_predictions, quantity, sweep)
    with progress("Searching") as advance:
        run = workspace.design(chosen.specification, progress=advance)
    show(f"\n{chosen.title}.", show_design, run)
    if paper := chosen.published:
        asked: dict[str, Any] = {"collection": collection, "model": chosen.kind}
        answers = workspace.predict(quantity, paper.formula, settings=paper.settings, **asked)
        alloy = alloyatlas.parse(paper.formula).composition
        gap = min(alloy.distance(candidate.composition) for candidate in run.candidates)
        found["published"] = answers[0].as_dict() | {"distance_to_front": gap}
        heading = f"\nThe paper's {paper.name} is {gap:.1f} at% from the front. It measured {paper.measured}."
        show(heading, show_predictions, quantity, answers)
        page = workspace.folder / "window.html"
        show("", show_window, workspace.window(quantity, run.candidates[0].composition.formula, page, **asked), page)
    if chosen.compared or folds:
        (collection, quantity), page = next(iter(chosen.models.items())), workspace.folder / "comparison.html"
        with progress("Comparing models") as advance:
            comparison = workspace.compare(
                quantity,
                collection=collection,
                models=chosen.compared or ("auto",),
                protocols=("alloy", "source"),
                folds=folds,
                new_alloys=[candidate.composition.formula for candidate in run.short_list.values()],
                page=page,
                progress=advance,
            )
        found["comparison"] = comparison.as_dict()
        show("", show_comparison, comparison, page)
    if quiet:
        emit(run.as_dict() | found)
