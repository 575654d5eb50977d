# A script, since `language: python` would give the hook the full install, with TensorFlow.
- id: tgcm-review
  name: tgcm review
  description: Reports sentences that are stray, out of place or repeated.
  entry: tools/pre_commit_hook.py review
  language: script
  files: (?i)\.(mdx?|markdown|mdown|mkd|[qr]md|x?html?|rst|tex|docx|txt)$
  require_serial: true
