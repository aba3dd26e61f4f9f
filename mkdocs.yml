site_name: planets-env
strict: true
theme:
  name: readthedocs
  highlightjs: false
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
validation:
  omitted_files: warn
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [., agents, training]
          options:
            heading_level: 3
            members_order: source
            show_if_no_docstring: true
            show_root_heading: true
            show_source: false
            docstring_options:
              warnings: false
nav:
  - index.md
  - The games:
      - space-pirates.md
      - mission-planets.md
      - custom-worlds.md
      - adding-a-game.md
  - Research:
      - environments.md
      - agents.md
      - search.md
      - bots.md
      - training.md
      - training-results.md
      - other-trainers.md
      - gpu.md
      - openspiel.md
      - language-models.md
      - benchmarking.md
  - Watching and playing:
      - replays.md
      - play.md
  - Reference:
      - performance.md
      - architecture.md
      - compatibility.md
      - api.md
