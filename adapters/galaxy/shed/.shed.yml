name: elute
owner: elute
description: Predict retention times and fragment spectra, and rerank LC-MS/MS candidate structures
long_description: |
  elute predicts when each candidate structure would elute on the user's own LC method and how it would fragment,
  then reranks candidate lists from SIRIUS, MetFrag or a mass search, and says why.
categories:
  - Metabolomics
type: unrestricted
