import pytest

from kegcl.citation.datasets import load_network
from kegcl.citation.params import PARAMS_FILE, load_citation_params
from tests.imports import ROOT


@pytest.fixture(scope="session")
def params():
    usual = load_citation_params(ROOT / PARAMS_FILE)
    sources = {key: str(ROOT / path) for key, path in usual.sources}
    return usual.model_copy(update={"sources": usual.sources.model_copy(update=sources)})


@pytest.fixture(scope="session")
def example(params):
    return load_network("custom", params)
