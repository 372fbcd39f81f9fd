"""torch is imported late here, so that the process which only starts the workers need not."""

import gc
import os
import shutil
from contextlib import chdir
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import settings

import kegcl
from kegcl._io.cache import cache_folder
from kegcl._runtime.messages import shown_messages
from kegcl._runtime.stage import tune_memory
from kegcl.presets import preset_text
from tests.server import Server

tune_memory()
# For the tests' own processes too, which would otherwise compile into each new cache.
os.environ.setdefault("NUMBA_CACHE_DIR", str(cache_folder() / "numba"))
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

PREPROCESSING = (
    "read_questions read_graph read_glossary read_corpus ground retrieve describe search tokenize "
    "encode"
)


def pytest_collection_modifyitems(items):
    """The longest file goes first, so that one worker runs it while another runs the rest."""
    items.sort(key=lambda item: item.path.name != "test_dvc.py")
    gc.freeze()  # the libraries' objects, which every later collection would search


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not import_module("torch").cuda.is_available():
        pytest.skip("no CUDA device")


@pytest.fixture(autouse=True)
def seeded():
    import_module("torch").manual_seed(0)


@pytest.fixture(autouse=True)
def messages_on_stderr():
    """As under a command, so that tests read them with capsys."""
    with shown_messages():
        yield


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """A failed test's checkpoint must not reach the next run of the tests, or the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KEGCL_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def waits(tmp_path, monkeypatch):
    """The seconds that retries would have slept. The cache starts empty."""
    monkeypatch.setenv("KEGCL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("kegcl._io.http.sleep", (slept := []).append)
    return slept


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("KEGCL_DATA"):
        pytest.skip("KEGCL_DATA does not name the folder of real data")
    return Path(os.environ["KEGCL_DATA"]).resolve()


@pytest.fixture(scope="session")
def tiny_lm(tmp_path_factory):
    """The folder of a small random BERT whose tokenizer knows the sample's words."""
    return str(import_module("tests.factories").save_tiny_lm(tmp_path_factory.mktemp("lm")))


@pytest.fixture(scope="session")
def tiny_decoder(tmp_path_factory):
    return str(import_module("tests.factories").save_tiny_decoder(tmp_path_factory.mktemp("gpt")))


@pytest.fixture(scope="session")
def splitter():
    return import_module("kegcl.knowledge._linking.words").WordSplitter("blank")


@pytest.fixture(scope="session")
def run_stages():
    """Runs stages in this process, with `folder` as the project."""

    def run(folder, params, names=PREPROCESSING):
        with chdir(folder):
            for name in names.split():
                import_module(f"stages.{name}").main(params)

    return run


@pytest.fixture(scope="session")
def sample_run(tmp_path_factory, tiny_lm, run_stages):
    """A folder where every stage has run on the sample. Tests leave it as it is."""
    factories, folder = import_module("tests.factories"), tmp_path_factory.mktemp("sample")
    (folder / "params.yaml").write_text(preset_text("sample", factories.tiny_changes(tiny_lm)))
    run_stages(folder, factories.tiny_params(tiny_lm), f"{PREPROCESSING} train evaluate")
    return folder


@pytest.fixture
def project(sample_run, tmp_path):
    """A copy of `sample_run`, to change."""
    return shutil.copytree(sample_run, tmp_path / "project")


@pytest.fixture(scope="session")
def sample_model(sample_run):
    return kegcl.load(sample_run / "data/model", device="cpu")
