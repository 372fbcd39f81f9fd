"""`kegcl sift`. As in main.py, each command imports what it needs when it runs."""

from pathlib import Path
from typing import Annotated

import typer

from kegcl.cli._files import (
    OptionsOnce,
    as_source,
    require_new_output,
    require_outside,
    require_project,
)
from kegcl.cli._output import JsonFlag, one_line_errors, show_json, show_lines
from kegcl.errors import KegclError
from kegcl.sift import paths

app = typer.Typer(
    help="Finetuning with semantic graphs. `dvc repro pipelines/sift/dvc.yaml` trains a model.",
    no_args_is_help=True,
)

_Parses = Annotated[
    Path | None,
    typer.Option(exists=True, help="Take the graphs from these SDP, MRP or CoNLL-U files."),
]


@app.command(cls=OptionsOnce)
def preset(
    name: Annotated[
        str, typer.Argument(help="sample; cpu (MiniLM); base (RoBERTa-base, for a GPU).")
    ] = "base",
    task: Annotated[str | None, typer.Option(help="A GLUE task, such as cola, or custom.")] = None,
    data: Annotated[
        Path | None, typer.Option(exists=True, help="The task's folder, or your own table.")
    ] = None,
    dm: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="A DM treebank's folder.")
    ] = None,
    syntax: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="A UD treebank's folder.")
    ] = None,
    parses: _Parses = None,
    hans: Annotated[Path | None, typer.Option(exists=True, help="HANS's file.")] = None,
    diagnostics: Annotated[
        Path | None, typer.Option(exists=True, help="GLUE's diagnostic-full.tsv.")
    ] = None,
) -> None:
    """Replace pipelines/sift/params.yaml with a named recipe. An edited one is kept as a copy."""
    from kegcl._project.params_files import replace_params
    from kegcl.sift.params import PARAMS_FILE
    from kegcl.sift.presets import SIFT_PRESETS, load_sift_preset, sift_preset_text

    given = {"task": data, "dm": dm, "syntax": syntax, "parses": parses}
    given |= {"hans": hans, "diagnostics": diagnostics}
    changes = {
        "sources": {key: as_source(path) for key, path in given.items() if path},
        **({"task": (task or "custom").lower()} if task or data else {}),
        **({"parsing": {"by": "files"}} if parses else {}),
    }
    with one_line_errors():
        params = load_sift_preset(name := name.lower(), changes)
        if task and not data and (name == "sample" or params.task == "custom"):
            raise KegclError(f"--task {task} needs --data with this preset")
        require_project()
        text = sift_preset_text(name, changes)
        show_lines(replace_params(PARAMS_FILE, text, map(sift_preset_text, SIFT_PRESETS)))
    typer.echo(f"Wrote the {name} preset to {PARAMS_FILE}.")
    if name != "sample" and not (dm or parses):
        typer.echo(
            f"No DM treebank can be downloaded. Put yours in {params.sources.dm}, or pass --dm or "
            "--parses. `model: syntax` and `model: lm` need none."
        )


@app.command()
def label(
    texts: Annotated[
        list[str] | None, typer.Argument(help="One text in quotes, or a pair.", show_default=False)
    ] = None,
    file: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Or a table of texts, with a header.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", dir_okay=False, help="Write .csv, .jsonl or .parquet."),
    ] = None,
    model: Annotated[
        Path, typer.Option(metavar="DIR", help="A trained model's folder.")
    ] = paths.MODEL,
    parses: _Parses = None,
    as_json: JsonFlag = False,
) -> None:
    """Label new texts.

    kegcl sift label "The judge helped the actor." "The actor helped the judge."
    """
    from kegcl._io.last_good import usable_model
    from kegcl._io.table_files import check_output_path
    from kegcl.sift._data.fields import typed_example
    from kegcl.sift._data.glue import read_in_layout
    from kegcl.sift._data.own_tables import read_texts
    from kegcl.sift._headers import LabelerHeader
    from kegcl.sift._modeling.predictions import save_predictions

    with one_line_errors():
        if bool(texts) == bool(file):
            raise KegclError("give either texts or --file")
        if output:
            check_output_path(output)
            require_new_output(output, file, "the file of texts")
            require_outside(output, model)
        params = LabelerHeader.read(model := usable_model(model, "sift.json")).params
        if file:
            examples = read_in_layout(params.task, file)
            examples = examples or list(read_texts(file, params.table, labelled=False))
        else:
            examples = [typed_example(texts or [])]

        from kegcl.sift._modeling.trained_model import TrainedModel, _label

        rows = TrainedModel(model, parses=parses)._rows(examples)
        if output:
            save_predictions(output, rows)
    if as_json:
        show_json({"labels": [{"id": row["id"]} | _label(row)._asdict() for row in rows]})
    elif output:
        show_lines([f"Wrote {len(rows):,} labels to {output}."])
    else:
        show_lines(
            f"{row['id']}  " * bool(file)
            + row["prediction"]
            + (f" ({row['probability']:.0%})" if row["probability"] else "")
            for row in rows
        )


@app.command()
def parse(
    texts: Annotated[list[str], typer.Argument(help="One or more texts, each in quotes.")],
    svg: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Also draw the graphs, in this file.")
    ] = None,
    model: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Parse as this model does, not as the project does."),
    ] = None,
    parses: _Parses = None,
    as_json: JsonFlag = False,
) -> None:
    """Show the graph of each text.

    kegcl sift parse "The judge helped the actor." --svg graph.svg
    """
    from kegcl._io.files import write_text
    from kegcl._io.last_good import usable_model
    from kegcl.sift._data.fields import typed_example
    from kegcl.sift._graphs.drawing import arc_lines, draw_parses
    from kegcl.sift._headers import LabelerHeader
    from kegcl.sift._parsing.graph_source import GraphSource
    from kegcl.sift.params import load_sift_params

    with one_line_errors():
        if svg and svg.suffix.lower() != ".svg":
            raise KegclError(f"{svg}: the picture's name must end in .svg")
        examples = [typed_example([text]) for text in texts]
        model = model and usable_model(model, "sift.json")
        parsing = (LabelerHeader.read(model).params if model else load_sift_params()).parsing
        if parsing.by == "files" and not parses:
            raise KegclError("parsing.by is files, so pass --parses")
        parser = model / paths.OWN_PARSER if model else paths.PARSER
        by_text = GraphSource(parsing, parser=parser, files=parses).parse(examples)
        found = [by_text[each.texts[0]] for each in examples]
        if svg:
            write_text(svg, draw_parses(found))
    if as_json:
        graphs = [each._asdict() | {"arcs": [a._asdict() for a in each.arcs]} for each in found]
        show_json({"graphs": graphs})
    else:
        show_lines(line for each in found for line in arc_lines(each))
