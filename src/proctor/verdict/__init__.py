"""The one evaluator. It writes nothing, starts nothing and prints nothing."""
