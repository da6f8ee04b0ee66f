version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - misspell
    - nolintlint
    - unconvert
  exclusions:
    presets:
      - std-error-handling
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      # ST1005 wants lower-case error texts, but Salt's texts are the interface.
      checks: [all, -ST1005]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
