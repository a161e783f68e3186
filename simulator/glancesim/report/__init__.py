"""Results for people. Each folder words, tabulates and draws one kind of result; the files here are what they share."""
