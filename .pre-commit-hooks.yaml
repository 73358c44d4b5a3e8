# Every text file is passed, since cudalint knows which are sources and build files. One process
# takes them all, so that the project is read once.
#
# The name is not this project's on any package index, so pip must not ask one.

- id: cudalint
  name: cudalint
  description: Find what will break in CUDA sources and build files.
  entry: cudalint check
  language: python
  additional_dependencies: [--no-index, --only-binary=cudalint, cudalint==0.1.0]
  types: [text]
  require_serial: true

- id: cudalint-fix
  name: cudalint --fix
  description: Apply cudalint's safe fixes, and report what is left.
  entry: cudalint check --fix
  language: python
  additional_dependencies: [--no-index, --only-binary=cudalint, cudalint==0.1.0]
  types: [text]
  require_serial: true

- id: cudalint-system
  name: cudalint
  description: Run the cudalint that is on PATH.
  entry: cudalint check
  language: system
  types: [text]
  require_serial: true
