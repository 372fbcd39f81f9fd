"""`python -m kegcl.fingerprints`, the first stage of a project that `kegcl init` made.

DVC cannot depend on an installed package. So each stage depends on a file of checksums of the
kegcl code that it imports, and this rewrites those files at the start of every run.
"""

import hashlib
from pathlib import Path

from kegcl._source_files import source_files
from kegcl.artifacts import write_json

FINGERPRINTS = Path(".kegcl/fingerprints")


def write_fingerprints(project: Path) -> None:
    for script in sorted(project.glob("stages/**/[!_]*.py")):
        stage = script.relative_to(project / "stages").with_suffix("").as_posix()
        checksums = {
            # As text, so that a platform's line endings make no difference.
            name: hashlib.sha256(path.read_text(encoding="utf-8").encode()).hexdigest()
            for name, path in source_files(f"stages/{stage}.py", project).items()
            if name.startswith("kegcl/")
        }
        content = {"format": "fingerprint", "version": 1, "files": checksums}
        write_json(project / FINGERPRINTS / f"{stage}.json", content)


if __name__ == "__main__":
    write_fingerprints(Path())
