- id: proctor-check
  name: proctor check
  description: Fail when a study's claims no longer rest on its evidence. Unfinished work passes.
  entry: proctor check --allow-pending
  language: python
  pass_filenames: false
  always_run: true # a commit that only deletes would skip it otherwise
- id: proctor-audit
  name: proctor audit
  description: Trace a manuscript's numbers. Give it args, such as [paper.md, --results, results].
  entry: proctor audit
  language: python
  pass_filenames: false
  always_run: true
