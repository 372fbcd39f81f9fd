import zipfile
from collections import Counter

import numpy as np
import pytest
from scipy.stats import pearsonr, spearmanr
from sklearn.metrics import accuracy_score, f1_score, matthews_corrcoef

from kegcl.errors import KegclError
from kegcl.sift._analysis.inference import diagnostic_correlations, hans_accuracies
from kegcl.sift._data.glue import LAYOUTS, read_diagnostics, read_glue, read_hans, read_in_layout
from kegcl.sift._data.own_tables import read_own_task
from kegcl.sift._modeling.metrics import METRICS
from kegcl.sift.presets import load_sift_preset
from tests.factories import write_files

ONE, TWO = '"An open quote', 'and, a "closed" one"'
# The header, a row with {} for the label, the label, and the texts that are read.
OFFICIAL = {
    "cola": (None, f"gj04\t{{}}\t*\t{ONE}", "0", [ONE]),
    "sst2": ("sentence\tlabel", f"{ONE}\t{{}}", "1", [ONE]),
    "mrpc": ("Quality\t#1 ID\t#2 ID\t#1 String\t#2 String", f"{{}}\t1\t2\t{ONE}\t{TWO}", "1", None),
    "stsb": (
        "index\tgenre\tsentence1\tsentence2\tscore",
        f"0\tnews\t{ONE}\t{TWO}\t{{}}",
        "3.8",
        None,
    ),
    "qqp": ("id\tquestion1\tquestion2\tis_duplicate", f"0\t{ONE}\t\t{{}}", "0", [ONE, ""]),
    "mnli": ("sentence1\tsentence2\tlabel1\tgold_label", f"{ONE}\t{TWO}\tx\t{{}}", "neutral", None),
    "qnli": ("index\tquestion\tsentence\tlabel", f"0\t{ONE}\t{TWO}\t{{}}", "entailment", None),
    "rte": ("index\tsentence1\tsentence2\tlabel", f"0\t{ONE}\t{TWO}\t{{}}", "not_entailment", None),
    "wnli": ("index\tsentence1\tsentence2\tlabel", f"0\t{ONE}\t{TWO}\t{{}}", "1", None),
}


def official_files(name, last=None):
    header, row, label, _ = OFFICIAL[name]
    lines = [header] * bool(header) + [row.format(label), row.format(last or label)]
    splits = ("train", "dev_matched" if name == "mnli" else "dev")
    return {f"{LAYOUTS[name].folder}/{split}.tsv": "\n".join(lines) + "\n" for split in splits}


@pytest.mark.parametrize("name", OFFICIAL)
def test_official_layout_with_stray_quotes(tmp_path, name):
    *_, label, texts = OFFICIAL[name]
    with zipfile.ZipFile(archive := tmp_path / LAYOUTS[name].archive_name, "w") as file:
        for member, content in official_files(name).items():
            file.writestr(member, content)
    glue = write_files(tmp_path / "glue", official_files(name))
    for source in (glue, glue / LAYOUTS[name].folder, archive, tmp_path):
        found = [each[1:4] for each in read_glue(name, source).examples]
        assert found == [(s, texts or [ONE, TWO], label) for s in ("train", "train", "dev", "dev")]


@pytest.mark.parametrize("name", OFFICIAL)
def test_wrong_label_is_refused_with_its_line(tmp_path, name):
    with pytest.raises(KegclError, match=rf"train.tsv:{3 - (name == 'cola')}: .*'maybe'"):
        read_glue(name, write_files(tmp_path, official_files(name, last="maybe")))


def test_fault_in_an_archive_names_it(tmp_path):
    with zipfile.ZipFile(tmp_path / "RTE.zip", "w") as file:
        for member, content in official_files("rte", last="maybe").items():
            file.writestr(member, content)
    with pytest.raises(KegclError, match=r"RTE.zip/RTE/train.tsv:3: "):
        read_glue("rte", tmp_path)


def test_official_file_saved_anew_with_quotes(tmp_path):
    content = '"sentence"\t"label"\n"say ""no"""\t"1"\n'
    write_files(tmp_path, {"train.tsv": content, "dev.tsv": content})
    assert read_glue("sst2", tmp_path).examples[0][2:4] == (['say "no"'], "1")


def test_test_sets_have_no_labels(tmp_path):
    files = official_files("cola") | {"CoLA/test.tsv": f"index\tsentence\n0\t{ONE}\n"}
    assert read_glue("cola", write_files(tmp_path, files)).examples[-1][:4] == (
        "0",
        "test",
        [ONE],
        None,
    )


def test_mrpc_as_microsoft_gives_it(tmp_path):
    header = "\ufeff" + OFFICIAL["mrpc"][0]
    files = {
        "msr_paraphrase_train.txt": f"{header}\n1\t1\t2\ta\tb\n0\t3\t4\tc\td\n",
        "msr_paraphrase_test.txt": f"{header}\n1\t5\t6\te\tf\n",
        "mrpc_dev_ids.tsv": "3\t4\n",
    }
    found = [each[1:4] for each in read_glue("mrpc", write_files(tmp_path, files)).examples]
    assert found == [
        ("train", ["a", "b"], "1"),
        ("dev", ["c", "d"], "0"),
        ("test", ["e", "f"], "1"),
    ]


@pytest.mark.parametrize("name", OFFICIAL)
def test_one_official_file_is_read_as_in_training(tmp_path, name):
    write_files(tmp_path, official_files(name))
    alone = read_in_layout(name, tmp_path / LAYOUTS[name].folder / "train.tsv")
    assert [e.texts for e in alone] == [e.texts for e in read_glue(name, tmp_path).split("train")]
    write_files(tmp_path, {"mine.tsv": "id\ttext\ta\tb\n1\t1\tx\ty\n"})
    assert read_in_layout(name, tmp_path / "mine.tsv") == []


def own(tmp_path, content, **table):
    params = load_sift_preset("sample", {"table": table}).table
    return read_own_task(write_files(tmp_path, {"mine.csv": content}) / "mine.csv", params)


@pytest.mark.parametrize(
    "content",
    [
        "text,label,split\nfine,Good,train\nawful,bad,train\nnice,good,dev\nnew,,\n",
        "My reviews\n\nSentence;Class;Split\n"
        "fine;Good;Training\n\nawful;bad;train\nnice;GOOD.;val\nnew;;\n",
    ],
)
def test_own_table(tmp_path, content):
    task = own(tmp_path, content)
    assert task.classes == ["bad", "Good"]
    assert [each[1:4] for each in task.examples] == [
        ("train", ["fine"], "Good"),
        ("train", ["awful"], "bad"),
        ("dev", ["nice"], "Good"),
        ("unlabelled", ["new"], None),
    ]


@pytest.mark.parametrize(("regression", "classes"), [(False, ["0", "1"]), (True, [])])
def test_a_split_of_hidden_labels_is_unlabelled(tmp_path, regression, classes):
    rows = "text,label,split\na,0,train\nb,1,train\nc,1,dev\nd,-1,test\ne,-1,test\n"
    task = own(tmp_path, rows, regression=regression)
    assert (task.classes, len(task.split("unlabelled"))) == (classes, 2)
    task = own(tmp_path, rows.replace("a,0", "a,-1").replace("e,-1", "e,1"), regression=regression)
    assert len(task.split("test")) == 2


def test_a_column_that_may_be_a_second_text_is_not_dropped_in_silence(tmp_path, capsys):
    rows = ",label,split\na,x,0,train\nb,y,1,train\nc,z,1,dev\n"
    assert own(tmp_path, "text,text_pair" + rows).examples[0].texts == ["a", "x"]
    assert not capsys.readouterr().err
    assert own(tmp_path, "question,answer" + rows).examples[0].texts == ["a"]
    assert "from question, and not answer" in capsys.readouterr().err


def test_own_pairs_with_named_columns_are_split_whatever_their_order(tmp_path):
    rows = [f"x{at},y{at},{at / 2}" for at in range(20)]
    named = {"text_columns": ["Left", "Right"], "label_column": "How alike", "regression": True}
    one, other = (
        own(tmp_path, "\n".join(["right,left,how_alike", *each]), **named)
        for each in (rows, rows[::-1])
    )
    assert (one.examples[3].texts, one.examples[3].label, one.classes) == (["y3", "x3"], "1.5", [])
    assert Counter(each.split for each in one.examples) == {"train": 16, "dev": 2, "test": 2}
    assert [each.split for each in one.examples] == [each.split for each in other.examples][::-1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\na,x\n,y\n", "mine.csv:3: text is missing"),
        ("text,label\na,x\nb,x\n", "at least two different labels"),
        ("text,mood\na,x\n", "'label'"),
        ("text,label,split\na,x,tset\n", "mine.csv:2: split must be"),
        ("text,label\n" + "".join(f"a,{n}.5\n" for n in range(1001)), "set table.regression"),
    ],
    ids=range(5),
)
def test_faulty_own_table(tmp_path, content, message):
    with pytest.raises(KegclError, match=message):
        own(tmp_path, content)


def test_metrics_equal_scikit_learns_and_scipys():
    random = np.random.default_rng(0)
    two, three = random.integers(2, size=(2, 50)), random.integers(3, size=(2, 50))
    values = random.normal(size=(2, 50)).round(1)
    for name, oracle, pair in [
        ("accuracy", accuracy_score, three),
        ("f1", f1_score, two),
        ("matthews", matthews_corrcoef, two),
        ("matthews", matthews_corrcoef, three),
        ("pearson", lambda a, b: pearsonr(a, b)[0], values),
        ("spearman", lambda a, b: spearmanr(a, b)[0], values),
    ]:
        assert METRICS[name](*pair) == pytest.approx(oracle(*pair))
    assert (
        METRICS["matthews"](two[0], two[0] * 0) == METRICS["pearson"](values[0], np.ones(50)) == 0
    )


def test_analyses_worked_out():
    def rows(*triples):
        return [{"label": a, "prediction": b, "groups": [group]} for a, b, group in triples]

    yes, no = "entailment", "non-entailment"
    found = hans_accuracies(rows((yes, yes, "a"), (no, "neutral", "a"), (no, yes, "a")))
    assert found == {"a": {yes: 1, no: 0.5}}
    marked = rows((yes, yes, "Logic"), ("neutral", "contradiction", "Logic"))
    assert diagnostic_correlations(marked, three_way=False) == {"Logic": 1, "all": 1}
    assert diagnostic_correlations(marked, three_way=True) == {"Logic": 0.5, "all": 0.5}


@pytest.mark.slow
def test_real_files_have_their_published_sizes(real_data):
    sizes = {"cola": (8551, 1043), "rte": (2490, 277), "stsb": (5749, 1500), "sst2": (67349, 872)}
    for name, (train, dev) in (sizes | {"mnli": (20_000, 9815)}).items():
        examples = read_glue(name, real_data / "glue").examples
        assert Counter(each.split for each in examples) == {"train": train, "dev": dev}
    assert len(read_diagnostics(real_data / "glue/diagnostic")) == 1104
    hans = read_hans(real_data / "hans/heuristics_evaluation_subset.txt")
    assert (len(hans), len({(each.label, *each.groups) for each in hans})) == (5000, 6)
