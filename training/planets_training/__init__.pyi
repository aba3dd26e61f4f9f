from .algorithms.afterstate import SelfPlayTD
from .algorithms.bargaining import SelfPlayBargaining
from .algorithms.base import Collected, SelfPlayAlgorithm
from .algorithms.lookahead import SelfPlayLookahead
from .algorithms.ppo import SelfPlayPPO
from .algorithms.settings import Settings
from .networks.afterstate import SeatNetwork
from .networks.lean import LeanMlpPolicy
from .networks.recurrent import GruNetwork, RecurrentNetwork
from .networks.scorer import ScorerPolicy
from .networks.soap import Soap
from .run.config import Config
from .run.evaluation import EvaluationCallback
from .run.seeds import train_seeds
from .run.training import load_run, train
from .run.tuning import make_config
from .sb3.buffer import LeanRolloutBuffer
from .sb3.export import as_agent
from .sb3.zips import read_sb3_zip
from .selfplay.env import SelfPlayEnv, Step, self_play_env
from .selfplay.rollouts import SeatRollout
from .vec.amplifying import amplify_previews
from .vec.env import PlanetsVecEnv, vec_env

__all__ = [
    "Collected",
    "Config",
    "EvaluationCallback",
    "GruNetwork",
    "LeanMlpPolicy",
    "LeanRolloutBuffer",
    "PlanetsVecEnv",
    "RecurrentNetwork",
    "ScorerPolicy",
    "SeatNetwork",
    "SeatRollout",
    "SelfPlayAlgorithm",
    "SelfPlayBargaining",
    "SelfPlayEnv",
    "SelfPlayLookahead",
    "SelfPlayPPO",
    "SelfPlayTD",
    "Settings",
    "Soap",
    "Step",
    "amplify_previews",
    "as_agent",
    "load_run",
    "make_config",
    "read_sb3_zip",
    "self_play_env",
    "train",
    "train_seeds",
    "vec_env",
]

def require_extra(feature: str) -> None: ...
