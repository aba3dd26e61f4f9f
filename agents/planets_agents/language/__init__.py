"""Language models as players. Providers, retries and caches are left to their own libraries."""

from planets_agents.language.agent import LanguageModelAgent
from planets_agents.language.replies import BadReply, read_reply
from planets_agents.language.session import Session
from planets_env.players.failures import ProviderError

__all__ = ["BadReply", "LanguageModelAgent", "ProviderError", "Session", "read_reply"]
