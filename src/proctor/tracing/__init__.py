"""Each number of a manuscript traced to the results. Knows no study."""
