"""The REST API's client, against a loopback server."""

import json

import pytest

from kegcl.errors import KegclError
from kegcl.knowledge._linking.definitions import EntryFinder
from kegcl.knowledge._sources.wiktionary_api import WiktionaryApi
from kegcl.knowledge.glossary import Glossary, Sense, resolved_senses, write_glossary
from kegcl.params import WiktionaryApiParams
from tests.server import unused_address


def reply(*definitions, language="English", code="en"):
    block = {"language": language, "definitions": [{"definition": each} for each in definitions]}
    return json.dumps({code: [block]}).encode()


@pytest.fixture
def client(server, waits):
    def new(url=server.url, rate=1e6):
        return WiktionaryApi(
            WiktionaryApiParams(
                enabled=True, contact="me@example.org", requests_per_minute=rate, url=url
            )
        )

    return new


def glosses(api, headword):
    return [sense.gloss for sense in resolved_senses(headword, [api])]


def test_recorded_reply(client, server, real_data):
    server.files["/cat"] = (real_data / "wiktionary/samples/rest-definition-cat.json").read_bytes()
    found = glosses(client(), "cat")
    assert found[0].startswith("A domesticated subspecies (Felis silvestris catus) of feline")
    assert len(set(found)) == len(found) > 20
    assert not any("<" in gloss or gloss.endswith(":") for gloss in found)


def test_html_becomes_text_and_forms_are_followed(client, server):
    server.files["/mice"] = reply(
        '<span class="form-of-definition"><a>plural</a> of '
        '<span class="form-of-definition-link"><i><a title="mouse">mouse</a></i></span></span>'
    )
    server.files["/mouse"] = reply(
        "",
        '<span class="usage-label-sense"></span><link rel="x">',
        "A beast:\n<ol><li>A rodent.</li></ol>",
        "<style>.a{}</style> A <a>rodent</a> &amp; H<sub>2</sub>O&nbsp;drinker.",
    )
    assert glosses(client(), "mice") == ["A rodent & H2O drinker."]


@pytest.mark.parametrize(
    "body", [reply("A symbol.", language="Translingual"), reply("Chat.", code="fr"), None]
)
def test_a_term_without_english_is_asked_for_once(client, server, body):
    server.files |= {"/x": body} if body else {}
    assert glosses(client(), "x") == glosses(client(), "x") == []
    assert server.paths == ["/x"]


def test_request_names_the_operator_and_keeps_a_term_within_the_title(client, server):
    for term in ("Café au/lait?x=%", "..", "a/../b", "a#b", "x" * 300):
        glosses(client(), term)
    ((path, headers),) = server.requests
    assert path == "/Caf%C3%A9_au%2Flait%3Fx%3D%25"
    assert headers["User-Agent"].startswith("kegcl")
    assert headers["User-Agent"].endswith(" (me@example.org)")


def test_redirects_and_retry_after_are_honoured(client, server, waits):
    server.files["/color"] = reply("A hue.")
    server.faults["/color"].append({"cut": 5})
    server.faults["/colour"] += [
        {"status": 429, "headers": {"Retry-After": "7"}, "body": b"<html>Slow down</html>"},
        *[{"status": 301, "headers": {"Location": "/color"}}] * 2,
    ]
    assert glosses(client(), "colour") == ["A hue."]
    assert waits == [7, 2]


def test_requests_are_spaced_and_cached_replies_are_not(client, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr("kegcl.knowledge._sources.wiktionary_api.monotonic", lambda: sum(clock))
    monkeypatch.setattr("kegcl.knowledge._sources.wiktionary_api.sleep", clock.append)
    api = client(rate=30)
    for term in "abcabc":
        glosses(api, term)
    assert clock[1:] == [0, 2, 2]


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ([{"status": 500}] * 6, "HTTP 500, in 6 attempts"),
        ([{"status": 403}], "HTTP 403"),
        ([{"status": 200, "body": b"<html>Log in</html>"}], "not the API's JSON"),
    ],
)
def test_interrupted_run_keeps_replies_and_no_failure(client, server, faults, message):
    server.files |= {"/a": reply("First."), "/b": reply("Second.")}
    server.faults["/b"] += faults
    glosses(client(), "a")
    with pytest.raises(KegclError, match=message):
        glosses(client(), "b")
    server.requests.clear()
    assert [glosses(client(), term) for term in "ab"] == [["First."], ["Second."]]
    assert server.paths == ["/b"]


def test_offline_fails_without_waiting(client, waits):
    with pytest.raises(KegclError, match=r"no connection.*wiktionary_api\.enabled"):
        glosses(client(unused_address()), "cat")
    assert not waits


def test_only_what_the_glossary_lacks_is_asked_for(client, server, splitter, tmp_path):
    write_glossary(tmp_path / "glossary", [Sense("dog", "A pet."), Sense("door", "A way in.")])
    server.files["/revolving_door"] = reply("A door that turns.")
    phrases = ["dogs", "revolving door", "red door"]
    finder = EntryFinder(
        [*phrases, "unused"], [Glossary(tmp_path / "glossary"), client()], splitter
    )
    found = [finder.phrase_or_head_word(phrase).senses[0].gloss for phrase in phrases]
    assert found == ["A pet.", "A door that turns.", "A way in."]
    assert server.paths == ["/revolving_door", "/red_door", "/Red_Door", "/Red_door"]


def test_a_refused_title_is_skipped_and_counted_but_a_refusing_address_stops(
    client, server, capsys
):
    api, server.files["/cat"] = client(), reply("A pet.")
    for title in range(30):
        server.faults[f"/{title}"].extend([{"status": 400}] * 2)
    assert [glosses(api, each) for each in ("0", "0", "1", "cat")] == [[], [], [], ["A pet."]]
    assert "title '1', which is skipped (2 so far)" in capsys.readouterr().err
    with pytest.raises(KegclError, match="HTTP 400"):
        [glosses(api, str(title)) for title in range(2, 30)]


def test_a_changed_reply_in_the_cache_is_asked_for_again(client, server, tmp_path):
    server.files["/cat"] = reply("A pet.")
    glosses(client(), "cat")
    (stored,) = tmp_path.glob("cache/wiktionary/*/*.json")
    stored.write_text(stored.read_text().replace("pet", "pot"))
    assert glosses(client(), "cat") == ["A pet."]
