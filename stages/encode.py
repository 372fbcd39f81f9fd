"""With `lm.frozen`, read each context once, so that training need not."""

from kegcl import paths
from kegcl.params import Params
from kegcl.qa.context_vectors import save_context_vectors
from kegcl.qa.contexts import Contexts
from stages import _stage


def main(params: Params) -> None:
    vectors = {}  # DVC has no optional stage, so otherwise the file is empty
    if params.lm.frozen:
        from kegcl.qa.context_encoding import ContextEncoder

        encoder = ContextEncoder(params.lm)
        for path in (paths.CONTEXTS, paths.CONTEXTS_WITHOUT_CONCEPT):
            vectors[path.stem] = encoder.encode(Contexts.load(path))
    save_context_vectors(paths.CONTEXT_VECTORS, vectors, params.lm)


if __name__ == "__main__":
    _stage.run(main)
