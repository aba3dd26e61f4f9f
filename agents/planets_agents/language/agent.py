"""A function that calls a model, as an agent."""

import asyncio
import copy
import inspect
import threading
from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any, Self

from planets_agents.language.dialogue import Dialogue
from planets_agents.language.replies import Action, BadReply
from planets_env import InvalidInput, View
from planets_env.players.failures import ProviderError
from planets_env.players.finding import import_path
from planets_env.utils.checks import flag, integer
from planets_env.utils.errors import brief

MAX_CONCURRENCY = 1024
_STARTING = threading.Lock()


class LanguageModelAgent:
    """Asks a model at each decision that has a choice.

    Args:
        complete: A function or coroutine function, or its `module:name`. It takes the prompt and
            returns the reply. If the provider cut that off, it should raise
            `BadReply("truncated")`. Any other error stops a match with `ProviderError`.
        attempts: The most calls for one decision. After that a random move is played, and counted.
        chat: Pass `complete` a system and a user message, as dicts, in place of one text.
        concurrency: How many games each process of a match plays at once. A function is called
            from as many threads, and coroutines share one event loop.
        name: What results call the agent. By default it has the name of `complete`.
    """

    def __init__(
        self,
        complete: Callable[[Any], Awaitable[str | None] | str | None] | str,
        attempts: int = 3,
        *,
        chat: bool = False,
        concurrency: int = 16,
        name: str | None = None,
    ) -> None:
        if isinstance(complete, str):
            complete = import_path(complete, "the model")
        if not callable(complete):
            raise InvalidInput(f"complete must be a function, not {brief(complete)}.")
        self._complete: Any = complete
        self._attempts, self._chat = attempts, flag("chat", chat)
        self.concurrency = integer("concurrency", concurrency, 1, MAX_CONCURRENCY)
        self.name = name or getattr(complete, "__name__", type(complete).__name__)
        self.reset(0, 0)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """The copies for other seats and games share the model."""
        twin = copy.copy(self)
        twin.reset(0, 0)
        return twin

    def reset(self, seat: int, seed: int) -> None:
        self._dialogue = Dialogue(self._attempts, seed)

    def reply_counts(self) -> dict[str, int]:
        """Its decisions, calls, bad replies by kind and random moves since `reset`."""
        return dict(self._dialogue.counts)

    def act(self, view: View) -> Action:
        legal = view.legal_actions()
        action: Action | None = legal[0] if len(legal) == 1 else None
        while action is None:
            action = self._dialogue.hear(view, self._call(view))
        return action

    def _call(self, view: View) -> str | BadReply | None:
        messages = self._dialogue.messages(view)
        prompt = messages if self._chat else "\n\n".join(each["content"] for each in messages)
        try:
            reply: Any = self._complete(prompt)
            if inspect.isawaitable(reply):
                with _STARTING:
                    loop = _event_loop()
                reply = asyncio.run_coroutine_threadsafe(_awaited(reply), loop).result()
        except BadReply as fault:
            return fault
        except Exception as error:
            raise ProviderError(f"its model raised {type(error).__name__}: {error}") from error
        if reply is not None and not isinstance(reply, str):
            raise ProviderError(f"its model must return text or None, not {brief(reply)}.")
        return reply


async def _awaited(reply: Awaitable[Any]) -> Any:
    return await reply


@cache
def _event_loop() -> asyncio.AbstractEventLoop:
    """One for the life of the process, since a provider's client stays bound to its first loop."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop
