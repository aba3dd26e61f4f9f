"""A callback that also hears of a run's regular matches."""

from stable_baselines3.common.callbacks import BaseCallback

from planets_training.logs import Evaluation


class EvaluationCallback(BaseCallback):
    """A Stable-Baselines3 callback with one more event, which `train` calls."""

    def on_evaluation(self, evaluation: Evaluation) -> bool | None:
        """A regular match was played. Return False to end the training, which is then saved."""
        raise NotImplementedError

    def _on_step(self) -> bool:
        return True
