"""The same game, by numbered choices."""

import shutil
import textwrap
from contextlib import suppress

from planets_agents.play.choices import choice, choices
from planets_agents.play.human_game import HumanGame
from planets_env import IllegalAction


def play_in_terminal(game: HumanGame) -> None:
    """Ask until the game is over, the person quits, or the input ends."""
    others = [f"player_{s} is {name!r}" for s, name in enumerate(game.agents) if s != game.seat]
    print(f"You are player_{game.seat}; {', '.join(others)}.")
    told = 0
    with suppress(EOFError):
        while True:
            view = game.view
            if not game.drafting:
                print(f"\n{view.situation()}\n")
            for at, line in enumerate(game.story[told:], told):
                if at in game.headings:
                    print(game.headings[at])
                print(f"  {line.words}")
            told = len(game.story)
            if view.done:
                print(f"\n{game.ending}")
                return
            _decide(game)
    print("\nYou left the game unfinished.")


def _decide(game: HumanGame) -> None:
    """Show the menu, and ask until the position changes."""
    menu = {str(number): each for number, each in enumerate(choices(game.view), 1)}
    print(f"\n{game.view.question(game.names)}")
    for number, each in menu.items():
        print(f"{number:>4}. {each.label}")
    if form := game.view.compound_form():
        _print_wrapped(f"Or type: {form}")
    commands = f"hint, rules, {'back, ' if game.drafting else ''}resign or quit"
    while True:
        answer = input(f"Choose 1-{len(menu)}, {commands}: ").strip().lower()
        try:
            if answer == "quit":
                raise EOFError
            if answer == "rules":
                _print_wrapped(game.view.rules_text())
            elif answer == "hint":
                advice = choice(game.view, game.hint())
                print(f"Hint: {list(menu.values()).index(advice) + 1}. {advice.label}")
            elif answer in menu or not answer.isdigit():
                return _change(game, menu[answer].action if answer in menu else answer)
            else:
                print(f"There is no choice {answer}.")
        except IllegalAction as error:
            print(f"{answer!r} is not possible now. {error}")


def _change(game: HumanGame, answer: str) -> None:
    if answer == "back":
        game.take_back()
    elif answer == "resign":
        game.resign()
    else:
        game.play(answer)


def _print_wrapped(text: str) -> None:
    width = min(shutil.get_terminal_size().columns, 100)
    for line in text.splitlines():
        print(textwrap.fill(line, width))
