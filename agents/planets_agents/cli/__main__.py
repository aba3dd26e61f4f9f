"""Lets `python -m planets_agents.cli` stand for `planets`."""

from planets_agents.cli import main

if __name__ == "__main__":
    main()
