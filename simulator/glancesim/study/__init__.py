"""Study files: what they may hold, and the scene that each treatment makes."""
