searches: [None. The two notes were written for this example.]
sources:
  - {id: outliers, title: A note on outliers, identifier: "example-note:outliers", text: sources/outliers.md}
  - {id: efficiency, title: A note on efficiency, identifier: "example-note:efficiency", text: sources/efficiency.md}
