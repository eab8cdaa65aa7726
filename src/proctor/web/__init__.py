"""`proctor ui`: the pages, live, on loopback. No route records a human decision."""
