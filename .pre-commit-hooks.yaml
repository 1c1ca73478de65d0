- id: lingxi-check
  name: lingxi check
  description: Apply the repository's checks to the staged lines.
  entry: lingxi check --staged
  language: python
  pass_filenames: false
  always_run: true
