"""What subgraphs are made of. It is stored with them, and with each model that they size."""

from dataclasses import asdict, dataclass
from typing import Any

from pydantic import TypeAdapter


@dataclass(frozen=True)
class NodeTypes:
    """The kinds of node. A node's type is a position in `names`."""

    #: The first four keep their places, and any more come after them.
    names: tuple[str, ...] = ("answer", "question", "bridge", "context")
    #: Those that the context node has edges to, each kind by an edge type of its own.
    #: Augmentation never drops them.
    anchors: tuple[str, ...] = ("answer", "question")

    def __post_init__(self) -> None:
        if self.names[:4] != NodeTypes.names or not {*self.anchors} <= {*self.names} - {"context"}:
            raise ValueError(
                f"the node types must start with {NodeTypes.names}, and hold the anchors"
            )

    def edge_type_count(self, relation_count: int) -> int:
        """The graph's relations and the context node's, each in both directions."""
        return 2 * (relation_count + len(self.anchors))


USUAL_NODE_TYPES = NodeTypes()
#: With a corpus, each sentence that was found for a choice is a node too.
WITH_SENTENCES = NodeTypes((*NodeTypes.names, "sentence"), (*NodeTypes.anchors, "sentence"))
SIMILARITIES = ("question_similarity", "choice_similarity")
#: The features that `retrieve.hints` adds. docs/method.md defines each.
HINTS = ("is_topic", "is_choice", "topic_similarity", "rest_similarity", "degree", "support")
#: Those that are made of cosines, whose range differs from one sentence encoder to the next.
COSINE_FEATURES = (*SIMILARITIES, "topic_similarity", "rest_similarity", "support")


@dataclass(frozen=True, kw_only=True)
class GraphSchema:
    """What a model reads of a subgraph. It refuses subgraphs of another schema than its own."""

    #: An edge's type is a position here.
    relations: tuple[str, ...]
    #: Of the sentence vector of a node's name.
    vector_width: int
    #: The other numbers that each node has.
    features: tuple[str, ...] = SIMILARITIES
    node_types: NodeTypes = USUAL_NODE_TYPES


def schema_json(schema: GraphSchema) -> dict[str, Any]:
    return asdict(schema)


def parse_schema(content: Any) -> GraphSchema:
    """Raises ValueError."""
    return TypeAdapter(GraphSchema).validate_python(content)
