"""Put a model that the `reader` preset trained into the package, without its knowledge.

Its card is docs/reader.md, which must be brought up to date with it.
"""

from pathlib import Path

import typer

from kegcl._io.files import atomic_folder, copy_files
from kegcl.qa._modeling.model_header import stored_header, write_model_header

_TARGET, _MOST_BYTES = Path(__file__).parents[1] / "kegcl/qa/_reader", 10_000_000


def main(model: Path) -> None:
    stored = stored_header(model, verify=True)
    names = [name for name in stored.files if name.startswith(("model.", "lm/"))]
    if sum((model / name).stat().st_size for name in names) > _MOST_BYTES:
        raise SystemExit(f"its trained part is over {_MOST_BYTES:,} bytes")
    with atomic_folder(_TARGET) as scratch:
        copy_files(model, names, scratch)
        write_model_header(scratch, stored.header, stored.schema, stored.base)


if __name__ == "__main__":
    typer.run(main)
