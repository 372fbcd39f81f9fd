"""Read Wiktionary, or a user's own glossary, into the glossary store."""

from kegcl import Params, run_stage
from kegcl.qa import steps


def main(params: Params) -> None:
    steps.read_glossary(params)


if __name__ == "__main__":
    run_stage(main)
