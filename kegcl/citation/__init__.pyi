from .params import CitationParams as CitationParams
from .params import load_citation_params as load_citation_params
