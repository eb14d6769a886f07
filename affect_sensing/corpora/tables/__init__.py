"""Tables as people save them: ratings, and the boundaries of segments."""
