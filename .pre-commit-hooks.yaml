# `system`, because pre-commit's own environment would come first on the PATH of your checks.
- id: upheld
  name: upheld verify
  description: Judge the contract, running only the checks that lack fresh evidence.
  entry: upheld verify
  language: system
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
