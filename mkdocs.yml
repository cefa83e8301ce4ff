site_name: Croupier
site_description: A referee and tournament runner for card-playing bots
site_dir: out/manual
use_directory_urls: false

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: teal
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: teal

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - tables
  - toc: { permalink: true }

validation:
  anchors: warn
  omitted_files: warn
  unrecognized_links: warn

nav:
  - index.md
  - Getting started:
      - start/install.md
      - start/first-bot.md
      - start/go-bot.md
      - start/class.md
      - start/notebook.md
      - start/models.md
      - glossary.md
  - Guides for bot authors:
      - guides/writing-a-bot.md
      - guides/debugging.md
      - guides/comparing.md
      - guides/exploiting.md
      - guides/other-languages.md
      - guides/search.md
      - guides/learning.md
      - guides/models.md
  - Guides for hosts:
      - guides/tournament.md
      - guides/standings.md
      - guides/leagues.md
      - guides/verifying.md
      - guides/sandbox.md
      - guides/class.md
      - guides/contest.md
      - guides/serving.md
      - guides/large-runs.md
  - Games:
      - games/index.md
      - games/thirteen.md
      - games/ledge.md
      - games/hearts.md
      - games/spades.md
      - games/holdem.md
      - games/openspiel.md
      - guides/adding-a-game.md
  - Reference:
      - reference/commands.md
      - reference/files.md
      - reference/results.md
      - reference/limits.md
      - reference/python-bots.md
      - reference/python-api.md
      - reference/game-parts.md
      - reference/python-games.md
      - reference/protocol.md
      - reference/site.md
      - reference/contest-api.md
      - reference/stored-formats.md
  - How it works:
      - internals/referee.md
      - internals/ratings.md
      - internals/fairness.md
      - internals/sandbox.md
      - internals/speed.md
      - internals/architecture.md
