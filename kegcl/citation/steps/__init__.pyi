from ._download import download as download
from ._draw import draw as draw
from ._links import links as links
from ._nodes import nodes as nodes
