site_name: infolens
use_directory_urls: false  # The site then also opens from disk.
hooks: [docs/hooks.py]
exclude_docs: |
  hooks.py
  __pycache__/

theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy]

markdown_extensions:
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_options:
              warn_unknown_params: false  # The options for reading a file arrive as **reading.
              warn_missing_types: false
            docstring_section_style: list
            extensions: [docs/hooks.py]
            filters: ["!^_", "!^of$"]
            heading_level: 3
            inherited_members: true
            members_order: source
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false

validation:
  anchors: warn
  omitted_files: warn

nav:
  - Home: index.md
  - From files to predictions:
      - tables.md
      - images.md
      - text.md
      - sound.md
      - signals.md
  - Guide:
      - reports.md
      - splits.md
      - trust.md
      - targets.md
      - labels.md
      - decisions.md
      - new-data.md
      - models.md
      - selection.md
      - budget.md
      - search.md
      - scale.md
      - your-own.md
      - measures.md
  - Reference:
      - reference/commands.md
      - reference/python.md
      - reference/json.md
      - reference/table-files.md
      - reference/image-files.md
      - reference/outputs.md
      - reference/limits.md
  - Methods:
      - Overview: methods/index.md
      - methods/tables.md
      - methods/images.md
      - methods/contents.md
      - methods/checks.md
      - methods/selection.md
      - methods/construction.md
      - methods/measures.md
      - methods/channels.md
      - methods/budget.md
      - methods/search.md
  - Project:
      - benchmarks.md
      - architecture.md
