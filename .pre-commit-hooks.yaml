- id: lingxi-check
  name: lingxi check
  description: Apply the repository's checks to new lines, or with --all-files to all lines.
  entry: lingxi check --pre-commit --
  language: python
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
