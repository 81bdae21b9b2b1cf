"""Papers, keys and question banks, for `knnlab quiz`. instructor/papers.md is the manual."""
