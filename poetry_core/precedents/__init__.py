"""Where real poets used a phrase. It needs no torch."""
