from .api.analyze import analyze as analyze
from .api.budget import budget as budget
from .api.examples import rank_examples as rank_examples
from .api.image_model import fit_image_model as fit_image_model
from .api.images import load_example as load_example
from .api.images import load_images as load_images
from .api.model import Model as Model
from .api.model import load_model as load_model
from .api.result import Analysis as Analysis
from .api.search import search_architectures as search_architectures
from .core.errors import InfolensWarning as InfolensWarning
from .core.errors import InputError as InputError
from .information.channels.bottleneck import information_bottleneck as information_bottleneck
from .information.channels.capacity import channel_capacity as channel_capacity
from .information.channels.distortion import rate_distortion as rate_distortion
from .information.measures.bounds import entropy_bias_bound as entropy_bias_bound
from .information.measures.bounds import error_bounds as error_bounds
from .information.measures.bounds import information_bias_bound as information_bias_bound
from .information.measures.divergences import cross_entropy as cross_entropy
from .information.measures.divergences import kl_divergence as kl_divergence
from .information.measures.entropies import conditional_entropy as conditional_entropy
from .information.measures.entropies import entropy as entropy
from .information.measures.information import mutual_information as mutual_information
from .information.measures.ranking import feature_information as feature_information
from .information.measures.ranking import rank_features as rank_features
from .information.projection.quadratic import information_potentials as information_potentials
from .information.projection.quadratic import (
    quadratic_mutual_information as quadratic_mutual_information,
)
from .information.projection.transformer import MMIProjection as MMIProjection
from .representations.transformer import load_representation as load_representation
from .representations.transformer import make_representation as make_representation
from .selection.blanket.selector import MarkovBlanketSelector as MarkovBlanketSelector
from .selection.selector import FeatureSelector as FeatureSelector
from .studies.ranking.compare import compare_representations as compare_representations
from .studies.ranking.omi.score import omi as omi
from .studies.search.sampler.gp_hedge import GPHedgeSampler as GPHedgeSampler
