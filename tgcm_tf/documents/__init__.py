"""Jobs on whole files, over any orderer: reviewing a document, and solving a sheet of questions."""
