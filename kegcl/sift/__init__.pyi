from ._modeling.trained_model import Label as Label
from ._modeling.trained_model import TrainedModel as TrainedModel
from ._modeling.trained_model import load as load
from .params import SiftParams as SiftParams
from .params import load_sift_params as load_sift_params
