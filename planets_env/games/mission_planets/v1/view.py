"""A seat's view of version 1."""

from collections.abc import Sequence

from planets_env.games.mission_planets.actions import Action
from planets_env.games.mission_planets.state import Card
from planets_env.games.mission_planets.text import describe_rules
from planets_env.games.mission_planets.v1 import proposals, text
from planets_env.games.mission_planets.v1.actions import Haggle
from planets_env.games.mission_planets.v1.drafts import is_drafting
from planets_env.games.mission_planets.v1.proposals import Proposal
from planets_env.games.mission_planets.v1.state import Drafting
from planets_env.games.mission_planets.view import MissionPlanetsView, Offer, Terms
from planets_env.kit import Meaning, Row, Rulebook, listed, seat_names, tally


class HagglingView(MissionPlanetsView):
    """What a seat knows of `mission_planets-v1`. A draft shows only to the seat that builds it."""

    __slots__ = ()

    @property
    def phase(self) -> str:
        """As in version 0, with `offer` and `counter` for the building of terms."""
        state = self._state
        return Drafting(state.phase).label if is_drafting(state) else super().phase

    @property
    def offers_left(self) -> int:
        """How many more offers the player in turn may begin."""
        return super().offers_left - (self.phase == "offer")

    @property
    def offer(self) -> Offer | None:
        """The open offer, or the draft in the phase `offer`. One side may be empty."""
        if self.phase == "offer":
            return Offer(self.turn_seat, *self.draft, ())
        return super().offer

    @property
    def addressed(self) -> tuple[int, ...]:
        """The seats that the open offer is put to."""
        return listed(self._state.addressed)

    @property
    def counters(self) -> dict[int, Terms]:
        """The counter-offers by seat. In the phase `counter`, the draft is among them."""
        state = self._state
        made = {
            seat: _terms(state.counter_give[seat], state.counter_want[seat])
            for seat in listed(state.countered)
        }
        return made | {self.to_act: self.draft} if self.phase == "counter" else made

    @property
    def draft(self) -> Terms:
        """The cards that this seat has chosen so far for an offer or a counter-offer."""
        return _terms(self._state.draft_give, self._state.draft_want)

    def candidate_offers(self, most_cards: int = 2) -> list[Proposal]:
        """Each legal exchange of this seat's cards for cards that it has counted in one hand.

        They are counter-offers when the seat is to answer. A side has from one to `most_cards`.
        """
        return list(proposals.candidates(self, most_cards))

    def padding(self, action: int) -> int:
        longest, state = 2 * self._state.max_trade_cards, self._state
        if action == Haggle.CANCEL:
            return int(longest - sum(state.draft_give) - sum(state.draft_want))
        if action == Action.DECLINE and Haggle.COUNTER in self.legal_actions():
            return int(longest + 1)  # It looks like a counter-offer that was cancelled.
        return 0

    def read_compound(self, text: str) -> Proposal | None:
        return Proposal.read(text, self)

    def compound_form(self) -> str:
        return text.WHOLE_FORMS.get(proposals.proposal_kind(self) or "", "")

    def situation(self) -> str:
        return "\n".join([super().situation(), *text.bargaining(self)])

    def split_situation(self) -> tuple[str, str]:
        universe, position = super().split_situation()
        return universe, "\n".join([position, *text.bargaining(self)])

    def rulebook(self) -> Rulebook:
        return describe_rules(self, text.haggling)

    def question(self, names: Sequence[str] | None = None) -> str:
        if self.offer and self.legal_actions():
            return text.question(self, self.offer, seat_names(self, names))
        return super().question(names)

    def explain(self, action: int, names: Sequence[str] | None = None) -> Meaning:
        return text.explain(self, action, seat_names(self, names)) or super().explain(action, names)


def _terms(give: Row, want: Row) -> Terms:
    return Terms(tally(Card, give), tally(Card, want))
