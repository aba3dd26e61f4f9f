site_name: planets-env
strict: true
theme:
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections, toc.integrate]
extra_css: [assets/manual.css]
extra:
  polyfills: [assets/iframe-worker.js]
markdown_extensions:
  - toc:
      permalink: true
      toc_depth: 3
  - pymdownx.highlight
  - pymdownx.superfences
plugins:
  - offline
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
  - Start:
      - Overview: index.md
      - tutorial.md
      - install.md
  - The games:
      - space-pirates.md
      - mission-planets.md
      - custom-worlds.md
      - adding-a-game.md
  - Guides:
      - environments.md
      - previews.md
      - bargaining.md
      - agents.md
      - search.md
      - bots.md
      - openspiel.md
      - language-models.md
      - benchmarking.md
      - solving.md
  - Training:
      - training.md
      - algorithms.md
      - training-settings.md
      - adding-an-algorithm.md
      - policies.md
      - stable-baselines3.md
      - recipes.md
      - other-trainers.md
      - gpu.md
  - Watching and playing:
      - replays.md
      - play.md
  - Results:
      - results.md
      - training-results.md
      - performance.md
  - Reference:
      - architecture.md
      - compatibility.md
      - api.md
