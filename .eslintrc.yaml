root: true
extends: eslint:recommended
env: {browser: true, es2020: true}
parserOptions: {ecmaVersion: 2020, sourceType: module}
globals: {L: readonly}
rules:
  eqeqeq: error
  max-len: [error, 132]
  no-eval: error
  # Users' text must stay text.
  no-restricted-properties: [error, {property: innerHTML}, {property: outerHTML}, {property: insertAdjacentHTML}]
  prefer-const: [error, {destructuring: all}]
  # It cannot see that a later call cancels an earlier one.
  require-atomic-updates: "off"
