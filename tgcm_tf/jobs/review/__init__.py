"""`tgcm review`: a linter that finds stray, misplaced and repeated sentences in documents."""
