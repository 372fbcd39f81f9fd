"""The commands. Each imports what it needs when it runs, so that `--help` stays quick."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from kegcl import paths
from kegcl.cli import _sift
from kegcl.cli._files import OptionsOnce, as_source, require_project
from kegcl.cli._output import JsonFlag, one_line_errors, show_json, show_lines

_PARAMS = Path("params.yaml")

_Question = Annotated[str, typer.Argument(help="The question, in quotes.")]
_Choices = Annotated[
    list[str], typer.Option("--choice", "-c", help="A possible answer. Give two or more.")
]
_Concept = Annotated[
    str | None,
    typer.Option(help="The word to define for the question. By default, its longest concept."),
]
_Model = Annotated[
    Path,
    typer.Option(
        metavar="DIR",
        help="A trained model's folder, hf://owner/name, or `reader`, which comes with kegcl.",
    ),
]
_Graphs = Annotated[
    list[Path] | None,
    typer.Option(
        "--graph",
        metavar="FILE",
        help="A graph in place of the model's. Repeat it for several files.",
    ),
]
_Corpora = Annotated[
    list[Path] | None,
    typer.Option(
        "--corpus",
        metavar="FILE",
        help="Sentences or documents in place of the model's. Repeat it likewise.",
    ),
]

app = typer.Typer(
    help="Commonsense question answering with KE-GCL. `dvc repro` runs the pipeline.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(_sift.app, name="sift")


@app.command()
def init(
    folder: Annotated[
        Path, typer.Argument(file_okay=False, help="A new folder, or one with files of yours.")
    ],
    upgrade: Annotated[
        bool,
        typer.Option(
            "--upgrade", help="Bring a project's pipeline files up to this kegcl. Edits are kept."
        ),
    ] = False,
) -> None:
    """Make a git and DVC project with the pipeline and the sample. Nothing is overwritten."""
    from kegcl._project.creation import create_project, upgrade_project

    with one_line_errors():
        show_lines((upgrade_project if upgrade else create_project)(folder))


@app.command(cls=OptionsOnce)
def preset(
    name: Annotated[
        str,
        typer.Argument(
            help="sample; csqa-large or obqa-large (RoBERTa-large, with adapters); "
            "csqa-cpu (RoBERTa-base); csqa-mini, obqa-cpu or custom-cpu (MiniLM); csqa-sweep "
            "(frozen, for many runs); reader (for any graph, on `kegcl generate`'s questions);"
            " csqa, obqa or custom (RoBERTa-large in full, for a GPU)."
        ),
    ],
    questions: Annotated[
        Path | None, typer.Option(exists=True, help="A file of questions, or a folder of them.")
    ] = None,
    conceptnet: Annotated[
        Path | None,
        typer.Option(
            "--conceptnet",
            "--graph",
            exists=True,
            help="ConceptNet's dump, your own graph, or a folder of several.",
        ),
    ] = None,
    wiktionary: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A Wiktextract dump, or your own glossary."),
    ] = None,
    corpus: Annotated[
        Path | None, typer.Option(exists=True, help="Sentences or documents: a file, or a folder.")
    ] = None,
) -> None:
    """Replace params.yaml with a named recipe. An edited one is kept as a copy."""
    from kegcl._project.params_files import replace_params
    from kegcl._runtime.older_stages import is_passed_on
    from kegcl.params import load_params
    from kegcl.presets import PRESETS, preset_text
    from kegcl.qa._reading.preflight import missing_sources

    given = {"questions": questions, "conceptnet": conceptnet, "wiktionary": wiktionary}
    given["corpus"] = corpus
    sources = {key: as_source(path) for key, path in given.items() if path}
    # Metrics name their data set, and other questions are not the sample.
    dataset = {"dataset": "custom"} if questions and name.lower() == "sample" else {}
    with one_line_errors():
        if name.lower() == "csqa-cpu" and not is_passed_on("lm.layout: packed", Path()):
            typer.echo("csqa-cpu needs `kegcl init --upgrade .`. Until then, this is csqa-mini.")
            name = "csqa-mini"
        is_older = not is_passed_on("describe.sense: context", Path())
        sense = {"describe": {"sense": "first"}} if is_older else {}
        text = preset_text(name.lower(), {"sources": sources, **dataset, **sense})
        require_project()
        show_lines(replace_params(_PARAMS, text, map(preset_text, PRESETS)))
        typer.echo(f"Wrote the {name} preset to {_PARAMS}.")
        if is_older:
            typer.echo("describe.sense is `first`, as `context` needs `kegcl init --upgrade .`.")
        for key, path in missing_sources(load_params(_PARAMS)):
            typer.echo(f"Before `dvc repro`: put the data at {path}, or pass --{key} PATH.")


@app.command()
def check(
    whole: Annotated[
        bool, typer.Option("--whole", help="Also read a graph or glossary of over 200 MiB.")
    ] = False,
) -> None:
    """Check params.yaml and its models. Read each source, and show its first rows as understood."""
    from kegcl.cli._check import source_lines
    from kegcl.params import load_params

    with one_line_errors():
        show_lines(source_lines(load_params(_PARAMS), whole=whole))
    typer.echo(f"{_PARAMS} is valid.")


@app.command()
def inspect(
    question: _Question,
    choices: _Choices,
    concept: _Concept = None,
    model: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Use this model's graph and glossary, not the project's."),
    ] = None,
    facts: Annotated[int, typer.Option(min=0, help="Facts to list for each choice.")] = 8,
    as_json: JsonFlag = False,
) -> None:
    """Show a question's grounded spans, subgraphs and definitions. It needs no trained model.

    kegcl inspect "What is cheese made of?" -c milk -c flour -c rice
    """
    from kegcl.cli._inspect import inspect_question
    from kegcl.cli._terminal import evidence_lines
    from kegcl.qa._answering.as_json import evidence_json

    with one_line_errors():
        evidence = inspect_question(question, choices, concept, model)
    if as_json:
        show_json(evidence_json(evidence))
    else:
        show_lines(evidence_lines(evidence, facts=facts))


@app.command()
def ask(
    question: _Question,
    choices: Annotated[
        list[str] | None,
        typer.Option(
            "--choice",
            "-c",
            help="A possible answer. Give two or more, or none to take them from the graph.",
        ),
    ] = None,
    concept: _Concept = None,
    passage: Annotated[str | None, typer.Option(help="Text to read before the question.")] = None,
    model: _Model = paths.MODEL,
    path_count: Annotated[
        int, typer.Option("--paths", min=1, max=100, help="The most paths to show for a choice.")
    ] = 3,
    html: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="Also draw the subgraphs, in this offline page."),
    ] = None,
    as_json: JsonFlag = False,
    graph: _Graphs = None,
    corpus: _Corpora = None,
) -> None:
    """Answer one question, and show the paths and definitions behind the answer.

    kegcl ask "What is cheese made of?" -c milk -c flour -c rice
    """
    from kegcl.cli._models import note_gaps, note_unused_concept, open_model
    from kegcl.cli._terminal import explanation_lines
    from kegcl.qa._answering.as_json import explanation_json
    from kegcl.qa._reading.typed_questions import typed_question
    from kegcl.qa._reporting.pages import check_page_path, write_answer_page

    with one_line_errors():
        typed_question(
            question, choices := choices or None, concept, passage
        )  # before the model's seconds
        if html:
            check_page_path(html)
        explanation = open_model(model, graph, corpus).explain(
            question, choices, concept=concept, passage=passage, paths=path_count
        )
        note_unused_concept(concept, explanation.evidence)
        note_gaps(explanation)
        if html:
            write_answer_page(html, explanation)
    if as_json:
        show_json(explanation_json(explanation))
    else:
        show_lines(explanation_lines(explanation))


@app.command()
def predict(
    file: Annotated[
        Path,
        typer.Argument(help="Questions as CSV, JSONL, Parquet, .xlsx, ... Answers are optional."),
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            dir_okay=False,
            help="OUT.csv gets headerless id,label rows; OUT.jsonl or OUT.parquet gets the scores.",
        ),
    ],
    model: _Model = paths.MODEL,
    as_json: JsonFlag = False,
    columns: Annotated[
        str | None,
        typer.Option(
            metavar="YAML",
            help="Which field is which, such as '{question: goal, choices: [sol1, sol2]}'. "
            "By default, the model's own questions.columns; '{}' means the usual names.",
        ),
    ] = None,
    graph: _Graphs = None,
    corpus: _Corpora = None,
) -> None:
    """Answer a file of questions."""
    from kegcl.cli._predict import predict_file

    with one_line_errors():
        summary = predict_file(file, output, model, columns, graph, corpus)
    line = "Wrote {questions:,} predictions to {output}."
    if summary["with_answers"]:
        line += " Accuracy on the {with_answers:,} with answers: {accuracy:.4f}."
    if summary["untrained_similarity"] is not None:
        line += " With no training, similarity scores {untrained_similarity:.4f}."
    if as_json:
        show_json(summary)
    else:
        show_lines([line.format_map(summary)])


@app.command()
def facts(
    text: Annotated[str, typer.Argument(help="A question, or any other text, in quotes.")],
    graph: _Graphs = None,
    corpus: _Corpora = None,
    model: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Use this model's knowledge. With no --graph and no --corpus, data/model.",
        ),
    ] = None,
    count: Annotated[int, typer.Option("--count", "-n", min=1, max=1000)] = 10,
    as_json: JsonFlag = False,
) -> None:
    """List the facts and sentences that bear most on a text. It needs no project and no training.

    kegcl facts "Who directed Night Ferry?" --graph data/sample/films.ttl
    """
    from kegcl.cli._facts import find_facts

    with one_line_errors():
        found = find_facts(text, model, graph, corpus, count)
    if as_json:
        show_json({"text": text, "facts": list(map(vars, found))})
    else:
        show_lines(
            f"{each.score:5.2f}  {each.text}" + f"  [{each.source}]" * bool(each.source)
            for each in found
        )


@app.command()
def generate(
    folder: Annotated[Path, typer.Argument(file_okay=False, help="A new or empty folder.")],
    graph: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A graph to ask about. By default, invented worlds."),
    ] = None,
    count: Annotated[int, typer.Option("--count", "-n", min=1, max=1_000_000)] = 2000,
    choices: Annotated[int, typer.Option(min=2, max=100, help="The most for a question.")] = 8,
    hops: Annotated[int, typer.Option(min=1, max=2, help="The most facts to an answer.")] = 2,
    keep_names: Annotated[
        bool,
        typer.Option("--keep-names", help="Do not replace the graph's names by invented ones."),
    ] = False,
    seed: int = 0,
) -> None:
    """Write questions to train on, and the graph that they are about. No labels are needed."""
    from kegcl.qa._generating import generation

    with one_line_errors():
        written = generation.generate(
            folder,
            graph or [],
            count=count,
            choices=choices,
            hops=hops,
            keep_names=keep_names,
            seed=seed,
        )
    questions, about = folder / generation.QUESTIONS, folder / generation.GRAPH
    show_lines([f"Wrote {written:,} questions to {questions}, about the graph in {about}."])


@app.command()
def export(
    folder: Annotated[Path, typer.Argument(file_okay=False, help="A new or empty folder.")],
    model: _Model = paths.MODEL,
    knowledge: Annotated[
        bool, typer.Option(help="Whether its graph, glossary and corpus go with it.")
    ] = True,
    language_model: Annotated[
        bool,
        typer.Option("--language-model", help="Write only that, as a Hugging Face folder."),
    ] = False,
) -> None:
    """Write a copy of a model that works offline, with a model card."""
    from kegcl.qa._answering.exporting import export_language_model, export_model
    from kegcl.qa._answering.named_models import named_model

    with one_line_errors():
        source = named_model(model)
        if language_model:
            export_language_model(source, folder)
        else:
            export_model(source, folder, knowledge=knowledge, record=paths.RUN_RECORD)
    show_lines([f"Wrote the {'language ' * language_model}model to {folder}."])


@app.command()
def serve(
    model: _Model = paths.MODEL,
    graph: _Graphs = None,
    corpus: _Corpora = None,
    host: Annotated[
        str, typer.Option(help="The address to listen on. 0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 8000,
    token: Annotated[
        str | None,
        typer.Option(envvar="KEGCL_TOKEN", help="Answer only requests that bear this token."),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A name by which clients reach this machine."),
    ] = None,
) -> None:
    """Answer over HTTP, and in a page for people who do not program."""
    from kegcl.cli._serve import serve_model

    serve_model(model, graph, corpus, host=host, port=port, token=token, names=allow_host or [])


@app.command()
def report(
    output: Annotated[
        Path, typer.Option("--output", "-o", dir_okay=False, help="The page to write.")
    ] = Path("report.html"),
    split: Annotated[
        Literal["dev", "test"],
        typer.Option(case_sensitive=False, help="Study dev. Keep test for the final model."),
    ] = "dev",
    as_json: Annotated[
        bool, typer.Option("--json", help="Also print the figures as JSON.")
    ] = False,
) -> None:
    """Write one offline HTML page about the last run: curves, slices and every question."""
    from kegcl.qa._reporting.run_page import write_report

    with one_line_errors():
        figures = write_report(output, split)
    if as_json:
        show_json({"output": str(output)} | figures)
    else:
        show_lines([f"Wrote {output}, with {figures['questions']:,} {split} questions."])


@app.command()
def compare(
    runs: Annotated[
        list[str] | None,
        typer.Argument(
            help="DVC experiments, git revisions, `workspace`, run.json files or folders of them. "
            "By default, the last commit and its experiments."
        ),
    ] = None,
    baseline: Annotated[
        str | None,
        typer.Option(metavar="RUN", help="A run of the group to compare with. Default: the first."),
    ] = None,
    split: Annotated[
        Literal["dev", "test"],
        typer.Option(case_sensitive=False, help="Choose on dev. Keep test for the final models."),
    ] = "dev",
    plot: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="Also draw the comparison, as .png, .svg or .pdf."),
    ] = None,
    as_json: JsonFlag = False,
    table: Annotated[
        list[Path] | None,
        typer.Option(
            dir_okay=False, help="Also write dev and test side by side, as .md, .tex or .csv."
        ),
    ] = None,
    name: Annotated[
        list[str] | None,
        typer.Option(metavar="RUN=NAME", help="What to call the row that has this run."),
    ] = None,
    sift: Annotated[
        bool, typer.Option("--sift", help="Take the SIFT pipeline's run of each revision.")
    ] = False,
) -> None:
    """Compare runs over seeds: mean, spread, and the paired difference with its interval.

    Runs that differ only in `seed` form a group.
    """
    from kegcl.cli._compare import show_comparison

    with one_line_errors():
        show_comparison(
            runs or [],
            baseline=baseline,
            split=split,
            labels=name or [],
            tables=table or [],
            plot=plot,
            sift=sift,
            as_json=as_json,
        )


@app.command()
def controls(
    seeds: Annotated[int, typer.Option(min=1, max=100, help="Runs of each model.")] = 3,
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PART", help="edges, fact-text, network, corpus, definitions or contrast."
        ),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Train params.yaml's model with each part taken away, and say which parts help on dev."""
    from kegcl.cli._controls import show_controls

    with one_line_errors():
        require_project()
        show_controls(_PARAMS, seeds=seeds, only=only or [], as_json=as_json)
